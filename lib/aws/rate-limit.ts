import type { Clock } from '../util/time.js';
import { SECOND } from '../util/time.js';

/** ELB allows an account 10 calls a second, and the ingress controllers need them to register targets. */
export const ELB_RATE = { perSecond: 3, burst: 10 };

/** Half of the 10 calls a second that Route 53 allows an account. external-dns needs the rest. */
export const ROUTE_53_RATE = { perSecond: 5, burst: 10 };

/** Half of the 40 reads a second that Parameter Store allows an account by default. */
export const SSM_RATE = { perSecond: 20, burst: 10 };

/** Returns a token-bucket rate limiter on the given clock. Await it before each attempt, retries included. */
export function pace(clock: Clock, { perSecond, burst }: typeof ELB_RATE): () => Promise<void> {
  const gap = SECOND / perSecond;
  let nextAt = Number.NEGATIVE_INFINITY;
  return async () => {
    const now = clock.now();
    const startAt = Math.max(nextAt, now - (burst - 1) * gap);
    nextAt = startAt + gap;
    if (startAt > now) await clock.sleep(Math.ceil(startAt - now));
  };
}

type Handler<Input, Output> = (input: Input) => Promise<Output>;

/**
 * Returns SDK middleware that applies one shared rate limit to all the clients that use it. Add it at the deserialize
 * step, so that retries are limited too.
 */
export function pacingMiddleware(
  clock: Clock,
  rate: typeof ELB_RATE,
): <Input, Output>(next: Handler<Input, Output>) => Handler<Input, Output> {
  const waitForRateLimit = pace(clock, rate);
  return (next) => async (input) => {
    await waitForRateLimit();
    return next(input);
  };
}
