import { expect, it } from 'vitest';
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
  TARGETS,
  targetGroup,
  terminating,
  trafficOf,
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

const team = loadBalancer('team', lbcTags('team'));
const leaving = (...resources) =>
  candidateOf(
    [team, ...resources],
    [ingress('a/live', memberOf('team')), ingress('a/old', memberOf('team', { terminatingSince: minutesAgo(60) }))],
  );
const targetsOf = (resource) => targetGroup('t', { ...lbcTags('team'), 'ingress.k8s.aws/resource': resource });
const routing = (host) => ({
  listeners: { [team.id]: [{ rules: [{ hosts: [host], paths: ['/*'], targetGroups: [] }] }] },
});

const holdsOn = (candidate, evidence, more) =>
  checkGuards({ candidate, bindings: [], config: configOf().cleanup, breakerHeld: false, now: NOW, ...more }, evidence);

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
    { traffic: { [ALB.id]: { unreadable: 'AccessDenied' } } },
    {},
    'unreadable-traffic',
  ],
  ['a healthy target', orphan, target({ healthy: true }), {}, 'healthy-targets'],
  ['a dead target', orphan, target({ healthy: false }), {}, undefined],
  ['a healthy target after a deletion was requested', stuck, target({ healthy: true }), {}, undefined],
  ['its own ALB as a healthy target', orphan, target({ healthy: true, id: ALB.id }), {}, undefined],
  ['a rule for a target group of others', orphan, forwardingTo('arn:other'), {}, 'foreign-target-group'],
  ['a rule for its own target group', orphan, forwardingTo(TARGETS.id), {}, undefined],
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
  expect(holdsOn(orphan, evidenceOf({ targets: undefined }, { targets: 'AccessDenied' }))).toMatchObject([
    { guard: 'healthy-targets', overridable: false, reasons: ['it cannot be checked: AccessDenied'] },
  ]);
});

it('asks only for the listeners of a group that a member leaves', () => {
  expect(detailsNeededFor(leaving())).toEqual(['listeners']);
});
