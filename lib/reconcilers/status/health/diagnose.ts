import { maxBy, partition } from 'es-toolkit';
import { CLOCK_SKEW } from '../../../config/timing.js';
import { classConfigFor } from '../../../controllers/discovery/classes.js';
import type { Controller } from '../../../controllers/discovery/controller-map.js';
import { expiredFor, isExpired, leaseIdOf } from '../../../controllers/leases.js';
import { labelOf } from '../../../kube/model.js';
import { MINUTE, SECOND } from '../../../util/time.js';
import type { ClusterView } from '../cluster-reads.js';
import { isExcused, isRecovering, waitCountsFrom } from '../outage.js';
import { failingSince, NO_PROBES, withReading } from '../probes/record.js';
import { canBeProbed } from '../probes/target.js';
import { activityOf, noActivity } from './activity.js';
import type { ControllerActivity, ControllerHistory } from './history.js';
import { advanceHistory, UNSTABLE_CHANGES } from './history.js';
import type { ControllerFacts, Diagnosis } from './model.js';
import { stallOf, wasPassedOver } from './stall.js';

/** Long enough for any handover, which takes one Lease duration. */
const NO_LEADER_AFTER = MINUTE;

/** Time for new pods to pull their image, start and acquire a Lease. */
const START_TIME = 3 * MINUTE;

/** The minimum time to wait for a probe's answer. Two runs can start within seconds of each other. */
const ANSWER_TIME = 30 * SECOND;

/**
 * Returns a key for what a controller serves and publishes. Controllers with equal keys share a Lease on purpose: two
 * installs in a canary rollout, or two classes at one address.
 */
function dutiesOf({ install, classConfig }: Controller): string {
  const { publishService, addresses } = install ? classConfigFor(install) : (classConfig ?? {});
  return JSON.stringify([publishService, addresses, install?.namespaces, install?.classAnnotation]);
}

function sharedLockOf(
  { controller, holdersClass }: ControllerFacts,
  leadership: Diagnosis['leadership'],
  all: Controller[],
): Diagnosis['sharedLock'] {
  const id = leaseIdOf(controller);
  const sharer = all.find(
    (other) =>
      id && leaseIdOf(other) === id && !other.install?.scaledToZero && dutiesOf(other) !== dutiesOf(controller),
  );
  if (sharer) return { with: sharer.key, byName: true };
  return leadership === 'stalled-leader' && holdersClass ? { with: holdersClass, byName: false } : undefined;
}

/**
 * Returns the time from which the controller counts as leaderless. Pods that have only just started get time to acquire
 * the Lease.
 */
const leaderlessFrom = (
  { controller: { install, profile }, reading: { lease } }: ControllerFacts,
  now: number,
): number =>
  Math.max(
    now - expiredFor(lease, now) + (profile?.recoversWithin ?? NO_LEADER_AFTER),
    (install?.startedAt ?? 0) + START_TIME,
  );

/**
 * Diagnoses a controller whose Lease has expired. Some controllers keep working without a Lease, which shows in an
 * answered probe or, failing that, in a status written since the expiry.
 */
function withoutLease(
  { reading: { lease }, probing }: ControllerFacts,
  { history, work }: LeaderEvidence,
  now: number,
): Diagnosis['leadership'] {
  const expiredAt = now - expiredFor(lease, now) + CLOCK_SKEW;
  const { open, answeredAt, triedAt, whyNotSent } = history.probes ?? NO_PROBES;
  const hasEverAnswered = answeredAt.light !== undefined;
  const isProbed = canBeProbed(probing) && !whyNotSent;
  const workedAt = Math.max(history.sign?.stampedAt ?? 0, answeredAt.light ?? 0);
  if (!(isProbed && hasEverAnswered) && workedAt > expiredAt && work === 'none' && !history.missedWork)
    return 'works-without-lease';
  const isUnanswered = open ? now - open.sentAt >= ANSWER_TIME : !hasEverAnswered && triedAt.light !== undefined;
  if (!isProbed || isUnanswered) return 'no-leader';
  return (answeredAt.light ?? 0) > expiredAt ? 'works-without-lease' : 'unknown';
}

type LeaderEvidence = Pick<Diagnosis, 'history' | 'stall' | 'probeFailingSince' | 'work'>;

function leadershipOf(
  facts: ControllerFacts,
  evidence: LeaderEvidence,
  { outage }: ClusterView,
  now: number,
): Diagnosis['leadership'] {
  const {
    controller: { install, profile },
    reading: { lease, unread, isExpiryUnproven },
    events,
  } = facts;
  const { history, stall, probeFailingSince } = evidence;
  const dueAt = leaderlessFrom(facts, now);
  if (dueAt <= now && !isExcused(outage, dueAt, now))
    return isExpiryUnproven ? 'unknown' : withoutLease(facts, evidence, now);
  // A Lease that has never been read has raised no finding, so the controller is judged by its work alone.
  if (events.unread || (unread && history.leader !== undefined)) return 'unknown';
  if (history.probes?.failed && probeFailingSince === undefined) return 'unknown';
  if ((!stall && probeFailingSince === undefined) || isExpired(lease, now)) return 'working';
  if (lease) return 'stalled-leader';
  // With neither a workload nor a Lease, nothing shows that the controller runs at all. Its Services and Gateways get
  // their own findings.
  return !install && profile?.servesNoIngress ? 'working' : 'not-reporting';
}

/** Returns the history updated with this run's Lease, signs of life, missed work and probe. */
function historyAfter(
  before: ControllerHistory,
  facts: ControllerFacts,
  activity: ControllerActivity,
  { outage, config }: ClusterView,
  now: number,
): ControllerHistory {
  const { reading, probeReading, reloadFailure, events } = facts;
  const answered =
    before.probes && probeReading === 'answered' ? withReading(before.probes, probeReading, { now }) : before.probes;
  const advanced = advanceHistory({ ...before, probes: answered }, reading, activity, now);
  const history = events.unread ? { ...advanced, waitingDeletions: before.waitingDeletions } : advanced;
  // A controller that is restarting after an outage, or whose proxy rejects every config, has a reason not to answer.
  const isExcusedNow = isRecovering(outage, now) || Boolean(events.value?.failures.blocking.length);
  const probes =
    answered &&
    withReading(answered, isExcusedNow ? 'lost' : probeReading, {
      leaderSince: history.leaderSince,
      workedAt: history.sign?.at,
      answeredChangeAt: activity.lastAnsweredChangeAt,
      now,
    });
  if (!probes?.open || failingSince(probes, config.status.stallAfter, now) === undefined)
    return { ...history, probes, reloadFailure };
  return { ...history, probes: { ...probes, failed: { depth: probes.open.depth, at: now } }, reloadFailure };
}

/** Says what is wrong with a controller, from what was read about it and what the last run remembered. */
export function diagnose(facts: ControllerFacts, before: ControllerHistory, view: ClusterView, now: number): Diagnosis {
  const { controller, objects, reading, events, probing } = facts;
  const { status } = view.config;
  const { stallAfter } = status;
  const activity = events.unread ? noActivity(objects) : activityOf(objects, events.value, status, now);
  activity.missed.push(...facts.takenOver);
  const history = historyAfter(before, facts, activity, view, now);
  const probes = history.probes ?? NO_PROBES;
  const [passedOver, waiting] = partition(activity.unanswered, (work) => wasPassedOver(history, work, stallAfter));
  // If a probe is pending, and the controller has answered such a probe before, wait for it before calling a stall.
  const awaitsProbe = probes.open !== undefined && probes.answeredAt[probes.open.depth] !== undefined;
  const probeFailingSince = failingSince(probes, stallAfter, now);
  const stall =
    awaitsProbe && probeFailingSince === undefined
      ? undefined
      : stallOf(history, activity.unanswered, stallAfter, now, view.outage);
  const workIfRead = waiting.length > 0 ? 'waiting' : 'none';
  const evidence = { history, stall, probeFailingSince, work: events.unread ? 'unknown' : workIfRead } as const;
  const leadership = leadershipOf(facts, evidence, view, now);
  const overdue = new Set(
    passedOver
      .filter(
        ({ since }) =>
          now - waitCountsFrom(view.outage, Math.max(since, history.leaderSince ?? 0), stallAfter) >= stallAfter,
      )
      .map(({ label }) => label),
  );
  const times = [...activity.unanswered, ...activity.missed].map(({ since }) => since).filter((since) => since <= now);
  return {
    controller,
    objects,
    probing,
    ...evidence,
    leadership,
    lease: reading.lease,
    whyNoLease: reading.missing,
    newestWorkSince: maxBy(times, Number),
    hanging:
      leadership === 'working' && !awaitsProbe
        ? objects.filter((object) => object.work?.isBegun && overdue.has(labelOf(object)))
        : [],
    sharedLock: sharedLockOf(facts, leadership, view.map.controllers),
    isUnstable: reading.lease !== undefined && history.changes.length >= UNSTABLE_CHANGES,
    failures: events.unread ? events : { value: events.value.failures },
  };
}
