import { describe, expect, it } from 'vitest';
import { advanceIncidents, incidentsToSend, markSent } from '../../../../lib/findings/delivery/incidents.js';
import { pageEventOf } from '../../../../lib/findings/delivery/page-event.js';
import { pageOf } from '../../../../lib/findings/delivery/pages.js';
import { toReported } from '../../../../lib/findings/model.js';
import { DAY, HOUR, iso, MINUTE } from '../../../../lib/util/time.js';

function page(kind, type, name, { cluster = 'prod', ...place } = {}) {
  const finding = { kind, subject: { type, name }, summary: 'Summary.', evidence: ['seen'], next: 'Next.' };
  return pageOf(
    { ...toReported(finding, cluster), cluster, since: iso(0) },
    { cluster, account: '111122223333', region: 'eu-west-1', ...place },
  );
}
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const [stalled, gaveUp] = ['stalled-leader', 'healing-gave-up'].map((kind) => page(kind, 'controller', 'nginx'));
const inClusters = (count, kind = 'no-leader') =>
  times(count, (n) => page(kind, 'controller', 'a', { cluster: `c${n}` }));
const unreachable = (count) => times(count, (n) => page('cluster-unreachable', 'run', 'status', { cluster: `c${n}` }));
const NONE = { open: [], closed: [] };
const advance = (state, candidates, now = HOUR, snoozes = new Map()) =>
  advanceIncidents(state, candidates, snoozes, now);
const clustersOf = (incidents) => incidents.map(({ cluster }) => cluster);

it.each([
  ['both reconcilers fail', ['status', 'cleanup'].map((name) => page('run-failed', 'run', name)), 1],
  ['two classes share a lock', ['a', 'b'].map((name) => page('shared-lock', 'controller', name)), 1],
  ['healing has given up', [stalled, gaveUp], 1],
  ['two controllers stall', [stalled, page('stalled-leader', 'controller', 'kong')], 2],
  ['six controllers of one cluster stall', times(6, (n) => page('stalled-leader', 'controller', `${n}`)), 6],
  ['five clusters are out of reach', unreachable(5), 5],
  ['six clusters are out of reach', unreachable(6), 1],
  ['six clusters are out of reach and a controller stalls', [...unreachable(6), stalled], 2],
  ['healing has given up in six clusters', [...inClusters(6), ...inClusters(6, 'healing-gave-up')], 1],
])('the incidents when %s', (_, candidates, count) => {
  expect(advance(NONE, candidates).open).toHaveLength(count);
});

it('keeps an incident as it opened when its finding gives way to another about the same controller', () => {
  const before = advance(NONE, [stalled]);
  expect(advance(before, [gaveUp], 2 * HOUR)).toEqual(before);
});

it("takes one snooze for both classes that share a lock, and not for a controller's next fault", () => {
  const [a, b] = ['a', 'b'].map((name) => page('shared-lock', 'controller', name));
  const snoozes = new Map([a, stalled].map(({ id }) => [id, 1]));
  expect(advance(NONE, [a, b, stalled, gaveUp], HOUR, snoozes).open).toMatchObject([gaveUp]);
});

describe('one kind of fault in many clusters', () => {
  it('is one incident although the clusters report it over three ticks, and one cluster alone still pages', () => {
    let state = NONE;
    for (const [minute, count] of [
      [10, 3],
      [11, 5],
      [12, 8],
    ])
      state = advance(state, unreachable(count), minute * MINUTE);
    expect([clustersOf(state.open), state.closed]).toEqual([['(fleet)'], []]);
    expect(clustersOf(advance(NONE, unreachable(1), 12 * MINUTE).open)).toEqual(['c0']);
  });

  it('replaces the separate incidents, and stays until its last cluster recovers, while a newcomer pages', () => {
    const shared = advance(advance(NONE, inClusters(2)), inClusters(6));
    expect([clustersOf(shared.open), clustersOf(shared.closed)]).toEqual([['(fleet)'], ['c0', 'c1']]);
    const few = advance(shared, inClusters(1), 2 * HOUR);
    expect(few.open).toMatchObject([{ key: shared.open[0].key }]);
    expect(clustersOf(advance(few, inClusters(2)).open)).toEqual(['(fleet)', 'c1']);
    expect(advance(few, []).open).toEqual([]);
  });

  it('names every cluster, and has the account, region and tags that they share', () => {
    const pages = inClusters(6).map((one, n) => ({ ...one, region: `r${n}`, tags: { team: 'shop', n: `${n}` } }));
    const [incident] = advance(NONE, pages).open;
    expect([incident.account, incident.region, incident.tags, incident.clusters.length]).toEqual([
      '111122223333',
      undefined,
      { team: 'shop' },
      6,
    ]);
  });
});

it('keeps the gravest of more than 100 incidents, and the open ones among equals', () => {
  const lesser = times(100, (n) => ({ ...page('run-failed', 'run', 'status'), incident: `${n}` }));
  const full = advance(NONE, lesser);
  expect(advance(full, [{ ...lesser[0], incident: 'new' }, ...lesser])).toEqual(full);
  const down = { ...stalled, incident: 'down', impact: 'entry-point' };
  const { open } = advance(full, [...lesser, stalled, down]);
  expect([open.length, open.slice(0, 3).map(({ impact }) => impact)]).toEqual([
    100,
    ['entry-point', 'controller', 'warden'],
  ]);
});

it('repeats a trigger while its incident is open, and a resolve for a day', () => {
  let state = NONE;
  const sent = [];
  for (let now = 0; now < 2 * DAY; now += MINUTE) {
    state = advance(state, now < 12 * MINUTE ? [stalled] : [], now);
    const due = incidentsToSend(state, now);
    sent.push(...due.map(({ closedAt }) => `${closedAt ? 'resolve' : 'trigger'} ${now / MINUTE}`));
    state = markSent(state, due, now);
  }
  expect([sent.slice(0, 9), sent.at(-1), state]).toEqual([
    [...[0, 5, 10].map((at) => `trigger ${at}`), ...[12, 17, 22, 27, 32, 62].map((at) => `resolve ${at}`)],
    'resolve 1472',
    NONE,
  ]);
});

it.each([
  ['https://example.com/runbook', 'https://example.com/runbook#stalled-leader'],
  ['https://example.com/home#dashboard', 'https://example.com/home#dashboard'],
])('links a page to its entry in %s', (url, href) => {
  const [incident] = advance(NONE, [stalled]).open;
  expect(pageEventOf(incident, { account: '1', region: 'r', prefix: '/p' }, url).links).toMatchObject([{ href }]);
});
