import pMap from 'p-map';
import { afterAll, expect, it } from 'vitest';
import { SILENT, STORIES } from '../stories/index.js';
import { Bundler } from './mutate.js';
import { simulatedStage } from './stage.js';

const bundler = await new Bundler().open();
afterAll(() => bundler.close());
const { SIMULATIONS: simulations, playHealthyDay, secondsToRemedy } = await bundler.load();

it.each(Object.keys(STORIES))('plays %s as the sandbox does', (name) => STORIES[name].play(simulatedStage(), SILENT));

it.each([
  [
    'cleanup',
    ['deletes', 'approvedDeletes', 'sweptDeletes', 'revokes', 'nodePortRevokes', 'releases', 'repairs', 'denials'],
  ],
  ['healing', ['evictions', 'restarts', 'probes', 'denials']],
  ['identity', ['formerDeletes', 'printedApprovals']],
])('keeps every promise of %s over 200 seeds, and does act', { timeout: 300_000 }, async (name, acts) => {
  const results = [];
  for (let seed = 1; seed <= 200; seed++) {
    results.push(await simulations[name](seed));
    expect(results.at(-1).violations, `replay with: npm run simulate -- 1 ${seed}`).toEqual([]);
  }
  for (const key of acts) expect(results.filter(({ done }) => done[key] > 0).length).toBeGreaterThan(15);
});

it('leaves a pager with exactly the open incidents once events are no longer lost', { timeout: 120_000 }, async () => {
  const results = [];
  for (let seed = 1; seed <= 40; seed++) {
    results.push(await simulations.paging(seed));
    expect(results.at(-1).violations, `replay with: npm run simulate -- 1 ${seed} paging`).toEqual([]);
  }
  for (const key of ['triggers', 'resolves', 'lostEvents', 'sharedPages'])
    expect(results.filter(({ done }) => done[key] > 0).length).toBeGreaterThan(15);
});

it('keeps every promise after a deletion that died with only a node port left to close', async () => {
  expect(await simulations.cleanup(2068)).toMatchObject({ violations: [], done: { nodePortRevokes: 1 } });
});

const HEALING = { heal: { mode: 'enforce', dataPlane: true } };

it.each([1, 2, 3])('blames no controller and no entry point in a day of a healthy cluster, seed %i', async (seed) => {
  const { kinds, entryPoints } = await playHealthyDay(seed, seed > 1 ? HEALING : {});
  expect(kinds).toEqual(['ingress-rejected', 'not-routed', 'route-pending']);
  expect(entryPoints.filter(({ proxy, targets }) => proxy && (targets || proxy.state !== 'serving'))).toHaveLength(1);
});

it.each([
  { className: 'nginx', replicas: 1, state: 'lost', arrivals: true, minutes: 4 },
  { className: 'alb', replicas: 2, state: 'lost', arrivals: true, minutes: 4 },
  { className: 'nginx', replicas: 2, state: 'stalled', arrivals: true, minutes: 8 },
  { className: 'alb', replicas: 2, state: 'stalled', arrivals: true, minutes: 8 },
  { className: 'envoy', replicas: 1, state: 'lost', arrivals: false, minutes: 4 },
  { className: 'envoy', replicas: 1, state: 'stalled', arrivals: true, minutes: 8 },
  { className: 'fabric', replicas: 2, state: 'stalled', arrivals: true, minutes: 8 },
  { className: 'nginx', replicas: 2, state: 'stalled', arrivals: false, minutes: 12 },
  { className: 'alb', replicas: 2, state: 'stalled', arrivals: false, minutes: 12 },
])('heals $className with a $state leader within $minutes minutes; arrivals: $arrivals', async (failure) => {
  // Over the whole time between two probes.
  const seconds = await pMap([1, 15, 45, 59, 130, 245, 299], (offset) => secondsToRemedy(failure, offset * 1000));
  expect(Math.max(...seconds)).toBeLessThanOrEqual(failure.minutes * 60);
  // The first probe to fail may have been sent a moment before the stall.
  expect(Math.min(...seconds)).toBeGreaterThanOrEqual(failure.state === 'lost' ? 60 : 290);
});

it('replays a seed exactly', async () => {
  expect(await simulations.cleanup(7)).toEqual(await simulations.cleanup(7));
});
