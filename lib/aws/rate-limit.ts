import type { Clock } from '../util/time.js';
import { SECOND } from '../util/time.js';

/** ELB gives an account 10 calls a second, and the controllers need them to register targets. */
export const ELB_RATE = { perSecond: 3, burst: 10 };

/** Half of the 10 calls a second that Route 53 gives an account. external-dns needs the rest. */
export const ROUTE_53_RATE = { perSecond: 5, burst: 10 };

/** Half of the 40 reads a second that Parameter Store gives an account by default. */
export const SSM_RATE = { perSecond: 20, burst: 10 };

/** A token bucket on the given clock. Await the result before each attempt, retries included. */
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

/** SDK middleware that paces the calls of all clients that have it. At the deserialize step, it paces retries too. */
export function pacingMiddleware(
  clock: Clock,
  rate: typeof ELB_RATE,
): <Input, Output>(next: Handler<Input, Output>) => Handler<Input, Output> {
  const takeTurn = pace(clock, rate);
  return (next) => async (input) => {
    await takeTurn();
    return next(input);
  };
}
