import type { ClusterConfig, StatusConfig } from '../../config/model.js';
import { TIMING } from '../../config/timing.js';
import { asksForProtection, silentWaitFor } from '../../controllers/lbc.js';
import type { Profile } from '../../controllers/profile.js';
import type { Ingress, Owner } from '../../kube/model.js';
import { HOUR, MINUTE, SECOND } from '../../util/time.js';
import type { ObservedObject, Work } from './model.js';

// Which drift a healthy controller would have mended. Only that is held against it.

/** Drift that first shows this soon after a change comes from that change, and not from a write to the status. */
const CAUSED_BY_CHANGE = 3 * MINUTE;

/** How long Kubernetes keeps the Event that would show that the controller did answer. */
const EVENTS_LAST = HOUR;

export interface WorkTimes {
  /** When the warden first saw the drift. */
  seenSince: number;
  /** The earliest time from which the wait may count. */
  countsFrom: number;
}

/** For the controllers that publish one source's address on every Ingress. */
export function workOnIngress(
  ingress: Ingress,
  profile: Profile | undefined,
  { seenSince }: WorkTimes,
): Work | undefined {
  const neverAnswered = ingress.statusAddresses.length === 0 && seenSince - ingress.changedAt < CAUSED_BY_CHANGE;
  return (profile?.mendsStatus ?? true) || neverAnswered ? { since: seenSince } : undefined;
}

/** For LBC and the cloud provider, which first add their finalizer, then build, and write the status only once. */
export function workOnUnbuilt(
  object: Owner,
  finalizer: 'added' | 'missing',
  { seenSince, countsFrom }: WorkTimes,
): Work | undefined {
  const { changedAt, finalizersWrittenAt = 0, statusAddresses } = object;
  if (finalizer === 'missing') return { since: Math.max(changedAt, countsFrom) };
  const begunAt = Math.max(changedAt, finalizersWrittenAt);
  if (statusAddresses.length > 0 || seenSince - begunAt > EVENTS_LAST) return undefined;
  return { since: Math.max(begunAt, countsFrom) + silentWaitFor(object) };
}

/** For an Ingress of LBC's whose ALB still exists. Once that is gone, LBC has answered, even if it cannot finish. */
export function workOnDeletion(ingress: Ingress, { status, cleanup }: ClusterConfig, now: number): Work | undefined {
  const { terminatingSince: since } = ingress;
  if (since === undefined || asksForProtection(ingress)) return undefined;
  // One interval early, so that it is on record before cleanup acts.
  const isDue = now - since >= Math.max(cleanup.stuckAfter - TIMING.status.interval, status.stallAfter);
  return isDue && cleanup.mode === 'enforce' ? { since, takenOver: true } : { since };
}

/** A healthy controller's write may be under way for this long. */
const WRITE_TIME = 10 * SECOND;

/** Our repair leaves the controller nothing to answer, so it counts only if a healthy one would have come first. */
export function wasOverdue(
  { work, changedAt }: ObservedObject,
  profile: Profile | undefined,
  { repairAfter }: StatusConfig,
  now: number,
): boolean {
  if (!work) return false;
  if (!profile) return now - work.since >= repairAfter;
  return now - work.since >= profile.answersWithin && now - changedAt >= profile.answersWithin + WRITE_TIME;
}
