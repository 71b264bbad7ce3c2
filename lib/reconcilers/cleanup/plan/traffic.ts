import type { Series, Traffic } from '../../../aws/model.js';
import { DAY, HOUR, MINUTE } from '../../../util/time.js';
import type { Candidate, StackCandidate } from '../model.js';
import { terminatingOwnersOf } from '../model.js';
import type { GuardEvidence, StackDetails } from './evidence.js';

// The figures that the traffic guards judge, and that the commands show.

/** An NLB keeps an idle flow for 350 s, so a flow counts as long-lived only past this. */
const SHORT_FLOW = 7 * MINUTE;

/** Traffic as recent as this means that a load balancer may be serving right now. */
export const RECENT = 15 * MINUTE;

const total = (series: Series): number => series.reduce((sum, { value }) => sum + value, 0);

const between = (series: Series, from: number, to: number): Series => series.filter(({ at }) => at > from && at <= to);

/** The minutes that end after a time. */
const after = (series: Series, time: number): Series => series.filter(({ at }) => at + MINUTE > time);

/** The highest total of any sixty minutes in a row. */
const busiestHour = (series: Series): number =>
  Math.max(0, ...series.map(({ at }) => total(between(series, at - HOUR, at))));

/** For each minute, the open flows that the new flows before it cannot account for. */
const longLivedFlows = ({ activeFlows, newFlows }: Traffic): Series =>
  activeFlows.map(({ at, value }) => ({ at, value: value - total(between(newFlows, at - SHORT_FLOW, at)) }));

/** For a deletion that was requested, only what happened since then counts. */
export const countsSince = ({ terminatingOwners }: StackCandidate, now: number): number =>
  terminatingOwners.length > 0
    ? Math.max(...terminatingOwners.map(({ terminatingSince = 0 }) => terminatingSince))
    : now - DAY;

/** A controller that has taken its rules away leaves a load balancer that answers every request by itself. */
const countedIn = (candidate: Candidate, { forwarded, answered }: Traffic): Series =>
  terminatingOwnersOf(candidate).length > 0 ? forwarded : [...forwarded, ...answered];

/** What is compared with `busyAbove`: the busiest hour that counts or, if less than an hour counts, the hourly rate. */
export function hourlyTraffic(candidate: StackCandidate, traffic: Traffic, now: number): number {
  const since = countsSince(candidate, now);
  const measuredFor = Math.min(Math.max(now - since, MINUTE), HOUR);
  return Math.round((busiestHour(between(after(countedIn(candidate, traffic), since), 0, now)) * HOUR) / measuredFor);
}

/** The highest hourly rate, over 15 minutes, that any of a stack's load balancers had from one time to another. */
export function peakRateSince(candidate: Candidate, { details }: GuardEvidence, from: number, to: number): number {
  const totals = readableTraffic(candidate.type === 'stack' ? details.traffic : {}).flatMap(([, traffic]) => {
    const series = between(countedIn(candidate, traffic), from - RECENT, to);
    return series.map(({ at }) => total(between(series, at - RECENT, at)));
  });
  return Math.round((Math.max(0, ...totals) * HOUR) / RECENT);
}

export const readableTraffic = (all: StackDetails['traffic'] = {}): [id: string, traffic: Traffic][] =>
  Object.entries(all).flatMap(([id, read]) => ('unreadable' in read ? [] : [[id, read]]));

export const mostLongLivedFlows = (traffic: Traffic, since: number): number =>
  Math.max(0, ...after(longLivedFlows(traffic), since).map(({ value }) => value));

export const totalSince = (series: Series, since: number): number => total(after(series, since));

export const busiestHourOfAll = ({ forwarded, answered }: Traffic): number => busiestHour([...forwarded, ...answered]);

/** When the last recent minute ended in which a load balancer forwarded anything, had a flow open or was busy. */
export function lastServedAt(traffic: Traffic, busyAbove: number, now: number): number | undefined {
  const since = now - RECENT;
  const isBusy = (totalSince(traffic.answered, since) * HOUR) / RECENT > busyAbove;
  const signs = [...traffic.forwarded, ...longLivedFlows(traffic), ...(isBusy ? traffic.answered : [])];
  const minutes = after(signs, since).filter(({ value }) => value > 0);
  return minutes.length > 0 ? Math.max(...minutes.map(({ at }) => at + MINUTE)) : undefined;
}
