import type { Series, Traffic } from '../../../../aws/model.js';
import { nameInArn } from '../../../../aws/model.js';
import { DAY, HOUR, MINUTE } from '../../../../util/time.js';
import type { StackCandidate } from '../../model.js';
import { deletionWasRequested, stackGuard } from './guard.js';

/** An NLB keeps an idle flow for 350 s, so a flow counts as long-lived only past this. */
const SHORT_FLOW = 7 * MINUTE;

const sumOver = (series: Series, from: number, to: number): number =>
  series.reduce((sum, { at, value }) => (at > from && at <= to ? sum + value : sum), 0);

/** The highest total of any sixty minutes in a row, among the minutes that end after `since`. */
function busiestHour(series: Series, since: number): number {
  const points = series.filter(({ at }) => at + MINUTE > since);
  return Math.max(0, ...points.map(({ at }) => sumOver(points, at - HOUR, at)));
}

/** Flows open at some minute after `since` that the new flows before that minute cannot account for. */
function countLongLivedFlows({ activeFlows, newFlows }: Traffic, since: number): number {
  const points = activeFlows.filter(({ at }) => at + MINUTE > since);
  return Math.max(0, ...points.map(({ at, value }) => value - sumOver(newFlows, at - SHORT_FLOW, at)));
}

/** For a deletion that was requested, only what happened since then counts. */
const countsSince = (candidate: StackCandidate, now: number): number =>
  deletionWasRequested(candidate)
    ? Math.max(...candidate.terminatingOwners.map(({ terminatingSince = 0 }) => terminatingSince))
    : now - DAY;

export const busy = stackGuard({
  name: 'traffic',
  overridable: true,
  needs: ['traffic'],
  check: ({ candidate, config: { busyAbove }, now }, { traffic }) =>
    Object.entries(traffic).flatMap(([id, read]) => {
      if ('unreadable' in read) return [];
      const counted = deletionWasRequested(candidate) ? read.forwarded : [...read.forwarded, ...read.answered];
      const peak = busiestHour(counted, countsSince(candidate, now));
      if (peak <= busyAbove) return [];
      return [`${nameInArn(id)} had ${peak} requests or flows in one hour, above busyAbove (${busyAbove})`];
    }),
});

export const longLivedFlows = stackGuard({
  name: 'long-lived-flows',
  overridable: true,
  needs: ['traffic'],
  check: ({ candidate, now }, { traffic }) =>
    Object.entries(traffic).flatMap(([id, read]) => {
      const since = Math.max(countsSince(candidate, now), now - HOUR);
      const flows = 'unreadable' in read ? 0 : countLongLivedFlows(read, since);
      return flows > 0 ? [`${nameInArn(id)} had ${flows} long-lived flows in the last hour`] : [];
    }),
});

export const unreadableTraffic = stackGuard({
  name: 'unreadable-traffic',
  overridable: true,
  needs: ['traffic'],
  check: (_, { traffic }) =>
    Object.entries(traffic).flatMap(([id, read]) =>
      'unreadable' in read ? [`the traffic of ${nameInArn(id)} cannot be read: ${read.unreadable}`] : [],
    ),
});
