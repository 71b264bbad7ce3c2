import * as z from 'zod';
import { TIMING } from '../../../config/timing.js';
import type { ProbeDepth } from '../../../controllers/profiles/probes.js';
import { messageSchema } from '../../../util/message.js';

export const probeRecordSchema = z.object({
  /** The probe that has yet to be answered. `since` is when the first of an unbroken row of unanswered ones was sent. */
  open: z
    .object({
      depth: z.enum(['light', 'deep']),
      name: z.string(),
      sentAt: z.number(),
      since: z.number(),
      /** The first of the row stays too, since in a long queue each new one starts at the back. */
      firstName: z.string().optional(),
    })
    .optional(),
  /** Its probes have failed, and it has neither answered nor had a new leader since. A failed read must not end that. */
  failed: z.object({ depth: z.enum(['light', 'deep']), at: z.number() }).optional(),
  /** When a probe of each depth was last tried, and when one was sent that got its answer. A deep one counts for both. */
  triedAt: z.object({ light: z.number().optional(), deep: z.number().optional() }).default({}),
  answeredAt: z.object({ light: z.number().optional(), deep: z.number().optional() }).default({}),
  /** Why the last one could not be sent. */
  whyNotSent: messageSchema.optional(),
  /** The API server did not reply to the last one, so it may have been sent, and answered. */
  hadNoReply: z.literal(true).optional(),
  /** It was not even tried, as in a pause. That says nothing about the controller once probes can be sent again. */
  wasSkipped: z.literal(true).optional(),
});

/** The probes of one controller. */
export type ProbeRecord = z.infer<typeof probeRecordSchema>;

export const NO_PROBES: ProbeRecord = { triedAt: {}, answeredAt: {} };

/** What became of the open probe. `lost`: it is gone, or is no longer as it was sent, and so shows nothing. */
export type ProbeReading = 'answered' | 'unanswered' | 'lost';

/** The API server, or the warden, may have been away in a longer gap between two probes. */
const LONGEST_GAP = 2.5 * TIMING.status.interval;

export const timesFor = (depth: ProbeDepth, at: number): ProbeRecord['triedAt'] =>
  depth === 'deep' ? { light: at, deep: at } : { light: at };

/** Takes in what became of the open probe. A row of unanswered ones counts only under one leader, and a deep one only while that does no other work. */
export function withReading(
  before: ProbeRecord,
  reading: ProbeReading,
  { leaderSince = 0, workedAt = 0, now }: { leaderSince?: number; workedAt?: number; now: number },
): ProbeRecord {
  const { open, failed, ...rest } = before;
  if (open && reading === 'answered')
    return { ...rest, answeredAt: { ...rest.answeredAt, ...timesFor(open.depth, open.sentAt) } };
  const excusedUntil = (depth: ProbeDepth): number => Math.max(leaderSince, depth === 'deep' ? workedAt : 0);
  const kept = failed && failed.at > excusedUntil(failed.depth) ? { ...rest, failed } : rest;
  if (!open || reading === 'lost' || now - open.sentAt > LONGEST_GAP) return kept;
  return { ...kept, open: { ...open, since: Math.max(open.since, excusedUntil(open.depth)) } };
}

/** Since when its probes have been failing, if they are. Only a controller that has answered such a probe before can fail one. */
export function failingSince({ open, answeredAt }: ProbeRecord, stallAfter: number, now: number): number | undefined {
  // A probe cannot fail in the run that sent it, or in the next: ingress-nginx takes a minute.
  const wait = Math.max(stallAfter, 2 * TIMING.status.interval);
  return open && answeredAt[open.depth] !== undefined && now - open.since >= wait ? open.since : undefined;
}

/** When the latest answered probe was sent, of the deepest spec that the controller is known to answer. */
export const provenAt = ({ answeredAt }: ProbeRecord): number => answeredAt.deep ?? answeredAt.light ?? 0;
