import { describe, expect, it } from 'vitest';
import { approvalOf } from '../../../../../lib/reconcilers/cleanup/plan/approvals.js';
import { decide } from '../../../../../lib/reconcilers/cleanup/plan/decide.js';
import {
  ALB,
  candidateOf,
  configOf,
  evidenceOf,
  GROUP,
  ingress,
  minutesAgo,
  NOW,
  securityGroup,
  terminating,
  trafficOf,
} from '../../../fixtures.js';

const orphan = candidateOf([ALB, GROUP]);
const stuckFor = (minutes) => candidateOf([ALB, GROUP], [terminating('shop/web', minutes)]);
const ownerlessFor = (minutes, runs = 2) => ({ orphanTimer: { since: minutesAgo(minutes), runs } });
const mode = (value) => ({ config: configOf({ cleanup: { mode: value } }).cleanup });
const busy = { evidence: evidenceOf(trafficOf({ forwarded: [[5, 500]] })) };
const kept = { evidence: evidenceOf({ tags: { [GROUP.id]: { 'ingress-warden/keep': '' } } }) };
const approved = (guards = [], more = {}) => ({
  approval: {
    ...approvalOf(
      orphan,
      guards.map((guard) => ({ guard })),
      { by: 'the operator', at: minutesAgo(5), incarnation: 'live-1' },
    ),
    ...more,
  },
});

const decideOn = (candidate, ...changes) =>
  decide(
    Object.assign(
      { candidate, evidence: evidenceOf(), bindings: [], incarnation: 'live-1', now: NOW, ...mode('enforce') },
      ...changes,
    ),
  );

describe('with the default waits', () => {
  it.each([
    ['an orphan on first sight', orphan, [], 'wait'],
    ['an orphan within orphanGrace', orphan, [ownerlessFor(59)], 'wait'],
    ['an orphan past orphanGrace', orphan, [ownerlessFor(60)], 'go'],
    ['an orphan that only one run has seen', orphan, [ownerlessFor(60, 1)], 'wait'],
    ['a deletion within stuckAfter', stuckFor(29), [], 'wait'],
    ['a deletion past stuckAfter', stuckFor(30), [], 'go'],
    ['a due orphan in observe mode', orphan, [ownerlessFor(60), mode('observe')], 'observe'],
    ['a due orphan under a shared cluster tag', orphan, [ownerlessFor(60), { tagShared: true }], 'observe'],
    ['a due orphan that is busy', orphan, [ownerlessFor(60), busy], 'hold'],
    ['a young orphan that is busy', orphan, [busy], 'hold'],
  ])('%s', (_, candidate, changes, step) => {
    expect(decideOn(candidate, ...changes).step).toBe(step);
  });
});

describe('an approval', () => {
  it.each([
    ['skips the wait', [approved()], 'go'],
    ['works in observe mode', [approved(), mode('observe')], 'go'],
    ['overrides a guard that its author saw', [approved(['traffic']), busy], 'go'],
    ['does nothing when cleanup is off', [approved(), mode('off')], 'observe'],
    ['does nothing under a shared cluster tag', [approved(), { tagShared: true }], 'observe'],
    ['never overrides the keep tag', [approved(['keep-tag']), kept], 'hold'],
  ])('%s', (_, changes, step) => {
    expect(decideOn(orphan, ...changes).step).toBe(step);
  });

  it.each([
    ['it is older than a day', [approved([], { at: minutesAgo(24 * 60) })]],
    ['the cluster was deleted or re-created', [approved(), { incarnation: 'live-2' }]],
    ['the stack has a new resource', [approved([], { resources: [ALB.id] })]],
    [
      'there is a new claim',
      [approved(['superseded']), { candidate: candidateOf([ALB], [ingress('shop/web', { className: 'nginx' })]) }],
    ],
    ['a new guard holds the stack', [approved(), busy]],
  ])('lapses when %s', (approvalLapsed, changes) => {
    expect(decideOn(orphan, ...changes)).toMatchObject({
      approved: false,
      approvalLapsed,
      step: expect.stringMatching(/wait|hold/),
    });
  });
});

describe('a deletion that has begun', () => {
  const begun = (more) => ({ deletion: { decidedBy: 'the rule', approved: false, ...more } });
  const remainder = candidateOf([GROUP]);

  it.each([
    ['is still held by traffic while its load balancer exists', orphan, [begun(), ownerlessFor(60), busy], 'hold'],
    ['goes on past the breaker and the wait once that is gone', remainder, [begun(), { breakerHeld: true }], 'go'],
    ['is still held by the keep tag then', remainder, [begun(), kept], 'hold'],
    ['stops in observe mode if the rule began it', remainder, [begun(), mode('observe')], 'observe'],
    ['goes on in observe mode if an approval began it', remainder, [begun({ approved: true }), mode('observe')], 'go'],
  ])('%s', (_, candidate, changes, step) => {
    expect(decideOn(candidate, ...changes).step).toBe(step);
  });
});

it.each([
  [true, 'wait'],
  [false, 'go'],
])("while other stacks remain is %s, a deleted cluster's shared security group gets: %s", (otherStacksRemain, step) => {
  const backend = securityGroup('sg-1', { 'elbv2.k8s.aws/cluster': 'prod', 'elbv2.k8s.aws/resource': 'backend-sg' });
  expect(
    decideOn(candidateOf([backend], [], { clusterDeleted: true }), ownerlessFor(60), { otherStacksRemain }).step,
  ).toBe(step);
});
