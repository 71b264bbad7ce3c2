import { expect, it } from 'vitest';
import { diagnose } from '../../../../../lib/reconcilers/status/health/diagnose.js';
import { NO_HISTORY } from '../../../../../lib/reconcilers/status/health/history.js';
import { diagnosisFindings } from '../../../../../lib/reconcilers/status/health/report.js';
import { configOf, minutesAgo, NOW } from '../../../fixtures.js';

const lease = (secondsAgo, more) => ({
  id: 'net/leader',
  holder: 'nginx-7d9f-x2x4k',
  renewedAt: NOW - secondsAgo * 1000,
  duration: 30_000,
  transitions: 0,
  ...more,
});
const stall = [{ kind: 'Ingress', namespace: 'shop', name: 'web', answeredAt: 0, work: { since: minutesAgo(5) } }];
const classOf = (key, publishService = 'net/nginx') => ({ key, classConfig: { publishService, lease: 'net/leader' } });
const nginx = classOf('nginx');

/** Under one leader, its probes have been out for so many minutes. It answered one before, unless `answeredAt` says otherwise. */
const probed = (minutes, probeReading, answeredAt = { light: minutesAgo(20) }) => ({
  probing: { kinds: {} },
  probeReading,
  history: {
    changes: [],
    probes: {
      open: { depth: 'light', sentAt: minutesAgo(1), since: minutesAgo(minutes) },
      triedAt: { light: minutesAgo(1) },
      answeredAt,
    },
  },
});
const NO_WARNINGS = { value: { failures: { all: [], blocking: [] }, fromLeader: [] } };

function diagnosisOf(read, { controller = nginx, all = [nginx], stall = [], history = NO_HISTORY, ...more }) {
  const objects = stall.map((object) => ({ ...object, controller }));
  const facts = {
    controller,
    objects,
    reading: { lease: read },
    events: NO_WARNINGS,
    probing: { whyNot: 'it has none' },
    probeReading: 'lost',
    takenOver: [],
    ...more,
  };
  const config = configOf();
  const diagnosis = diagnose(facts, history, { config, map: { controllers: all } }, NOW);
  return diagnosisFindings(diagnosis, { config, services: new Map(), now: NOW });
}

it.each([
  ['a fresh Lease and no work left', lease(0), {}, []],
  ['a Lease that expired 59 seconds ago', lease(89), { stall }, []],
  ['one that expired a minute ago', lease(90), {}, ['no-leader']],
  ['a fresh Lease and work left', lease(0), { stall }, ['stalled-leader']],
  ['work left, and Events that cannot be read', lease(0), { stall, events: { unread: { why: 'denied' } } }, []],
  ['probes unanswered for five minutes', lease(0), probed(5, 'unanswered'), ['stalled-leader']],
  ['probes unanswered for four, and work left', lease(0), { stall, ...probed(4, 'unanswered') }, []],
  ['probes that it has never answered', lease(0), probed(5, 'unanswered', {}), []],
  ['a probe that somebody deleted', lease(0), probed(5, 'lost'), []],
  ['an answered probe, and work left', lease(0), { stall, ...probed(5, 'answered') }, []],
  ['an expired Lease and an unanswered probe', lease(180), probed(1, 'unanswered'), ['no-leader']],
  ['no Lease and no work left', undefined, {}, []],
  ['no Lease and work left', undefined, { stall }, ['not-reporting']],
  ['three changes of leader', lease(0), { history: { changes: [1, 2, 3].map(minutesAgo) } }, []],
  ['four changes of leader', lease(0), { history: { changes: [1, 2, 3, 4].map(minutesAgo) } }, ['unstable-leadership']],
  ['a holder that serves another class', lease(0), { stall, holdersClass: 'private' }, ['shared-lock']],
  ['one Lease for two addresses', lease(0), { all: [nginx, classOf('private', 'net/private')] }, ['shared-lock']],
  ['one Lease for two classes at one address', lease(0), { all: [nginx, classOf('second')] }, []],
])('the diagnosis of %s', (_, read, more, kinds) => {
  expect(diagnosisOf(read, more).map(({ kind }) => kind)).toEqual(kinds);
});

it('does not say that the warden has done the work, since a plan shows the same finding', () => {
  const missedWork = { since: minutesAgo(6), objects: ['Ingress shop/web'], count: 1, controllerWroteAt: 0 };
  const [{ evidence }] = diagnosisOf(lease(0), { stall, history: { changes: [], missedWork } });
  expect(evidence.at(-1)).toBe(
    'this stays open until the controller works or has a new leader, even if the warden does the work for it',
  );
});

it.each([
  [
    {},
    "a guess from the pod's: kubectl --context arn:aws:eks:eu-west-1:123456789012:cluster/prod -n net rollout restart deployment/nginx",
  ],
  [
    {
      controller: {
        ...nginx,
        install: {
          workload: { kind: 'DaemonSet', namespace: 'net', name: 'edge' },
          carriesTraffic: true,
          publishes: {},
        },
      },
    },
    'at a quiet time',
  ],
])('advises a rolling restart: %#', (more, words) => {
  expect(String(diagnosisOf(lease(120), more)[0].next)).toContain(words);
});
