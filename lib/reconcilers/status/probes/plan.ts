import { TIMING } from '../../../config/timing.js';
import type { ProbeDepth } from '../../../controllers/profiles/probes.js';
import { DAY, HOUR } from '../../../util/time.js';
import type { ProbeRecord } from './record.js';
import type { ProbeTarget } from './target.js';

/** Runs are not exactly a minute apart. */
const SLACK = TIMING.status.interval / 2;

/** What gives reason to probe a controller sooner than `probe.every`. */
export interface Suspicion {
  /** Since when the newest work that it has not answered has waited. */
  workSince?: number;
  /** Since when something of its own has drifted, or its Lease has been expired. */
  doubtSince?: number;
}

/** The probe to send to a controller in this run, if any. */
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
  // One that has never been answered is given up, until it is due again.
  if (open && (answeredAt[open.depth] !== undefined || now - open.since < stallAfter)) return open.depth;
  if (failed) return failed.depth;
  if (specs.deep && (isDue(triedAt.deep, answeredAt.deep === undefined ? HOUR : DAY) || isUnproven('deep', workSince)))
    return 'deep';
  return whyNotSent || isDue(triedAt.light, every) || isUnproven('light', doubtSince) || isUnproven('light', workSince)
    ? 'light'
    : undefined;
}
