import { compact, isSubset, isUndefined, omit, omitBy, uniq } from 'es-toolkit';
import * as z from 'zod';
import { incarnationSchema, isUnchangedSince } from '../../config/incarnation.js';
import type { ClusterConfig } from '../../config/model.js';
import { TIMING } from '../../config/timing.js';
import { HOUR } from '../../util/time.js';
import type { Candidate, ClusterFacts, DnsPointer, NeighbourAnswers } from './model.js';
import {
  claimKeysOf,
  hasOwnership,
  isKeptByTag,
  isOrphan,
  needsDecision,
  resourceIdsOf,
  terminatingOwnersOf,
} from './model.js';

/** The name of cleanup's lease and state. */
export const CLEANUP_LEASE = 'cleanup';

const orphanTimerSchema = z.object({
  since: z.number(),
  /** How many runs have seen the stack without an owner, capped at two. */
  runs: z.number(),
  resources: z.array(z.string()),
});

/** Tracks how long a stack has been without an owner, for `orphanGrace`. */
export type OrphanTimer = z.infer<typeof orphanTimerSchema>;

const deletionSchema = z.object({
  startedAt: z.number(),
  resources: z.array(z.string()),
  claims: z.array(z.string()),
  decidedBy: z.string(),
  approved: z.boolean(),
  /** Set when the rule allowed the deletion, not a person, which means that notice has been given. */
  byRule: z.literal(true).optional(),
  /** The reason that the approver gave. */
  reason: z.string().optional(),
  /** The `ruleKeyOf` of each security group rule that the journal has a backup of. */
  savedRules: z.array(z.string()).default([]),
  /** Set once the deletion is reported to subscribers. That happens once, when anything of the stack is first gone. */
  announced: z.literal(true).optional(),
});

/** A deletion that has its journal entry and is not finished. */
export type Deletion = z.infer<typeof deletionSchema>;

const dnsPointerSchema: z.ZodType<DnsPointer> = z.discriminatedUnion('source', [
  z.object({
    source: z.literal('route53'),
    target: z.string(),
    address: z.string().optional(),
    account: z.string().optional(),
    zoneId: z.string(),
    name: z.string(),
    type: z.string(),
    setIdentifier: z.string().optional(),
    keptByExternalDns: z.boolean(),
  }),
  z.object({
    source: z.literal('cloudfront'),
    target: z.string(),
    address: z.string().optional(),
    account: z.string().optional(),
    distribution: z.string().optional(),
    vpcOriginId: z.string().optional(),
  }),
]);

const watchedPointerSchema = z.object({
  stack: z.string(),
  pointer: dnsPointerSchema,
  /** When a run first saw that the pointer's load balancer is gone. */
  danglingSince: z.number().optional(),
});

/** A DNS pointer to a load balancer whose deletion has begun. */
export type WatchedPointer = z.infer<typeof watchedPointerSchema>;

const candidateStateSchema = z.object({
  orphanTimer: orphanTimerSchema.optional(),
  deletion: deletionSchema.optional(),
  /** When a run last checked the candidate's guards. Used only to order the candidates. */
  evaluatedAt: z.number().optional(),
  /** The other clusters that claimed the stack when they were last asked. */
  claimedBy: z.array(z.string()).optional(),
  /** The controller's Warnings about refusing the deletion. */
  refusals: z.array(z.string()).optional(),
  /** When a run first gave notice of deletion by rule. A hold or a pause withdraws the notice. */
  noticeAt: z.number().optional(),
  /** The circuit breaker holds the stack until it is approved or claimed. */
  isHeldByBreaker: z.literal(true).optional(),
  /** The stack is known to have no deletion protection, so it counts towards the circuit breaker. */
  isUnprotected: z.literal(true).optional(),
  /** Set once an approval has lapsed. Runs then check every guard, so that the stored plan shows the reason. */
  hadApprovalLapse: z.literal(true).optional(),
});

/** What cleanup remembers about one candidate. */
export type CandidateState = z.infer<typeof candidateStateSchema>;

export const cleanupStateSchema = z.object({
  incarnation: incarnationSchema.optional(),
  /** When AWS and the cluster were last read without a failure. */
  snapshotAt: z.number().optional(),
  /** By the candidate's id. */
  candidates: z.record(z.string(), candidateStateSchema).default({}),
  watchedPointers: z.array(watchedPointerSchema).default([]),
  /** When ELB's own lists were last read, and under which cluster tag. */
  listed: z.object({ at: z.number(), clusterTag: z.string() }).optional(),
  /** When each unused resource of a live stack was first seen unused, by resource id. */
  unusedSince: z.record(z.string(), z.number()).default({}),
});

/** What cleanup carries from run to run for one cluster. */
export type CleanupState = z.infer<typeof cleanupStateSchema>;

export const stateOf = ({ candidates }: CleanupState, id: string): CandidateState => candidates[id] ?? {};

/** The deletions under way, by the stack's id. */
export const deletionsIn = ({ candidates }: CleanupState): Map<string, Deletion> =>
  new Map(Object.entries(candidates).flatMap(([id, { deletion }]) => (deletion ? [[id, deletion]] : [])));

/** Returns the state with some fields of one candidate replaced. */
export const withCandidate = (state: CleanupState, id: string, change: CandidateState): CleanupState => ({
  ...state,
  candidates: { ...state.candidates, [id]: omitBy({ ...stateOf(state, id), ...change }, isUndefined) },
});

export const withoutCandidate = (state: CleanupState, id: string): CleanupState => ({
  ...state,
  candidates: omit(state.candidates, [id]),
});

/** True when the last run left nothing to follow up. */
export const hasNoPendingWork = ({ candidates, watchedPointers }: CleanupState): boolean =>
  Object.keys(candidates).length === 0 && watchedPointers.every(({ danglingSince }) => danglingSince !== undefined);

/**
 * True when ELB's lists must be read again. Only those lists reveal kept and unused resources, so even an idle cluster
 * reads them every hour, and when the grace period of an unused resource ends.
 */
export function isListingDue(
  { listed, unusedSince }: CleanupState,
  { clusterTag, cleanup }: ClusterConfig,
  now: number,
): boolean {
  if (listed?.clusterTag !== clusterTag) return true;
  const dueTimes = [listed.at + HOUR, ...Object.values(unusedSince).map((since) => since + cleanup.orphanGrace)];
  return dueTimes.some((at) => listed.at < at && at <= now);
}

/**
 * The longest gap between snapshots that an orphan timer survives. In a longer gap, an owner could come and go unseen.
 */
const LONGEST_GAP = 3 * TIMING.cleanup.interval;

/** True when a deletion may continue: the stack is not live, and has gained no resource or claim since the start. */
export const mayResume = (deletion: Deletion, candidate: Candidate): boolean =>
  candidate.type === 'stack' &&
  candidate.ownership !== 'live' &&
  isSubset(deletion.resources, resourceIdsOf(candidate.stack)) &&
  isSubset(deletion.claims, claimKeysOf(candidate));

/** True when every resource that a deletion began with still exists. */
export const isUntouched = (deletion: Deletion, { stack }: Candidate): boolean =>
  isSubset(resourceIdsOf(stack), deletion.resources);

function advanceTimer(candidate: Candidate, timer: OrphanTimer | undefined, now: number): OrphanTimer {
  const resources = resourceIdsOf(candidate.stack);
  // A new resource means that the stack had an owner in the meantime, so the timer restarts.
  return timer && isSubset(timer.resources, resources) ? { ...timer, runs: 2 } : { since: now, runs: 1, resources };
}

/** Returns the state after a new snapshot: timers start, continue or end, and stale entries are dropped. */
export function advanceState(
  before: CleanupState,
  candidates: Candidate[],
  { incarnation, pauseEndsAt }: Pick<ClusterFacts, 'incarnation' | 'pauseEndsAt'>,
  now: number,
): CleanupState {
  const isSameCluster = isUnchangedSince(before.incarnation, incarnation);
  const wasWatched = isSameCluster && now - (before.snapshotAt ?? 0) <= LONGEST_GAP;

  function advance(candidate: Candidate): CandidateState {
    const { orphanTimer, deletion, ...known } = stateOf(before, candidate.id);
    const isTimed = isOrphan(candidate) && !isKeptByTag(candidate) && !known.claimedBy;
    const runningTimer = wasWatched && orphanTimer && orphanTimer.since > pauseEndsAt ? orphanTimer : undefined;
    const isUnclaimed = hasOwnership(candidate, 'absent', 'cluster-gone', 'superseded', 'unknown');
    return {
      ...known,
      orphanTimer: isTimed ? advanceTimer(candidate, runningTimer, now) : undefined,
      deletion: isSameCluster && deletion && mayResume(deletion, candidate) ? deletion : undefined,
      refusals: terminatingOwnersOf(candidate).length > 0 ? known.refusals : undefined,
      noticeAt:
        isSameCluster && !isKeptByTag(candidate) && needsDecision(candidate) && (known.noticeAt ?? 0) > pauseEndsAt
          ? known.noticeAt
          : undefined,
      evaluatedAt: isKeptByTag(candidate) ? undefined : known.evaluatedAt,
      isHeldByBreaker: isUnclaimed ? known.isHeldByBreaker : undefined,
      isUnprotected: isTimed ? known.isUnprotected : undefined,
    };
  }

  const advanced = candidates
    .filter((candidate) => !hasOwnership(candidate, 'live'))
    .map((candidate) => [candidate.id, omitBy(advance(candidate), isUndefined)] as const)
    .filter(([, state]) => Object.keys(state).length > 0);
  return {
    ...before,
    incarnation,
    snapshotAt: now,
    candidates: Object.fromEntries(advanced),
    listed: isSameCluster ? before.listed : undefined,
  };
}

/** The clusters that claimed a stack when they were last asked, and could not be asked this time. */
export const claimsInDoubt = (claimedBefore: string[], { unasked }: NeighbourAnswers): string[] =>
  claimedBefore.filter((name) => unasked.some(({ neighbour = name }) => neighbour === name));

/**
 * Records which neighbours claim a stack. Like any claim, a neighbour's ends the orphan timer and the circuit breaker's
 * hold.
 */
export function withNeighbourAnswers(state: CleanupState, id: string, answers: NeighbourAnswers): CleanupState {
  const claiming = compact(answers.claims.map(({ neighbour }) => neighbour));
  const claimedBy = uniq([...claiming, ...claimsInDoubt(stateOf(state, id).claimedBy ?? [], answers)]);
  return claimedBy.length === 0
    ? withCandidate(state, id, { claimedBy: undefined })
    : withCandidate(state, id, { claimedBy, orphanTimer: undefined, isHeldByBreaker: undefined });
}
