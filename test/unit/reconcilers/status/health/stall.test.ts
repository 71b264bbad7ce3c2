import { expect, it } from 'vitest';
import { ingressNginx } from '../../../../../lib/controllers/profiles/ingress-nginx.js';
import { lbc } from '../../../../../lib/controllers/profiles/lbc/profile.js';
import { wasOverdue } from '../../../../../lib/reconcilers/status/health/activity.js';
import { advanceHistory } from '../../../../../lib/reconcilers/status/health/history.js';
import { stallOf } from '../../../../../lib/reconcilers/status/health/stall.js';
import { configOf, minutesAgo, NOW } from '../../../fixtures.js';

const work = (minutes) => [{ label: 'Ingress shop/web', since: minutesAgo(minutes) }];
const aliveAt = (minutes) => ({ sign: { at: minutesAgo(minutes) } });
const missed = {
  missedWork: { since: minutesAgo(6), objects: ['Ingress shop/web'], count: 1, controllerWroteAt: 0 },
};

it.each([
  ['work that has waited four minutes', {}, work(4), false],
  ['five minutes', {}, work(5), true],
  ['a sign of life from before the work', aliveAt(7), work(6), true],
  ['one in the last five minutes', aliveAt(4), work(6), false],
  ['one soon after the work, and none since', aliveAt(6), work(7), true],
  ['one long after the work, which it passed over', aliveAt(30), work(60), false],
  ['a leader that took over four minutes ago', { leaderSince: minutesAgo(4) }, work(60), false],
  ['work that our repair has removed', missed, [], true],
  ['a probe that it answered since', { probes: { answeredAt: { light: minutesAgo(5) } } }, work(6), false],
])('with %s', (_, history, unanswered, expected) => {
  expect(stallOf(history, unanswered, 300_000, NOW) !== undefined).toBe(expected);
});

it.each([
  ['our own repair', {}, {}, true],
  ['another miss', {}, { missed: work(1) }, true],
  ['a write by the controller', {}, { lastSignAt: NOW }, false],
  ['a new leader', { holder: 'nginx-b' }, { missed: work(1) }, false],
  ['an uninstall', undefined, { objectCount: 0 }, false],
])('after %s, missed work is remembered or forgotten', (_, changes, activity, isRemembered) => {
  const lease = changes && { holder: 'nginx-a', transitions: 0, ...changes };
  const before = { leader: 'nginx-a', transitions: 0, changes: [], ...missed };
  const { missedWork } = advanceHistory(
    before,
    { lease },
    { objectCount: 1, lastSignAt: 0, lastStampAt: 0, missed: [], unanswered: [], ...activity },
    NOW,
  );
  expect(missedWork !== undefined).toBe(isRemembered);
});

it.each([
  ['ingress-nginx, 65 seconds after it was made', ingressNginx, 65, false],
  ['ingress-nginx, 90 seconds after', ingressNginx, 90, true],
  ['LBC', lbc, 90, false],
  ['unknown software', undefined, 65, true],
])('a repair after a minute counts against %s: %#', (_, profile, age, counts) => {
  const object = { controller: { profile }, work: { since: minutesAgo(1) }, changedAt: NOW - age * 1000 };
  expect(wasOverdue(object, configOf().status, NOW)).toBe(counts);
});
