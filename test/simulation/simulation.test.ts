import { expect, inject, it } from 'vitest';
import { SCENARIOS, SILENT } from '../scenarios/five-failures.js';
import { playHealthyDay } from './healthy-day.js';
import { bundledSimulator, MUTANTS, simulatorWithout } from './mutants.js';
import { simulatedStage } from './stage.js';

const { scratch } = inject('shared');
const simulate = await bundledSimulator(scratch);

it.each(Object.keys(SCENARIOS))('plays %s as the sandbox does', (name) =>
  SCENARIOS[name].play(simulatedStage(), SILENT),
);

it('keeps every promise over 200 seeds, and does delete, release and repair', async () => {
  const results = [];
  for (let seed = 1; seed <= 200; seed++) {
    results.push(await simulate(seed));
    expect(results.at(-1).violations, `replay with: npm run simulate -- 1 ${seed}`).toEqual([]);
  }
  for (const key of ['deletes', 'approvedDeletes', 'sweptDeletes', 'revokes', 'releases', 'repairs'])
    expect(results.filter(({ done }) => done[key] > 0).length).toBeGreaterThan(15);
});

it.each([1, 2, 3])('blames no controller in a day of a healthy cluster, seed %i', async (seed) => {
  expect((await playHealthyDay(seed)).kinds).toEqual(['ingress-rejected', 'not-routed']);
});

it('replays a seed exactly', async () => {
  expect(await simulate(7)).toEqual(await simulate(7));
});

it.each(Object.keys(MUTANTS))('notices when %s is removed, on a seed that the product passes', async (measure) => {
  const { caughtAs, seed: first } = MUTANTS[measure];
  const mutant = await simulatorWithout(measure, scratch);
  const isCaught = async (seed) => (await mutant(seed)).violations.some((text) => text.includes(caughtAs));
  let seed = first;
  while (!(await isCaught(seed))) expect(++seed, 'no seed shows it').toBeLessThan(first + 1500);
  expect((await simulate(seed)).violations).toEqual([]);
});
