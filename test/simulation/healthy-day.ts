import { summarizeEntryPoints } from '../../lib/reconcilers/status/entry-points/report.js';
import { readEntryPoints } from '../../lib/reconcilers/status/entry-points/stored.js';
import { Deployment } from './deployment.js';
import { Kernel, seeded } from './kernel.js';
import { answerLbcProbes } from './probes.js';
import { addUnanswerableRoutes, changeRoute, GATEWAY_PROGRAMS, gatewayController } from './routes.js';
import { Warden } from './warden.js';
import { World } from './world.js';

const [SECOND, MINUTE] = [1000, 60_000];
const LEASES = { nginx: 'net/leader', lbc: 'kube-system/aws-load-balancer-controller-leader' };

const READY = { isServing: true, isTerminating: false };

const WORKLOADS = [
  {
    namespace: 'net',
    name: 'nginx',
    args: ['/nginx-ingress-controller', '--election-id=leader', '--publish-service=net/nginx'],
  },
  { namespace: 'kube-system', name: 'lbc', args: ['--cluster-name=prod', '--ingress-class=alb'] },
].map(({ args, ...named }) => ({
  kind: 'Deployment',
  ...named,
  hostNetwork: false,
  replicas: 2,
  podLabels: { app: named.name },
  containers: [{ image: 'mirror', args, env: {}, envFromPrefixes: [], mountPaths: [] }],
}));

/** Healthy controllers at their real pace, in a cluster that is busy with all that could be mistaken for a stall. */
function startHealthyCluster(world, random) {
  const { kernel } = world;
  const every = async (pause, act) => {
    for (;;) await kernel.sleep(pause()).then(act);
  };
  const between = (least, most) => () => least + random.below(most - least);
  const leading = { nginx: true, lbc: true };
  const lead = (name, transitions) =>
    world.leases.set(LEASES[name], {
      id: LEASES[name],
      holder: `${name}-${transitions}`,
      duration: name === 'lbc' ? 15_000 : 30_000,
      transitions,
    });

  /** Nobody releases a Lease, so the next pod waits for it to expire. ingress-nginx may empty every status as it goes. */
  async function rollOut(name) {
    const { transitions, duration } = world.leases.get(LEASES[name]);
    leading[name] = false;
    world.leases.get(LEASES[name]).renewedAt = kernel.now();
    if (name === 'nginx' && random.chance(0.5))
      for (const ingress of ofClass('nginx')) world.update(ingress, { statusAddresses: [], statusWriter: undefined });
    await kernel.sleep(duration + random.below(20 * SECOND));
    lead(name, transitions + 1);
    leading[name] = true;
  }

  const ofClass = (className) => world.list('Ingress').filter((ingress) => ingress.className === className);
  const isAlive = ({ id, uid }) => world.get('Ingress', id)?.uid === uid;

  async function createAlbIngress(id) {
    const created = world.create('Ingress', id, { className: 'alb' });
    while (!leading.lbc) await kernel.sleep(SECOND);
    const begun = world.update(world.get('Ingress', id), {
      finalizers: ['ingress.k8s.aws/resources'],
      finalizersWrittenAt: kernel.now(),
    });
    await kernel.sleep(random.pick([5 * SECOND, 90 * SECOND, 4 * MINUTE]));
    world.publish(world.get('Ingress', begun.id), world.buildStack(`Ingress ${id}`, [id]).dnsName, 'controller');
    world.record(created, 'Normal', 'SuccessfullyReconciled');
  }

  async function solveChallenge() {
    const solver = world.create('Ingress', `a/solver${world.serial}`, { className: 'nginx' });
    await kernel.sleep(between(10 * SECOND, 3 * MINUTE)());
    if (isAlive(solver)) world.delete(world.get('Ingress', solver.id));
  }

  world.workloads = WORKLOADS;
  const { dnsName } = world.buildStack('Service net/nginx', ['net/nginx']);
  const proxyTargets = world.partsOf('Service net/nginx').find(({ type }) => type === 'targets');
  const setProxy = (targets, ...endpoints) => {
    proxyTargets.targets = targets;
    world.endpoints.set('net/nginx', endpoints);
  };
  setProxy('healthy', READY, READY);
  world.create('Service', 'net/nginx', {
    statusAddresses: [{ hostname: dnsName }],
    loadBalancerClass: 'service.k8s.aws/nlb',
    finalizers: ['service.k8s.aws/resources'],
    selector: { app: 'nginx' },
  });

  /** At its worst, a rollout stops the old pods first. An NLB then takes minutes to check the new ones. */
  async function rollOutProxy() {
    const steps = [
      [30 * SECOND, 'unhealthy', { isServing: true, isTerminating: true }],
      [80 * SECOND, undefined, { isServing: false, isTerminating: false }],
      [2 * MINUTE, undefined, READY],
      [6 * MINUTE, 'initial', READY, READY],
    ];
    for (const [longest, ...state] of steps) {
      setProxy(...state);
      await kernel.sleep(random.below(longest));
    }
    setProxy('healthy', READY, READY);
  }
  every(between(20 * MINUTE, 90 * MINUTE), rollOutProxy);
  for (const name of Object.keys(LEASES)) {
    lead(name, 0);
    every(between(20 * MINUTE, 240 * MINUTE), () => rollOut(name));
  }
  for (const id of ['a/web', 'b/web']) world.create('Ingress', id, { className: 'nginx' });
  every(between(MINUTE, MINUTE + 3 * SECOND), () => {
    for (const ingress of leading.nginx ? ofClass('nginx') : [])
      if (ingress.statusAddresses.length === 0) world.publish(ingress, dnsName, 'controller');
  });
  every(between(10 * SECOND, 30 * SECOND), () => leading.lbc && answerLbcProbes(world));
  every(between(MINUTE, 30 * MINUTE), () => void solveChallenge());
  every(between(5 * MINUTE, 120 * MINUTE), () => void createAlbIngress(`b/alb${world.serial}`));

  const gateways = new Deployment(world, { ...gatewayController(world, random.pick(GATEWAY_PROGRAMS)), replicas: 1 });
  addUnanswerableRoutes(world);
  every(between(MINUTE, 60 * MINUTE), () => changeRoute(world));
  every(between(60 * MINUTE, 240 * MINUTE), () => gateways.restart());

  // LBC's retries back off to 17 minutes.
  const broken = world.create('Ingress', 'b/broken', { className: 'alb', finalizers: ['ingress.k8s.aws/resources'] });
  const complain = () => world.record(broken, 'Warning', 'FailedBuildModel', 'ingress: b/broken: no certificate found');
  complain();
  every(() => 17 * MINUTE, complain);
}

/** Plays a day of a healthy cluster. Returns the kinds of finding that were ever open, all that the warden did, and its entry points. */
export async function playHealthyDay(seed, settings = {}) {
  const world = new World(new Kernel());
  const warden = new Warden(world);
  warden.configure({ status: { discover: true }, ...settings });
  startHealthyCluster(world, seeded(seed));
  const [kinds, actions] = [new Set(), []];
  for (let minute = 0; minute < 24 * 60; minute++) {
    for (const report of await warden.tick()) {
      if (report.outcome !== 'complete') throw new Error(`a run was ${report.outcome}: ${report.error}`);
      for (const { kind } of report.findings) kinds.add(kind);
      actions.push(...report.actions);
    }
  }
  const entryPoints = summarizeEntryPoints(await readEntryPoints(world.table, warden.fleet.clusters[0].arn));
  return { kinds: [...kinds].sort(), actions, entryPoints };
}
