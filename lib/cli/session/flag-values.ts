import { parseDuration } from '../../config/duration.js';
import { UsageError } from '../../operator/errors.js';
import { DAY, iso } from '../../util/time.js';

const MAX_REASON_LENGTH = 500;
const MAX_DURATION = 100 * 365 * DAY;

export function parseDurationFlag(flag: string, text: string): number {
  const duration = parseDuration(text);
  if (duration === undefined || duration > MAX_DURATION)
    throw new UsageError(`"${text}" is not a duration; write ${flag} like 20m, 2h or 7d.`);
  return duration;
}

/** Parses the value of `--for`, which must not be zero. */
export function parseForFlag(text: string): number {
  const duration = parseDurationFlag('--for', text);
  if (duration === 0) throw new UsageError('--for must be longer than zero, such as 2h.');
  return duration;
}

/** Parses a duration before now, or an ISO 8601 date or time. Returns the time in ISO 8601. */
export function parseTimeFlag(flag: string, text: string, now: number): string {
  // A time without a zone is read as UTC, like the times in the journal.
  const time = /^\d{4}-\d\d-\d\d/.test(text)
    ? Date.parse(/T[\d:.]+$/.test(text) ? `${text}Z` : text)
    : now - parseDurationFlag(flag, text);
  if (Number.isNaN(time)) throw new UsageError(`"${text}" is not a date; write ${flag} like 2030-01-31 or 7d.`);
  return iso(Math.max(time, 0));
}

export function parseReasonFlag(text = ''): string {
  if (!text.trim()) throw new UsageError("Say why, for whoever reads it later: --reason 'TEXT'.");
  if (text.length > MAX_REASON_LENGTH)
    throw new UsageError(`The reason is over ${MAX_REASON_LENGTH} characters; shorten it.`);
  return text.trim();
}
