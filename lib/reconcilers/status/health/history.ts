import * as z from 'zod';
import { TIMING } from '../../../config/timing.js';
import type { LeaseReading } from '../../../controllers/leases.js';
import { isExpired } from '../../../controllers/leases.js';
import type { ControllerLease } from '../../../kube/model.js';
import { MINUTE } from '../../../util/time.js';
import { NO_PROBES, probeRecordSchema, provenAt } from '../probes/record.js';

export const UNSTABLE_WINDOW = 15 * MINUTE;
/** A rollout of three replicas can move the Lease three times. */
export const UNSTABLE_CHANGES = 4;

export const controllerHistorySchema = z.object({
  /** The last holder that the Lease had. */
  leader: z.string().optional(),
  /** Since when that holder has held it without a break. */
  leaderSince: z.number().optional(),
  transitions: z.number().optional(),
  /** Since when reads of the Lease have been failing. */
  unreadSince: z.number().optional(),
  /** When leadership was seen to change hands. */
  changes: z.array(z.number()).default([]),
  /** The leader's last sign of life: `stampedAt` by the cluster's clocks, `at` by ours. */
  sign: z.object({ stampedAt: z.number(), at: z.number() }).optional(),
  /** Work that the controller left undone. It is remembered because our repair removes the evidence. */
  missedWork: z
    .object({
      since: z.number(),
      objects: z.array(z.string()),
      count: z.number(),
      /** The stamp of its last sign of life at that time. */
      controllerWroteAt: z.number(),
    })
    .optional(),
  probes: probeRecordSchema.optional(),
  /** Its proxy refused a config, and has not been seen to take one since. The Event that said so lasts only an hour. */
  reloadFailure: z.object({ message: z.string(), at: z.number() }).optional(),
});

/** What the warden remembers of one controller from run to run. */
export type ControllerHistory = z.infer<typeof controllerHistorySchema>;

export const NO_HISTORY: ControllerHistory = { changes: [] };

/** An object that waits for its controller. */
export interface Unanswered {
  label: string;
  since: number;
}

/** What one run shows of a controller's work. */
export interface ControllerActivity {
  objectCount: number;
  /** The stamp of its leader's last status, finalizer or Event on an object that does not wait. Zero if there is none. */
  lastSignAt: number;
  /** Overdue work that the warden has just done in its place. */
  missed: Unanswered[];
  /** Work that is still there. */
  unanswered: Unanswered[];
}

/** A sign that the last run did not see is no older than that run, whatever the cluster's clocks say. */
function latestSign(
  { sign }: ControllerHistory,
  stampedAt: number,
  now: number,
): NonNullable<ControllerHistory['sign']> {
  if (!sign) return { stampedAt, at: stampedAt };
  return stampedAt > sign.stampedAt ? { stampedAt, at: Math.max(stampedAt, now - TIMING.status.interval) } : sign;
}

function advanceLeadership(
  before: ControllerHistory,
  lease: ControllerLease | undefined,
  now: number,
): ControllerHistory & { moves: number } {
  const leader = lease?.holder || before.leader;
  const transitions = lease?.transitions ?? before.transitions;
  const newLeader = before.leader !== undefined && leader !== before.leader;
  // The counter also shows the changes that happened between two runs.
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
  { lease, failed }: LeaseReading,
  { objectCount, lastSignAt, missed }: ControllerActivity,
  now: number,
): ControllerHistory {
  const { moves, ...leadership } = advanceLeadership(before, lease, now);
  const sign = latestSign(before, lastSignAt, now);
  // With no object and no Lease left, the controller has been uninstalled, and would never write again.
  const uninstalled = objectCount === 0 && !lease && !failed;
  const hasAnswered = provenAt(before.probes ?? NO_PROBES) >= (before.missedWork?.since ?? 0);
  const cured = uninstalled || hasAnswered || moves > 0 || sign.stampedAt > (before.missedWork?.controllerWroteAt ?? 0);
  const kept = cured ? undefined : before.missedWork;
  // A leader is not to blame for what it inherited, nor for what it had no time for while it did other work.
  const counted = missed.filter(
    ({ since }) =>
      since >= Math.max(sign.at, leadership.leaderSince ?? 0, provenAt(before.probes ?? NO_PROBES) + 1) &&
      moves === 0 &&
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
  return { ...leadership, unreadSince: failed ? (before.unreadSince ?? now) : undefined, sign, missedWork };
}

/** A few failed reads of a Lease that exists say nothing about the controller, so the last diagnosis stands. */
export const isBrieflyUnread = ({ leader, unreadSince }: ControllerHistory, now: number): boolean =>
  leader !== undefined && unreadSince !== undefined && now - unreadSince < 3 * MINUTE;
