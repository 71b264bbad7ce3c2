import { difference } from 'es-toolkit';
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
  pointedAt,
  recordPointer,
  securityGroup,
  terminating,
  trafficOf,
  unasked,
  unread,
} from '../../../fixtures.js';

const orphan = candidateOf([ALB, GROUP]);
const stuckFor = (minutes) => candidateOf([ALB, GROUP], [terminating('shop/web', minutes)]);
const ownerlessFor = (minutes, runs = 2) => ({ orphanTimer: { since: minutesAgo(minutes), runs } });
const mode = (value) => ({ config: configOf({ cleanup: { mode: value } }).cleanup });
const seeing = (details) => ({ evidence: evidenceOf(details) });
const forwarded = (...points) => seeing(trafficOf({ forwarded: points }));
const idle = seeing({});
const busy = forwarded([10, 500]);
const kept = { evidence: evidenceOf({ tags: { [GROUP.id]: { 'ingress-warden/keep': '' } } }) };
const approved = (guards = [], more = {}, { evidence } = guards.includes('traffic') ? busy : idle) => ({
  approval: {
    ...approvalOf(
      { candidate: orphan, evidence, decision: { holds: guards.map((guard) => ({ guard })) } },
      { createdAt: 1, vpcId: 'vpc-1' },
      minutesAgo(5),
    ),
    by: 'the operator',
    at: minutesAgo(5),
    ...more,
  },
});

const decideOn = (candidate, ...changes) =>
  decide(
    Object.assign(
      {
        candidate,
        evidence: evidenceOf(),
        bindings: [],
        claimedBefore: [],
        refusedBefore: [],
        noticeAt: minutesAgo(5),
        incarnation: { createdAt: 1, vpcId: 'vpc-1' },
        now: NOW,
        ...mode('enforce'),
      },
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
    ['a due orphan that was never announced', orphan, [ownerlessFor(60), { noticeAt: undefined }], 'wait'],
    ['a due deletion that was announced a minute ago', stuckFor(60), [{ noticeAt: minutesAgo(1) }], 'wait'],
    ['a due orphan in observe mode', orphan, [ownerlessFor(60), mode('observe')], 'observe'],
    ['a due orphan under a shared cluster tag', orphan, [ownerlessFor(60), { observeOnly: true }], 'observe'],
    ['a due orphan that is busy', orphan, [ownerlessFor(60), busy], 'hold'],
    ['a young orphan that is busy', orphan, [busy], 'hold'],
  ])('%s', (_, candidate, changes, step) => {
    expect(decideOn(candidate, ...changes).step).toBe(step);
  });
});

it.each(difference(Object.keys(evidenceOf().details), ['refusals']))(
  'nothing goes, even on an approval, while the %s are unread',
  (detail) => {
    const without = seeing({ [detail]: undefined });
    for (const reason of [ownerlessFor(60), approved()])
      expect(decideOn(orphan, reason, without)).toMatchObject({
        step: 'wait',
        needs: expect.arrayContaining([detail]),
      });
  },
);

describe('an approval', () => {
  it.each([
    ['skips the wait', [approved()], 'go'],
    ['works in observe mode', [approved(), mode('observe')], 'go'],
    ['overrides a guard that its author saw', [approved(['traffic']), busy], 'go'],
    ['stands while traffic has not doubled', [approved(['traffic']), forwarded([10, 500], [2, 499])], 'go'],
    ['without a figure stands at the traffic of its time', [approved(['traffic'], { traffic: undefined }), busy], 'go'],
    ['does nothing when cleanup is off', [approved(), mode('off')], 'observe'],
    ['does nothing under a shared cluster tag', [approved(), { observeOnly: true }], 'observe'],
    ['never overrides the keep tag', [approved(['keep-tag']), kept], 'hold'],
  ])('%s', (_, changes, step) => {
    expect(decideOn(orphan, ...changes).step).toBe(step);
  });

  it.each([
    ['it is older than a day', [approved([], { at: minutesAgo(24 * 60) })]],
    ['the cluster was deleted or re-created', [approved(), { incarnation: { createdAt: 2, vpcId: 'vpc-1' } }]],
    ['the stack has a new resource', [approved([], { resources: [ALB.id] })]],
    [
      'there is a new claim',
      [approved(['superseded']), { candidate: candidateOf([ALB], [ingress('shop/web', { className: 'nginx' })]) }],
    ],
    [
      'traffic rose from 0 to 2000 an hour',
      [approved(['traffic'], {}, forwarded([600, 60_000])), forwarded([600, 60_000], [2, 500])],
    ],
    ['a new guard holds the stack', [approved(), busy]],
    ['traffic rose from 2000 to 4000 an hour', [approved(['traffic']), forwarded([10, 500], [2, 500])]],
    [
      'traffic rose from 2000 to 38000 an hour',
      [approved(['traffic'], { traffic: undefined }), forwarded([10, 500], [2, 9000])],
    ],
    [
      'a new DNS pointer or unreadable cluster may use the stack',
      [
        approved(['dns-pointer'], {}, seeing(pointedAt(recordPointer()))),
        seeing(pointedAt(recordPointer(), recordPointer({ name: 'new.example.com.' }))),
      ],
    ],
  ])('lapses when %s', (approvalLapsed, changes) => {
    expect(decideOn(orphan, ...changes)).toMatchObject({
      approved: false,
      approvalLapsed,
      step: expect.stringMatching(/wait|hold/),
    });
  });
});

describe("a sweep's consent, to a stack as it was shown", () => {
  const sweep = (...changes) => {
    const { evidence = evidenceOf(), incarnation = { createdAt: 1, vpcId: 'vpc-1' } } = Object.assign({}, ...changes);
    const shown = { candidate: orphan, evidence, decision: decideOn(orphan, ...changes) };
    const consent = { ...approvalOf(shown, incarnation, NOW), by: 'the operator', at: NOW };
    return (...later) => decideOn(orphan, mode('observe'), { consent }, ...changes, ...later);
  };
  const healthy = seeing({ targets: { [ALB.id]: [{ id: 'i-1', healthy: true }] } });

  it.each([
    ['the wait', [], 'go'],
    ['the breaker', [{ breakerHeld: true }], 'go'],
    ['healthy targets', [healthy], 'go'],
    ['traffic 17 minutes ago', [forwarded([17, 100_000])], 'go'],
    ['flows that closed 17 minutes ago', [seeing(trafficOf({ activeFlows: [[17, 3]] }))], 'go'],
    ['a few errors just now', [seeing(trafficOf({ answered: [[2, 25]] }))], 'go'],
    ['one request that was forwarded 10 minutes ago', [forwarded([10, 1])], 'wait'],
    ['one request that was forwarded just now, with no target', [forwarded([2, 1])], 'wait'],
    ['errors above busyAbove just now', [seeing(trafficOf({ answered: [[2, 26]] }))], 'wait'],
    ['open flows', [seeing(trafficOf({ activeFlows: [[2, 3]] }))], 'wait'],
    ['unreadable traffic', [seeing({ traffic: { [ALB.id]: { unread: { why: 'denied' } } } })], 'hold'],
    ['a DNS record', [seeing(pointedAt(recordPointer()))], 'hold'],
    ['a silent neighbour', [seeing({ ...healthy.evidence.details, ...unasked('green') })], 'hold'],
    ['the keep tag', [kept], 'hold'],
    ['traffic just now, on a stack that has its own approval', [forwarded([2, 500]), approved(['traffic'])], 'go'],
  ])('meets %s', (_, changes, step) => {
    expect(sweep(...changes)().step).toBe(step);
  });

  it.each([
    ['a healthy target', { healthy: true, deleted: undefined }, 'hold'],
    ['an unhealthy target, to which ELB fails open', { healthy: false, deleted: undefined }, 'hold'],
    ['a healthy target that outlived its cluster', { healthy: true, deleted: true }, 'hold'],
    ['an unhealthy target in a deleted cluster', { healthy: false, deleted: true }, 'wait'],
  ])('meets a request just now, and %s', (_, { healthy, deleted }, step) => {
    const incarnation = { createdAt: 1, vpcId: 'vpc-1', deleted };
    const serving = seeing({ ...trafficOf({ forwarded: [[2, 1]] }), targets: { [ALB.id]: [{ id: 'i-1', healthy }] } });
    expect(sweep(serving, { incarnation })().step).toBe(step);
  });

  it('covers no guard that was not shown', () => {
    expect(sweep()(healthy).step).toBe('hold');
  });

  it('is marked, so that it is not stored as an approval', () => {
    expect(sweep()()).toMatchObject({ why: 'sweep by the operator', bySweep: true });
  });
});

describe('a deletion that has begun', () => {
  const begun = (more) => ({
    deletion: { decidedBy: 'the rule', approved: false, resources: [ALB.id, GROUP.id], ...more },
  });
  const remainder = candidateOf([GROUP]);
  const unannounced = { ...ownerlessFor(60), noticeAt: undefined };
  const unsaved = seeing({ backup: [{ id: ALB.id, missing: [unread('web ACL')] }] });
  const shown = { candidate: orphan, evidence: evidenceOf(), decision: { holds: [] } };
  const swept = {
    consent: { ...approvalOf(shown, { createdAt: 1, vpcId: 'vpc-1' }, NOW), by: 'the operator', at: NOW },
  };

  it.each([
    ['is still held by traffic while its load balancer exists', orphan, [begun(), ownerlessFor(60), busy], 'hold'],
    ['goes on by the rule that began it', orphan, [begun({ byRule: true }), unannounced, unsaved], 'go'],
    ['needs a notice once its approval has ended', orphan, [begun({ approved: true }), unannounced], 'wait'],
    ['needs a notice once its sweep has ended', orphan, [begun(), unannounced], 'wait'],
    ['goes on by rule after that notice', orphan, [begun({ approved: true }), ownerlessFor(60)], 'go'],
    [
      "does not leave its approval's override to the rule",
      orphan,
      [begun({ approved: true }), ownerlessFor(60), unsaved],
      'hold',
    ],
    ['nor to a sweep', orphan, [begun({ approved: true }), swept, unsaved], 'hold'],
    [
      'ends with its approval if it has no load balancer and has deleted nothing',
      remainder,
      [begun({ approved: true, resources: [GROUP.id] }), mode('observe')],
      'wait',
    ],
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

it.each([
  ['an orphan', orphan, [ownerlessFor(10)], 50],
  ['a deletion that hangs', stuckFor(10), [], 20],
  ['one that is first seen when it is overdue', stuckFor(600), [{ noticeAt: undefined }], 4],
  ['one that the controller has only just begun', stuckFor(1), [], undefined],
  ['an orphan that a guard holds', orphan, [busy], undefined],
  ['an orphan in observe mode', orphan, [mode('observe')], undefined],
  ['an approved one', orphan, [approved()], undefined],
])('the time that is announced for %s', (_, candidate, changes, minutes) => {
  expect(decideOn(candidate, ...changes).dueAt).toBe(minutes && minutesAgo(-minutes));
});

it.each([
  ['has not been published', undefined, 'wait'],
  ['was published in this tick', { at: minutesAgo(0), deletesAt: minutesAgo(1) }, 'wait'],
  ['gave another time', { at: minutesAgo(4), deletesAt: minutesAgo(30) }, 'wait'],
  ['was published on the tick after the last run', { at: minutesAgo(4), deletesAt: minutesAgo(1) }, 'go'],
])('a due deletion whose notice %s', (_, notice, step) => {
  const candidate = stuckFor(60);
  expect(decideOn(candidate, { publishedNotices: new Map([[candidate.id, notice]]) }).step).toBe(step);
});

it.each([
  ['enforce', { step: 'wait', needs: ['dnsPointers'] }],
  ['observe', { step: 'observe' }],
])('in %s mode, a copy of the hosted zones in which nothing points at an orphan', (name, expected) => {
  const evidence = evidenceOf({ dnsPointers: { found: [], unread: [], isFromCopy: true } });
  expect(decideOn(orphan, ownerlessFor(60), mode(name), { evidence })).toMatchObject(expected);
});
