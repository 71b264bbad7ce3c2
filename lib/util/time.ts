export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** Times are milliseconds since the epoch, and durations are milliseconds. */
export interface Clock {
  now(): number;
  sleep(duration: number): Promise<void>;
}

export const systemClock: Clock = {
  now: () => Date.now(),
  sleep: (duration) => new Promise((resolve) => setTimeout(resolve, duration)),
};

export const iso = (time: number): string => new Date(time).toISOString();

export function formatDuration(duration: number): string {
  let rest = Math.max(0, duration);
  let text = '';
  for (const [unit, size] of Object.entries({ d: DAY, h: HOUR, m: MINUTE, s: SECOND })) {
    if (rest >= size) text += `${Math.floor(rest / size)}${unit}`;
    rest %= size;
  }
  return text || '0s';
}
