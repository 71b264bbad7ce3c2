import { pause } from '../../lib/cli/commands/pause.js';
import { resume } from '../../lib/cli/commands/resume.js';
import { enrol, parseFleet } from '../../lib/config/fleet.js';
import { clusterKeyOf } from '../../lib/config/incarnation.js';
import { ChangeLog } from '../../lib/operator/change-log.js';
import { operatorJobFor } from '../../lib/operator/clusters/incarnation.js';
import { CommandError } from '../../lib/operator/errors.js';
import { lookUp } from '../../lib/operator/lookup.js';
import { reconcileCleanup } from '../../lib/reconcilers/cleanup/reconciler.js';
import { approvalFor } from '../../lib/reconcilers/cleanup/report/proposals.js';
import { jobsOf } from '../../lib/runtime/jobs.js';
import { putApproval } from '../../lib/store/approvals.js';
import { readRecords } from '../../lib/store/records.js';
import { IdentityWorld } from './identity-world.js';
import { seeded } from './kernel.js';
import { HOME } from './world.js';

const NAMES = ['blue', 'green'];
const CLEANUP = { mode: 'enforce', orphanGrace: '1m', afterClusterDeletion: true };
const [ROUNDS, SETTLING_ROUNDS] = [8, 4];
const INTERVAL = 5 * 60_000;

/** Plays one seed of an id that is pointed from cluster to cluster, names that are used again, and pauses that overlap. */
export async function simulateIdentity(seed, given) {
  const random = seeded(seed, given);
  const world = new IdentityWorld();
  const byFleet = random.choose('byFleet', [false, false, true]);
  const [violations, printed, seen, approved] = [[], [], new Set(), new Set()];
  const done = { formerDeletes: 0, printedApprovals: 0 };
  let [target, listed, pausedUntil, fleet] = ['blue', [], 0, undefined];
  const platform = world.platform(async () => fleet.clusters);

  async function openWarden() {
    const parameter = (value) => [{ id: 'prod', name: 'prod', value: JSON.stringify({ ...value, cleanup: CLEANUP }) }];
    const parameters = byFleet
      ? parseFleet([], HOME, parameter({ match: { tags: { purpose: 'ci' } } }))
      : parseFleet(parameter({ name: target }), HOME);
    fleet = enrol(parameters, { listings: { [HOME.region]: { clusters: listed } }, givenIds: [] });
    const changes = new ChangeLog(new AbortController().signal);
    return {
      platform,
      fleet,
      changes,
      home: HOME,
      arn: 'the operator',
      records: await readRecords(platform.table, world.time),
    };
  }

  const inheritsFrom = (cluster, { madeBy }) => cluster.name === madeBy.name && cluster.vpcId === madeBy.vpcId;
  world.onDelete = (alb) => {
    const adopter = world.adopterOf(alb);
    const breaches = {
      claimed: adopter?.ingresses.has(alb.stack),
      paused: world.time < pausedUntil,
      'wrong cluster': alb.hasTraffic && !approved.has(alb),
      'never enrolled': adopter ? !seen.has(adopter) : ![...seen].some((cluster) => inheritsFrom(cluster, alb)),
    };
    for (const [breach, isBroken] of Object.entries(breaches))
      if (isBroken) violations.push(`${breach}: ${alb.id} was deleted`);
    if (!adopter) done.formerDeletes++;
  };

  async function runAll() {
    world.time += INTERVAL;
    const { records } = await openWarden();
    const jobs = jobsOf(
      fleet,
      records.filter(({ isCleared }) => !isCleared),
    );
    if (new Set(jobs.map(({ config }) => config.id)).size < jobs.length)
      violations.push('one id: two clusters have it');
    for (const job of jobs) {
      const cluster = world.living.get(job.config.name);
      const isMatched = listed.some(({ createdAt, tags }) => createdAt === cluster?.createdAt && tags.purpose);
      if (job.origin === 'parameter' && cluster && (!byFleet || isMatched)) seen.add(cluster);
      for (const { next, evidence } of (await reconcileCleanup(platform, job)).findings) {
        const [, stack, id] = /approve (\S+) --cluster (\S+)/.exec(next) ?? [];
        const albs = [...world.albs].filter((alb) => evidence[0]?.split(/,? /).includes(alb.id.split('/')[2]));
        if (stack && albs[0]) printed.push({ stack, id, madeBy: albs[0].madeBy });
      }
    }
  }

  /** As `ingress-warden approve` does. The command may be from long ago, and is then refused. */
  async function runPrinted({ stack, id, madeBy }) {
    const job = await operatorJobFor({ cluster: id }, await openWarden());
    const [proposal] = (await lookUp({ platform, progress() {} }, job, [stack])).found[0].proposals;
    if (!proposal) return;
    for (const alb of world.albs) if (proposal.deletes.includes(alb.id) && inheritsFrom(madeBy, alb)) approved.add(alb);
    world.table.write(
      putApproval(clusterKeyOf(job.config), approvalFor(proposal, { by: 'the operator', at: world.time })),
    );
    done.printedApprovals++;
  }

  const cluster = byFleet ? undefined : 'prod';
  async function pauseFor(minutes) {
    await pause.run({ flags: { cluster, reason: 'a test', for: minutes && `${minutes}m` }, openWarden });
    pausedUntil = Math.max(pausedUntil, minutes ? world.time + minutes * 60_000 : Number.POSITIVE_INFINITY);
  }
  async function resumeAll() {
    await resume.run({ flags: { cluster }, openWarden });
    pausedUntil = 0;
  }
  const list = () => {
    listed = [...world.living.values()].map(({ name, createdAt, tags }) => ({ name, createdAt, tags, active: true }));
  };
  function replace(name) {
    world.create(name, random.pick(['vpc-1', 'vpc-2', 'vpc-3']), random.chance(0.7) ? { purpose: 'ci' } : {});
    for (const stack of ['a/web', 'a/api']) world.deploy(world.living.get(name), stack, random.chance(0.5));
  }
  const repoint = () => {
    target = random.pick(NAMES);
  };
  const refused = (error) => {
    if (!(error instanceof CommandError)) throw error;
  };
  const acts = [
    [2, () => replace(random.pick(NAMES))],
    [2, () => world.living.delete(random.pick(NAMES))],
    [2, repoint],
    [4, () => world.living.get(random.pick(NAMES))?.ingresses.delete(random.pick(['a/web', 'a/api']))],
    [4, () => printed.length > 0 && runPrinted(random.pick(printed)).catch(refused)],
    [2, () => pauseFor(random.pick([undefined, 1, 7]))],
    [1, resumeAll],
    [2, list],
  ].flatMap(([times, act]) => Array(times).fill(act));

  for (const name of NAMES) replace(name);
  list();
  for (let round = 0; round < ROUNDS; round++) {
    await runAll();
    while (random.chance(0.7)) await random.pick(acts)();
  }
  await resumeAll();
  list();
  for (let round = 0; round < SETTLING_ROUNDS; round++) await runAll();

  // A successor in the same VPC inherits what is left, and may be one that the warden does not look after.
  const hadSuccessor = ({ madeBy }) =>
    world.created.some((other) => other.createdAt > madeBy.createdAt && inheritsFrom(other, { madeBy }));
  for (const alb of world.albs)
    if (seen.has(alb.madeBy) && !alb.hasTraffic && !world.adopterOf(alb) && !hadSuccessor(alb))
      violations.push(`forgotten: ${alb.id} leaks`);
  return { violations, done };
}
