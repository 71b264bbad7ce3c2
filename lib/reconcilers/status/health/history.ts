import * as z from 'zod';
import { TIMING } from '../../../config/timing.js';
import type { LeaseReading } from '../../../controllers/leases.js';
import { isExpired, leaseSightingSchema } from '../../../controllers/leases.js';
import type { ControllerLease } from '../../../kube/model.js';
import { MINUTE } from '../../../util/time.js';
import { NO_PROBES, probeRecordSchema, provenAt } from '../probes/record.js';

export const UNSTABLE_WINDOW = 15 * MINUTE;
/** A rollout of three replicas can move the Lease three times. */
export const UNSTABLE_CHANGES = 4;

const MOST_WAITING_DELETIONS = 50;

export const controllerHistorySchema = z.object({
  /** The last known holder of the Lease. */
  leader: z.string().optional(),
  /** When `leader` began to hold the Lease without a break. */
  leaderSince: z.number().optional(),
  transitions: z.number().optional(),
  leaseSighting: leaseSightingSchema.optional(),

  /** When leadership was seen to change hands. */
  changes: z.array(z.number()).default([]),
  /** The leader's last sign of life: `stampedAt` by the cluster's clocks, `at` by ours. */
  sign: z.object({ stampedAt: z.number(), at: z.number() }).optional(),
  /** Work that the controller left undone. Stored because the warden's repair removes the evidence. */
  missedWork: z
    .object({
      since: z.number(),
      objects: z.array(z.string()),
      count: z.number(),
      /** The value of `sign.stampedAt` when the work was missed. */
      controllerWroteAt: z.number(),
    })
    .optional(),
  /** The newest timestamp on any object, waiting ones included. A sign of life must be newer, or it is only an old one. */
  seenUpTo: z.number().optional(),
  /** The deletions that waited for the controller when it was last diagnosed. See taken-over.ts. */
  waitingDeletions: z
    .object({
      seenAt: z.number(),
      objects: z.array(z.object({ label: z.string(), stack: z.string(), since: z.number() })),
    })
    .optional(),
  probes: probeRecordSchema.optional(),
  /**
   * Set when the controller's proxy rejected a config, until it is seen to load one. Stored because the Event expires
   * after an hour.
   */
  reloadFailure: z.object({ message: z.string(), at: z.number() }).optional(),
});

/** What the warden remembers of one controller from run to run. */
export type ControllerHistory = z.infer<typeof controllerHistorySchema>;

export const NO_HISTORY: ControllerHistory = { changes: [] };

/** An object that waits for its controller. */
export interface Unanswered {
  label: string;
  since: number;
  /** See `Work`. */
  arrivedAt?: number;
  deletesStack?: string;
}

/** What one run shows of a controller's work. */
export interface ControllerActivity {
  objectCount: number;
  /**
   * Timestamp of the leader's last status, finalizer or Event on an object that is not waiting. Zero if there is none.
   */
  lastSignAt: number;
  /** The same over all objects, waiting ones included. */
  lastStampAt: number;
  /** When the newest change was made that the leader has since answered. Zero if there is none. */
  lastAnsweredChangeAt: number;
  /** Overdue work that the warden has just done in the controller's place. */
  missed: Unanswered[];
  /** Work that is still waiting for the controller. */
  unanswered: Unanswered[];
}

/** Dates new leader activity no earlier than the previous run, whatever the cluster's clocks say. */
function latestSign(
  { sign, seenUpTo = 0 }: ControllerHistory,
  stampedAt: number,
  now: number,
): NonNullable<ControllerHistory['sign']> {
  if (!sign) return { stampedAt, at: stampedAt };
  return stampedAt > Math.max(sign.stampedAt, seenUpTo)
    ? { stampedAt, at: Math.max(stampedAt, now - TIMING.status.interval) }
    : sign;
}

function advanceLeadership(
  before: ControllerHistory,
  lease: ControllerLease | undefined,
  now: number,
): ControllerHistory & { moves: number } {
  const leader = lease?.holder || before.leader;
  const transitions = lease?.transitions ?? before.transitions;
  const newLeader = before.leader !== undefined && leader !== before.leader;
  // `leaseTransitions` also counts the leader changes that happened between two runs.
  const moves = Math.max(Number(newLeader), (transitions ?? 0) - (before.transitions ?? transitions ?? 0));
  const changes = [
    ...before.changes.filter((at) => now - at < UNSTABLE_WINDOW),
    ...Array<number>(Math.min(moves, UNSTABLE_CHANGES)).fill(now),
  ];
  const leaderSince = moves > 0 || isExpired(lease, now) ? now : (before.leaderSince ?? lease?.acquiredAt);
  return { leader, leaderSince, transitions, changes, moves };
}

export function advanceHistory(
  before: ControllerHistory,
  { lease, unread, sighting }: LeaseReading,
  { objectCount, lastSignAt, lastStampAt, missed, unanswered }: ControllerActivity,
  now: number,
): ControllerHistory {
  const { moves, ...leadership } = advanceLeadership(before, lease, now);
  const sign = latestSign(before, lastSignAt, now);
  // With no object and no Lease left, the controller has been uninstalled, and would never write again.
  const uninstalled = objectCount === 0 && !lease && !unread;
  const hasAnswered = provenAt(before.probes ?? NO_PROBES) >= (before.missedWork?.since ?? 0);
  const cured = uninstalled || hasAnswered || moves > 0 || sign.stampedAt > (before.missedWork?.controllerWroteAt ?? 0);
  const kept = cured ? undefined : before.missedWork;
  // Do not blame a leader for work that it inherited, or that arrived while it was busy with other work.
  const counted = missed.filter(
    ({ since }) =>
      since >= Math.max(sign.at, leadership.leaderSince ?? 0, provenAt(before.probes ?? NO_PROBES) + 1) &&
      moves === 0 &&
      !uninstalled &&
      !isExpired(lease, now),
  );
  const missedWork =
    counted.length > 0
      ? {
          since: kept?.since ?? Math.min(...counted.map(({ since }) => since)),
          objects: counted.slice(0, 5).map(({ label }) => label),
          count: counted.length,
          controllerWroteAt: sign.stampedAt,
        }
      : kept;
  const deletions = unanswered
    .flatMap(({ label, since, deletesStack: stack }) => (stack ? [{ label, stack, since }] : []))
    .slice(0, MOST_WAITING_DELETIONS);
  return {
    ...leadership,
    leaseSighting: sighting,
    sign,
    seenUpTo: Math.max(before.seenUpTo ?? 0, Math.min(lastStampAt, now)),
    missedWork,
    waitingDeletions: deletions.length > 0 ? { seenAt: now, objects: deletions } : undefined,
  };
}
