import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseDuration } from '../../../lib/config/duration.js';
import { parseFleet } from '../../../lib/config/fleet.js';
import { ConfigError } from '../../../lib/config/model.js';
import { parseCluster } from '../../../lib/config/parse.js';
import { formatDuration } from '../../../lib/util/time.js';
import { configOf } from '../fixtures.js';

const home = { partition: 'aws', account: '111122223333', region: 'eu-west-1' };
const read = (text) => parseCluster('prod', text, home);
const seeded = { seed: 1, numRuns: 3000 };

function readOrRefuse(text) {
  try {
    return read(text);
  } catch (error) {
    expect(error).toBeInstanceOf(ConfigError);
    return undefined;
  }
}

describe('a cluster parameter', () => {
  it.each([
    ['heal: {mode: enforce}', 300_000],
    ['{heal: {mode: enforce}, probe: {every: off}}', 'off'],
    ['probe: {every: " OFF "}', 'off'],
    ['probe: {every: 10m}', 600_000],
  ])('with %s probes every %s', (text, every) => {
    expect(read(text).probe.every).toBe(every);
  });

  it('has a default for every key', () => {
    expect(read('{}')).toEqual({
      ...home,
      id: 'prod',
      name: 'prod',
      clusterTag: 'prod',
      arn: 'arn:aws:eks:eu-west-1:111122223333:cluster/prod',
      status: {
        mode: 'enforce',
        repairAfter: 60_000,
        stallAfter: 300_000,
        takeOver: false,
        discover: false,
        services: false,
        gateways: false,
        classes: {},
      },
      heal: { mode: 'observe', dataPlane: false, cooldown: 1_800_000 },
      probe: { every: 'off', namespace: 'ingress-warden' },
      page: true,
      cleanup: {
        mode: 'observe',
        stuckAfter: 1_800_000,
        orphanGrace: 3_600_000,
        maxOrphans: 5,
        busyAbove: 100,
        afterClusterDeletion: false,
        dnsRoles: [],
        ignoreUnreadDns: false,
      },
    });
  });

  it('takes the account and partition from the role, and keeps digits as typed', () => {
    const config = read('region: cn-north-1\nroleArn: arn:aws-cn:iam::444455556666:role/x\nexternalId: 00123');
    expect(config).toMatchObject({ arn: 'arn:aws-cn:eks:cn-north-1:444455556666:cluster/prod', externalId: '00123' });
  });

  it.each([
    ['\uFEFFcleanup:\r\n  mode: Enforce   \r\n', { cleanup: { mode: 'enforce' } }],
    ['# old Mac\rstatus:\r  mode: OFF # for now\r', { status: { mode: 'off' } }],
    ['{\n\t// for now\n\t"status": {\n\t\t"mode": false, /* off */\n\t},\n}', { status: { mode: 'off' } }],
    ['{"cleanup": {"maxOrphans": 3.0}}', { cleanup: { maxOrphans: 3 } }],
    ['status:\n  classes:\ncleanup:\n', {}],
    [
      'cleanup: {afterClusterDeletion: "true", maxOrphans: "7"}',
      { cleanup: { afterClusterDeletion: true, maxOrphans: 7 } },
    ],
    ['cleanup: {stuckAfter: 90 seconds, orphanGrace: 1h30m}', { cleanup: { stuckAfter: '90s', orphanGrace: '90m' } }],
    ['name: arn:aws:eks:us-east-2:111122223333:cluster/shop', { name: 'shop', region: 'us-east-2' }],
    [
      'status: {classes: {edge: {addresses: Edge.Example.com.}}}',
      { status: { classes: { edge: { addresses: ['edge.example.com'] } } } },
    ],
  ])('reads %j as its clean form', (typed, clean) => {
    expect(read(typed)).toEqual(read(JSON.stringify(clean)));
  });

  it.each([
    ['cleanup: {orphanGrase: 1h}', 'cleanup.orphanGrase: unknown key; did you mean "orphanGrace"?'],
    ['{"cleanup": {"mode": "observe", "mode": "enforce"}}', 'cleanup.mode: appears twice'],
    ['cleanup: {stuckAfter: 30}', 'cleanup.stuckAfter: 30 has no unit; write 30s, 30m or 30h'],
    ['cleanup: {orphanGrace: 1M}', 'cleanup.orphanGrace: "1M" is not a duration'],
    ['cleanup:\n  mode: “observe”', 'cleanup.mode: has curly quotes'],
    ['{cleanup:{mode:enforce}}', 'quotes the shell removed'],
    [
      'status: {classes: {a: {publishService: nginx}}}',
      'status.classes.a.publishService: "nginx" is not valid; write the Service with its namespace',
    ],
    [
      'status: {classes: {a: {addresses: a, classless: true}, b: {addresses: b, classless: true}}}',
      'status.classes.b.classless: "a" is classless too',
    ],
    ['status: {classes: {a: {lease: a/b}}}', 'status.classes.a: has no source'],
    ['status: {classes: {a: {addresses: "https://a"}}}', 'status.classes.a.addresses.0'],
    ['cleanup: {busyAbove: 5.000}', 'cleanup.busyAbove: "5.000" is not valid'],
    ['cleanup: {mode: true}', 'cleanup.mode: true is not valid'],
    ['status:\n  mode: #observe', 'status.mode: an empty value is not valid'],
    ['# lost its line breaks status: mode: observe', 'is empty or only a comment'],
    ['{}\n---\ncleanup: {mode: enforce}', 'neither JSON nor YAML'],
    ['name: arn:aws:eks:us-east-2:444455556666:cluster/shop', 'roleArn: the cluster is in account 444455556666'],
    [`name: ${'a'.repeat(9000)}`, 'longer than 8192 bytes'],
    [
      [
        'a0: &a0 [x, x]',
        ...Array.from({ length: 40 }, (_, index) => `a${index + 1}: &a${index + 1} [*a${index}, *a${index}]`),
      ].join('\n'),
      'repeats aliases too often',
    ],
  ])('refuses case %# with the key and the fix', (text, message) => {
    expect(() => read(text)).toThrow(message);
  });

  it('sets aside a bad one and both twins, and keeps the others', () => {
    const values = { good: '{}', bad: '[', a: 'name: shop', shop: '{}', locked: undefined };
    const fleet = parseFleet(
      Object.entries(values).map(([id, value]) => ({ id, name: `/p/${id}`, value })),
      home,
    );
    expect([fleet.clusters.map(({ id }) => id), fleet.invalid.map(({ id }) => id)]).toEqual([
      ['good'],
      ['bad', 'locked', 'a', 'shop'],
    ]);
  });

  it('is never misread from observe into enforce', () => {
    const clean = fc.constantFrom(
      'status:\n  mode: observe\ncleanup:\n  mode: observe # not enforce\n',
      '# enforce later\n{"cleanup": {"mode": "observe"},\n"status": {"mode": "observe"}}',
    );
    // Commenting a line out is a change of meaning, not a misreading, so `#` is not among the slips.
    const slip = fc.record({
      at: fc.nat(),
      cut: fc.nat(2),
      put: fc.constantFrom(
        '',
        ' ',
        '\t',
        '\r',
        '\n',
        '"',
        "'",
        ',',
        ':',
        '{',
        '}',
        '“',
        '\uFEFF',
        '\u00a0',
        '-',
        '|',
        '>',
        '!',
        '&',
        '*',
        '?',
      ),
    });
    fc.assert(
      fc.property(clean, fc.array(slip, { maxLength: 3 }), (text, slips) => {
        const typed = slips.reduce(
          (now, { at, cut, put }) => now.slice(0, at % now.length) + put + now.slice((at % now.length) + cut),
          text,
        );
        const config = readOrRefuse(typed);
        expect([config?.status.mode, config?.cleanup.mode], typed).not.toContain('enforce');
      }),
      seeded,
    );
  });

  it('meets any text or JSON with a config or a ConfigError', () => {
    const keyed = fc.object({
      key: fc.constantFrom(
        'status',
        'cleanup',
        'mode',
        'classes',
        'addresses',
        'name',
        'stuckAfter',
        'toString',
        'constructor',
      ),
    });
    fc.assert(
      fc.property(
        fc.oneof(fc.string({ unit: 'binary' }), fc.json(), keyed.map(JSON.stringify)),
        (text) => void readOrRefuse(text),
      ),
      seeded,
    );
  });

  it('reads back every duration that it prints', () => {
    fc.assert(
      fc.property(fc.nat(10_000_000), (seconds) => parseDuration(formatDuration(seconds * 1000)) === seconds * 1000),
      seeded,
    );
  });
});

it('takes a namespace that looks like a number as its name', () => {
  const { status } = configOf({ status: { classes: { edge: { addresses: 'edge.example.com', namespaces: [2024] } } } });
  expect(status.classes.edge.namespaces).toEqual(['2024']);
});
