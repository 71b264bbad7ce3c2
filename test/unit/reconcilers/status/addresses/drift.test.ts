import { describe, expect, it } from 'vitest';
import { advanceDrift, isRepairDue } from '../../../../../lib/reconcilers/status/addresses/drift.js';
import { ingress, minutesAgo, NOW } from '../../../fixtures.js';

const [empty, stale] = [ingress('shop/web'), ingress('shop/web', { publishes: 'old.example.com' })];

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
    ['that its controller fixed', { since: minutesAgo(3) }, [], undefined],
    ['whose repair holds', { repairedAt: minutesAgo(1) }, [], { repairedAt: minutesAgo(1) }],
    ['whose repair has held for ten minutes', { repairedAt: minutesAgo(10) }, [], undefined],
    ['whose repair was undone', { repairedAt: minutesAgo(1) }, [empty], { since: NOW, undone: 1 }],
    [
      'whose repair was undone a third time',
      { repairedAt: minutesAgo(1), undone: 2 },
      [empty],
      { since: NOW, backOffUntil: minutesAgo(-30) },
    ],
  ])('%s', (_, before, drifting, after) => {
    expect(advanceDrift(before ? { [empty.uid]: before } : {}, drifting, NOW)[empty.uid]).toEqual(after);
  });
});
