import { AWAY_AFTER_OUTAGE, STAND_INS, siblingOf } from '../stories/stand-ins.js';
import { startKubelet } from './kubelet.js';
import { until } from './processes.js';
import { createWorkload, sandboxWorld } from './stage.js';
import { standInWorld } from './stand-in-world.js';

const MINUTE = 60_000;

/**
 * The stage on which Kubernetes' own controllers run the pods, and each pod runs a stand-in. Time jumps from tick to
 * tick, and the stand-ins work before and after each jump.
 */
export function standInStage(sandbox) {
  const { kube, clock } = sandbox;
  const [world, standIns] = [sandboxWorld(sandbox), standInWorld(sandbox)];
  const run = (name, { metadata }) => ({ name, app: metadata.labels.app, awayUntil: 0, exits: 0, stop() {} });
  const kubelet = startKubelet(sandbox, run);
  const { processes } = kubelet;
  const workloads = [];
  const leases = new Map();

  const podsOf = ({ id }) => [...processes.values()].filter(({ app }) => app === id.split('/')[1]);
  const campaigns = (pod) => pod !== undefined && clock.now() >= pod.awayUntil;
  const holderOf = ({ lease }) => processes.get(leases.get(lease)?.holder);

  async function hold({ lease: id, leaseSeconds: seconds }, holder) {
    const before = leases.get(id) ?? { holder, transitions: 0 };
    const transitions = before.transitions + Number(holder !== before.holder);
    leases.set(id, { holder, transitions });
    await kube.lease(id, holder, { transitions, seconds, renewedAt: clock.now() });
  }

  async function work() {
    for (const workload of workloads) {
      const leader = [holderOf(workload), ...podsOf(workload)].find(campaigns);
      if (!podsOf(workload).includes(leader)) continue;
      await hold(workload, leader.name);
      if (!leader.isDeaf) await STAND_INS[workload.program](standIns, workload, leader);
    }
  }

  const waitFor = (what, check) => until(what, () => work().then(check), 90, 150);

  async function beforeNextTick(seconds) {
    await work();
    clock.ahead += Math.max(0, MINUTE - seconds * 1000 - (clock.now() % MINUTE));
    await work();
  }

  // The first tick is then a minute away, however long the set-up takes.
  clock.ahead += MINUTE - (clock.now() % MINUTE);
  return {
    ...world,
    kubelet,
    waitFor,
    beforeNextTick,
    record() {},
    async install(workload) {
      await createWorkload(sandbox, workload);
      workloads.push(workload);
      return {
        exits: () => podsOf(workload)[0].exits,
        leader: () =>
          waitFor(`a pod of ${workload.id} to lead`, async () => {
            const { status } = await kube.get('Deployment', workload.id);
            const isRolledOut =
              status.readyReplicas === workload.replicas && podsOf(workload).length === workload.replicas;
            return isRolledOut && campaigns(holderOf(workload)) && holderOf(workload).name;
          }),
        goDeaf: () => Object.assign(holderOf(workload), { isDeaf: true }),
        hangInAws: () => Object.assign(holderOf(workload), { hangsInAws: true }),
        async loseLease() {
          const pod = Object.assign(holderOf(workload), { awayUntil: Number.POSITIVE_INFINITY });
          await hold(workload, siblingOf(pod.name));
        },
      };
    },
    setOutage(isDown) {
      world.setOutage(isDown);
      for (const pod of processes.values()) {
        pod.awayUntil = isDown ? Number.POSITIVE_INFINITY : clock.now() + AWAY_AFTER_OUTAGE;
        pod.exits += Number(isDown);
      }
    },
    async tick() {
      await beforeNextTick(5);
      return sandbox.tick();
    },
  };
}
