import type { Series, Traffic } from '../../../aws/model.js';
import { DAY, HOUR, MINUTE } from '../../../util/time.js';
import type { Candidate, StackCandidate } from '../model.js';
import { terminatingOwnersOf } from '../model.js';
import type { GuardEvidence, StackDetails } from './evidence.js';

// The figures that the traffic guards judge, and that the commands show.

/** An NLB keeps an idle flow for 350 s, so a flow counts as long-lived only when it is older than this. */
const MAX_SHORT_FLOW_AGE = 7 * MINUTE;

/** Traffic within this window means that a load balancer may be serving right now. */
export const RECENT = 15 * MINUTE;

const total = (series: Series): number => series.reduce((sum, { value }) => sum + value, 0);

const between = (series: Series, from: number, to: number): Series => series.filter(({ at }) => at > from && at <= to);

/** Returns the one-minute data points that end after `time`. */
const after = (series: Series, time: number): Series => series.filter(({ at }) => at + MINUTE > time);

/** The highest total of any sixty minutes in a row. */
const busiestHour = (series: Series): number =>
  Math.max(0, ...series.map(({ at }) => total(between(series, at - HOUR, at))));

/** Returns, for each minute, the number of active flows that are too old to be among the recent new flows. */
const longLivedFlows = ({ activeFlows, newFlows }: Traffic): Series =>
  activeFlows.map(({ at, value }) => ({ at, value: value - total(between(newFlows, at - MAX_SHORT_FLOW_AGE, at)) }));

/** Returns the start of the traffic window: when the deletion was requested, or otherwise a day ago. */
export const trafficWindowStart = ({ terminatingOwners }: StackCandidate, now: number): number =>
  terminatingOwners.length > 0
    ? Math.max(...terminatingOwners.map(({ terminatingSince = 0 }) => terminatingSince))
    : now - DAY;

/**
 * Returns the traffic that counts. With a terminating owner, only forwarded requests do: the controller may have
 * removed the listener rules, and the load balancer then answers every request itself.
 */
const countedTraffic = (candidate: Candidate, { forwarded, answered }: Traffic): Series =>
  terminatingOwnersOf(candidate).length > 0 ? forwarded : [...forwarded, ...answered];

/**
 * Returns the figure to compare with `busyAbove`: the busiest hour in the traffic window, or the hourly rate if the
 * window is shorter than an hour.
 */
export function hourlyTraffic(candidate: StackCandidate, traffic: Traffic, now: number): number {
  const since = trafficWindowStart(candidate, now);
  const measuredFor = Math.min(Math.max(now - since, MINUTE), HOUR);
  return Math.round(
    (busiestHour(between(after(countedTraffic(candidate, traffic), since), 0, now)) * HOUR) / measuredFor,
  );
}

/**
 * Returns the peak traffic of any of the stack's load balancers between `from` and `to`, measured over 15 minutes and
 * scaled to an hourly rate.
 */
export function peakRateSince(candidate: Candidate, { details }: GuardEvidence, from: number, to: number): number {
  const totals = readableTraffic(candidate.type === 'stack' ? details.traffic : {}).flatMap(([, traffic]) => {
    const series = between(countedTraffic(candidate, traffic), from - RECENT, to);
    return series.map(({ at }) => total(between(series, at - RECENT, at)));
  });
  return Math.round((Math.max(0, ...totals) * HOUR) / RECENT);
}

export const readableTraffic = (all: StackDetails['traffic'] = {}): [id: string, traffic: Traffic][] =>
  Object.entries(all).flatMap(([id, { value }]) => (value ? [[id, value]] : []));

export const mostLongLivedFlows = (traffic: Traffic, since: number): number =>
  Math.max(0, ...after(longLivedFlows(traffic), since).map(({ value }) => value));

export const totalSince = (series: Series, since: number): number => total(after(series, since));

export const busiestHourOfAll = ({ forwarded, answered }: Traffic): number => busiestHour([...forwarded, ...answered]);

/**
 * Returns the end of the last minute in which a load balancer forwarded traffic, had a long-lived flow or was busy.
 * Undefined if there is no such minute within `RECENT`.
 */
export function lastServedAt(traffic: Traffic, busyAbove: number, now: number): number | undefined {
  const since = now - RECENT;
  const isBusy = (totalSince(traffic.answered, since) * HOUR) / RECENT > busyAbove;
  const signs = [...traffic.forwarded, ...longLivedFlows(traffic), ...(isBusy ? traffic.answered : [])];
  const minutes = after(signs, since).filter(({ value }) => value > 0);
  return minutes.length > 0 ? Math.max(...minutes.map(({ at }) => at + MINUTE)) : undefined;
}
