import { describe, expect, it } from 'vitest';
import { parseCollectionText } from '../../../lib/config/document.js';
import { enrol, parseFleet } from '../../../lib/config/fleet.js';
import { parseFleetRule } from '../../../lib/config/fleet-rule.js';
import { parseCluster } from '../../../lib/config/parse.js';
import { clusterKeys, fleetKeys } from '../../../lib/config/schema.js';
import { validateParameter } from '../../../lib/operator/validate.js';

const home = { partition: 'aws', account: '111122223333', region: 'eu-west-1' };
const read = (text) => parseCluster('prod', text, home);
const readFleet = (text) => parseFleetRule({ id: 'ci', name: 'ci' }, text, home);

describe('text stays as it was typed', () => {
  it.each(['True', 'TRUE', 'true', 'False', 'yes', 'Off', '007', '1.10', '1e3', '0x1F', '.inf', '2024-01-01'])(
    'in the tag %s',
    (typed) => {
      expect(readFleet(`match: {tags: {Ephemeral: ${typed}, ${typed}: x}}`).match.tags).toEqual({
        Ephemeral: typed,
        [typed]: 'x',
      });
    },
  );

  it('in the name of a class, while a flag is still a flag', () => {
    expect(read('status: {classes: {Null: {addresses: a, classless: True}}}').status.classes).toEqual({
      Null: { addresses: ['a'], classless: true },
    });
  });
});

describe('a null', () => {
  /** What Terraform's jsonencode writes for an object type whose attributes are all optional(). */
  const allNull = (keys) =>
    Object.fromEntries(
      Object.entries(keys).map(([key, { propType }]) => [key, typeof propType === 'string' ? null : allNull(propType)]),
    );

  it('is a key that was left out, for every key but status.mode and match', () => {
    const cluster = allNull(clusterKeys);
    cluster.status.mode = 'observe';
    expect(read(JSON.stringify(cluster))).toEqual(read('status: {mode: observe}'));
    const fleet = { ...allNull(fleetKeys), match: { names: ['ci-*'] }, status: null };
    expect(readFleet(JSON.stringify(fleet))).toEqual({
      ...readFleet('match: {names: ci-*}'),
      written: expect.anything(),
    });
    expect(read('status: {classes: {a: {addresses: a, lease: null, classless: null}, b: null}}')).toEqual(
      read('status: {classes: {a: {addresses: a}}}'),
    );
  });

  it("takes the fleet's value and the fleet's limit, as a missing key does", () => {
    const fleets = [{ id: 'ci', name: 'ci', value: '{match: {names: "*"}, cleanup: {mode: off, orphanGrace: 4h}}' }];
    const cleanupOf = (value) =>
      enrol(parseFleet([{ id: 'prod', name: 'prod', value }], home, fleets), { listings: {}, givenIds: [] }).clusters[0]
        .cleanup;
    expect(cleanupOf('{fleet: ci, cleanup: {mode: null, orphanGrace: null}}')).toMatchObject({
      mode: 'off',
      orphanGrace: 4 * 3_600_000,
    });
    expect(cleanupOf('{fleet: null, cleanup: {mode: null}}')).toMatchObject({ mode: 'off', orphanGrace: 3_600_000 });
    expect(validateParameter('prod', '{fleet: ci, page: null}').effective).toEqual({ fleet: 'ci' });
  });

  it.each([
    ['{"status": {"mode": null}}', 'status.mode: an empty value'],
    ['{"match": {"tags": null, "names": ["ci-*"]}}', 'match.tags: an empty value'],
    ['{"match": {"tags": {"env": "ci"}, "names": null}}', 'match.names: an empty value'],
    ['{"match": {"tags": {"env": "ci", "team": null}}}', 'match.tags.team: an empty value'],
    ['{"match": null}', 'match: is empty'],
    ['{"clenup": null}', 'did you mean "cleanup"'],
  ])('is an error in %s', (text, message) => {
    expect(() => validateParameter('prod', text)).toThrow(message);
  });
});

describe('anchors', () => {
  it('merge with <<, and a key beside it wins', () => {
    const { classes } = read(
      'status:\n  classes:\n    a: &base {addresses: a, lease: n/a}\n    b:\n      lease: n/b\n      <<: *base',
    ).status;
    expect(classes.b).toEqual({ addresses: ['a'], lease: 'n/b', classless: false });
  });

  it('serve every cluster of a large collection', () => {
    const others = Array.from({ length: 300 }, (_, index) => `cluster-number-${index}: {<<: *base, name: c${index}}`);
    const all = parseCollectionText(['first: &base {page: false}', ...others].join('\n'));
    expect(all['cluster-number-299']).toEqual({ page: false, name: 'c299' });
  });

  it('cannot multiply through merges', () => {
    const levels = Array.from(
      { length: 40 },
      (_, index) => `a${index + 1}: &a${index + 1} {<<: [*a${index}, *a${index}]}`,
    );
    expect(() => read(['a0: &a0 {x: 1}', ...levels].join('\n'))).toThrow('repeats aliases too often');
  });
});

it.each([
  [
    'match: {names: [*-ci]}',
    "match.names: YAML reads *-ci as an alias, and no anchor has that name; if it is text, write '*-ci'",
  ],
  ['match: {names: [*]}', 'such as * or ! in quotes'],
  ['status: {classes: {a: {addresses: a, namespaceSelector: !legacy }}}', 'such as * or ! in quotes'],
  ['name: &a [*a]', 'name: *a is inside its own anchor'],
  ['cleanup: {<<: base}', 'write it like <<: *base'],
  ['```yaml\npage: false\n```', 'Markdown code fence at line 1'],
  ['page: false\r\n```\r\n', 'Markdown code fence at line 2'],
  ['cleanup:\n\u00a0\u00a0mode: enforce', 'a no-break space (U+00A0) at line 2, column 1'],
  ['page:\u00a0false', 'a no-break space (U+00A0) at line 1, column 6'],
  ['{\n\u00a0"page": false\n}', 'a no-break space (U+00A0) at line 2, column 1'],
  ['cleanup: {orphanGrace: 90\u202fminutes}', 'an invisible character (U+202F) at line 1, column 26'],
  ['cleanup: {mode: enforce\u200b}', 'an invisible character (U+200B)'],
  ['pgae: false # a\u00a0comment', 'did you mean "page"'],
  ['cleanup:\n\tmode: enforce', 'indent with spaces'],
  [`status: {classes: {a: {addresses: a, namespaceSelector: "${'k= ,'.repeat(500)}?"}}}`, 'write a label selector'],
])('names the cause in case %#', (text, message) => {
  expect(() => validateParameter('prod', text)).toThrow(message);
});

it.each(['k=', 'k= ,a', 'k = v , !b', 'k==v,a!= b', 'a in (b, c),d notin (e)'])('takes the selector %j', (selector) => {
  const { classes } = read(`status: {classes: {a: {addresses: a, namespaceSelector: "${selector}"}}}`).status;
  expect(classes.a.namespaceSelector).toBe(selector);
});
