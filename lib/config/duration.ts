import { DAY, HOUR, MINUTE, SECOND } from '../util/time.js';

const UNITS: [RegExp, number][] = [
  [/^(s|secs?|seconds?)$/, SECOND],
  [/^(m|mins?|minutes?)$/, MINUTE],
  [/^(h|hrs?|hours?)$/, HOUR],
  [/^(d|days?)$/, DAY],
];

/**
 * Parses `90s`, `90 seconds` or `1h30m` into milliseconds. Returns undefined for a bare number or an unknown unit,
 * where the usual libraries guess.
 */
export function parseDuration(text: string): number | undefined {
  const term = /(\d{1,9}(?:\.\d{1,3})?) *([a-z]+) */iy;
  const input = text.trim();
  let total = 0;
  do {
    const [, amount, unit = ''] = term.exec(input) ?? [];
    // A lone capital M is a month in some tools, and reading it as a minute would shorten a grace period.
    const size = unit === 'M' ? undefined : UNITS.find(([pattern]) => pattern.test(unit.toLowerCase()))?.[1];
    if (size === undefined) return undefined;
    total += Number(amount) * size;
  } while (term.lastIndex < input.length);
  return Math.round(total);
}
