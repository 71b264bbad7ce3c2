import { expect, it } from 'vitest';
import { enrol, parseFleet, withGivenIds } from '../../../lib/config/fleet.js';
import { jobsOf } from '../../../lib/runtime/jobs.js';

const HOME = { partition: 'aws', account: '123456789012', region: 'eu-west-1' };
const parameters = (values) => Object.entries(values).map(([id, value]) => ({ id, name: id, value }));
const listed = (name, tags = {}, more = {}) => ({ name, tags, createdAt: 1, active: true, describedAt: 1, ...more });
const LISTINGS = {
  'eu-west-1': {
    clusters: [
      listed('prod', { env: 'prod' }),
      listed('ci-1', { env: 'ci', on: 'true' }),
      listed('ci-2', { env: 'ci' }, { active: false }),
      listed('my-ci-3'),
    ],
  },
  'us-east-1': { clusters: [listed('ci-1', { env: 'ci' }, { createdAt: 2 })] },
};
const enrolled = (fleets, clusters = {}) =>
  enrol(parseFleet(parameters(clusters), HOME, parameters(fleets)), { listings: LISTINGS, givenIds: [] });
const idsOf = ({ clusters }) => clusters.map(({ id }) => id).sort();

it.each([
  ['match: {tags: {env: ci}}', ['ci-1']],
  ['match: {tags: {on: true}}', ['ci-1']],
  ['match: {names: "ci-*"}', ['ci-1']],
  ['match: {names: ["*ci-?", prod]}', ['ci-1', 'my-ci-3', 'prod']],
  ['match: {names: ["*"], tags: {env: prod}}', ['prod']],
  ['{match: {tags: {env: ci}}, regions: "us-east-1, eu-west-1"}', ['ci-1', 'ci-1.us-east-1.123456789012']],
])('%s enrols %j', (value, ids) => {
  const fleet = enrolled({ some: value });
  expect([idsOf(fleet), fleet.invalid]).toEqual([ids, []]);
});

it.each([
  ['{}', 'match'],
  ['match: {}', 'match'],
  ['match: {tags: {}}', 'match'],
  ['{match: {names: a}, name: prod}', 'name'],
  ['{match: {names: a}, regions: [europe]}', 'regions'],
  ['match: {tag: {env: ci}}', 'match'],
])('%s enrols nothing, and the error names %s', (value, key) => {
  const { clusters, invalid } = enrolled({ some: value });
  expect([clusters, invalid[0].problems[0].key]).toEqual([[], expect.stringContaining(key)]);
});

const ENFORCING = '{match: {names: prod}, cleanup: {mode: enforce}}';

it("lets a cluster's own parameter win over a fleet, even when it is invalid", () => {
  expect(enrolled({ all: ENFORCING }, { live: 'name: prod' }).clusters).toMatchObject([
    { id: 'live', cleanup: { mode: 'observe' } },
  ]);
  expect(enrolled({ all: ENFORCING }, { live: '{name: prod, cleanup: {mdoe: off}}' }).clusters).toEqual([]);
});

it('skips a cluster that two fleets match', () => {
  const { clusters, invalid } = enrolled({ first: ENFORCING, second: 'match: {tags: {env: prod}}' });
  expect([clusters, invalid[0].problems[0].message]).toEqual([
    [],
    expect.stringContaining('second matches cluster prod too'),
  ]);
});

const SWEEPS = '{mode: enforce, afterClusterDeletion: true}';
const WATCHES = '{mode: observe, afterClusterDeletion: true}';
const recordUnder = (cleanup) => ({
  config: enrolled({ ci: `{match: {names: prod}, cleanup: ${cleanup}}` }).clusters[0],
});

it.each([
  [SWEEPS, 'prod', SWEEPS, ['enforce']],
  [SWEEPS, 'prod', WATCHES, ['observe']],
  [SWEEPS, 'prod', '{mode: enforce}', []],
  ['{}', 'prod', SWEEPS, ['enforce']],
  // With another match, the settings may be meant for other clusters.
  ['{}', 'ci-*', SWEEPS, []],
  [WATCHES, 'ci-*', SWEEPS, ['observe']],
  [SWEEPS, 'ci-*', WATCHES, ['observe']],
  [SWEEPS, 'ci-*', SWEEPS, ['enforce']],
])('sweeps a cluster that had %s, whose fleet now matches %s with %s, in mode %j', (before, names, cleanup, modes) => {
  const fleet = parseFleet([], HOME, parameters({ ci: `{match: {names: "${names}"}, cleanup: ${cleanup}}` }));
  expect(jobsOf(fleet, [recordUnder(before)]).map((job) => job.config.cleanup.mode)).toEqual(modes);
});

it.each([
  ['prod', 1],
  ['other', 0],
])('holds back the sweep of prod while an invalid parameter under another id names %s: %i', (name, held) => {
  const fleet = parseFleet(parameters({ keep: `{name: ${name}, claenup: {mode: off}}` }), HOME);
  expect(jobsOf(fleet, [recordUnder(SWEEPS)])).toHaveLength(1 - held);
});

it('never moves an id from one cluster of a fleet to another', () => {
  const regions = ['eu-west-1', 'eu-west-2', 'eu-west-3'];
  const fleet = parseFleet([], HOME, [
    { id: 'ci', name: 'ci', value: JSON.stringify({ match: { names: ['*'] }, regions }) },
  ]);
  let givenIds = [];
  function idsWith(...present) {
    const clustersIn = (region) => [{ name: 'ci', createdAt: regions.indexOf(region), tags: {}, active: true }];
    const memory = {
      listings: Object.fromEntries(present.map((region) => [region, { clusters: clustersIn(region) }])),
      givenIds,
    };
    const { clusters } = enrol(fleet, memory);
    givenIds = withGivenIds(memory, { clusters }, 0);
    return clusters.map(({ id }) => id.replace(`.${HOME.account}`, ''));
  }
  expect(idsWith('eu-west-1', 'eu-west-2')).toEqual(['ci', 'ci.eu-west-2']);
  expect(idsWith('eu-west-2')).toEqual(['ci.eu-west-2']);
  expect(idsWith('eu-west-2', 'eu-west-3')).toEqual(['ci.eu-west-2', 'ci.eu-west-3']);
});
