import { TIMING } from '../../../config/timing.js';
import type { ProbeDepth } from '../../../controllers/profiles/probes.js';
import { DAY, HOUR } from '../../../util/time.js';
import type { ProbeRecord } from './record.js';
import type { ProbeTarget } from './target.js';

/** Runs are not exactly a minute apart. */
const SLACK = TIMING.status.interval / 2;

/** Reasons to probe a controller sooner than `probe.every`. */
export interface Suspicion {
  /** When the controller's newest unanswered work arrived, or its latest remedy or the handover after it happened. */
  workSince?: number;
  /** When one of the controller's objects began to drift or its Lease expired, whichever is latest. */
  doubtSince?: number;
}

/** Returns the depth of the probe to send to a controller in this run, if any. */
export function depthDue(
  { open, failed, triedAt, answeredAt, whyNotSent }: ProbeRecord,
  { specs }: ProbeTarget,
  { workSince, doubtSince }: Suspicion,
  { every, stallAfter, now }: { every: number; stallAfter: number; now: number },
): ProbeDepth | undefined {
  const isDue = (at: number | undefined, interval: number): boolean =>
    now - (at ?? Number.NEGATIVE_INFINITY) >= interval - SLACK;
  const isUnproven = (depth: ProbeDepth, since = Number.NEGATIVE_INFINITY): boolean =>
    (answeredAt[depth] ?? Number.POSITIVE_INFINITY) < since;
  // Re-send a pending probe. If this depth has never been answered, give up after `stallAfter` until it is due again.
  if (open && (answeredAt[open.depth] !== undefined || now - open.since < stallAfter)) return open.depth;
  if (failed) return failed.depth;
  if (specs.deep && (isDue(triedAt.deep, answeredAt.deep === undefined ? HOUR : DAY) || isUnproven('deep', workSince)))
    return 'deep';
  const isInDoubt = isUnproven('light', doubtSince) || isUnproven('light', workSince);
  if (!specs.light) return whyNotSent || isInDoubt ? 'deep' : undefined;
  return whyNotSent || isInDoubt || isDue(triedAt.light, every) ? 'light' : undefined;
}
