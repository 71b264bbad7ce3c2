import type { TimeLimits } from '../util/deadline.js';
import { MINUTE, SECOND } from '../util/time.js';

/** How far the clocks of two runs may differ. A lease outlives its run's deadline by this much. */
export const CLOCK_SKEW = 10 * SECOND;

export interface Timing extends TimeLimits {
  /** From one scheduled run to the next. It is longer than `runTime` plus CLOCK_SKEW. */
  interval: number;
}

export const TIMING = {
  // An address cannot wait for the next run, so a status run waits out a short Retry-After.
  status: { interval: MINUTE, runTime: 48 * SECOND, callTime: 6 * SECOND, waitWhenThrottled: true },
  // A call outlasts an admission webhook's default 10 s, so that the refusal arrives with the webhook's name.
  cleanup: { interval: 5 * MINUTE, runTime: 4 * MINUTE, callTime: 15 * SECOND, waitWhenThrottled: false },
} as const satisfies Record<string, Timing>;

export type ReconcilerName = keyof typeof TIMING;
export const RECONCILER_NAMES: ReconcilerName[] = ['status', 'cleanup'];

export const leaseLength = (reconciler: ReconcilerName): number => TIMING[reconciler].runTime + CLOCK_SKEW;
