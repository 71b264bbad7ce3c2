import { describe, expect, it } from 'vitest';
import { clusterKeys } from '../../../lib/config/schema.js';
import { section, withDefault } from '../../../lib/config/setting.js';
import { storedConfigSchema } from '../../../lib/config/stored.js';
import { duration, flag } from '../../../lib/config/value-types.js';
import { configOf } from '../fixtures.js';

const IDENTITY = {
  id: 'prod',
  arn: 'arn:aws:eks:eu-west-1:123456789012:cluster/prod',
  name: 'prod',
  partition: 'aws',
  account: '123456789012',
  region: 'eu-west-1',
};

/** Every field of release 0.2.0, none at its default. Do not add later keys. */
const RELEASED = {
  ...IDENTITY,
  roleArn: 'arn:aws:iam::123456789012:role/warden',
  externalId: 'shop',
  clusterTag: 'production',
  fleet: 'ci',
  fleetMatch: '[{"names":["*"]},["eu-west-1"]]',
  incarnation: { createdAt: 1_700_000_000_000, vpcId: 'vpc-1' },
  hasSuccessor: true,
  status: {
    mode: 'observe',
    repairAfter: 1500,
    stallAfter: 600_000,
    takeOver: true,
    discover: true,
    services: true,
    classes: {
      edge: { publishService: 'edge/proxy', lease: 'edge/leader', namespaces: ['shop'], classless: true },
      fixed: { addresses: ['edge.example.com'], namespaceSelector: 'team=shop', classless: false },
    },
  },
  heal: { mode: 'enforce', dataPlane: true, cooldown: 600_000 },
  probe: { every: 120_000, namespace: 'probes' },
  page: false,
  cleanup: { mode: 'off', stuckAfter: 1, orphanGrace: 2, maxOrphans: 3, busyAbove: 4, afterClusterDeletion: true },
};

const open = (stored) => storedConfigSchema.parse(JSON.parse(JSON.stringify(stored)));

describe('a stored config', () => {
  it('keeps every value that release 0.2.0 wrote', () => {
    expect(open(RELEASED)).toMatchObject(RELEASED);
  });

  it('takes the default of every key that is missing', () => {
    expect(open(IDENTITY)).toEqual(configOf());
    expect(
      open({ ...IDENTITY, status: { classes: { edge: { addresses: ['a'] } } }, cleanup: { mode: 'off' } }),
    ).toEqual(configOf({ status: { classes: { edge: { addresses: ['a'] } } }, cleanup: { mode: 'off' } }));
  });

  it('derives a missing default from the stored value of the other key', () => {
    const { status, probe } = open({ ...IDENTITY, status: { repairAfter: 2000 }, heal: { mode: 'enforce' } });
    expect([status.stallAfter, probe.every]).toEqual([10_000, 300_000]);
  });

  it('opens after a later release adds a key and a section', () => {
    const later = section({
      ...clusterKeys,
      heal: section({ ...clusterKeys.heal.propType, timeout: withDefault(duration, '2m', 'A new key.') }),
      audit: section({ enabled: withDefault(flag, true, 'A key in a new section.') }),
    });
    expect(later.stored.parse(RELEASED)).toMatchObject({
      heal: { ...RELEASED.heal, timeout: 120_000 },
      audit: { enabled: true },
    });
  });

  it('drops the keys that only a later release knows', () => {
    expect(open({ ...RELEASED, audit: {}, heal: { ...RELEASED.heal, timeout: 1 } })).toEqual(open(RELEASED));
  });

  it.each(Object.keys(IDENTITY))('is refused without %s', (field) => {
    expect(() => open({ ...RELEASED, [field]: undefined })).toThrow(field);
  });

  it.each([{ cleanup: { mode: 'on' } }, { cleanup: { orphanGrace: '1h' } }, { status: null }])(
    'is refused with %j, and does not fall back to the default',
    (damage) => {
      expect(() => open({ ...RELEASED, ...damage })).toThrow();
    },
  );
});
