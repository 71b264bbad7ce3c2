import type { Clock } from './time.js';
import { MINUTE, SECOND } from './time.js';

/** How far the clocks of two runs may differ. A lease outlives its run's deadline by this much. */
export const CLOCK_SKEW = 10 * SECOND;

/** The most that a call to the table, the topic, the queues or SSM may take, retries included. */
export const HOME_CALL_TIMEOUT = 5 * SECOND;

export interface Timing {
  interval: number;
  /** From the start of a run to its deadline. With CLOCK_SKEW it is shorter than the interval. */
  runTime: number;
  /** The most that one call to the cluster or its account may take, retries included. */
  callTime: number;
}

export const TIMING = {
  status: { interval: MINUTE, runTime: 48 * SECOND, callTime: 6 * SECOND },
  // A call outlasts an admission webhook's default 10 s, so that the refusal arrives with the webhook's name.
  cleanup: { interval: 5 * MINUTE, runTime: 4 * MINUTE, callTime: 15 * SECOND },
} as const satisfies Record<string, Timing>;

export type ReconcilerName = keyof typeof TIMING;
export const RECONCILERS: ReconcilerName[] = ['status', 'cleanup'];

export const leaseLength = (reconciler: ReconcilerName): number => TIMING[reconciler].runTime + CLOCK_SKEW;

export class OutOfTimeError extends Error {
  override readonly name = 'OutOfTimeError';
  constructor() {
    super('the run reached its deadline');
  }
}

/** Makes one call, with the signal that ends it when its time is up. */
export type Limit = <T>(call: (signal: AbortSignal) => Promise<T>) => Promise<T>;

/** Not AbortSignal.timeout: that outlives its call, so thousands of writes pile up in the old heap. */
export const limitTo =
  (time: number, interrupt?: AbortSignal): Limit =>
  async (call) => {
    const timeout = new AbortController();
    const timer = setTimeout(() => timeout.abort(), time);
    try {
      return await call(interrupt ? AbortSignal.any([timeout.signal, interrupt]) : timeout.signal);
    } finally {
      clearTimeout(timer);
    }
  };

/** The end of a run. Work stops early enough to leave time for announcing findings and saving state. */
export class Deadline {
  readonly at: number;

  constructor(
    private readonly clock: Clock,
    readonly timing: Timing,
    private readonly interrupt?: AbortSignal,
  ) {
    this.at = clock.now() + timing.runTime;
  }

  /** Throws unless a call to the cluster or its account, started now, ends in time. */
  requireTimeToWork(): void {
    if (this.interrupt?.aborted) throw new OutOfTimeError();
    this.require(this.timing.callTime + 2 * HOME_CALL_TIMEOUT);
  }

  requireTimeToSave(): void {
    this.require(HOME_CALL_TIMEOUT);
  }

  /** For a call to the cluster or its account. */
  readonly limit: Limit = async (call) => {
    this.requireTimeToWork();
    return limitTo(this.timing.callTime, this.interrupt)(call);
  };

  /** Whether an error means no more than "time is up". */
  explains(error: unknown): boolean {
    return error instanceof OutOfTimeError || this.interrupt?.aborted === true;
  }

  private require(time: number): void {
    if (this.clock.now() + time > this.at) throw new OutOfTimeError();
  }
}
