import { jobsOf } from '../../lib/runtime/jobs.js';
import { actorsOf } from './actors.js';
import { Checks } from './checks.js';
import { denialsOf } from './denials.js';
import { faultsOf } from './faults.js';
import { History } from './history.js';
import { Kernel, seeded } from './kernel.js';
import { leftovers, mayAskAgain } from './leftovers.js';
import { operatorOf } from './operator.js';
import { traced } from './trace.js';
import { NO_FAULTS, Warden } from './warden.js';
import { World } from './world.js';

const CHAOS_TICKS = 20;
/** A paused run wakes within 10, the grace takes two runs, interfaces linger for 6, and a status fight pauses for 30. */
const SETTLE_TICKS = 45;
/** A crash costs at most two cleanup runs. */
const RETRY_TICKS = 10;
const QUIET_TICKS = 5;
const GRACE = 7 * 60_000;

const parameterFor = ({ mode, stuckAfter, maxOrphans }) => ({
  status: { classes: { nginx: { publishService: 'net/nginx' } } },
  cleanup: {
    mode,
    stuckAfter: `${stuckAfter / 1000}s`,
    maxOrphans,
    orphanGrace: `${GRACE / 1000}s`,
    afterClusterDeletion: true,
  },
});

/** Plays one seed. Returns the promises that were broken, and how much the warden did. `print` gets a trace. */
export async function simulate(seed, { print, ...given } = {}) {
  const random = seeded(seed, given);
  const kernel = new Kernel();
  const world = new World(kernel);
  const warden = new Warden(world);
  const history = new History(world);
  const settings = {
    mode: random.choose('mode', ['enforce', 'enforce', 'enforce', 'observe']),
    stuckAfter: random.choose('stuckAfter', [0, 3 * 60_000]),
    maxOrphans: random.choose('maxOrphans', [100, 100, 100, 1]),
    grace: GRACE,
  };
  const checks = new Checks(world, history, settings);
  world.lingerFor = random.pick([0, 0, 360_000]);
  world.sharesBackendGroup = given.sharesBackendGroup ?? seed % 2 === 1;
  warden.skipsStatus = given.skipsStatus;
  warden.checks = print ? traced(checks, print) : checks;
  const configure = random.chance(0.25) ? 'configureByFleet' : 'configure';
  warden[configure](parameterFor(settings));
  const actors = actorsOf(world, random);
  const operator = operatorOf(warden, history, random);
  actors.begin();
  history.watch();
  // A cluster that was never seen is never swept, so it is seen first.
  await warden.work('cleanup', { at: kernel.now(), job: jobsOf(warden.fleet, [])[0] });

  const pauseRate = random.choose('pauseRate', [0, 0, 0, 0.15]);
  const act = () => {
    if (random.chance(operator.isPaused() ? 0.3 : pauseRate)) operator.togglePause();
    else if (random.chance(0.04)) operator.withdrawOne();
    else actors.act();
    history.watch();
  };
  const approvalRate = settings.mode === 'observe' ? 0.3 : random.choose('approvalRate', [0, 0.15]);
  const sweepRate = random.choose('sweepRate', [0, 0, 0.15]);
  const checkDenials = denialsOf(warden, checks, seed, given.skipsStatus ? ['cleanup'] : ['status', 'cleanup'], given);
  warden.faults = faultsOf(random, kernel, act);
  for (let tick = 0; tick < (given.chaosTicks ?? CHAOS_TICKS); tick++) {
    while (random.chance(0.45)) act();
    if (random.chance(approvalRate)) await operator.approveOne();
    if (random.chance(sweepRate)) await operator.sweep();
    await checkDenials();

    await warden.tick();
  }
  warden.faults = NO_FAULTS;
  if (operator.isForgotten()) world.createCluster();
  // A neighbour may fall silent or lose its parameter for good, long after it was last asked.
  if (world.green && random.chance(0.4)) world.green[seed % 2 ? 'answers' : 'enrolled'] = false;
  history.watch();
  world.refreshIndex();
  settings.mode = 'enforce';
  warden[configure](parameterFor(settings));
  if (operator.isPaused()) operator.togglePause();

  /** It is settled once nothing is left to do and the runs that were paused have woken. */
  async function settle(approving) {
    const left = () => leftovers(checks, approving).filter((text) => !(given.skipsStatus && text.endsWith('drifts')));
    let ticks = 0;
    for (
      ;
      ticks < SETTLE_TICKS &&
      (kernel.timers.length > 0 || left().length > 0 || (ticks < RETRY_TICKS && mayAskAgain(checks)));
      ticks++
    ) {
      if (approving && ticks % 5 === 0) await operator.approveAll();
      await warden.tick();
    }
    for (const leftover of left()) checks.fail(`no convergence${approving ? ' with approvals' : ''}: ${leftover}`);
    return ticks;
  }
  const ticks = Math.max(await settle(false), await settle(true));

  const { writes } = checks;
  for (let tick = 0; tick < QUIET_TICKS; tick++) {
    for (const { outcome, error } of await warden.tick())
      if (outcome === 'failed' || outcome === 'partial') checks.fail(`a run without faults was ${outcome}: ${error}`);
  }
  if (checks.writes !== writes) checks.fail('writes did not cease');
  return { violations: checks.violations, ticks, done: checks.done };
}
