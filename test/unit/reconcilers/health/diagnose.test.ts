import { expect, it } from 'vitest';
import { diagnose } from '../../../../lib/reconcilers/health/diagnose.js';
import { advanceHistory } from '../../../../lib/reconcilers/health/history.js';
import { configOf, minutesAgo, NOW } from '../../fixtures.js';

const lease = (minutes, more) => ({
  id: 'net/leader',
  holder: 'nginx-a',
  renewedAt: minutesAgo(minutes),
  duration: 30_000,
  transitions: 0,
  ...more,
});
const symptom = { since: minutesAgo(5), ingresses: ['shop/web'], count: 1, controllerWroteAt: 0 };
const nginx = { publishService: 'net/nginx', lease: 'net/leader' };
const withClasses = (classes) => ({ config: configOf({ status: { classes: { nginx, ...classes } } }).status });

it.each([
  ['a fresh Lease and no work left', lease(0), {}, {}, []],
  ['an expired Lease', lease(2), {}, {}, ['no-leader']],
  ['a fresh Lease and work left', lease(0), { symptom }, {}, ['stalled-leader']],
  ['no Lease and no work left', undefined, {}, {}, []],
  ['no Lease and work left', undefined, { symptom }, {}, ['not-reporting']],
  ['three changes of leader', lease(0), { changes: [1, 2, 3] }, {}, []],
  ['four changes of leader', lease(0), { changes: [1, 2, 3, 4] }, {}, ['unstable-leadership']],
  ['a holder that serves another class', lease(0), { symptom }, { otherClass: 'private' }, ['shared-lock']],
  [
    'one Lease for two addresses',
    lease(0),
    {},
    withClasses({ private: { ...nginx, publishService: 'net/private' } }),
    ['shared-lock'],
  ],
  ['one Lease for two classes at one address', lease(0), {}, withClasses({ second: nginx }), []],
])('the diagnosis of %s', (_, read, history, more, kinds) => {
  const input = {
    scope: 'nginx',
    reading: { lease: read },
    history: { changes: [], ...history },
    now: NOW,
    ...withClasses(),
    ...more,
  };
  expect(diagnose(input).map(({ kind }) => kind)).toEqual(kinds);
});

it.each([
  ['our own repair', lease(0), {}, true],
  ['a write by the controller', lease(0), { controllerWroteAt: NOW }, false],
  ['a new leader', lease(0, { holder: 'nginx-b' }), {}, false],
  ['an uninstall', undefined, { ingressCount: 0 }, false],
])('after %s, work that was left undone is remembered or forgotten', (_, read, activity, remembered) => {
  const before = { leader: 'nginx-a', transitions: 0, changes: [], symptom };
  const history = advanceHistory(
    before,
    { lease: read },
    { ingressCount: 1, neglected: [], controllerWroteAt: 0, ...activity },
    NOW,
  );
  expect(history.symptom).toEqual(remembered ? symptom : undefined);
});
