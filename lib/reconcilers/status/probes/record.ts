import * as z from 'zod';
import { TIMING } from '../../../config/timing.js';
import type { ProbeDepth } from '../../../controllers/profiles/probes.js';
import { messageSchema } from '../../../util/message.js';

export const probeRecordSchema = z.object({
  /** The pending probe. `since` is when the first probe of the current unanswered streak was sent. */
  open: z
    .object({
      depth: z.enum(['light', 'deep']),
      name: z.string(),
      sentAt: z.number(),
      since: z.number(),
      /**
       * The oldest unanswered probe. It is kept too, because each new probe starts at the back of a long work queue.
       */
      firstName: z.string().optional(),
    })
    .optional(),
  /**
   * Set when the controller's probes have failed, until it answers or gets a new leader. Stored so that a failed read
   * does not clear the failure.
   */
  failed: z.object({ depth: z.enum(['light', 'deep']), at: z.number() }).optional(),
  /**
   * For each depth: when a probe was last attempted, and when the last answered probe was sent. A deep probe counts for
   * both depths.
   */
  triedAt: z.object({ light: z.number().optional(), deep: z.number().optional() }).default({}),
  answeredAt: z.object({ light: z.number().optional(), deep: z.number().optional() }).default({}),
  /** Why the last probe could not be sent. */
  whyNotSent: messageSchema.optional(),

  /**
   * The last probe was not attempted, as during a pause. A skipped probe says nothing about the controller once probing
   * resumes.
   */
  wasSkipped: z.literal(true).optional(),
});

/** The probe history of one controller. */
export type ProbeRecord = z.infer<typeof probeRecordSchema>;

export const NO_PROBES: ProbeRecord = { triedAt: {}, answeredAt: {} };

/**
 * The result of the pending probe. `lost`: the probe was deleted or changed after it was sent, so it proves nothing.
 */
export type ProbeReading = 'answered' | 'unanswered' | 'lost';

/**
 * A longer gap between two probes ends the unanswered streak, because the API server or the warden may have been down.
 */
const LONGEST_GAP = 2.5 * TIMING.status.interval;

export const timesFor = (depth: ProbeDepth, at: number): ProbeRecord['triedAt'] =>
  depth === 'deep' ? { light: at, deep: at } : { light: at };

/**
 * Returns the record updated with the pending probe's result. An unanswered streak restarts when the leader changes, and
 * when it answers a change that was made after the streak began, since the probe's answer may only have been lost. A
 * streak of deep probes also restarts when the leader does any other work.
 */
export function withReading(
  before: ProbeRecord,
  reading: ProbeReading,
  {
    leaderSince = 0,
    workedAt = 0,
    answeredChangeAt = 0,
    now,
  }: { leaderSince?: number; workedAt?: number; answeredChangeAt?: number; now: number },
): ProbeRecord {
  const { open, failed, ...rest } = before;
  if (open && reading === 'answered')
    return { ...rest, answeredAt: { ...rest.answeredAt, ...timesFor(open.depth, open.sentAt) } };
  const excusedUntil = (depth: ProbeDepth): number =>
    Math.max(leaderSince, Math.min(answeredChangeAt, now), depth === 'deep' ? workedAt : 0);
  const kept = failed && failed.at > excusedUntil(failed.depth) ? { ...rest, failed } : rest;
  if (!open || reading === 'lost' || now - open.sentAt > LONGEST_GAP) return kept;
  return { ...kept, open: { ...open, since: Math.max(open.since, excusedUntil(open.depth)) } };
}

/**
 * Returns when the controller's probes began to fail, if they are failing. A probe can fail only if the controller has
 * answered one of that depth before.
 */
export function failingSince({ open, answeredAt }: ProbeRecord, stallAfter: number, now: number): number | undefined {
  // A probe cannot fail in the run that sent it, or in the next: ingress-nginx takes a minute.
  const wait = Math.max(stallAfter, 2 * TIMING.status.interval);
  return open && answeredAt[open.depth] !== undefined && now - open.since >= wait ? open.since : undefined;
}

/** Returns the send time of the last answered probe, at the greatest depth that the controller has ever answered. */
export const provenAt = ({ answeredAt }: ProbeRecord): number => answeredAt.deep ?? answeredAt.light ?? 0;
