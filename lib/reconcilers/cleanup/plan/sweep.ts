import { nameInArn } from '../../../aws/model.js';
import type { CleanupConfig } from '../../../config/model.js';
import { formatDuration, MINUTE } from '../../../util/time.js';
import type { GuardEvidence } from './evidence.js';
import type { Hold } from './guards/guard.js';
import { breaker } from './guards/ownership.js';
import { forwarding, healthyTargets } from './guards/targets.js';
import { busy, longLivedFlows } from './guards/traffic.js';
import { lastServedAt, RECENT, readableTraffic } from './traffic.js';

// Confirming a sweep covers many stacks, so it overrides fewer guards than the approval of one stack does.

const OVERRIDDEN_BY_SWEEP = [breaker, healthyTargets, busy, forwarding, longLivedFlows].map(({ name }) => name);

/** CloudWatch lags by a few minutes, so a shorter silence does not prove that traffic has stopped. */
const MIN_SILENCE = 5 * MINUTE;

/** What still holds a candidate after the operator has confirmed the sweep. */
export interface SweepVerdict {
  holds: Hold[];
  /** Set when only recent traffic holds the stack, and that traffic has stopped: when the hold ends. */
  trafficHoldEndsAt?: number;
}

export function judgeForSweep(
  holds: Hold[],
  { details }: GuardEvidence,
  { busyAbove }: CleanupConfig,
  now: number,
): SweepVerdict {
  const remainingHolds = holds.filter(({ guard, denied }) => denied || !OVERRIDDEN_BY_SWEEP.includes(guard));
  const serving = readableTraffic(details.traffic).flatMap(([id, traffic]) => {
    const at = lastServedAt(traffic, busyAbove, now);
    return at === undefined ? [] : [{ id, at }];
  });
  if (serving.length === 0) return { holds: remainingHolds };

  const reasons = serving.map(({ id, at }) => `${nameInArn(id)} served traffic ${formatDuration(now - at)} ago`);
  const latest = Math.max(...serving.map(({ at }) => at));
  return {
    holds: [...remainingHolds, { guard: 'serving-now', overridable: true, reasons }],
    trafficHoldEndsAt: remainingHolds.length === 0 && now - latest >= MIN_SILENCE ? latest + RECENT : undefined,
  };
}
