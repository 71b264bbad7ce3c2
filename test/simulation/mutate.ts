import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { context } from 'esbuild';

import { CLEANUP, MUTANTS, STATUS } from './mutants.js';

const MUTATED_FILES = new RegExp(
  `(${Object.values(MUTANTS)
    .map(({ edit: [file] }) => file)
    .join('|')})$`,
);

/** Bundles the simulations, which also runs them twice as fast as the test runner's modules do. */
export class Bundler {
  /** The file that the next bundle has other contents for. */
  mutated;

  async open() {
    const setup = ({ onLoad }) =>
      onLoad({ filter: MUTATED_FILES }, ({ path }) =>
        path === this.mutated?.path ? { contents: this.mutated.contents, loader: 'ts' } : undefined,
      );
    // One context for all bundles, so that each parses only the file that differs.
    this.context = await context({
      entryPoints: ['test/simulation/simulations.ts'],
      bundle: true,
      platform: 'node',
      format: 'esm',
      packages: 'external',
      write: false,
      logLevel: 'error',
      plugins: [{ name: 'mutant', setup }],
    });
    return this;
  }

  close = () => this.context.dispose();

  async load(name = 'simulate', mutated = undefined) {
    this.mutated = mutated;
    const { outputFiles } = await this.context.rebuild();
    // Among the packages, so that all bundles share one loaded copy of those.
    const file = resolve('node_modules/.cache/simulations', `${name}.mjs`);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, outputFiles[0].contents);
    return import(pathToFileURL(file).href);
  }

  async simulatorWithout(measure) {
    const [file, find, replacement] = MUTANTS[measure].edit;
    const original = readFileSync(file, 'utf8');
    const contents = original.replace(find, replacement);
    if (contents === original) throw new Error(`${file} no longer has ${find}; update the mutant`);
    return simulationFor(measure, (await this.load(measure, { path: resolve(file), contents })).SIMULATIONS);
  }
}

/** The simulation that has to notice a mutant, as a function of the seed. */
export function simulationFor(measure, simulations) {
  const {
    edit: [file],
    simulation,
  } = MUTANTS[measure];
  // Denied reads only slow down the search for a violation of another kind.
  const given = { denialRate: 0, ...MUTANTS[measure].given };
  if (simulation) return (seed) => simulations[simulation](seed, given);
  if (file.startsWith(STATUS) && !file.startsWith(`${STATUS}/addresses/`))
    return (seed) => simulations.healing(seed, given);
  return (seed) => simulations.cleanup(seed, { skipsStatus: file.startsWith(CLEANUP), ...given });
}
