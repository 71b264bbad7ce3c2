// A load balancer's traffic is a list of bursts: so many forwarded requests a minute, from one time until another.

const MINUTE = 60_000;
export const BUSY_ABOVE = 100;

/** As CloudWatch shows it: one point for each minute. */
export function trafficOf(balancer, now) {
  return (balancer?.bursts ?? []).flatMap(({ from, until, perMinute }) => {
    const minutes = Math.floor((Math.min(until, now) - from) / MINUTE);
    return Array.from({ length: minutes + 1 }, (_, minute) => ({ at: from + minute * MINUTE, value: perMinute }));
  });
}

/** Requests in the minutes that began between two times. */
export const requestsBetween = (balancer, from, to) =>
  trafficOf(balancer, to).reduce((sum, { at, value }) => (at > from ? sum + value : sum), 0);

/** The most in any hour up to a time. */
export const busiestHour = (balancer, to) =>
  Math.max(0, ...trafficOf(balancer, to).map(({ at }) => requestsBetween(balancer, at - 60 * MINUTE, at)));

export function addBurst(balancer, now, random) {
  const burst = {
    from: now,
    until: now + random.pick([0, 3, 12]) * MINUTE,
    perMinute: random.pick([1, 1, 5, 1000, 100_000]),
  };
  balancer.bursts = [...(balancer.bursts ?? []), burst];
}
