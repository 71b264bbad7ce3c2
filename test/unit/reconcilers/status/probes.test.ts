import { expect, it } from 'vitest';
import { depthDue } from '../../../../lib/reconcilers/status/probes/plan.js';
import { failingSince, withReading } from '../../../../lib/reconcilers/status/probes/record.js';
import { minutesAgo, NOW } from '../../fixtures.js';

const times = (light, deep) => ({ light: light && minutesAgo(light), deep: deep && minutesAgo(deep) });
const answered = (...minutes) => ({ triedAt: times(...minutes), answeredAt: times(...minutes) });
const open = (depth, minutes, sent = 1) => ({ depth, since: minutesAgo(minutes), sentAt: minutesAgo(sent) });

it.each([
  ['at first', { triedAt: {}, answeredAt: {} }, {}, 'deep'],
  ['soon after an answer', answered(2, 60), {}, undefined],
  ['after probe.every', answered(5, 60), {}, 'light'],
  ['after a day', answered(2, 24 * 60), {}, 'deep'],
  ['when work has arrived since the last deep one', answered(2, 60), { workSince: minutesAgo(3) }, 'deep'],
  ['when it has answered since that work arrived', answered(2, 2), { workSince: minutesAgo(3) }, undefined],
  ['when its Lease has expired', answered(2, 60), { doubtSince: minutesAgo(1) }, 'light'],
  ['after a failure whose probe was lost', { ...answered(1, 60), failed: { depth: 'deep' } }, {}, 'deep'],
  ['while one is unanswered', { ...answered(9, 60), open: open('light', 4) }, {}, 'light'],
  [
    'when the first has gone unanswered',
    { triedAt: times(1, 1), answeredAt: {}, open: open('deep', 5) },
    {},
    undefined,
  ],
])('the probe that is due %s', (_, record, suspicion, depth) => {
  const target = { specs: { light: {}, deep: {} } };
  expect(depthDue(record, target, suspicion, { every: 300_000, stallAfter: 300_000, now: NOW })).toBe(depth);
});

it.each([
  ['under one leader', open('light', 6), {}, true],
  ['of which a new leader has seen two minutes', open('light', 6), { leaderSince: minutesAgo(2) }, false],
  ['with a gap, in which the API server may have been away', open('light', 6, 3), {}, false],
  ['of a depth that it has never answered', open('deep', 6), {}, false],
])('six minutes of unanswered probes %s', (_, unanswered, facts, hasFailed) => {
  const record = withReading({ ...answered(9), open: unanswered }, 'unanswered', { ...facts, now: NOW });
  expect(failingSince(record, 300_000, NOW) !== undefined).toBe(hasFailed);
});

it('fails no deep probe of a leader that is busy with other work', () => {
  const record = { ...answered(9, 9), open: open('deep', 6) };
  const since = (workedAt) => failingSince(withReading(record, 'unanswered', { workedAt, now: NOW }), 300_000, NOW);
  expect([since(minutesAgo(1)), since(minutesAgo(7))]).toEqual([undefined, minutesAgo(6)]);
});
