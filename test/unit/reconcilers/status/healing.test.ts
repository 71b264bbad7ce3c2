import { describe, expect, it } from 'vitest';
import { cloudProviderProfile } from '../../../../lib/controllers/profiles/cloud-provider.js';
import { describeRemedy } from '../../../../lib/findings/catalogue/leaders.js';
import { checkLimits, isCured } from '../../../../lib/reconcilers/status/healing/limits.js';
import { chooseRemedy, isRemedy, toStored } from '../../../../lib/reconcilers/status/healing/remedy.js';
import { configOf, minutesAgo, NOW, service } from '../../fixtures.js';

const [LEADER, SIBLING] = ['nginx-7d9f-x2x4k', 'nginx-7d9f-q7p2m'];
const pod = (name, more) => ({
  namespace: 'net',
  name,
  uid: name,
  labels: { app: 'nginx' },
  node: `node-${name}`,
  ...more,
});
const outcomeOf = (choice) => (isRemedy(choice) ? describeRemedy(toStored(choice)) : `${choice.type}: ${choice.why}`);

describe('the choice of a remedy', () => {
  function choose({ verdict = 'stalled-leader', holder = `${LEADER}_1`, carriesTraffic = false, workload, ...more }) {
    return outcomeOf(
      chooseRemedy(verdict, { carriesTraffic }, holder, {
        workload: { kind: 'Deployment', namespace: 'net', name: 'nginx', startsNewPodFirst: true, ...workload },
        pods: [pod(LEADER), pod(SIBLING)],
        serving: [LEADER, SIBLING],
        budgets: [],
        services: [],
        ...more,
      }),
    );
  }
  const [EVICT, RESTART] = [`evict Pod net/${LEADER}`, 'restart Deployment net/nginx'];
  const alone = { serving: [LEADER] };
  const proxy = { ...alone, carriesTraffic: true };
  const budget = (disruptionsAllowed, app = 'nginx') => ({
    name: 'b',
    selector: { matchLabels: { app } },
    disruptionsAllowed,
  });
  const onNodes = (...nodes) => ({
    holder: 'ip-10-0-0-7_1',
    workload: { hostNetwork: true },
    pods: [pod(LEADER, { node: nodes[0] }), pod(SIBLING, { node: nodes[1] })],
  });

  it.each([
    ['a sibling serves', {}, EVICT],
    ['a sibling of a DaemonSet serves', { workload: { kind: 'DaemonSet' } }, EVICT],
    ['no sibling serves', alone, RESTART],
    ['a lone DaemonSet pod', { ...alone, workload: { kind: 'DaemonSet' } }, /^forbidden.*a DaemonSet stops a pod/],
    ['the strategy stops first', { ...alone, workload: { startsNewPodFirst: false } }, /^forbidden.*its strategy/],
    ['a budget allows it', { budgets: [budget(1)] }, EVICT],
    ["another workload's budget does not", { budgets: [budget(0, 'other')] }, EVICT],
    ['its budget does not', { budgets: [budget(0)] }, /^forbidden: the disruption budget net\/b/],
    ['two budgets', { budgets: [budget(1), budget(1)] }, /^forbidden.*both cover/],
    ['a rollout', { workload: { rollout: 'under-way' } }, /^wait/],
    ['a terminating leader', { pods: [pod(LEADER, { terminating: true }), pod(SIBLING)] }, /^wait/],
    ['a pod that is starting', { verdict: 'no-leader', hasNewPod: true }, /^wait/],
    ['paused rollouts', { workload: { rollout: 'paused' } }, /^forbidden/],
    ["another workload's pod holds the Lease", { holder: 'other-5c8b-q7p2m' }, /^forbidden.*is not a pod of/],
    [
      'a pod that only has such a name',
      { verdict: 'no-leader', pods: [], holderIsForeign: true },
      /^forbidden.*is not a pod of/,
    ],
    ['the last holder is gone', { verdict: 'no-leader', pods: [pod(SIBLING)] }, RESTART],
    ['the holder is a node', onNodes('ip-10-0-0-7.ec2.internal', 'ip-10-0-0-8'), EVICT],
    ['that node has two pods', onNodes('ip-10-0-0-7', 'ip-10-0-0-7'), /^forbidden.*either could be/],
    ['a node that has none', onNodes('ip-10-0-0-9', 'ip-10-0-0-8'), /^forbidden.*is not a pod of/],
    ['a proxy behind instance targets', { ...proxy, services: [service('net/a')] }, RESTART],
    [
      'a proxy with the Local policy',
      { ...proxy, services: [service('net/a', { externalTrafficPolicy: 'Local' })] },
      /^forbidden.*readiness gate/,
    ],
    [
      'a proxy behind IP targets',
      {
        ...proxy,
        services: [
          service('net/a', {
            loadBalancerClass: 'service.k8s.aws/nlb',
            annotations: { 'service.beta.kubernetes.io/aws-load-balancer-nlb-target-type': 'ip' },
          }),
        ],
      },
      /^forbidden.*readiness gate/,
    ],
    ['a proxy whose load balancer is not known', proxy, /^forbidden.*readiness gate/],
    ['a proxy with a preStop wait', { ...proxy, workload: { waitsForLoadBalancer: true } }, RESTART],
    ['a proxy with a readiness gate', { ...proxy, pods: [pod(LEADER, { hasReadinessGate: true })] }, RESTART],
  ])('%s', (_, facts, expected) => {
    expect(choose(facts)).toMatch(expected);
  });
});

describe('the limits', () => {
  const errorFrom = (minutes) => ({
    failures: {
      value: { all: [{ cause: { culprit: 'controller' }, warning: { at: minutesAgo(minutes) } }], blocking: [] },
    },
  });
  function limit({ controller = { install: {} }, heal, record, outage, ...more }) {
    const diagnosis = {
      controller,
      leadership: 'stalled-leader',
      probeFailingSince: minutesAgo(5),
      probing: {},
      history: {},
      failures: { value: { all: [], blocking: [] } },
      ...more,
    };
    const found = checkLimits({ diagnosis, record, outage, config: configOf({ heal }), now: NOW });
    return found ? outcomeOf(found) : 'allowed';
  }
  const proxy = { controller: { install: { carriesTraffic: true } } };

  it.each([
    ['five minutes of stall', {}, 'allowed'],
    ['four', { probeFailingSince: minutesAgo(4) }, /^wait.*five minutes/],
    ['no failed probe', { probeFailingSince: undefined }, /^forbidden.*after a failed probe/],
    ['no leader', { leadership: 'no-leader', probeFailingSince: undefined }, 'allowed'],
    ["EKS's cloud provider", { controller: { profile: cloudProviderProfile } }, 'forbidden: EKS runs it'],
    ['no workload', { controller: {} }, /^forbidden: no workload was recognised/],
    ['a shared lock', { sharedLock: { with: 'private' } }, /^forbidden.*shares its Lease/],
    ['errors while its probes fail', errorFrom(2), /^forbidden.*errors/],
    ['an error from before that', errorFrom(6), 'allowed'],
    ['an error, and then no leader', { ...errorFrom(2), leadership: 'no-leader' }, 'allowed'],
    ['a reload that once failed', { history: { reloadFailure: { message: 'RELOAD' } } }, /^forbidden.*only good copy/],
    ['a refused config', { failures: { value: { all: [], blocking: [{}] } } }, /^forbidden.*refuses/],
    ['unread Events', { failures: { unread: { why: 'denied' } } }, /^forbidden.*Events/],
    [
      'config in memory',
      { controller: { install: { keepsConfigInMemory: true } }, heal: { dataPlane: true } },
      /^forbidden.*only good copy/,
    ],
    ['a proxy', proxy, /^forbidden.*dataPlane/],
    ['a proxy with dataPlane', { ...proxy, heal: { dataPlane: true } }, 'allowed'],
    ['in the cooldown', { record: { lastAt: minutesAgo(29), attempts: 1 } }, /^wait.*cooldown/],
    ['after it', { record: { lastAt: minutesAgo(30), attempts: 1 } }, 'allowed'],
    ['after two remedies', { record: { lastAt: minutesAgo(600), attempts: 2 } }, /^forbidden.*two remedies/],
    ['just after an outage', { outage: { since: minutesAgo(2), endedAt: minutesAgo(1) } }, /^wait.*recovering/],
  ])('%s', (_, facts, expected) => {
    expect(limit(facts)).toMatch(expected);
  });
});

it.each([
  ["its new leader has done a leader's work", { signAt: NOW }, true],
  ['it has answered a probe', { probes: { answeredAt: { light: minutesAgo(1) } } }, true],
  ['its last answer is from before the remedy', { probes: { answeredAt: { light: minutesAgo(20) } } }, false],
  ['it has only taken the Lease', {}, false],
  ['it has led for stallAfter with nothing unanswered', { leaderFor: 5 }, true],
  ['work still waits', { leaderFor: 9, work: 'waiting' }, false],
  ['no work shows, because a read has failed', { leaderFor: 9, hasUnreadInput: true }, false],
  ["it has done a leader's work, although a read has failed", { signAt: NOW, hasUnreadInput: true }, true],
  [
    'it used to answer probes, and has only led since',
    { leaderFor: 9, probes: { answeredAt: { light: minutesAgo(20) } } },
    false,
  ],
  ['its Lease has expired again', { signAt: NOW, renewedAt: minutesAgo(1) }, false],
])('a cure, when %s', (_, { signAt = 1, leaderFor = 1, probes, work = 'none', renewedAt = NOW, ...more }, expected) => {
  const history = { sign: { stampedAt: signAt }, leaderSince: minutesAgo(leaderFor), probes };
  const lease = { renewedAt, duration: 15_000 };
  const diagnosis = { leadership: 'working', history, work, probing: {}, lease, ...more };
  expect(isCured(diagnosis, { at: minutesAgo(10), signStampedAt: 1 }, 300_000, NOW)).toBe(expected);
});
