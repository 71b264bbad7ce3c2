import type { ControllerLease } from '../../kube/model.js';
import { CLOCK_SKEW } from '../../util/deadline.js';
import { MINUTE } from '../../util/time.js';

export const UNSTABLE_WINDOW = 15 * MINUTE;
/** A rollout of three replicas can move the Lease three times. */
export const UNSTABLE_CHANGES = 4;

/** What the watchdog remembers of one controller. */
export interface Watch {
  /** The last holder that the Lease had. */
  leader?: string;
  transitions?: number;
  /** Since when reads of the Lease have been failing. */
  unreadSince?: number;
  /** When leadership was seen to change hands. */
  changes: number[];
  /** Work that the controller left undone. It is remembered because our repair removes the evidence. */
  symptom?: { since: number; ingresses: string[]; count: number; controllerWroteAt: number };
}

export interface Signs {
  lease?: ControllerLease;
  /** The Lease could not be read this time. */
  failed?: boolean;
  members: number;
  /** Ingresses whose address or deletion is overdue. */
  neglected: string[];
  controllerWroteAt: number;
  controllerMended: boolean;
  now: number;
}

/** `renewTime` is on the holder's clock, and a standby needs a few seconds to take over. */
export const isExpired = (lease: ControllerLease | undefined, now: number): boolean =>
  lease !== undefined && now > lease.renewedAt + lease.duration + CLOCK_SKEW;

/** Holders are the pod's name, or the name, an underscore and a UUID. */
export const podOf = (holder: string): string => holder.split('_')[0] ?? holder;

export function advanceWatch(
  before: Watch,
  { lease, failed, members, neglected, controllerWroteAt, controllerMended, now }: Signs,
): Watch {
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
    (members === 0 && !lease && !failed) ||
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
export const isBrieflyUnread = ({ leader, unreadSince }: Watch, now: number): boolean =>
  leader !== undefined && unreadSince !== undefined && now - unreadSince < 3 * MINUTE;
