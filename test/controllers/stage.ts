import { setTimeout as sleep } from 'node:timers/promises';
import { SILENCE } from '../sandbox/http.js';
import { startKubelet } from '../sandbox/kubelet.js';
import { until } from '../sandbox/processes.js';
import { createWorkload, sandboxWorld } from '../sandbox/stage.js';
import { prepareEnvoyGateway } from './envoy-gateway.js';
import { launchIngressNginx } from './ingress-nginx.js';
import { prepareKong } from './kong.js';
import { installWebhooks, prepareLbc } from './lbc.js';
import { prepareNginxGatewayFabric } from './nginx-gateway-fabric.js';
import { NGINX_INC_USER, prepareNginxInc } from './nginx-inc.js';
import { runPod } from './pod.js';
import { startSchedule } from './schedule.js';

/** Each readies the sandbox for a program, and returns how to launch one of its pods. */
const PROGRAMS = {
  lbc: prepareLbc,
  'nginx-inc': prepareNginxInc,
  kong: prepareKong,
  'ingress-nginx': () => launchIngressNginx,
  'envoy-gateway': prepareEnvoyGateway,
  'nginx-gateway-fabric': prepareNginxGatewayFabric,
};

/** Looks once a second, since a dozen cases share the processors. */
const waitFor = (what, check) => until(what, check, 300, 1000);

/** What a story can ask of, and do to, one installed controller. */
function controlsOf({ kube, aws }, { id, lease, replicas }, pods) {
  const holder = async () => {
    const { holderIdentity, renewTime, leaseDurationSeconds } = (await kube.get('Lease', lease)).spec;
    const isHeld = Date.now() - Date.parse(renewTime) < leaseDurationSeconds * 1000;
    return isHeld ? pods().find(({ name }) => name === holderIdentity.split('_')[0]) : undefined;
  };
  const scale = async (count) => {
    await kube.patch('Deployment', id, { spec: { replicas: count } });
    await waitFor(`${count} pods of ${id}`, () => pods().length === count);
  };
  return {
    pods,
    scale,
    exits: () => pods().reduce((sum, { exits }) => sum + exits, 0),
    /** Waits until its rollouts are over and one of its pods leads. Returns that pod's name. */
    leader: () =>
      waitFor(`a pod of ${id} to lead`, async () => {
        const { status } = await kube.get('Deployment', id);
        return status.readyReplicas === replicas && pods().length === replicas && (await holder())?.name;
      }),
    goDeaf: async () => (await holder()).relay.become('deaf'),
    /** Its leader cannot reach the API server until its Lease has run out. */
    async cutOffLeader() {
      const { relay } = await holder();
      relay.become('down');
      await waitFor(`the Lease of ${id} to run out`, async () => !(await holder()));
      // The leader gives up at a deadline of its own, which a starved process meets late.
      await sleep(10_000);
      relay.become('up');
    },
    restartByHand() {
      const annotations = { 'kubectl.kubernetes.io/restartedAt': new Date().toISOString() };
      return kube.patch('Deployment', id, { spec: { template: { metadata: { annotations } } } });
    },
    async hangInAws() {
      const { keyId } = await holder();
      aws.intercept = (call) => (call.keyId === keyId ? SILENCE : undefined);
    },
    /** Its leader is frozen until a second pod has taken the Lease. When the leader has seen that, the second pod goes. */
    async loseLease() {
      const first = await holder();
      await scale(2);
      first.signal('SIGSTOP');
      const second = await waitFor(
        'the second pod to lead',
        async () => ((await holder()) ?? first) !== first && holder(),
      );
      first.signal('SIGCONT');
      await sleep(20_000);
      const annotations = { 'controller.kubernetes.io/pod-deletion-cost': '-1' };
      await kube.patch('Pod', `${id.split('/')[0]}/${second.name}`, { metadata: { annotations } });
      await sleep(2000);
      await scale(1);
    },
  };
}

/** The stage on which the controllers are the real programs, and a tick takes a real minute. */
export function realStage(sandbox, record) {
  const { deployment } = sandbox;
  const world = sandboxWorld(sandbox);
  const launchers = new Map();
  function run(_name, pod) {
    const launch = launchers.get(pod.metadata.labels?.app);
    return launch ? runPod(sandbox, pod, launch) : { stop() {} };
  }
  const { processes } = startKubelet(sandbox, run, { syncEvery: 1000 });
  const schedule = startSchedule(sandbox);
  let reported = 0;

  return {
    ...world,
    waitFor,
    record,
    async install(workload) {
      const { id, program, version, webhooks = program === 'lbc' } = workload;
      const app = id.split('/')[1];
      const pods = () => [...processes.values()].filter((pod) => pod.app === app);
      launchers.set(app, await PROGRAMS[program](sandbox, version));
      await createWorkload(sandbox, workload, program === 'nginx-inc' ? { serviceAccountName: NGINX_INC_USER } : {});
      if (webhooks) await installWebhooks(sandbox, pods);
      return controlsOf(sandbox, workload, pods);
    },
    setOutage(isDown) {
      world.setOutage(isDown);
      for (const { relay } of processes.values()) relay?.become(isDown ? 'down' : 'up');
    },
    /** Waits for the next tick. Returns what the warden has done since the last call. */
    async tick() {
      await schedule.nextTick();
      const lines = deployment.printed.slice(reported);
      reported += lines.length;
      return lines.flatMap(({ action }) => action ?? []);
    },
    async beforeNextTick(seconds) {
      const left = () => schedule.nextAt - seconds * 1000 - Date.now();
      if (left() < 0) await schedule.nextTick();
      await sleep(left());
    },
  };
}
