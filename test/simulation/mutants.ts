import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';

const CLEANUP = 'lib/reconcilers/cleanup';

/**
 * Each takes one measure out of a copy of the source: the file, what to find in it, and what to put there.
 * `caughtAs` is the violation that must follow. `seed` is where the search for it starts, which only saves time.
 */
export const MUTANTS = {
  'the fencing check': {
    edit: ['lib/store/lease.ts', 'table.write(changes, { key, ifAll })', 'table.write(changes)'],
    caughtAs: 'two writers',
    seed: 140,
  },
  'the re-read': {
    edit: [`${CLEANUP}/apply/executor.ts`, 'await this.context.readObjects()', 'this.snapshot.objects'],
    caughtAs: 'claimed:',
    seed: 46,
  },
  'the read order': {
    edit: [`${CLEANUP}/observe/snapshot.ts`, /(const inventory = await .*\n)(.*const objects = await .*\n)/, '$2$1'],
    caughtAs: 'read order:',
    seed: 73,
  },
  'the grace': { edit: [`${CLEANUP}/plan/decide.ts`, '+ config.orphanGrace', ''], caughtAs: 'no grace:', seed: 2 },
  'the breaker': {
    edit: [`${CLEANUP}/reconciler.ts`, /for await \(const state of checkCircuitBreaker.*/, ''],
    caughtAs: 'breaker:',
    seed: 150,
  },
  'the lapse of an approval on a new claim': {
    edit: [`${CLEANUP}/plan/approvals.ts`, '!isSubset(claimKeysOf(candidate), approval.claims)', 'false'],
    caughtAs: 'claimed:',
    seed: 411,
  },
  'the look at interfaces before a revoke': {
    edit: [`${CLEANUP}/apply/delete-stack.ts`, 'interfaces.length === 0', 'true'],
    caughtAs: 'revoked while it was in use',
    seed: 7,
  },
  'the restart of the grace for a re-created cluster': {
    edit: [`${CLEANUP}/state.ts`, 'const timersRunOn = sameCluster &&', 'const timersRunOn ='],
    caughtAs: 'no grace:',
    seed: 13,
  },
  'the wait for the controller': {
    edit: [`${CLEANUP}/plan/decide.ts`, '+ config.stuckAfter', ''],
    caughtAs: 'not yet stuck:',
    seed: 39,
  },
  "the breaker's memory": {
    edit: [`${CLEANUP}/state.ts`, 'before.breakerHeld.filter(isUnclaimed)', '[]'],
    caughtAs: 'breaker:',
    seed: 1474,
  },
  'the cluster tag': {
    edit: [`${CLEANUP}/ownership/stacks.ts`, '&& clusterTags[0] === clusterTag', ''],
    caughtAs: 'not ours:',
    seed: 5,
  },
  'the VPC': {
    edit: [`${CLEANUP}/observe/inventory.ts`, 'loadBalancer.vpcId === vpcId', 'true'],
    caughtAs: 'not ours:',
    seed: 12,
  },
  'asking again for a binding': {
    edit: [`${CLEANUP}/apply/executor.ts`, '!this.stacksWithBindingLeft.has(id)', 'true'],
    caughtAs: 'outlives its stack',
    seed: 353,
  },
};

/** The simulation as one bundle, which also runs it twice as fast as the test runner's modules do. */
export async function bundledSimulator(folder, name = 'simulate', plugins = []) {
  const outfile = join(folder, `${name}.mjs`);
  const banner = { js: "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);" };
  await build({
    entryPoints: ['test/simulation/simulate.ts'],
    bundle: true,
    platform: 'node',
    format: 'esm',
    mainFields: ['module', 'main'],
    outfile,
    banner,
    plugins,
  });
  return (await import(pathToFileURL(outfile).href)).simulate;
}

export function simulatorWithout(measure, folder) {
  const [file, find, replacement] = MUTANTS[measure].edit;
  const original = readFileSync(file, 'utf8');
  const contents = original.replace(find, replacement);
  if (contents === original) throw new Error(`${file} no longer has ${find}; update the mutant`);
  const setup = ({ onLoad }) => onLoad({ filter: new RegExp(`${file}$`) }, () => ({ contents, loader: 'ts' }));
  return bundledSimulator(folder, measure, [{ name: 'mutant', setup }]);
}
