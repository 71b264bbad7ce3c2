import { expect, it } from 'vitest';
import { kubectlFor } from '../../../../lib/kube/kubectl.js';
import { diagnose } from '../../../../lib/reconcilers/health/diagnose.js';
import { NO_HISTORY } from '../../../../lib/reconcilers/health/history.js';
import { minutesAgo, NOW } from '../../fixtures.js';

const lease = (secondsAgo, more) => ({
  id: 'net/leader',
  holder: 'nginx-7d9f-x2x4k',
  renewedAt: NOW - secondsAgo * 1000,
  duration: 30_000,
  transitions: 0,
  ...more,
});
const stall = { since: minutesAgo(5), objects: ['Ingress shop/web'], count: 1 };
const classOf = (key, publishService = 'net/nginx') => ({ key, classConfig: { publishService, lease: 'net/leader' } });
const nginx = classOf('nginx');
const diagnosisOf = (read, more) =>
  diagnose({
    controller: nginx,
    all: [nginx],
    reading: { lease: read },
    history: NO_HISTORY,
    kubectl: kubectlFor({ arn: 'prod' }),
    now: NOW,
    ...more,
  });

it.each([
  ['a fresh Lease and no work left', lease(0), {}, []],
  ['a Lease that expired 59 seconds ago', lease(89), { stall }, []],
  ['one that expired a minute ago', lease(90), {}, ['no-leader']],
  ['a fresh Lease and work left', lease(0), { stall }, ['stalled-leader']],
  ['no Lease and no work left', undefined, {}, []],
  ['no Lease and work left', undefined, { stall }, ['not-reporting']],
  ['three changes of leader', lease(0), { history: { changes: [1, 2, 3] } }, []],
  ['four changes of leader', lease(0), { history: { changes: [1, 2, 3, 4] } }, ['unstable-leadership']],
  ['a holder that serves another class', lease(0), { stall, otherClass: 'private' }, ['shared-lock']],
  ['one Lease for two addresses', lease(0), { all: [nginx, classOf('private', 'net/private')] }, ['shared-lock']],
  ['one Lease for two classes at one address', lease(0), { all: [nginx, classOf('second')] }, []],
])('the diagnosis of %s', (_, read, more, kinds) => {
  expect(diagnosisOf(read, more).map(({ kind }) => kind)).toEqual(kinds);
});

it.each([
  [{}, "a guess from the pod's: kubectl --context prod -n net rollout restart deployment/nginx"],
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
  expect(diagnosisOf(lease(120), more)[0].next).toContain(words);
});
