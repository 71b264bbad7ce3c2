import { expect, it } from 'vitest';
import { KubeError } from '../../../../lib/kube/errors.js';
import { isExcused, outageAfterFailure, waitCountsFrom } from '../../../../lib/reconcilers/status/outage.js';
import { minutesAgo, NOW } from '../../fixtures.js';

const outage = (since, endedAt) => ({ since: minutesAgo(since), endedAt: endedAt && minutesAgo(endedAt) });

it.each([
  ['no answer', undefined, undefined, { since: NOW }],
  ['a 503', 503, undefined, { since: NOW }],
  ['a 403', 403, undefined, undefined],
  ['no answer, for the 40th minute', undefined, outage(40), { since: minutesAgo(40) }],
  ['no answer while controllers recover from the last outage', undefined, outage(3, 2), { since: minutesAgo(3) }],
  ['no answer after they have', undefined, outage(9, 8), { since: NOW }],
  ['no answer, off and on for over half an hour', undefined, outage(31, 1), { since: NOW }],
])('the outage after %s', (_, status, before, expected) => {
  expect(outageAfterFailure(before, new KubeError('list ingresses', status, ''), NOW)).toEqual(expected);
});

it.each([
  ['in an outage of one run that has just ended', outage(2, 1), 1.5, true],
  ['in one that ended three minutes ago', outage(4, 3), 3.5, false],
  ['in one of an hour that ended five minutes ago', outage(65, 5), 30, true],
  ['in one of an hour that ended six minutes ago', outage(66, 6), 30, false],
  ['before the last run that reached the cluster', outage(2, 1), 3.5, false],
  ['with no outage', undefined, 1, false],
])('what fell due %s is excused: %#', (_, last, dueMinutesAgo, expected) => {
  expect(isExcused(last, minutesAgo(dueMinutesAgo), NOW)).toBe(expected);
});

it.each([
  ['that ran into an outage starts again at its end', 22, 10],
  ['that was over before it stands', 30, 30],
  ['that began after it stands', 4, 4],
])('a wait of five minutes %s', (_, since, expected) => {
  expect(waitCountsFrom(outage(20, 10), minutesAgo(since), 300_000)).toBe(minutesAgo(expected));
});
