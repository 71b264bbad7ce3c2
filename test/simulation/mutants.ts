import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';

const CLEANUP = 'lib/reconcilers/cleanup';
const HEALTH = 'lib/reconcilers/health';

/**
 * Each takes one measure out of a copy of the source: the file, what to find in it, and what to put there.
 * `caughtAs` is the violation that must follow. `seed` is where the search for it starts, which only saves time.
 */
export const MUTANTS = {
  'the fencing check': {
    edit: ['lib/store/lease.ts', 'table.write(changes, { key, ifAll })', 'table.write(changes)'],
    caughtAs: 'two writers',
    seed: 23,
  },
  'the re-read': {
    edit: [`${CLEANUP}/apply/executor.ts`, 'await this.context.readObjects()', 'this.snapshot.objects'],
    caughtAs: 'claimed:',
    seed: 173,
  },
  'the read order': {
    edit: [`${CLEANUP}/observe/snapshot.ts`, /(const inventory = await .*\n)(.*const objects = await .*\n)/, '$2$1'],
    caughtAs: 'read order:',
    seed: 182,
  },
  'the grace': { edit: [`${CLEANUP}/plan/decide.ts`, '+ config.orphanGrace', ''], caughtAs: 'no grace:', seed: 9 },
  'the breaker': {
    edit: [`${CLEANUP}/reconciler.ts`, /for await \(const state of checkCircuitBreaker.*/, ''],
    caughtAs: 'breaker:',
    seed: 149,
  },
  'the lapse of an approval on a new claim': {
    edit: [`${CLEANUP}/plan/approvals.ts`, '!isSubset(claimKeysOf(candidate), approval.claims)', 'false'],
    caughtAs: 'claimed:',
    seed: 2023,
  },
  'the look at interfaces before a revoke': {
    edit: [`${CLEANUP}/apply/delete-stack.ts`, 'interfaces.length === 0', 'true'],
    caughtAs: 'revoked while it was in use',
    seed: 1,
  },
  'the restart of the grace for a re-created cluster': {
    edit: [`${CLEANUP}/state.ts`, 'const timersRunOn = sameCluster &&', 'const timersRunOn ='],
    caughtAs: 'no grace:',
    seed: 32,
  },
  'the wait for the controller': {
    edit: [`${CLEANUP}/plan/decide.ts`, '+ config.stuckAfter', ''],
    caughtAs: 'not yet stuck:',
    seed: 49,
  },
  "the breaker's memory": {
    edit: [`${CLEANUP}/state.ts`, 'before.breakerHeld.filter(isUnclaimed)', '[]'],
    caughtAs: 'breaker:',
    seed: 580,
  },
  'the cluster tag': {
    edit: [`${CLEANUP}/ownership/stacks.ts`, '&& clusterTags[0] === clusterTagFor(stackId, cluster)', ''],
    caughtAs: 'not ours:',
    seed: 11,
  },
  'the VPC': {
    edit: [`${CLEANUP}/observe/inventory.ts`, 'resource.vpcId === vpcId', 'true'],
    caughtAs: 'not ours:',
    seed: 10,
  },
  "the neighbours' claims": {
    edit: [`${CLEANUP}/ownership/neighbour-claims.ts`, '!answers?.claims.length', 'true'],
    caughtAs: "the neighbour's:",
    seed: 4,
  },
  'asking the neighbours again': {
    edit: [`${CLEANUP}/observe/neighbours.ts`, 'this.claimFinders.clear();', ''],
    caughtAs: "the neighbour's:",
    seed: 1246,
  },
  'the hold for a neighbour that cannot be asked': {
    edit: [`${CLEANUP}/plan/guards/outside-use.ts`, '...describeHealthyTargets(candidate.stack, targets),', ''],
    caughtAs: 'a silent neighbour:',
    seed: 72,
  },
  "the memory of a neighbour's claim": {
    edit: [`${CLEANUP}/state.ts`, 'claimedBefore.filter(', '[].filter('],
    caughtAs: 'last claimed by the neighbour:',
    seed: 1,
  },
  'the DNS guard': {
    edit: [`${CLEANUP}/plan/guards/outside-use.ts`, 'found.filter(isSignOfUse)', '[]'],
    caughtAs: 'pointed at:',
    seed: 22,
  },
  "the exception for external-dns's records": {
    edit: [`${CLEANUP}/model.ts`, '!pointer.keptByExternalDns', 'true'],
    caughtAs: 'leaks',
    seed: 21,
  },
  'the guard for a load balancer that fails open': {
    edit: [`${CLEANUP}/plan/guards/targets.ts`, 'amount === 0', 'true'],
    caughtAs: 'failing open:',
    seed: 47,
  },
  "the hourly rate of a stuck deletion's traffic": {
    edit: [`${CLEANUP}/plan/traffic.ts`, '/ measuredFor', '/ HOUR'],
    caughtAs: 'busy:',
    seed: 56,
  },
  'the lapse of an approval on twice the traffic': {
    edit: [`${CLEANUP}/plan/approvals.ts`, 'hourly >= 2 * seen', 'false'],
    caughtAs: 'busy:',
    seed: 76,
  },
  "the end of a sweep's consent with its process": {
    edit: [`${CLEANUP}/apply/journal.ts`, '&& !decision.bySweep', ''],
    caughtAs: 'only observing:',
    seed: 373,
  },
  "a sweep's look at the last 15 minutes": {
    edit: [`${CLEANUP}/plan/sweep.ts`, 'serving.length === 0', 'true'],
    caughtAs: 'serving now:',
    seed: 25,
  },
  'the limit on what a sweep overrides': {
    edit: [`${CLEANUP}/plan/sweep.ts`, '!OVERRIDDEN_BY_SWEEP.includes(guard)', 'false'],
    caughtAs: 'pointed at:',
    seed: 90,
  },
  'asking again for a binding': {
    edit: [`${CLEANUP}/apply/executor.ts`, '!this.stacksWithBindingLeft.has(id)', 'true'],
    caughtAs: 'outlives its stack',
    seed: 951,
  },
  'the minute that a Lease must stay expired': {
    edit: [`${HEALTH}/diagnose.ts`, '< NO_LEADER_AFTER', '=== 0'],
    caughtAs: 'healthy:',
    seed: 1,
  },
  'the wait after an outage': {
    edit: [`${HEALTH}/healing/limits.ts`, 'now - failedAt < SETTLE_AFTER_FAILURE', 'false'],
    caughtAs: 'healthy:',
    seed: 1,
  },
  'the need for a sibling': {
    edit: [`${HEALTH}/healing/remedy.ts`, 'serving.some((uid) => uid !== leader.uid)', 'true'],
    caughtAs: 'last serving pod:',
    seed: 1,
  },
  "the look at a sibling's node": {
    edit: [`${HEALTH}/healing/pods.ts`, '(await isNodeReady(node))', 'true'],
    caughtAs: 'last serving pod:',
    seed: 1,
  },
  "the look at a Deployment's strategy": {
    edit: [`${HEALTH}/healing/remedy.ts`, '!workload.startsNewPodFirst', 'false'],
    caughtAs: 'last serving pod:',
    seed: 1,
  },
  'the need for dataPlane': {
    edit: [`${HEALTH}/healing/limits.ts`, '!config.heal.dataPlane', 'false'],
    caughtAs: 'carries traffic:',
    seed: 1,
  },
  'the cooldown': {
    edit: [`${HEALTH}/healing/limits.ts`, '< config.heal.cooldown', '< 0'],
    caughtAs: 'no cooldown:',
    seed: 1,
  },
  'the limit of two remedies': {
    edit: [`${HEALTH}/healing/limits.ts`, 'MOST_ATTEMPTS = 2', 'MOST_ATTEMPTS = 3'],
    caughtAs: 'a third remedy:',
    seed: 1,
  },
  'counting a remedy before it is applied': {
    edit: [`${HEALTH}/healing/healer.ts`, 'this.setRecord(key, begun);', ''],
    caughtAs: 'no cooldown:',
    seed: 1,
  },
};

/** The simulations as one bundle, which also runs them twice as fast as the test runner's modules do. */
export async function bundledSimulations(folder, name = 'simulate', plugins = []) {
  const outfile = join(folder, `${name}.mjs`);
  const banner = { js: "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);" };
  await build({
    entryPoints: ['test/simulation/simulations.ts'],
    bundle: true,
    platform: 'node',
    format: 'esm',
    mainFields: ['module', 'main'],
    outfile,
    banner,
    plugins,
  });
  return (await import(pathToFileURL(outfile).href)).SIMULATIONS;
}

/** The name of the simulation that has to notice a mutant. */
export const simulationFor = (measure) => (MUTANTS[measure].edit[0].startsWith(HEALTH) ? 'healing' : 'cleanup');

export async function simulatorWithout(measure, folder) {
  const [file, find, replacement] = MUTANTS[measure].edit;
  const original = readFileSync(file, 'utf8');
  const contents = original.replace(find, replacement);
  if (contents === original) throw new Error(`${file} no longer has ${find}; update the mutant`);
  const setup = ({ onLoad }) => onLoad({ filter: new RegExp(`${file}$`) }, () => ({ contents, loader: 'ts' }));
  return (await bundledSimulations(folder, measure, [{ name: 'mutant', setup }]))[simulationFor(measure)];
}
