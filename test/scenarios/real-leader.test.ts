import { expect } from 'vitest';
import { PROVIDER_LEASE, prepareCloudProvider } from '../sandbox/cloud-provider.js';
import { SILENCE } from '../sandbox/http.js';
import { until } from '../sandbox/processes.js';
import { itWith, kindsIn, said, sandboxSuite } from '../sandbox/suite.js';

sandboxSuite("beside Kubernetes' own AWS cloud provider", (sandbox) => {
  const withProvider = itWith('cloud-provider');
  const holder = async () => (await sandbox.kube.get('Lease', PROVIDER_LEASE))?.spec.holderIdentity;

  /** Runs status checks without a pause until a new Service has its address. Returns every kind of finding seen. */
  async function findingsUntilServed(id) {
    await sandbox.kube.service(id);
    const kinds = new Set();
    await until(`${id} to get an address`, async () => {
      for (const kind of kindsIn(await sandbox.status())) kinds.add(kind);
      return sandbox.kube.addressOf(id, 'Service');
    });
    return [...kinds];
  }

  withProvider('is silent through a restart and a handover, and names a leader that is killed or frozen', async () => {
    await sandbox.configure({ status: { repairAfter: '0s', stallAfter: '1m' } });
    const startProvider = await prepareCloudProvider(sandbox);
    // The warden may see a load balancer in the moment before its name is written, and say so.
    const aboutController = (kinds) => kinds.filter((kind) => kind !== 'service-pending');
    const first = startProvider('first');
    expect(aboutController(await findingsUntilServed('shop/a'))).toEqual([]);

    await first.stop();
    const restarted = startProvider('restarted');
    expect(aboutController(await findingsUntilServed('shop/b'))).toEqual([]);

    const [before, standby] = [await holder(), startProvider('standby')];
    restarted.child.kill('SIGTERM');
    expect(aboutController(await findingsUntilServed('shop/c'))).toEqual([]);
    expect([(await holder()) === before, kindsIn(await sandbox.status()), sandbox.writes]).toEqual([false, [], []]);

    for (const signal of ['SIGSTOP', 'SIGKILL']) {
      standby.child.kill(signal);
      sandbox.advance(0.7);
      expect(kindsIn(await sandbox.status())).toEqual([]);
      sandbox.advance(0.7);

      expect(said(await sandbox.status(), 'no-leader', 'AWS cloud provider')).toContain(
        'EKS runs it outside the cluster',
      );
      sandbox.advance(-1.4);
      standby.child.kill('SIGCONT');
      expect(kindsIn(await sandbox.status())).toEqual([]);
    }
  });

  withProvider('names a leader that hangs on AWS and goes on renewing', async () => {
    await sandbox.configure({ status: { repairAfter: '0s', stallAfter: '5s' } });
    (await prepareCloudProvider(sandbox))('hanging');
    await until('a leader', holder);
    let hangs = false;
    sandbox.aws.intercept = ({ who, action }) => {
      hangs ||= action === 'CreateLoadBalancer';
      return who === 'controller' && hangs ? SILENCE : undefined;
    };
    await sandbox.kube.service('shop/web');
    await until('the leader to hang', () => hangs);
    expect(kindsIn(await sandbox.status())).toEqual([]);
    await until('the verdict', async () => kindsIn(await sandbox.status()).includes('stalled-leader'), 90, 1000);
    // stallAfter may pass in the middle of that run, after it has looked at the Service. The next run has both.
    const report = await sandbox.status();
    expect([kindsIn(report), said(report, 'stalled-leader')]).toEqual([
      ['service-pending', 'stalled-leader'],
      expect.stringContaining('Service shop/web'),
    ]);
  });
});
