import { expect, it } from 'vitest';
import { causeOf, isCurrentWarning, latestWarning } from '../../../lib/controllers/warnings.js';
import { minutesAgo } from '../fixtures.js';

const member = { kind: 'Ingress', namespace: 'a', name: 'web', group: 'team' };
const members = (...ids) => ({ culprit: 'members', ids });
const controller = (part) => ({ culprit: 'controller', part });

it.each([
  ['FailedBuildModel: (combined from similar events): ingress: b/bad: no certificate found', members('b/bad')],
  ['FailedBuildModel: conflicting sslPolicy, a/one: x | b/two: y', members('a/one', 'b/two')],
  ['FailedBuildModel: conflicting listener attributes k: 1 | 2 for ingress b/two', members('b/two')],
  ['FailedBuildModel: multiple ingress defined default backend: [a/one b/two]', members('a/one', 'b/two')],
  ['FailedBuildModel: deletion_protection is enabled, cannot delete the ingress: old', members('old')],
  ['FailedBuildModel: conflicting scheme: map[internal:{} internet-facing:{}]', { culprit: 'group' }],
  ['FailedBuildModel: conflicting subnets: [a] | [b]', { culprit: 'group' }],
  ['FailedLoadGroupID: failed load groupID due to invalid ingress group', { culprit: 'involved-object' }],
  ['FailedBuildModel: ingress: a/web: operation error STS: AssumeRoleWithWebIdentity', controller('role')],
  ['FailedDeployModel: TooManyLoadBalancers: The quota has been reached', controller('quota')],
  ['FailedDeployModel: RequestLimitExceeded', controller('throttling')],
  ["FailedBuildModel: couldn't auto-discover subnets", controller('subnets')],
  ['SyncLoadBalancerFailed: could not find any suitable subnets', controller('subnets')],
  ['Rejected: AccessDenied is not a valid value', { culprit: 'involved-object' }],
])('%s', (quoted, cause) => {
  const [, reason, message] = /^(\w+): (.*)/.exec(quoted);
  expect(causeOf({ reason, message }, member)).toEqual(cause);
});

const object = { generation: 2, createdAt: minutesAgo(90), changedAt: minutesAgo(30), digest: 'now' };
const event = (reason, minutes) => ({ reason, message: '', at: minutesAgo(minutes) });
const known = (more) => ({ generation: 2, digest: 'now', at: minutesAgo(20), message: '', ...more });

it.each([
  ['after the last change', [event('Rejected', 20)], undefined, true],
  ['before it', [event('Rejected', 40)], undefined, false],
  ['followed by a success', [event('Rejected', 20), event('AddedOrUpdated', 10)], undefined, false],
  ['whose Event has expired', [], known(), true],
  ['from before a change to an annotation', [event('Rejected', 20)], known({ digest: 'then' }), false],
  ['that was sent again after that change', [event('Rejected', 5)], known({ digest: 'then', isOutdated: true }), true],
  ['that the first release stored after the correction', [], known({ digest: undefined, at: minutesAgo(40) }), false],
])('a Warning %s stands: %#', (_, events, before, expected) => {
  expect(isCurrentWarning(latestWarning(object, undefined, events, before))).toBe(expected);
});
