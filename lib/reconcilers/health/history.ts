import * as z from 'zod';
import { CLOCK_SKEW } from '../../config/timing.js';
import type { ControllerLease } from '../../kube/model.js';
import { MINUTE } from '../../util/time.js';
import type { LeaseReading } from './observe.js';

export const UNSTABLE_WINDOW = 15 * MINUTE;
/** A rollout of three replicas can move the Lease three times. */
export const UNSTABLE_CHANGES = 4;

export const controllerHistorySchema = z.object({
  /** The last holder that the Lease had. */
  leader: z.string().optional(),
  transitions: z.number().optional(),
  /** Since when reads of the Lease have been failing. */
  unreadSince: z.number().optional(),
  /** When leadership was seen to change hands. */
  changes: z.array(z.number()).default([]),
  /** Work that the controller left undone. It is remembered because our repair removes the evidence. */
  symptom: z
    .object({ since: z.number(), ingresses: z.array(z.string()), count: z.number(), controllerWroteAt: z.number() })
    .optional(),
});

/** What the warden remembers of one controller from run to run. */
export type ControllerHistory = z.infer<typeof controllerHistorySchema>;

/** What one listing of a controller's Ingresses shows of its work. */
export interface ControllerActivity {
  ingressCount: number;
  /** Ingresses whose address or deletion is overdue. */
  neglected: string[];
  /** When the controller last wrote an address that is right, by the API server's clock. */
  controllerWroteAt: number;
  /** Whether the controller has mended drift that the last run saw. */
  controllerMended: boolean;
}

/** `renewTime` is on the holder's clock, and a standby needs a few seconds to take over. */
export const isExpired = (lease: ControllerLease | undefined, now: number): boolean =>
  lease !== undefined && now > lease.renewedAt + lease.duration + CLOCK_SKEW;

/** Holders are the pod's name, or the name, an underscore and a UUID. */
export const podOf = (holder: string): string => holder.split('_')[0] ?? holder;

export function advanceHistory(
  before: ControllerHistory,
  { lease, failed }: LeaseReading,
  { ingressCount, neglected, controllerWroteAt, controllerMended }: ControllerActivity,
  now: number,
): ControllerHistory {
  const leader = lease?.holder || before.leader;
  const transitions = lease?.transitions ?? before.transitions;
  const newLeader = before.leader !== undefined && leader !== before.leader;
  // The counter also shows the changes that happened between two runs.
  const moves = Math.max(Number(newLeader), (transitions ?? 0) - (before.transitions ?? transitions ?? 0));
  const changes = [
    ...before.changes.filter((at) => now - at < UNSTABLE_WINDOW),
    ...Array<number>(Math.min(moves, UNSTABLE_CHANGES)).fill(now),
  ];

  // With no Ingress and no Lease left, the controller has been uninstalled, and would never write again.
  const cured =
    (ingressCount === 0 && !lease && !failed) ||
    moves > 0 ||
    controllerMended ||
    controllerWroteAt > (before.symptom?.controllerWroteAt ?? 0);
  const kept = cured ? undefined : before.symptom;
  // A leader that has only just taken over is not to blame for what it inherited.
  const symptom =
    neglected.length > 0 && moves === 0
      ? { since: kept?.since ?? now, ingresses: neglected.slice(0, 5), count: neglected.length, controllerWroteAt }
      : kept;
  return { leader, transitions, unreadSince: failed ? (before.unreadSince ?? now) : undefined, changes, symptom };
}

/** A few failed reads of a Lease that exists say nothing about the controller, so the last diagnosis stands. */
export const isBrieflyUnread = ({ leader, unreadSince }: ControllerHistory, now: number): boolean =>
  leader !== undefined && unreadSince !== undefined && now - unreadSince < 3 * MINUTE;
