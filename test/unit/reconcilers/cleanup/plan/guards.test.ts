import { expect, it } from 'vitest';
import { withNeighbourClaims } from '../../../../../lib/reconcilers/cleanup/ownership/neighbour-claims.js';
import {
  checkGuards,
  detailsNeededFor,
  MEMBER_GUARDS,
  STACK_GUARDS,
} from '../../../../../lib/reconcilers/cleanup/plan/guards/index.js';
import {
  ALB,
  binding,
  candidateOf,
  configOf,
  evidenceOf,
  ingress,
  lbcTags,
  loadBalancer,
  memberOf,
  minutesAgo,
  NOW,
  pointedAt,
  recordPointer,
  TARGETS,
  targetGroup,
  terminating,
  trafficOf,
  unasked,
  unread,
} from '../../../fixtures.js';

const orphan = candidateOf([ALB, TARGETS]);
const stuck = candidateOf([ALB, TARGETS], [terminating('shop/web', 60)]);
const protecting = (value) => ({
  annotations: { 'alb.ingress.kubernetes.io/load-balancer-attributes': `deletion_protection.enabled=${value}` },
});
const bound = (more) => ({ bindings: [binding('a/b', { targetGroupArn: TARGETS.id, ...more })] });
const generated = { labels: { 'ingress.k8s.aws/stack-namespace': 'shop', 'ingress.k8s.aws/stack-name': 'web' } };
const target = (more) => ({ targets: { [TARGETS.id]: [{ id: '10.0.0.7', ...more }] } });
const forwardingTo = (id) => ({ listeners: { [ALB.id]: [{ rules: [{ targetGroups: [id] }] }] } });

const stuckFor30 = candidateOf([ALB, TARGETS], [terminating('shop/web', 30)]);
const everyMinute = (value) => Array.from({ length: 30 }, (_, minute) => [minute + 1, value]);
const boundByNeighbour = (more) =>
  withNeighbourClaims(orphan, { claims: [{ object: bound(more).bindings[0], relation: 'binds', neighbour: 'green' }] });
const lacking = { backup: [{ id: ALB.id, missing: [unread('web ACL')] }] };
const dnsDown = { dnsPointers: { found: [], unread: [unread('Route 53')] } };
const dnsElsewhere = { dnsPointers: { found: [], unread: [], elsewhere: ['external-dns writes to cloudflare'] } };

const team = loadBalancer('team', lbcTags('team'));
const leaving = (...resources) =>
  candidateOf(
    [team, ...resources],
    [ingress('a/live', memberOf('team')), ingress('a/old', memberOf('team', { terminatingSince: minutesAgo(60) }))],
  );
const redirecting = (more) =>
  candidateOf(
    [team],
    [
      ingress('a/live', memberOf('team', { routes: [{ path: '/*', service: 'live' }] })),
      ingress('a/old', {
        ...memberOf('team', { terminatingSince: minutesAgo(60), routes: [{ path: '/*', service: 'away' }] }),
        annotations: {
          'alb.ingress.kubernetes.io/actions.away': '{"redirectConfig": {"host": "new.example.com"}}',
          ...more,
        },
      }),
    ],
  );
const withRule = (more) => ({
  listeners: { [team.id]: [{ rules: [{ hosts: [], paths: ['/*'], targetGroups: [], ...more }] }] },
});
const oldHost = {
  'alb.ingress.kubernetes.io/conditions.away': '[{"field": "host-header", "hostHeaderConfig": {"values": ["old"]}}]',
};
const targetsOf = (resource) => targetGroup('t', { ...lbcTags('team'), 'ingress.k8s.aws/resource': resource });
const routing = (host) => ({
  listeners: { [team.id]: [{ rules: [{ hosts: [host], paths: ['/*'], targetGroups: [] }] }] },
});

const holdsOn = (candidate, evidence, more) =>
  checkGuards(
    {
      candidate,
      bindings: [],
      config: configOf().cleanup,
      breakerHeld: false,
      claimedBefore: [],
      refusedBefore: [],
      now: NOW,
      ...more,
    },
    evidence,
  ).holds;

/** What is so, the candidate, its details, other input, and the guard that holds it. */
const CASES = [
  ['a plain orphan', orphan, {}, {}, undefined],
  ['a plain stuck deletion', stuck, {}, {}, undefined],
  [
    'deletion protection',
    orphan,
    { attributes: { [ALB.id]: { 'deletion_protection.enabled': 'true' } } },
    {},
    'deletion-protection',
  ],
  [
    'deletion protection that is off',
    orphan,
    { attributes: { [ALB.id]: { 'deletion_protection.enabled': 'false' } } },
    {},
    undefined,
  ],
  [
    'an annotation that asks for protection',
    candidateOf([ALB], [terminating('shop/web', 60, protecting('true'))]),
    {},
    {},
    'protection-annotation',
  ],
  [
    'an annotation that declines it',
    candidateOf([ALB], [terminating('shop/web', 60, protecting('false'))]),
    {},
    {},
    undefined,
  ],
  [
    'the keep tag, set to false',
    orphan,
    { tags: { [TARGETS.id]: { 'ingress-warden/keep': 'false' } } },
    {},
    'keep-tag',
  ],
  [
    "CloudFormation's tag",
    orphan,
    { tags: { [ALB.id]: { 'aws:cloudformation:stack-name': 'edge' } } },
    {},
    'cloudformation',
  ],
  ['a hand-written binding', orphan, {}, bound(), 'hand-written-binding'],
  ['a hand-written binding that is terminating', orphan, {}, bound({ terminatingSince: NOW }), undefined],
  ['a generated binding', orphan, {}, bound(generated), undefined],
  [
    "another load balancer's listener",
    candidateOf([targetGroup('web', lbcTags('shop/web'), { loadBalancers: [team.id] })]),
    {},
    {},
    'foreign-listener',
  ],
  ["another stack's NLB in front", orphan, { foreignAlbTargetGroups: ['arn:front'] }, {}, 'foreign-listener'],
  ['an endpoint service', orphan, { endpointServices: ['vpce-svc-1'] }, {}, 'endpoint-service'],
  [
    '101 requests in an hour',
    orphan,
    trafficOf({
      forwarded: [
        [600, 51],
        [590, 50],
      ],
    }),
    {},
    'traffic',
  ],
  [
    '100 requests in an hour',
    orphan,
    trafficOf({
      forwarded: [
        [600, 50],
        [590, 50],
      ],
    }),
    {},
    undefined,
  ],
  [
    '101 requests over two hours',
    orphan,
    trafficOf({
      forwarded: [
        [600, 51],
        [500, 50],
      ],
    }),
    {},
    undefined,
  ],
  ['redirects on an orphan', orphan, trafficOf({ answered: [[600, 101]] }), {}, 'traffic'],
  ['redirects after a deletion was requested', stuck, trafficOf({ answered: [[10, 101]] }), {}, undefined],
  ['requests before a deletion was requested', stuck, trafficOf({ forwarded: [[90, 9000]] }), {}, undefined],
  ['requests after a deletion was requested', stuck, trafficOf({ forwarded: [[10, 101]] }), {}, 'traffic'],
  ['flows that stay open', orphan, trafficOf({ activeFlows: [[5, 3]] }), {}, 'long-lived-flows'],
  [
    'open flows that have just started',
    orphan,
    trafficOf({ activeFlows: [[5, 3]], newFlows: [[6, 3]] }),
    {},
    undefined,
  ],
  [
    'traffic that cannot be read',
    orphan,
    { traffic: { [ALB.id]: { unread: unread('traffic') } } },
    {},
    'unreadable-traffic',
  ],
  ['a healthy target', orphan, target({ healthy: true }), {}, 'healthy-targets'],
  ['a dead target', orphan, target({ healthy: false }), {}, undefined],
  ['a healthy target after a deletion was requested', stuck, target({ healthy: true }), {}, undefined],
  ['its own ALB as a healthy target', orphan, target({ healthy: true, id: ALB.id }), {}, undefined],
  ['a rule for a target group of others', orphan, forwardingTo('arn:other'), {}, 'foreign-target-group'],
  ['a rule for its own target group', orphan, forwardingTo(TARGETS.id), {}, undefined],
  [
    'a steady 180 an hour, 30 minutes into a deletion',
    stuckFor30,
    trafficOf({ forwarded: everyMinute(3) }),
    {},
    'traffic',
  ],
  [
    'a steady 60 an hour, 30 minutes into a deletion',
    stuckFor30,
    trafficOf({ forwarded: everyMinute(1) }),
    {},
    undefined,
  ],
  ['one request to a dead target', orphan, { ...target(), ...trafficOf({ forwarded: [[600, 1]] }) }, {}, 'forwarding'],
  [
    'the same after a deletion was requested',
    stuck,
    { ...target(), ...trafficOf({ forwarded: [[5, 1]] }) },
    {},
    undefined,
  ],
  ['a dead target and only redirects', orphan, { ...target(), ...trafficOf({ answered: [[600, 1]] }) }, {}, undefined],
  ['a Route 53 record', orphan, pointedAt(recordPointer()), {}, 'dns-pointer'],
  ['a CloudFront origin', orphan, pointedAt({ source: 'cloudfront', distribution: 'E1' }), {}, 'dns-pointer'],
  ["external-dns's record", orphan, pointedAt(recordPointer({ keptByExternalDns: true })), {}, undefined],
  ['a record after a deletion was requested', stuck, pointedAt(recordPointer()), {}, undefined],
  ['DNS that external-dns writes elsewhere', orphan, dnsElsewhere, {}, 'dns-elsewhere'],
  ['DNS elsewhere, after a deletion was requested', stuck, dnsElsewhere, {}, undefined],
  [
    'DNS elsewhere, with ignoreUnreadDns',
    orphan,
    dnsElsewhere,
    { config: configOf({ cleanup: { ignoreUnreadDns: true } }).cleanup },
    undefined,
  ],
  ['DNS that cannot be read', orphan, dnsDown, {}, 'unreadable-dns'],
  ['the same after a deletion was requested', stuck, dnsDown, {}, undefined],
  [
    'a silent neighbour and healthy targets',
    stuck,
    { ...unasked('green'), ...target({ healthy: true }) },
    {},
    'unasked-neighbour',
  ],
  [
    'a silent neighbour and a tag that it may share',
    orphan,
    unasked('green'),
    { sharableTag: 'shop' },
    'unasked-neighbour',
  ],
  [
    'an enrolled neighbour that is silent, and no sign of use',
    orphan,
    unasked('green', { isAnswerOwed: true }),
    {},
    'unasked-neighbour',
  ],
  ['a tag that no neighbour can share', orphan, {}, { sharableTag: 'shop' }, undefined],
  ['a silent neighbour and dead targets', stuck, { ...unasked('green'), ...target() }, {}, undefined],
  [
    'a silent neighbour that claimed it before',
    orphan,
    unasked('green'),
    { claimedBefore: ['green'] },
    'unasked-neighbour',
  ],
  [
    'a silent neighbour, and another that claimed it before',
    orphan,
    unasked('red'),
    { claimedBefore: ['green'] },
    undefined,
  ],
  ["a neighbour's generated binding", boundByNeighbour(generated), {}, {}, 'still-claimed'],
  ['a backup that lacks a setting', orphan, lacking, {}, 'incomplete-backup'],
  ['the same after a deletion was requested', stuck, lacking, {}, undefined],
  ['a tripped breaker', orphan, {}, { breakerHeld: true }, 'breaker'],
  ['a namesake', candidateOf([ALB], [ingress('shop/web', { className: 'nginx' })]), {}, {}, 'superseded'],
  [
    'another publisher',
    candidateOf([ALB], [ingress('a/b', { publishes: 'web.elb.example.com' })]),
    {},
    {},
    'still-claimed',
  ],
  ['a member with nothing left', leaving(targetsOf('a/live-live:80')), routing('live.example.com'), {}, undefined],
  ['a member whose target group is left', leaving(targetsOf('a/old-old:80')), {}, {}, 'member-remains'],
  ['a member whose rule is left', leaving(), routing('old.example.com'), {}, 'member-remains'],
  ["a member's redirect on a sibling's path", redirecting(), withRule({ redirects: true }), {}, 'member-remains'],
  [
    "a member's redirect for a host from a condition",
    redirecting(oldHost),
    withRule({ redirects: true, hosts: ['old'] }),
    {},
    'member-remains',
  ],
  ["only the sibling's forward on that path", redirecting(), withRule(), {}, undefined],
  ['an Auto Scaling group', stuck, { autoScaling: { groups: ['nodes'], unread: [] } }, {}, 'auto-scaling-group'],
  [
    'Auto Scaling unread',
    stuck,
    { autoScaling: { groups: [], unread: [unread('Auto Scaling')] } },
    {},
    'unreadable-auto-scaling',
  ],
  [
    'Events that cannot be read, and a healthy target',
    stuck,
    { refusals: { unread: { why: 'denied' } }, ...target({ healthy: true }) },
    {},
    'controller-refuses',
  ],
  ['a refusal, and no sign of use', stuck, { refusals: { value: ['no'] } }, {}, undefined],
  [
    'a refusal and a healthy target',
    stuck,
    { refusals: { value: ['no'] }, ...target({ healthy: true }) },
    {},
    'controller-refuses',
  ],
  [
    'a refusal and any record',
    stuck,
    { refusals: { value: ['no'] }, ...pointedAt(recordPointer({ keptByExternalDns: true })) },
    {},
    'controller-refuses',
  ],
  [
    'an expired refusal and one request',
    stuck,
    trafficOf({ answered: [[5, 1]] }),
    { refusedBefore: ['no'] },
    'controller-refuses',
  ],
  ['a member of a protected group', leaving(), { tags: { [team.id]: { 'ingress-warden/keep': '' } } }, {}, undefined],
];

it.each(CASES)('with %s', (_, candidate, details, more, guard) => {
  expect(holdsOn(candidate, evidenceOf(details), more).map((hold) => hold.guard)).toEqual(guard ? [guard] : []);
});

it('has a case above for every guard', () => {
  expect(new Set(CASES.flatMap((row) => row[4] ?? []))).toEqual(
    new Set([...STACK_GUARDS, ...MEMBER_GUARDS].map(({ name }) => name)),
  );
});

it('holds a stack whose evidence was denied, past any approval', () => {
  expect(holdsOn(orphan, evidenceOf({ targets: undefined }, { targets: { why: 'AccessDenied' } }))[0]).toMatchObject({
    guard: 'healthy-targets',
    overridable: false,
    reasons: ['it cannot be checked: AccessDenied'],
  });
});

it("holds a stack that a neighbour's binding names by hand, past any approval", () => {
  expect(holdsOn(boundByNeighbour(), evidenceOf())[0]).toMatchObject({
    overridable: false,
    reasons: ['TargetGroupBinding a/b in cluster green is hand-written and binds one of its target groups'],
  });
});

it('asks only for the listeners of a group that a member leaves', () => {
  expect(detailsNeededFor(leaving())).toEqual(['listeners']);
});
