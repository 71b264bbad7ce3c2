import { describe, expect, it } from 'vitest';
import { advanceDrift, isRepairDue, judgeDrift } from '../../../../lib/reconcilers/status/drift.js';
import { classSource } from '../../../../lib/reconcilers/status/source.js';
import { ingress, memberOf, minutesAgo, NOW } from '../../fixtures.js';

const source = classSource({ addresses: ['public.example.com'] });
const [empty, stale] = [ingress('shop/web'), ingress('shop/web', { publishes: 'old.example.com' })];
const contested = { ingress: stale, record: { contest: { services: ['net/private'] } } };
const rejected = (message, more) => ({ record: { rejection: { message, ...more } } });
const inGroup = { ingress: ingress('shop/web', memberOf('team')) };

it.each([
  ['an empty status', {}, 'repair'],
  ['a stale address', { ingress: stale }, 'repair'],
  ["another Service's address", contested, 'contested'],
  ["another Service's address, with takeOver", { ...contested, takeOver: true }, 'repair'],
  ['a rejection of this spec', rejected('Rejected: host is taken'), 'rejected'],
  ['a rejection of an earlier spec', rejected('Rejected: host is taken', { lapsed: true }), 'repair'],
  ['a Warning that names it', { ...inGroup, ...rejected('FailedBuildModel: ingress: shop/web: x') }, 'rejected'],
  ['a Warning that names a sibling', { ...inGroup, ...rejected('FailedBuildModel: ingress: a/b: x') }, 'repair'],
  ['a load balancer with no rule for it', { unrouted: { reason: 'no rule' } }, 'not-routed'],
  ['a source with no address', { addresses: [] }, 'no-source'],
  ['a pause after a fight', { record: { pausedUntil: NOW + 1 } }, 'fight'],
  ['a pause that is over', { record: { pausedUntil: NOW } }, 'repair'],
])('the verdict on %s', (_, changed, type) => {
  expect(judgeDrift({ ingress: empty, record: {}, addresses: source.addresses, now: NOW, ...changed }).type).toBe(type);
});

it.each([
  ['an empty status', 0, 'a leader', false],
  ['an empty status', 1, 'a leader', true],
  ['an empty status', 0, 'no leader', true],
  ['a stale address', 0, 'no leader', false],
  ['a stale address', 1, 'no leader', true],
])('%s after %i minutes with %s is due: %s', (status, minutes, leader, due) => {
  const wait = { repairAfter: 60_000, leaderless: leader === 'no leader', now: NOW };
  expect(isRepairDue(status === 'an empty status' ? empty : stale, { since: minutesAgo(minutes) }, wait)).toBe(due);
});

describe('the record of an Ingress', () => {
  it.each([
    ['that starts to drift', undefined, [empty], { since: NOW }],
    ['that goes on drifting', { since: minutesAgo(3) }, [empty], { since: minutesAgo(3) }],
    ['that its controller mended', { since: minutesAgo(3) }, [], undefined],
    ['whose repair holds', { repairedAt: minutesAgo(1) }, [], { repairedAt: minutesAgo(1) }],
    ['whose repair has held for ten minutes', { repairedAt: minutesAgo(10) }, [], undefined],
    ['whose repair was undone', { repairedAt: minutesAgo(1) }, [empty], { since: NOW, undone: 1 }],
    [
      'whose repair was undone a third time',
      { repairedAt: minutesAgo(1), undone: 2 },
      [empty],
      { since: NOW, pausedUntil: minutesAgo(-30) },
    ],
  ])('%s', (_, before, drifting, after) => {
    expect(advanceDrift(before ? { [empty.uid]: before } : {}, drifting, NOW)[empty.uid]).toEqual(after);
  });
});
