import type { ClusterConfig } from '../../../config/model.js';
import type { Candidate, ClusterObjects } from '../model.js';
import { isKeptByTag, isObserveOnly, needsDecision, situationOf } from '../model.js';
import { awaitsRelease, isOverdue } from '../ownership/bindings.js';
import { classify } from '../ownership/classify.js';
import { withNeighbourClaims } from '../ownership/neighbour-claims.js';
import type { Snapshot } from '../ownership/snapshot.js';
import { clusterTagFor } from '../ownership/stacks.js';
import { stateOf } from '../state.js';
import { controllerTimeLeft, decide } from './decide.js';
import type { GuardEvidence } from './evidence.js';
import type { EvaluatedCandidate, PlanInput } from './model.js';
import { isPastRoutineDeletion } from './notice.js';

/**
 * Returns the candidates to decide about. Newly approved candidates come first, then those evaluated longest ago, so
 * that every candidate is reached even if runs time out.
 */
export function candidatesInOrder({ snapshot, state, approvals }: PlanInput): Candidate[] {
  const isBeingDeleted = ({ id }: Candidate): boolean => stateOf(state, id).deletion !== undefined;
  const rank = (candidate: Candidate): number =>
    approvals.has(candidate.id) && !isBeingDeleted(candidate) ? -1 : (stateOf(state, candidate.id).evaluatedAt ?? 0);
  // Skip the reads for a kept stack, unless it has an approval or a deletion that the keep tag must cancel.
  const isWorthReading = (candidate: Candidate): boolean =>
    !isKeptByTag(candidate) || approvals.has(candidate.id) || isBeingDeleted(candidate);
  return snapshot.candidates
    .filter((candidate) => needsDecision(candidate) && isWorthReading(candidate))
    .sort((a, b) => rank(a) - rank(b));
}

export function planCandidate(
  input: PlanInput,
  classified: Candidate,
  evidence: GuardEvidence,
  now: number,
): EvaluatedCandidate {
  const { cluster, snapshot, state, approvals } = input;
  const candidate = withNeighbourClaims(classified, evidence.details.neighbours);
  const {
    orphanTimer,
    deletion,
    noticeAt,
    isHeldByBreaker = false,
    claimedBy = [],
    refusals = [],
  } = stateOf(state, candidate.id);
  const clusterTag = clusterTagFor(candidate.stack.id, cluster.config);
  const decision = decide({
    candidate,
    evidence,
    bindings: snapshot.objects.bindings,
    config: cluster.config.cleanup,
    breakerHeld: isHeldByBreaker && !cluster.deleted,
    sharableTag: clusterTag === cluster.config.name ? undefined : clusterTag,
    claimedBefore: claimedBy,
    refusedBefore: refusals,
    noticeAt,
    publishedNotices: cluster.publishedNotices,
    incarnation: cluster.incarnation,
    orphanTimer,
    deletion,
    approval: approvals.get(candidate.id),
    consent: cluster.consent?.stacks.get(candidate.id),
    otherStacksRemain: snapshot.stacks.some(({ lifetime }) => lifetime === 'owner'),
    observeOnly: isObserveOnly(cluster),
    now,
  });
  return { candidate, evidence, decision };
}

/** Plans a candidate again, against objects that were just read. Returns undefined if its ownership has changed. */
export function planAgain(
  input: PlanInput,
  { candidate, evidence }: Pick<EvaluatedCandidate, 'candidate' | 'evidence'>,
  objects: ClusterObjects,
  now: number,
): EvaluatedCandidate | undefined {
  const current = classify([candidate.stack], objects, { clusterDeleted: input.cluster.deleted }).find(
    ({ id }) => id === candidate.id,
  );
  const situationNow = (some: Candidate): string => situationOf(withNeighbourClaims(some, evidence.details.neighbours));
  if (!current || situationNow(current) !== situationNow(candidate)) return undefined;
  return planCandidate({ ...input, snapshot: { ...input.snapshot, objects } }, current, evidence, now);
}

/** True when a snapshot shows nothing to plan. A deletion that is still within `stuckAfter` is normal. */
export function hasNothingToPlan({ candidates, objects }: Snapshot, config: ClusterConfig, now: number): boolean {
  const stuckBinding = objects.bindings.some((binding) => awaitsRelease(binding) && isOverdue(binding, config, now));
  const isLeftToController = (candidate: Candidate): boolean =>
    controllerTimeLeft(candidate, config.cleanup, now) > 0 &&
    !(config.cleanup.mode === 'enforce' && isPastRoutineDeletion(candidate, now));
  return (
    !stuckBinding &&
    candidates.filter(needsDecision).every((candidate) => isLeftToController(candidate) || isKeptByTag(candidate))
  );
}
