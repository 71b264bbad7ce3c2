import * as z from 'zod';
import { TIMING } from '../../config/timing.js';
import { KubeError } from '../../kube/errors.js';
import { MINUTE } from '../../util/time.js';

// A controller exits when it cannot renew its Lease, and the kubelet restarts it later and later. So it is not to
// blame for what falls due while the API server is away, or soon afterwards.

export const outageSchema = z.object({
  /** When a run first got no answer. */
  since: z.number(),
  /** When a run got one again. */
  endedAt: z.number().optional(),
});

export type Outage = z.infer<typeof outageSchema>;

/** The kubelet doubles its wait at each restart, so it waits about as long as the container has been failing, up to this. */
const LONGEST_BACK_OFF = 5 * MINUTE;

/** For a restarted controller to wait out its own Lease and read the cluster. */
const START_TIME = MINUTE;

/** Outages that follow one another count as one for this long, so that a bad connection excuses nobody for good. */
const LONGEST_SERIES = 30 * MINUTE;

/** The API server may have gone away just after the last run that reached it. */
const earliestStart = ({ since }: Outage): number => since - TIMING.status.interval;

function recoveredBy(outage: Outage, now: number): number {
  const { endedAt = now } = outage;
  return endedAt + Math.min(endedAt - earliestStart(outage), LONGEST_BACK_OFF) + START_TIME;
}

/** The outage on record after a run that failed. A refusal is an answer, and so no outage. */
export function outageAfterFailure(before: Outage | undefined, error: unknown, now: number): Outage | undefined {
  if (!(error instanceof KubeError) || (error.status ?? 500) < 500) return before;
  if (!before) return { since: now };
  const isSeries = now < recoveredBy(before, now) && now - before.since < LONGEST_SERIES;
  return { since: before.endedAt === undefined || isSeries ? before.since : now };
}

/** The outage on record once a run has reached the API server. */
export const endOutage = (before: Outage | undefined, now: number): Outage | undefined =>
  before && { since: before.since, endedAt: before.endedAt ?? now };

/** Whether controllers may still be starting after an outage. */
export const isRecovering = (outage: Outage | undefined, now: number): boolean =>
  outage !== undefined && now < recoveredBy(outage, now);

/** Whether something that fell due at a time is excused for now. What was due before the outage is not. */
export const isExcused = (outage: Outage | undefined, dueAt: number, now: number): boolean =>
  outage !== undefined && dueAt > earliestStart(outage) && isRecovering(outage, now);

/** From when a wait counts: it starts again at the end of an outage that it ran into. */
export const waitCountsFrom = (outage: Outage | undefined, since: number, wait: number): number =>
  outage && since + wait > earliestStart(outage) ? Math.max(since, outage.endedAt ?? 0) : since;
