import { nameInArn } from '../../../aws/model.js';
import type { Incarnation } from '../../../config/incarnation.js';
import type { CleanupConfig } from '../../../config/model.js';
import { formatDuration, iso, MINUTE } from '../../../util/time.js';
import type { Candidate } from '../model.js';
import type { GuardEvidence } from './evidence.js';
import type { Hold } from './guards/guard.js';
import { breaker } from './guards/ownership.js';
import { forwarding, healthyTargets, outsideTargets } from './guards/targets.js';
import { busy, longLivedFlows } from './guards/traffic.js';
import { lastServedAt, RECENT, readableTraffic } from './traffic.js';

// Confirming a sweep covers many stacks, so it overrides fewer guards than the approval of one stack does.

const OVERRIDDEN_BY_SWEEP = [breaker, healthyTargets, busy, forwarding, longLivedFlows].map(({ name }) => name);

/** CloudWatch lags by a few minutes, so a shorter silence does not prove that traffic has stopped. */
const MIN_SILENCE = 5 * MINUTE;

const SERVING_NOW = 'serving-now';

export const isServingNow = ({ guard }: Hold): boolean => guard === SERVING_NOW;

/** What still holds a candidate after the operator has confirmed the sweep. */
export interface SweepVerdict {
  holds: Hold[];
  /** Set when only recent traffic holds the stack, and that traffic has stopped or must: when the hold ends. */
  trafficHoldEndsAt?: number;
}

interface SweptStack {
  candidate: Candidate;
  evidence: GuardEvidence;
  incarnation: Incarnation;
  config: CleanupConfig;
  now: number;
}

/**
 * True unless the stack's targets show that its traffic must end. ELB fails open, so an unhealthy target may still
 * serve, but not once its cluster is deleted.
 */
function canStillServe({ candidate, evidence: { details }, incarnation }: SweptStack): boolean {
  if (!details.targets) return true;
  const targets = outsideTargets(candidate.stack, details.targets).flatMap(([, registered]) => registered);
  return targets.some(({ healthy }) => healthy || !incarnation.deleted);
}

export function judgeForSweep(holds: Hold[], swept: SweptStack): SweepVerdict {
  const { evidence, config, now } = swept;
  const remainingHolds = holds.filter(({ guard, denied }) => denied || !OVERRIDDEN_BY_SWEEP.includes(guard));
  const serving = readableTraffic(evidence.details.traffic).flatMap(([id, traffic]) => {
    const at = lastServedAt(traffic, config.busyAbove, now);
    return at === undefined ? [] : [{ id, at }];
  });
  if (serving.length === 0) return { holds: remainingHolds };

  const reasons = serving.map(
    ({ id, at }) =>
      `${nameInArn(id)} served traffic ${formatDuration(Math.max(0, now - at))} ago; a sweep needs ${formatDuration(RECENT)} without traffic, so it keeps the stack until ${iso(at + RECENT)}`,
  );
  const latest = Math.max(...serving.map(({ at }) => at));
  const isWorthWaiting = remainingHolds.length === 0 && (now - latest >= MIN_SILENCE || !canStillServe(swept));
  return {
    holds: [...remainingHolds, { guard: SERVING_NOW, overridable: true, reasons }],
    trafficHoldEndsAt: isWorthWaiting ? latest + RECENT : undefined,
  };
}
