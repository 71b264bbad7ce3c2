import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { PROVIDER_LEASE } from '../sandbox/cloud-provider.js';
import { SILENCE } from '../sandbox/http.js';
import { until } from '../sandbox/processes.js';
import { deployCloudProvider, PROVIDER_DEPLOYMENT } from '../sandbox/provider-workload.js';
import { itWith, kindsIn, said, sandboxSuite } from '../sandbox/suite.js';
import { grantHealing, statusRuns } from './installs.js';

sandboxSuite('healing a real leader', (sandbox) => {
  const withProvider = itWith('cloud-provider');
  const leader = async () => (await sandbox.kube.get('Lease', PROVIDER_LEASE))?.spec.holderIdentity.split('_')[0];
  const journal = async () => (await sandbox.journal()).map(({ event }) => event);

  async function minutes(count) {
    const reports = [];
    for (let minute = 0; minute < count; minute++) reports.push(await statusRuns(sandbox, 1));
    return reports;
  }

  withProvider('names a leader that hangs and has no probe, and leaves it alone', async () => {
    await sandbox.configure({ heal: { mode: 'enforce' } });
    const kubelet = await deployCloudProvider(sandbox, 2);
    await grantHealing(sandbox, PROVIDER_DEPLOYMENT);
    await until('the pods and a leader', async () => kubelet.log.length === 2 && (await leader()));
    let hangs = false;
    sandbox.aws.intercept = ({ who, action }) => {
      hangs ||= action === 'CreateLoadBalancer';
      return who === 'controller' && hangs ? SILENCE : undefined;
    };
    await sandbox.kube.service('shop/web');
    await until('the leader to hang', () => hangs);
    expect([said((await minutes(8)).at(-1), 'stalled-leader'), sandbox.writes]).toEqual([
      expect.stringContaining('after a failed probe, but the warden has no probe for this controller'),
      [],
    ]);
  });

  withProvider('restarts a lone replica that has lost its Lease and carries traffic, only with dataPlane', async () => {
    const { kube } = sandbox;
    await sandbox.configure({ heal: { mode: 'enforce' } });
    // The process is the cloud provider, but its workload says that it is ingress-nginx.
    const args = ['/nginx-ingress-controller', '--election-id=cloud-controller-manager'];
    const kubelet = await deployCloudProvider(sandbox, 1, { args, lifecycle: { preStop: { sleep: { seconds: 5 } } } });
    await grantHealing(sandbox, PROVIDER_DEPLOYMENT);
    const old = await until('a leader', leader);
    kubelet.processes.get(old).child.kill('SIGSTOP');

    const report = await until('the verdict', async () => {
      const latest = await statusRuns(sandbox, 1);
      await sleep(500);
      return kindsIn(latest).includes('no-leader') && latest;
    });
    expect([said(report, 'no-leader'), sandbox.writes]).toEqual([expect.stringContaining('heal.dataPlane is off'), []]);

    await sandbox.configure({ heal: { mode: 'enforce', dataPlane: true } });
    kubelet.probesPass = false;
    expect((await minutes(1))[0].actions).toMatchObject([{ type: 'restarted-deployment' }]);
    const successor = await until('a new leader', async () => (await leader()) !== old && leader());
    expect((await kube.get('Pod', `kube-system/${old}`)).metadata.deletionTimestamp).toBeUndefined();
    kubelet.probesPass = true;
    await until('the old pod to go', () => kubelet.log.length === 3);
    expect(kubelet.log).toEqual([`ready ${old}`, `ready ${successor}`, `stopped ${old}`]);

    const after = (await minutes(7)).map(kindsIn);
    expect([after[0], after[6], await journal()]).toEqual([['no-leader'], [], ['healing', 'healed']]);
  });
});
