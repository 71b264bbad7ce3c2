import { setTimeout as sleep } from 'node:timers/promises';
import { startKubelet } from './kubelet.js';
import { until } from './processes.js';

/**
 * A Deployment with ingress-nginx's flags, whose pods run a stand-in: no ingress controller with a Lease is on
 * conda-forge. The first pod that campaigns while nobody leads takes the Lease, and writes the class's addresses.
 */
export async function deployStandIn(sandbox, { id, args, lease, replicas, address }) {
  const { kube } = sandbox;
  let leader;
  let transitions = 0;
  async function resign() {
    await kube.lease(lease, leader.name, { transitions, fresh: false });
    leader = undefined;
  }

  async function work(pod) {
    if (!leader && pod.state === 'working') {
      leader = pod;
      await kube.lease(lease, pod.name, { transitions: ++transitions });
    }
    if (leader !== pod || pod.state !== 'working') return;
    for (const { metadata, status } of await kube.list('Ingress'))
      if (!status.loadBalancer.ingress)
        await kube.publish('Ingress', `${metadata.namespace}/${metadata.name}`, [address]);
  }

  const kubelet = startKubelet(sandbox, (name) => {
    const pod = { name, state: 'working' };
    pod.loop = (async () => {
      for (; pod.state === 'working'; await sleep(100)) await work(pod);
    })();
    async function stop() {
      pod.state = 'stopped';
      await pod.loop;
      if (leader === pod) await resign();
    }
    return { stop };
  });
  await kube.node('node-a');
  await kube.workload(id, { args, lifecycle: { preStop: { sleep: { seconds: 5 } } }, spec: { replicas } });

  return {
    /** Waits until its rollouts are over and a pod that works leads. Returns that pod's name. */
    working: () =>
      until('a leader that works', async () => {
        const { status } = await kube.get('Deployment', id);
        const isSettled = status.readyReplicas === replicas && kubelet.processes.size === replicas;
        return isSettled && leader?.state === 'working' && leader.name;
      }),
    /** A `stalled` leader goes on renewing. One that is `lost` never campaigns again. */
    async breakLeader(state) {
      leader.state = state;
      await leader.loop;
      if (state === 'lost') await resign();
    },
  };
}
