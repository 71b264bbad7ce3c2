import { setTimeout as sleep } from 'node:timers/promises';
import { startControllerManager } from './control-plane.js';

/**
 * A stand-in for the scheduler and the kubelet, beside Kubernetes' own workload controllers.
 * `run` starts a pod's process, and returns something that has `stop`, and `isReady` if it can fail its probe.
 */
export function startKubelet(sandbox, run, { syncEvery = 250 } = {}) {
  const { kube } = sandbox;
  startControllerManager(sandbox);
  const kubelet = {
    /** By pod name. */
    processes: new Map(),
    /** "ready NAME" when a pod became Ready, and "stopped NAME" when its process ended, in order. */
    log: [],
    /** While this is false, new pods stay pending. */
    startsPods: true,
    /** While this is false, new pods start but do not become Ready. */
    probesPass: true,
  };

  async function sync(pod) {
    const { metadata, spec, status } = pod;
    const { namespace, name, deletionTimestamp } = metadata;
    const id = `${namespace}/${name}`;
    if (deletionTimestamp) {
      await kubelet.processes.get(name)?.stop();
      if (kubelet.processes.delete(name)) kubelet.log.push(`stopped ${name}`);
      return kube.delete('Pod', id, { gracePeriodSeconds: 0 });
    }
    if (!kubelet.startsPods) return;
    if (!spec.nodeName) {
      const binding = { metadata: { name }, target: { kind: 'Node', name: 'node-a' } };
      await kube.server.admin('POST', `${kube.path('Pod', id)}/binding`, binding);
    }
    if (!kubelet.processes.has(name)) kubelet.processes.set(name, await run(name, pod));
    const wasReady = status.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True') ?? false;
    const isReady = (wasReady || kubelet.probesPass) && ((await kubelet.processes.get(name).isReady?.()) ?? true);
    if (isReady === wasReady) return;
    if (isReady) kubelet.log.push(`ready ${name}`);
    const conditions = [{ type: 'Ready', status: isReady ? 'True' : 'False' }];
    await kube.setStatus('Pod', id, { phase: 'Running', conditions });
  }

  let isOn = true;
  const loop = (async () => {
    for (; isOn; await sleep(syncEvery)) for (const pod of await kube.list('Pod')) await sync(pod);
  })();
  sandbox.untilReset.push(async () => {
    isOn = false;
    await loop;
    await Promise.all([...kubelet.processes.values()].map(({ stop }) => stop()));
  });
  return kubelet;
}
