import type { Series, Traffic } from '../../../../aws/model.js';
import { HOUR, MINUTE } from '../../../../util/time.js';

/** An NLB keeps an idle flow for 350 s, so a flow counts as long-lived only past this. */
const SHORT_FLOW = 7 * MINUTE;

const sumOver = (series: Series, from: number, to: number): number =>
  series.reduce((sum, { at, value }) => (at > from && at <= to ? sum + value : sum), 0);

/** The highest total of any sixty minutes in a row, among the minutes that end after `since`. */
export function busiestHour(series: Series, since: number): number {
  const points = series.filter(({ at }) => at + MINUTE > since);
  return Math.max(0, ...points.map(({ at }) => sumOver(points, at - HOUR, at)));
}

/** Flows open at some minute after `since` that the new flows before that minute cannot account for. */
export function longLivedFlows({ activeFlows, newFlows }: Traffic, since: number): number {
  const points = activeFlows.filter(({ at }) => at + MINUTE > since);
  return Math.max(0, ...points.map(({ at, value }) => value - sumOver(newFlows, at - SHORT_FLOW, at)));
}
