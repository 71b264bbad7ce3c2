import { afterAll, expect, it } from 'vitest';
import { MUTANTS } from './mutants.js';
import { Bundler, simulationFor } from './mutate.js';

const bundler = await new Bundler().open();
afterAll(() => bundler.close());
const { SIMULATIONS: simulations } = await bundler.load('unmutated');

it.each(Object.keys(MUTANTS))('notices when %s is removed, on a seed that the product passes', async (measure) => {
  const { caughtAs, seed: first } = MUTANTS[measure];
  const mutant = await bundler.simulatorWithout(measure);
  const isCaught = async (seed) => (await mutant(seed)).violations.some((text) => text.includes(caughtAs));
  let seed = first;
  while (!(await isCaught(seed))) expect(++seed, 'no seed shows it').toBeLessThan(first + 1500);
  expect((await simulationFor(measure, simulations)(seed)).violations).toEqual([]);
});
