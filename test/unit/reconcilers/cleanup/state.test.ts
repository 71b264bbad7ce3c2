import { expect, it } from 'vitest';
import { advanceState } from '../../../../lib/reconcilers/cleanup/state.js';
import { ALB, firstState, GROUP, ingress, minutesAgo, NOW, snapshotOf } from '../../fixtures.js';

const ID = 'ingress:shop/web';
const before = firstState({
  incarnation: { createdAt: 1, vpcId: 'vpc-1' },
  snapshotAt: minutesAgo(5),
  candidates: {
    [ID]: {
      orphanTimer: { since: minutesAgo(30), runs: 1, resources: [ALB.id] },
      deletion: { resources: [ALB.id], claims: [] },
      isHeldByBreaker: true,
    },
  },
});

it.each([
  ['nothing', {}, [ALB], [], { since: minutesAgo(30), deleting: true, held: true }],
  ['a gap of 16 minutes', { snapshotAt: minutesAgo(16) }, [ALB], [], { since: NOW, deleting: true, held: true }],
  ['a pause', { pauseEndsAt: minutesAgo(1) }, [ALB], [], { since: NOW, deleting: true, held: true }],
  [
    'a re-created cluster',
    { incarnation: { createdAt: 0, vpcId: 'vpc-1' } },
    [ALB],
    [],
    { since: NOW, deleting: false, held: true },
  ],
  ['a new resource', {}, [ALB, GROUP], [], { since: NOW, deleting: false, held: true }],
  ['a namesake', {}, [ALB], [ingress('shop/web', { className: 'nginx' })], { deleting: false, held: true }],
  ['an owner', {}, [ALB], [ingress('shop/web')], { deleting: false, held: false }],
])(
  "an orphan's timer, deletion and breaker hold after %s",
  (_, { pauseEndsAt = 0, ...changed }, resources, owners, expected) => {
    const state = advanceState(
      { ...before, ...changed },
      snapshotOf(resources, owners).candidates,
      { incarnation: { createdAt: 1, vpcId: 'vpc-1' }, pauseEndsAt },
      NOW,
    );
    const { orphanTimer, deletion, isHeldByBreaker = false } = state.candidates[ID] ?? {};
    const found = { since: orphanTimer?.since, deleting: deletion !== undefined, held: isHeldByBreaker };
    expect(found).toEqual(expected);
  },
);
