import { setTimeout as sleep } from 'node:timers/promises';
import { expect, inject, it } from 'vitest';
import { PROVIDER_LEASE } from '../sandbox/cloud-provider.js';
import { DROP, SILENCE } from '../sandbox/http.js';
import { until } from '../sandbox/processes.js';
import { deployCloudProvider, PROVIDER_DEPLOYMENT } from '../sandbox/provider-workload.js';
import { kindsIn, said, sandboxSuite } from '../sandbox/suite.js';
import { grantHealing, statusRuns } from './installs.js';

const remediesIn = (reports) =>
  reports.flatMap(({ actions }) => actions).filter(({ type }) => type !== 'repaired-status');

sandboxSuite('healing a real leader', (sandbox) => {
  const withProvider = it.skipIf(!inject('shared').programs?.cloudProvider);
  const leader = async () => (await sandbox.kube.get('Lease', PROVIDER_LEASE))?.spec.holderIdentity.split('_')[0];
  const journal = async () => (await sandbox.journal()).map(({ event }) => event);
  const evictions = () => sandbox.kube.server.calls.filter(({ url }) => url.includes('/eviction'));

  async function deploy(replicas, heal = { mode: 'enforce' }) {
    await sandbox.configure({ heal });
    const kubelet = await deployCloudProvider(sandbox, replicas);
    await grantHealing(sandbox, PROVIDER_DEPLOYMENT);
    await until('the pods and a leader', async () => kubelet.log.length === replicas && (await leader()));
    return kubelet;
  }

  /** Gives the leader a Service to build, and keeps AWS from answering the pods that `isHanging` picks. */
  async function stall(isHanging) {
    const hanging = new Set();
    sandbox.aws.intercept = ({ who, keyId, action }) => {
      const pod = keyId.replace('CONTROLLER-', '');
      if (who === 'controller' && action === 'CreateLoadBalancer' && isHanging(pod)) hanging.add(pod);
      return hanging.has(pod) ? SILENCE : undefined;
    };
    await sandbox.kube.service('shop/web');
    const untilLeaderHangs = () => until('the leader to hang', async () => hanging.has(await leader()));
    await untilLeaderHangs();
    return untilLeaderHangs;
  }

  async function minutes(count) {
    const reports = [];
    for (let minute = 0; minute < count; minute++) reports.push(await statusRuns(sandbox, 1));
    return reports;
  }

  withProvider('evicts a leader that hangs, and the standby builds the load balancer', async () => {
    const { kube } = sandbox;
    const kubelet = await deploy(2, {});
    const first = await leader();
    const standby = [...kubelet.processes.keys()].find((pod) => pod !== first);
    await stall((pod) => pod === first);

    const observed = (await minutes(7)).at(-1);
    expect(said(observed, 'stalled-leader')).toContain(
      `remedy: evict Pod kube-system/${first}, once heal.mode is enforce`,
    );
    expect(sandbox.writes).toEqual([]);

    await sandbox.configure({ heal: { mode: 'enforce' } });
    // The pod that replaces it would race the standby for the Lease.
    kubelet.startsPods = false;
    expect(await sandbox.tick()).toMatchObject([{ type: 'evicted-pod', object: `Pod kube-system/${first}` }]);
    expect(kindsIn({ findings: await sandbox.findings() })).toEqual([
      'remedy-applied',
      'service-pending',
      'stalled-leader',
    ]);
    expect([
      (await kube.list('Event')).filter(({ reason }) => reason === 'LeaderEvicted').length,
      sandbox.deployment.printed.filter(({ Remedies }) => Remedies === 1).length,
      sandbox.aws.calls.filter(
        ({ action, params }) => action === 'Publish' && params.Message.includes('remedy-applied'),
      ).length,
    ]).toEqual([1, 1, 1]);

    const address = await until('an address', () => kube.addressOf('shop/web', 'Service'));
    const { LoadBalancerDescriptions } = await sandbox.account.classic.describeLoadBalancers({});
    expect([LoadBalancerDescriptions.map(({ DNSName }) => DNSName), await leader()]).toEqual([[address], standby]);
    expect([kindsIn(await sandbox.status()), await journal()]).toEqual([[], ['healing', 'healed']]);
    expect(sandbox.writes.filter((write) => write.includes('/services/'))).toEqual([]);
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
    expect(remediesIn(await minutes(1))).toMatchObject([{ type: 'restarted-deployment' }]);
    const successor = await until('a new leader', async () => (await leader()) !== old && leader());
    expect((await kube.get('Pod', `kube-system/${old}`)).metadata.deletionTimestamp).toBeUndefined();
    kubelet.probesPass = true;
    await until('the old pod to go', () => kubelet.log.length === 3);
    expect(kubelet.log).toEqual([`ready ${old}`, `ready ${successor}`, `stopped ${old}`]);

    const after = (await minutes(7)).map(kindsIn);
    expect([after[0], after[6], await journal()]).toEqual([['no-leader', 'remedy-applied'], [], ['healing', 'healed']]);
  });

  withProvider("takes a budget's refusal as final, and names it", async () => {
    const { kube } = sandbox;
    const kubelet = await deploy(2);
    await stall(() => true);
    async function addBudget() {
      const spec = { minAvailable: 2, selector: { matchLabels: { app: 'provider' } } };
      await kube.create('PodDisruptionBudget', 'kube-system/strict', { spec });
      await until(
        'its status',
        async () => (await kube.get('PodDisruptionBudget', 'kube-system/strict')).status.expectedPods,
      );
    }
    // It comes after the warden has looked, so that the API server itself refuses.
    kube.server.intercept = async ({ url }) => void (url.includes('/eviction') && (await addBudget()));
    const reports = await minutes(8);
    expect(said(reports.at(-1), 'stalled-leader')).toMatch(/the last remedy was refused: .*budget strict needs 2/);
    sandbox.advance(30);
    expect(said(await sandbox.status(), 'stalled-leader')).toContain(
      'the disruption budget kube-system/strict allows no eviction',
    );
    expect([evictions().length, sandbox.writes.length, kubelet.log.length]).toEqual([1, 1, 2]);
    expect(await journal()).toEqual(['healing', 'cancelled']);
  });

  withProvider('acts once when two runs race, and gives up when the successors stall too', async () => {
    const kubelet = await deploy(2, { mode: 'enforce', cooldown: '10m' });
    const untilLeaderHangs = await stall(() => true);
    async function raceUntilRemedy() {
      const before = await leader();
      for (let minute = 0; minute < 15; minute++) {
        const remedies = remediesIn(await Promise.all([sandbox.status(), sandbox.status()]));
        sandbox.advance(1);
        if (remedies.length === 0) continue;
        await until('a new leader', async () => (await leader()) !== before && kubelet.processes.size === 2);
        await untilLeaderHangs();
        return { minute, remedies: remedies.length };
      }
    }
    expect([await raceUntilRemedy(), await raceUntilRemedy()]).toEqual([
      { minute: 5, remedies: 1 },
      { minute: 9, remedies: 1 },
    ]);
    await minutes(7);
    sandbox.advance(60);
    const report = await sandbox.status();
    expect(said(report, 'healing-gave-up')).toContain('rollout restart deployment/provider');
    expect(said(report, 'stalled-leader')).toContain('two remedies, and no cure');
    expect([evictions().length, await journal()]).toEqual([2, ['healing', 'healing']]);
  });

  withProvider('counts a remedy whose eviction got no answer, and tries again only after the cooldown', async () => {
    const { server } = sandbox.kube;
    const kubelet = await deploy(2);
    const first = await leader();
    await stall((pod) => pod === first);
    server.intercept = () => (evictions().length > 0 ? DROP : undefined);
    await minutes(7);
    server.intercept = undefined;
    const report = (await minutes(4)).at(-1);
    expect(said(report, 'remedy-applied')).toContain('got no answer');
    expect([evictions().length, kubelet.log.length, await journal()]).toEqual([1, 2, ['healing']]);

    sandbox.advance(25);
    expect(remediesIn(await minutes(1))).toMatchObject([{ object: `Pod kube-system/${first}` }]);
    await until('an address', () => sandbox.kube.addressOf('shop/web', 'Service'));
    expect(kindsIn(await sandbox.status())).toEqual([]);
  });
});
