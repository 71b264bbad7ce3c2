import { parseDuration } from '../../config/duration.js';
import { UsageError } from '../../operator/errors.js';
import { DAY, iso } from '../../util/time.js';

const LONGEST_REASON = 500;
const LONGEST_DURATION = 100 * 365 * DAY;

export function durationIn(flag: string, text: string): number {
  const duration = parseDuration(text);
  if (duration === undefined || duration > LONGEST_DURATION)
    throw new UsageError(`"${text}" is not a duration; write ${flag} like 20m, 2h or 7d.`);
  return duration;
}

/** The duration of `--for`. */
export function lastingIn(text: string): number {
  const duration = durationIn('--for', text);
  if (duration === 0) throw new UsageError('With --for 0 it would end at once; write it like 2h.');
  return duration;
}

/** A duration back from now, or a date or time in ISO 8601. Returns that time in ISO 8601. */
export function timeIn(flag: string, text: string, now: number): string {
  // Without a zone, a time is in UTC, as the journal's are.
  const time = /^\d{4}-\d\d-\d\d/.test(text)
    ? Date.parse(/T[\d:.]+$/.test(text) ? `${text}Z` : text)
    : now - durationIn(flag, text);
  if (Number.isNaN(time)) throw new UsageError(`"${text}" is not a date; write ${flag} like 2030-01-31 or 7d.`);
  return iso(Math.max(time, 0));
}

export function reasonIn(text = ''): string {
  if (!text.trim()) throw new UsageError("Say why, for whoever reads it later: --reason 'TEXT'.");
  if (text.length > LONGEST_REASON)
    throw new UsageError(`The reason is over ${LONGEST_REASON} characters; shorten it.`);
  return text.trim();
}
