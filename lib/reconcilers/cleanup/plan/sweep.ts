import { nameInArn } from '../../../aws/model.js';
import type { CleanupConfig } from '../../../config/model.js';
import { formatDuration, MINUTE } from '../../../util/time.js';
import type { GuardEvidence } from './evidence.js';
import type { Hold } from './guards/guard.js';
import { breaker } from './guards/ownership.js';
import { forwarding, healthyTargets } from './guards/targets.js';
import { busy, longLivedFlows } from './guards/traffic.js';
import { lastServedAt, RECENT, readableTraffic } from './traffic.js';

// A sweep's one yes covers many stacks, so it overrides less than the approval of one stack does.

const OVERRIDDEN_BY_SWEEP = [breaker, healthyTargets, busy, forwarding, longLivedFlows].map(({ name }) => name);

/** CloudWatch is a few minutes behind, so a shorter silence does not show that the traffic has stopped. */
const SILENT_FOR = 5 * MINUTE;

/** What still stands in the way of a candidate that a sweep has consent for. */
export interface SweepVerdict {
  holds: Hold[];
  /** Set when only recent traffic holds it and that has stopped: when it will no longer be recent. */
  freeAt?: number;
}

export function judgeForSweep(
  holds: Hold[],
  { details }: GuardEvidence,
  { busyAbove }: CleanupConfig,
  now: number,
): SweepVerdict {
  const standing = holds.filter(({ guard, denied }) => denied || !OVERRIDDEN_BY_SWEEP.includes(guard));
  const serving = readableTraffic(details.traffic).flatMap(([id, traffic]) => {
    const at = lastServedAt(traffic, busyAbove, now);
    return at === undefined ? [] : [{ id, at }];
  });
  if (serving.length === 0) return { holds: standing };

  const reasons = serving.map(({ id, at }) => `${nameInArn(id)} served traffic ${formatDuration(now - at)} ago`);
  const latest = Math.max(...serving.map(({ at }) => at));
  return {
    holds: [...standing, { guard: 'serving-now', overridable: true, reasons }],
    freeAt: standing.length === 0 && now - latest >= SILENT_FOR ? latest + RECENT : undefined,
  };
}
