import { denialsOf } from './denials.js';
import { CONTROLLERS, Deployment } from './deployment.js';
import { faultsOf } from './faults.js';
import { HealingChecks } from './healing-checks.js';
import { Kernel, seeded } from './kernel.js';
import { probesOf } from './probes.js';
import { addUnanswerableRoutes, changeRoute, GATEWAY_PROGRAMS, gatewayController } from './routes.js';
import { NO_FAULTS, Warden } from './warden.js';
import { World } from './world.js';

const MINUTE = 60_000;
const COOLDOWN = 12 * MINUTE;
const CHAOS_TICKS = 30;
/** A paused run wakes within 10, a dead node's pods go within 5, and each of two remedies waits for the cooldown. */
const SETTLE_TICKS = 45;

/** A cluster with one controller of Ingresses or of routes, and a warden that may heal it. */
function clusterWith(className, { version, ...shape }, heal, probe) {
  const world = new World(new Kernel());
  const warden = new Warden(world);
  warden.configure({ status: { discover: true }, heal, probe, cleanup: { mode: 'off' } });
  world.create('Service', 'net/nginx', { statusAddresses: [{ hostname: 'nginx.example.com' }] });
  const servesRoutes = GATEWAY_PROGRAMS.includes(className);
  const controller = servesRoutes ? gatewayController(world, className, version) : CONTROLLERS[className](world);
  const deployment = new Deployment(world, { ...controller, ...shape });
  if (servesRoutes) addUnanswerableRoutes(world);
  const create = (name, fields) =>
    world.create(servesRoutes ? 'HTTPRoute' : 'Ingress', `a/${name}${world.serial}`, { className, ...fields });
  // Between two ticks, as in life.
  const addWork = (delay) => world.kernel.sleep(delay).then(() => (servesRoutes ? changeRoute(world) : create('web')));
  return { world, warden, deployment, create, addWork };
}

/** What befalls a controller. An outage is left to the seeds without faults, in which the warden is sure to see it too. */
function troublesOf({ world, deployment, create }, random, { hasFaults, isProbed, onlyTrouble }) {
  const somePod = () => random.pick(deployment.pods.filter(({ state }) => state !== 'dead')) ?? {};
  const become = (pod, state) => Object.assign(pod?.state === 'working' ? pod : {}, { state });
  function outage() {
    const length = (2 + random.below(3)) * MINUTE;
    world.awayUntil = world.kernel.now() + length;
    // A pod in CrashLoopBackOff waits about as long as it has been failing.
    deployment.cutOffUntil = world.awayUntil + random.below(length);
  }
  // On a quiet cluster, only a probe tells this from a lost leader.
  const leaseless = () => become(deployment.holder, isProbed ? 'leaseless' : 'lost');
  if (onlyTrouble) return [{ leaseless, outage }[onlyTrouble]];
  return [
    () => become(deployment.holder, 'stalled'),
    () => become(deployment.holder, 'stalled'),
    () => become(deployment.holder, 'lost'),
    () => become(somePod(), 'lost'),
    leaseless,
    // A healthy leader has its reason to leave this one alone, and the Event that gave it has expired.
    () => create('odd', { isPassedOver: true }),
    () => Object.assign(somePod(), { state: 'dead', diedAt: world.kernel.now() }),
    () => deployment.restart(),
    ...(hasFaults ? [] : [outage]),
  ];
}

/** Plays one seed of a controller that fails and a warden that heals it. Returns the promises that were broken. */
export async function simulateHealing(seed, given = {}) {
  const random = seeded(seed, given);
  const className = random.choose('className', ['nginx', 'alb', 'nginx', 'alb', ...GATEWAY_PROGRAMS]);
  const version = GATEWAY_PROGRAMS.includes(className)
    ? random.choose('version', ['safe', 'safe', 'safe', 'unsafe'])
    : 'safe';
  const heal = { mode: random.chance(0.9) ? 'enforce' : 'observe', dataPlane: random.chance(0.8) };
  const shape = { replicas: random.pick([1, 2, 2, 3]), startsNewPodFirst: random.chance(0.7) };
  const probe = { every: random.pick(['5m', '5m', '5m', '2m', 'off']) };
  const cluster = clusterWith(className, { ...shape, version }, { ...heal, cooldown: `${COOLDOWN / MINUTE}m` }, probe);
  const { world, warden, deployment, addWork } = cluster;
  const checks = new HealingChecks(world, {
    ...heal,
    cooldown: COOLDOWN,
    version,
    carriesTraffic: className === 'nginx',
  });
  warden.checks = checks;
  if (random.chance(0.15)) deployment.minAvailable = shape.replicas;
  if (random.chance(0.25)) deployment.newPods = 'stalled';

  // Only a controller that has answered a probe can fail one.
  for (let tick = 0; tick < 2; tick++) await warden.tick();
  const hasFaults = random.chance(0.7) && given.onlyTrouble !== 'outage';
  const troubles = troublesOf(cluster, random, {
    hasFaults,
    isProbed: probe.every !== 'off',
    onlyTrouble: given.onlyTrouble,
  });
  const act = () => random.chance(0.15) && random.pick(troubles)();
  if (hasFaults)
    warden.faults = faultsOf(random, world.kernel, act, [
      'evictPod',
      'restartDeployment',
      'podsMatchingLabels',
      'write',
      'createProbe',
    ]);
  const checkDenials = denialsOf(warden, checks, seed, ['status'], given);
  const play = () => {
    if (random.chance(0.4)) addWork(random.below(MINUTE));
    return warden.tick();
  };
  for (let tick = 0; tick < CHAOS_TICKS; tick++) {
    act();
    await checkDenials();
    await play();
  }

  warden.faults = NO_FAULTS;
  const mayHeal =
    heal.mode === 'enforce' &&
    probe.every !== 'off' &&
    (heal.dataPlane || className !== 'nginx') &&
    version === 'safe' &&
    shape.startsNewPodFirst &&
    !deployment.minAvailable;
  let isSettled = false;
  for (let tick = 0; tick < SETTLE_TICKS && !isSettled && mayHeal; tick++) {
    // Envoy Gateway is probed only on suspicion, which takes work.
    if (className === 'envoy') addWork(0);
    const reports = await warden.tick();
    isSettled =
      deployment.isHealthy || reports.some(({ findings }) => findings?.some(({ kind }) => kind === 'healing-gave-up'));
  }
  if (mayHeal && !isSettled) checks.fail('no convergence: the controller is sick, and healing has not given up');

  warden.configure({ status: { discover: true }, cleanup: { mode: 'off' } });
  for (let tick = 0; tick < SETTLE_TICKS && probesOf(world).length > 0; tick++) await warden.tick();
  if (probesOf(world).length > 0) checks.fail('probes left: they were not removed when probing stopped');
  return { violations: checks.violations, done: checks.done };
}

/** With the default waits: the seconds from a leader's failure, until its remedy. */
export async function secondsToRemedy({ className, replicas, state, arrivals }, offset) {
  const { world, warden, deployment, addWork } = clusterWith(
    className,
    { replicas },
    { mode: 'enforce', dataPlane: true },
  );
  const checks = new HealingChecks(world, {});
  warden.checks = checks;
  for (let tick = 0; tick < 10; tick++) await warden.tick();
  const failedAt = world.kernel.now() + offset;
  world.kernel.sleep(offset).then(() => {
    for (const pod of state === 'lost' ? deployment.pods : [deployment.holder]) pod.state = state;
  });
  for (let tick = 0; tick < 20 && checks.remedies.length === 0; tick++) {
    if (arrivals) for (const delay of [offset, offset + 30_000]) addWork(delay);
    await warden.tick();
  }
  return (checks.remedies[0] - failedAt) / 1000;
}
