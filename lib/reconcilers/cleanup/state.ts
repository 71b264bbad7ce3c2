import * as z from 'zod';
import type { ClusterConfig } from '../../config/model.js';
import { TIMING } from '../../config/timing.js';
import type { StateFormat } from '../../store/leased-state.js';
import { isSubset, present, unique } from '../../util/collections.js';
import { HOUR } from '../../util/time.js';
import type { Candidate, DnsPointer, NeighbourAnswers } from './model.js';
import { claimKeysOf, hasOwnership, isKept, isOrphan, resourceIdsOf } from './model.js';

/** The name of cleanup's lease and state. */
export const CLEANUP_LEASE = 'cleanup';

const orphanTimerSchema = z.object({
  since: z.number(),
  /** How many runs have seen it ownerless. It stops counting at two. */
  runs: z.number(),
  resources: z.array(z.string()),
});

/** Measures `orphanGrace`: since when a stack has been without an owner. */
export type OrphanTimer = z.infer<typeof orphanTimerSchema>;

const deletionSchema = z.object({
  startedAt: z.number(),
  resources: z.array(z.string()),
  claims: z.array(z.string()),
  decidedBy: z.string(),
  approved: z.boolean(),
  /** The approver's. */
  reason: z.string().optional(),
  /** Subscribers are told once, as soon as anything of the stack is gone. */
  announced: z.literal(true).optional(),
});

/** A deletion that has its journal entry and is not finished. */
export type Deletion = z.infer<typeof deletionSchema>;

const dnsPointerSchema: z.ZodType<DnsPointer> = z.discriminatedUnion('source', [
  z.object({
    source: z.literal('route53'),
    target: z.string(),
    zoneId: z.string(),
    name: z.string(),
    type: z.string(),
    setIdentifier: z.string().optional(),
    keptByExternalDns: z.boolean(),
  }),
  z.object({ source: z.literal('cloudfront'), target: z.string(), distribution: z.string() }),
]);

const watchedPointerSchema = z.object({
  stack: z.string(),
  pointer: dnsPointerSchema,
  /** When a run saw that its load balancer is gone. */
  danglingSince: z.number().optional(),
});

/** A pointer at a load balancer whose deletion has begun. */
export type WatchedPointer = z.infer<typeof watchedPointerSchema>;

/** What cleanup carries from run to run for one cluster. Keys and list entries are the ids of candidates. */
export interface CleanupState {
  incarnation?: string;
  /** When AWS and the cluster were last read, without a failure. */
  snapshotAt?: number;
  orphanTimers: Record<string, OrphanTimer>;
  deletions: Record<string, Deletion>;
  /** Stacks that the circuit breaker holds until they are approved or claimed. */
  breakerHeld: string[];
  /** Stacks that are known to have no deletion protection, and so count towards the circuit breaker. */
  unprotected: string[];
  /** When each candidate's guards were last checked. */
  evaluatedAt: Record<string, number>;
  /** For each stack that other clusters claimed when they were last asked: those clusters. */
  claimedBy: Record<string, string[]>;
  watchedPointers: WatchedPointer[];
  /** When ELB's own lists were last read, and under which cluster tag. */
  listed?: { at: number; clusterTag: string };
  /** Since when nothing has used each of these resources of live stacks, by the resource's id. */
  unusedSince: Record<string, number>;
  /** The stacks whose approval lapsed. All their guards are checked from then on, so that the stored plan shows why. */
  lapsed: string[];
}

export const CLEANUP_FORMAT: StateFormat<CleanupState> = {
  schema: z
    .object({
      incarnation: z.string().optional(),
      surveyedAt: z.number().optional(),
      sightings: z.record(z.string(), orphanTimerSchema).default({}),
      deletions: z.record(z.string(), deletionSchema).default({}),
      breakerHeld: z.array(z.string()).default([]),
      unprotected: z.array(z.string()).default([]),
      inspectedAt: z.record(z.string(), z.number()).default({}),
      claimedBy: z.record(z.string(), z.array(z.string())).default({}),
      watchedPointers: z.array(watchedPointerSchema).default([]),
      listed: z.object({ at: z.number(), clusterTag: z.string() }).optional(),
      unusedSince: z.record(z.string(), z.number()).default({}),
      lapsed: z.array(z.string()).default([]),
    })
    .transform(({ surveyedAt, sightings, inspectedAt, ...same }) => ({
      ...same,
      snapshotAt: surveyedAt,
      orphanTimers: sightings,
      evaluatedAt: inspectedAt,
    })),
  toStored: ({ snapshotAt, orphanTimers, evaluatedAt, ...same }) => ({
    ...same,
    surveyedAt: snapshotAt,
    sightings: orphanTimers,
    inspectedAt: evaluatedAt,
  }),
};

/** Whether the last run left nothing to follow up. */
export function hasNoPendingWork(state: CleanupState): boolean {
  const { orphanTimers, deletions, evaluatedAt, breakerHeld, watchedPointers } = state;
  return (
    [orphanTimers, deletions, evaluatedAt, breakerHeld].every((entries) => Object.keys(entries).length === 0) &&
    watchedPointers.every(({ danglingSince }) => danglingSince !== undefined)
  );
}

/** What is kept or unused shows only in ELB's lists. A quiet cluster has them read hourly, and when a resource's grace ends. */
export function isListingDue(
  { listed, unusedSince }: CleanupState,
  { clusterTag, cleanup }: ClusterConfig,
  now: number,
): boolean {
  if (listed?.clusterTag !== clusterTag) return true;
  const dueTimes = [listed.at + HOUR, ...Object.values(unusedSince).map((since) => since + cleanup.orphanGrace)];
  return dueTimes.some((at) => listed.at < at && at <= now);
}

/** An owner could have come and gone unseen in a longer gap between two snapshots. */
const LONGEST_GAP = 3 * TIMING.cleanup.interval;

/** A deletion goes on only for the resources and the claims that it started with. */
export const mayResume = (deletion: Deletion, candidate: Candidate): boolean =>
  candidate.type === 'stack' &&
  candidate.ownership !== 'live' &&
  isSubset(resourceIdsOf(candidate.stack), deletion.resources) &&
  isSubset(claimKeysOf(candidate), deletion.claims);

const only = <T>(entries: Record<string, T>, keep: (id: string, entry: T) => boolean): Record<string, T> =>
  Object.fromEntries(Object.entries(entries).filter(([id, entry]) => keep(id, entry)));

/** The state after a new snapshot: timers start, run on or end, and what no longer applies is dropped. */
export function advanceState(
  before: CleanupState,
  candidates: Candidate[],
  { incarnation, pauseEndsAt = 0 }: { incarnation: string; pauseEndsAt?: number },
  now: number,
): CleanupState {
  const sameCluster = before.incarnation === incarnation;
  const { snapshotAt = 0 } = before;
  const timersRunOn = sameCluster && now - snapshotAt <= LONGEST_GAP;
  const orphanTimers: Record<string, OrphanTimer> = {};
  for (const { id, stack } of candidates.filter((candidate) => isOrphan(candidate) && !isKept(candidate))) {
    if (id in before.claimedBy) continue;
    const timer = timersRunOn ? before.orphanTimers[id] : undefined;
    const resources = resourceIdsOf(stack);
    // A new resource means that an owner has been at work.
    orphanTimers[id] =
      timer && timer.since > pauseEndsAt && isSubset(resources, timer.resources)
        ? { ...timer, runs: 2 }
        : { since: now, runs: 1, resources };
  }
  const byId = new Map(candidates.map((candidate) => [candidate.id, candidate]));
  const isStill = (id: string, test: (candidate: Candidate) => boolean): boolean => {
    const candidate = byId.get(id);
    return candidate !== undefined && test(candidate);
  };
  const isUnclaimed = (id: string): boolean =>
    isStill(id, (candidate) => hasOwnership(candidate, 'absent', 'cluster-gone', 'superseded', 'unknown'));
  const hasNoLiveOwner = (id: string): boolean => isStill(id, (candidate) => !hasOwnership(candidate, 'live'));
  return {
    incarnation,
    snapshotAt: now,
    orphanTimers,
    deletions: only(
      before.deletions,
      (id, deletion) => sameCluster && isStill(id, (candidate) => mayResume(deletion, candidate)),
    ),
    breakerHeld: before.breakerHeld.filter(isUnclaimed),
    unprotected: before.unprotected.filter((id) => id in orphanTimers),
    evaluatedAt: only(before.evaluatedAt, (id) => hasNoLiveOwner(id) && !isStill(id, isKept)),
    claimedBy: only(before.claimedBy, hasNoLiveOwner),
    watchedPointers: before.watchedPointers,
    listed: sameCluster ? before.listed : undefined,
    unusedSince: before.unusedSince,
    lapsed: before.lapsed.filter(hasNoLiveOwner),
  };
}

/** The clusters that claimed a stack when they were last asked, and could not be asked this time. */
export const claimsInDoubt = (claimedBefore: string[], { unasked }: NeighbourAnswers): string[] =>
  claimedBefore.filter((name) => unasked.some(({ neighbour = name }) => neighbour === name));

/** Like any claim, a neighbour's ends the orphan timer and the circuit breaker's hold. */
export function withNeighbourAnswers(state: CleanupState, id: string, answers: NeighbourAnswers): CleanupState {
  const claiming = present(answers.claims.map(({ neighbour }) => neighbour));
  const clusters = unique([...claiming, ...claimsInDoubt(state.claimedBy[id] ?? [], answers)]);
  const isOther = (other: string): boolean => other !== id;
  if (clusters.length === 0) return { ...state, claimedBy: only(state.claimedBy, isOther) };
  return {
    ...state,
    claimedBy: { ...state.claimedBy, [id]: clusters },
    orphanTimers: only(state.orphanTimers, isOther),
    breakerHeld: state.breakerHeld.filter(isOther),
  };
}

export const withoutDeletion = (state: CleanupState, id: string): CleanupState => ({
  ...state,
  deletions: only(state.deletions, (other) => other !== id),
});

/** The state once a candidate is finished with. */
export const withoutCandidate = (state: CleanupState, id: string): CleanupState => ({
  ...withoutDeletion(state, id),
  orphanTimers: only(state.orphanTimers, (other) => other !== id),
  evaluatedAt: only(state.evaluatedAt, (other) => other !== id),
  claimedBy: only(state.claimedBy, (other) => other !== id),
});
