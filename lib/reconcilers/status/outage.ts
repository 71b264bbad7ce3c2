import * as z from 'zod';
import { TIMING } from '../../config/timing.js';
import { KubeError } from '../../kube/errors.js';
import { MINUTE } from '../../util/time.js';

// A controller exits when it cannot renew its Lease, and then goes into CrashLoopBackOff. So the controller is not
// blamed for work that falls due during an API server outage, or soon afterwards.

export const outageSchema = z.object({
  /** When a run first failed to reach the API server. */
  since: z.number(),
  /** When a run reached the API server again. */
  endedAt: z.number().optional(),
});

export type Outage = z.infer<typeof outageSchema>;

/**
 * The cap on CrashLoopBackOff. The kubelet doubles its delay at each restart, so below the cap it waits about as long
 * as the container has been failing.
 */
const LONGEST_BACK_OFF = 5 * MINUTE;

/** Time for a restarted controller to wait for its old Lease to expire and to read the cluster. */
const START_TIME = MINUTE;

/**
 * Back-to-back outages are merged for at most this long, so that a flaky connection cannot excuse a controller forever.
 */
const LONGEST_SERIES = 30 * MINUTE;

/** The outage may have begun just after the last run that reached the API server. */
const earliestStart = ({ since }: Outage): number => since - TIMING.status.interval;

function recoveredBy(outage: Outage, now: number): number {
  const { endedAt = now } = outage;
  return endedAt + Math.min(endedAt - earliestStart(outage), LONGEST_BACK_OFF) + START_TIME;
}

/**
 * Returns the outage to store after a failed run. A 4xx response shows that the API server is up, so it is no outage.
 */
export function outageAfterFailure(before: Outage | undefined, error: unknown, now: number): Outage | undefined {
  if (!(error instanceof KubeError) || (error.status ?? 500) < 500) return before;
  if (!before) return { since: now };
  const isSeries = now < recoveredBy(before, now) && now - before.since < LONGEST_SERIES;
  return { since: before.endedAt === undefined || isSeries ? before.since : now };
}

/** Returns the outage to store once a run has reached the API server. */
export const endOutage = (before: Outage | undefined, now: number): Outage | undefined =>
  before && { since: before.since, endedAt: before.endedAt ?? now };

/** Whether controllers may still be starting after an outage. */
export const isRecovering = (outage: Outage | undefined, now: number): boolean =>
  outage !== undefined && now < recoveredBy(outage, now);

/** True when work that fell due at `dueAt` is excused for now. Work that was due before the outage is never excused. */
export const isExcused = (outage: Outage | undefined, dueAt: number, now: number): boolean =>
  outage !== undefined && dueAt > earliestStart(outage) && isRecovering(outage, now);

/** Returns the effective start of a wait. A wait that ran into an outage restarts when the outage ends. */
export const waitCountsFrom = (outage: Outage | undefined, since: number, wait: number): number =>
  outage && since + wait > earliestStart(outage) ? Math.max(since, outage.endedAt ?? 0) : since;
