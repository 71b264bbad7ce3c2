import { uniq } from 'es-toolkit';
import { TIMING } from '../../../config/timing.js';
import type { Outage } from '../outage.js';
import { waitCountsFrom } from '../outage.js';
import { NO_PROBES, provenAt } from '../probes/record.js';
import type { ControllerHistory, Unanswered } from './history.js';

/** Work that has gone unanswered for `stallAfter`, with no sign of life from the leader in that time. */
export interface Stall {
  since: number;
  /** Some of the objects, and how many there are. */
  objects: string[];
  count: number;
}

/** How long a sign of life counts. At least one run interval, because the warden looks only once a minute. */
const aliveFor = (stallAfter: number): number => Math.max(stallAfter, TIMING.status.interval);

/**
 * True when the leader has skipped this work for an unknown reason: it was active long after the work arrived, or has
 * answered a probe since.
 */
export const wasPassedOver = (
  { sign, probes = NO_PROBES }: ControllerHistory,
  { since, arrivedAt = since }: Pick<Unanswered, 'since' | 'arrivedAt'>,
  stallAfter: number,
): boolean =>
  (sign?.at ?? 0) > arrivedAt + aliveFor(stallAfter) || provenAt(probes) > since - TIMING.status.interval / 2;

export function stallOf(
  history: ControllerHistory,
  unanswered: Unanswered[],
  stallAfter: number,
  now: number,
  outage?: Outage,
): Stall | undefined {
  const { sign, leaderSince = 0, missedWork } = history;
  const aliveAt = sign?.at ?? 0;
  const countsFrom = (since: number): number => waitCountsFrom(outage, Math.max(since, leaderSince), stallAfter);
  function isOverdue({ since, arrivedAt }: Pick<Unanswered, 'since' | 'arrivedAt'>): boolean {
    if (wasPassedOver(history, { since, arrivedAt }, stallAfter)) return false;
    return now - countsFrom(since) >= stallAfter && (aliveAt <= since || now - aliveAt >= aliveFor(stallAfter));
  }
  const waiting = unanswered.filter(isOverdue);
  const missed = missedWork && isOverdue(missedWork) ? missedWork : undefined;
  if (waiting.length === 0 && !missed) return undefined;
  const objects = uniq([...waiting.slice(0, 5).map(({ label }) => label), ...(missed?.objects ?? [])]);
  const oldest = waiting.reduce((earliest, { since }) => Math.min(earliest, since), missed?.since ?? now);
  return {
    since: countsFrom(oldest),
    objects,
    count: Math.max(objects.length, waiting.length, missed?.count ?? 0),
  };
}
