import { expect, it } from 'vitest';
import { enrol, parseFleet } from '../../../lib/config/fleet.js';
import { validateParameter } from '../../../lib/operator/validate.js';

const HOME = { partition: 'aws', account: '123456789012', region: 'eu-west-1' };
const ROLE = 'arn:aws:iam::444455556666:role/member';
const LISTED = { 'eu-west-1': { clusters: [{ name: 'prod', tags: { env: 'ci' }, createdAt: 1, active: true }] } };

function enrolled(own, fleets, listings = LISTED) {
  const parameters = [fleets].flat().map((value, index) => ({ id: index ? 'other' : 'ci', name: 'fleet', value }));
  const parsed = parseFleet([{ id: 'prod', name: 'prod', value: own }], HOME, parameters);
  return enrol(parsed, { listings, givenIds: [] });
}

const modesOf = ({ clusters: [{ status, heal, cleanup }] }) =>
  [status, heal, cleanup].map(({ mode }) => mode).join(' ');
const fleet = (settings, match = '{tags: {env: ci}}') => `{match: ${match}, ${settings}}`;
const OBSERVING = 'status: {mode: observe}';
const DEFAULTS = 'enforce observe observe';
const LIMITED = 'observe observe observe';

it.each([
  ['page: false', fleet(OBSERVING), LIMITED],
  ['status:', fleet(OBSERVING), LIMITED],
  ['{}', fleet('status: {mode: off}, heal: {mode: off}, cleanup: {mode: off}'), 'off off off'],
  ['{}', fleet('heal: {mode: enforce}, cleanup: {mode: enforce}'), DEFAULTS],
  ['{}', [fleet(OBSERVING), fleet('cleanup: {mode: off}')], 'observe observe off'],
  ['status: {mode: enforce}', fleet(OBSERVING), DEFAULTS],
  ['{}', fleet(OBSERVING, '{tags: {env: prod}}'), DEFAULTS],
  ['{}', fleet(OBSERVING, '{names: "ci-*"}'), DEFAULTS],
  ['{}', fleet(`${OBSERVING}, regions: [us-east-1]`), DEFAULTS],
  ['{}', fleet(`${OBSERVING}, roleArn: "${ROLE}"`), DEFAULTS],
  // An invalid fleet limits as far as it may have been meant to.
  ['{}', fleet(`${OBSERVING}, page: maybe`), LIMITED],
  ['{}', fleet('stauts: {mode: observe}'), LIMITED],
  ['{}', fleet('status: {mdoe: observe}'), LIMITED],
  ['{}', '{', LIMITED],
  ['{}', [undefined], LIMITED],
  ['{}', fleet('stauts: {mode: observe}', '{names: "ci-*"}'), DEFAULTS],
  ['{}', fleet('page: maybe'), DEFAULTS],
  ['{}', 'match: {}', DEFAULTS],
  ['fleet: ci', fleet(`${OBSERVING}, cleanup: {mode: enforce}`), 'observe observe enforce'],
  ['{fleet: ci, cleanup: {mode: off}}', fleet('cleanup: {mode: enforce}'), 'enforce observe off'],
  ['fleet: ci', [fleet('page: false'), fleet(OBSERVING)], DEFAULTS],
])('%s beside %j has the modes %s', (own, fleets, modes) => {
  expect(modesOf(enrolled(own, fleets))).toBe(modes);
});

it('takes a fleet to match a cluster whose tags it has not read', () => {
  expect(modesOf(enrolled('{}', fleet(OBSERVING, '{tags: {env: prod}}'), {}))).toBe(LIMITED);
});

it('merges sections by key and classes by name, and then derives the defaults', () => {
  const base = fleet(
    `roleArn: "${ROLE}", heal: {mode: enforce}, status: {takeOver: true, classes: {a: {addresses: a.example.com}, b: {addresses: b.example.com}}}`,
  );
  const own = '{fleet: ci, externalId: mine, heal: , status: {repairAfter: 2m, classes: {b: {publishService: net/b}}}}';
  const [config] = enrolled(own, base).clusters;
  expect(config).toMatchObject({
    baseFleet: 'ci',
    account: '444455556666',
    externalId: 'mine',
    probe: { every: 300_000 },
    status: { takeOver: true, stallAfter: 600_000, classes: { a: {}, b: { publishService: 'net/b' } } },
  });
  // The cluster is not one that the fleet enrols, so a wrong name is still reported.
  expect([config.fleet, config.status.classes.b.addresses]).toEqual([undefined, undefined]);
});

it.each([
  ['fleet: cl', fleet(OBSERVING), 'fleet'],
  ['fleet: ci', fleet('page: maybe'), 'fleet'],
  ['{fleet: ci, externalId: mine}', fleet(OBSERVING), 'externalId'],
])('skips the cluster of %s beside %s, and names %s', (own, base, key) => {
  const { clusters, invalid } = enrolled(own, base);
  expect([clusters, invalid[0].problems[0].key]).toEqual([[], key]);
});

it('validates a layered parameter without showing defaults that may not apply', () => {
  const { effective, warnings } = validateParameter('prod', '{fleet: ci, cleanup: {orphanGrace: 240m}}');
  expect([effective, warnings[0].key]).toEqual([{ fleet: 'ci', cleanup: { orphanGrace: '4h' } }, 'fleet']);
});
