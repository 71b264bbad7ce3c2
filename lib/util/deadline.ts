import type { Clock } from './time.js';
import { SECOND } from './time.js';

/** Timeout of a call to the warden's own table, topics, queues or parameters, retries included. */
export const OWN_SERVICE_TIMEOUT = 5 * SECOND;

export interface TimeLimits {
  /** From the start of a run to its deadline. */
  runTime: number;
  /** Timeout of one call to the cluster or its account, retries included. */
  callTime: number;
  /** Whether to wait out a short Retry-After from the API server. Otherwise the next run is the retry. */
  waitWhenThrottled: boolean;
}

export class OutOfTimeError extends Error {
  override readonly name = 'OutOfTimeError';
  constructor() {
    super('the run reached its deadline');
  }
}

/** Makes one call, and gives it a signal that aborts on timeout. */
export type WithTimeout = <T>(call: (signal: AbortSignal, duration: number) => Promise<T>) => Promise<T>;

/** Avoids AbortSignal.timeout, whose timer outlives the call: thousands of writes would pile up timers in memory. */
export const withTimeoutOf =
  (duration: number, interrupt?: AbortSignal): WithTimeout =>
  async (call) => {
    const timeout = new AbortController();
    const timer = setTimeout(() => timeout.abort(), duration);
    try {
      return await call(interrupt ? AbortSignal.any([timeout.signal, interrupt]) : timeout.signal, duration);
    } finally {
      clearTimeout(timer);
    }
  };

/** The end of a run. Work stops early enough to leave time for announcing findings and saving state. */
export class Deadline {
  readonly at: number;

  constructor(
    private readonly clock: Clock,
    readonly limits: TimeLimits,
    private readonly interrupt?: AbortSignal,
  ) {
    this.at = clock.now() + limits.runTime;
  }

  /** Throws unless a call to the cluster or its account, started now, ends in time. */
  requireTimeToWork(): void {
    if (this.interrupt?.aborted) throw new OutOfTimeError();
    this.require(this.limits.callTime + 2 * OWN_SERVICE_TIMEOUT);
  }

  requireTimeToSave(): void {
    this.require(OWN_SERVICE_TIMEOUT);
  }

  /** Makes a call to the cluster or its account with a timeout. Throws first if the call could outlast the deadline. */
  readonly withTimeout: WithTimeout = async (call) => {
    this.requireTimeToWork();
    return withTimeoutOf(this.limits.callTime, this.interrupt)(call);
  };

  /** Like `withTimeout`, for a read that is known to be slow. The timeout ends where the time to save state begins. */
  withTimeoutUpTo(duration: number): WithTimeout {
    return async (call) => {
      this.requireTimeToWork();
      const left = this.at - 2 * OWN_SERVICE_TIMEOUT - this.clock.now();
      return withTimeoutOf(Math.min(duration, left), this.interrupt)(call);
    };
  }

  /** True when an error only means that the run ran out of time or was interrupted. */
  caused(error: unknown): boolean {
    return error instanceof OutOfTimeError || this.interrupt?.aborted === true;
  }

  private require(duration: number): void {
    if (this.clock.now() + duration > this.at) throw new OutOfTimeError();
  }
}
