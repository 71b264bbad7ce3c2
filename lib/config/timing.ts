import type { TimeLimits } from '../util/deadline.js';
import { MINUTE, SECOND } from '../util/time.js';

/** How far the clocks of two runs may differ. A lease outlives its run's deadline by this much. */
export const CLOCK_SKEW = 10 * SECOND;

export interface Timing extends TimeLimits {
  /** The time between scheduled runs. Must exceed `runTime` plus CLOCK_SKEW, so that the last lease has expired. */
  interval: number;
}

export const TIMING = {
  // Repairing an address is urgent, so a throttled status run retries after a short Retry-After.
  status: { interval: MINUTE, runTime: 48 * SECOND, callTime: 6 * SECOND, waitWhenThrottled: true },
  // The call timeout exceeds an admission webhook's default of 10 s, so that the error names the failing webhook.
  cleanup: { interval: 5 * MINUTE, runTime: 4 * MINUTE, callTime: 15 * SECOND, waitWhenThrottled: false },
} as const satisfies Record<string, Timing>;

export type ReconcilerName = keyof typeof TIMING;
export const RECONCILER_NAMES: ReconcilerName[] = ['status', 'cleanup'];

export const leaseLength = (reconciler: ReconcilerName): number => TIMING[reconciler].runTime + CLOCK_SKEW;
