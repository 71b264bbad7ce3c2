import type { ClusterConfig } from '../../../config/model.js';
import type { Clock } from '../../../util/time.js';
import type { Candidate, ClusterObjects } from '../model.js';
import { needsDecision, situationOf } from '../model.js';
import type { Snapshot } from '../observe/snapshot.js';
import type { Evidence, EvidenceReader } from '../observe/stack-details.js';
import { awaitsRelease, isOverdue } from '../ownership/bindings.js';
import { classify } from '../ownership/classify.js';
import { planBindings } from './bindings.js';
import { controllerTimeLeft, decide } from './decide.js';
import { detailsNeededFor } from './guards/index.js';
import type { CandidateItem, Evaluation, PlanInput, PlanItem } from './model.js';

/** The candidates to decide about. New approvals go first, then those evaluated longest ago, so that short runs reach all. */
export function candidatesInOrder({ snapshot, state, approvals }: PlanInput): Candidate[] {
  const rank = ({ id }: Candidate): number =>
    approvals.has(id) && !(id in state.deletions) ? -1 : (state.evaluatedAt[id] ?? 0);
  return snapshot.candidates.filter(needsDecision).sort((a, b) => rank(a) - rank(b));
}

function planCandidate(input: PlanInput, candidate: Candidate, evidence: Evidence, now: number): CandidateItem {
  const { cluster, snapshot, state, approvals } = input;
  const { id } = candidate;
  const decision = decide({
    candidate,
    evidence,
    bindings: snapshot.objects.bindings,
    config: cluster.config.cleanup,
    breakerHeld: !cluster.deleted && state.breakerHeld.includes(id),
    incarnation: cluster.incarnation,
    orphanTimer: state.orphanTimers[id],
    deletion: state.deletions[id],
    approval: approvals.get(id),
    otherStacksRemain: snapshot.stacks.some(({ lifetime }) => lifetime === 'owner'),
    tagShared: cluster.sharesTagWith.length > 0,
    now,
  });
  if (decision.step !== 'go') return { type: decision.step, candidate, evidence, decision };
  return candidate.type === 'stack'
    ? { type: 'delete-stack', candidate, evidence, decision }
    : { type: 'release-member', candidate, evidence, decision };
}

/**
 * The plan of one cleanup run: an item for each candidate, then one for each binding that is due.
 * A candidate's evidence is read only when its item is asked for, so it is fresh, and a run can stop at any point.
 * The planner writes nothing and changes nothing that it is given.
 */
export async function* planCleanup(
  input: PlanInput,
  reader: EvidenceReader,
  clock: Clock,
  candidates: Candidate[] = candidatesInOrder(input),
): AsyncGenerator<PlanItem> {
  for (const candidate of candidates) {
    yield await reader.read(candidate.stack, detailsNeededFor(candidate)).then(
      (evidence): PlanItem => planCandidate(input, candidate, evidence, clock.now()),
      (error: unknown): PlanItem => ({ type: 'failed', candidate, error }),
    );
  }
  yield* planBindings(input, clock.now());
}

/** Plans a candidate again, for objects that were just read. Undefined if its ownership has changed. */
export function planAgain(
  input: PlanInput,
  { candidate, evidence }: Pick<Evaluation, 'candidate' | 'evidence'>,
  objects: ClusterObjects,
  now: number,
): CandidateItem | undefined {
  const current = classify([candidate.stack], objects, { clusterDeleted: input.cluster.deleted }).find(
    ({ id }) => id === candidate.id,
  );
  if (!current || situationOf(current) !== situationOf(candidate)) return undefined;
  return planCandidate({ ...input, snapshot: { ...input.snapshot, objects } }, current, evidence, now);
}

/** Whether a snapshot shows nothing to plan. A deletion that the controller still has time for is normal. */
export function hasNothingToPlan({ candidates, objects }: Snapshot, config: ClusterConfig, now: number): boolean {
  const stuckBinding = objects.bindings.some((binding) => awaitsRelease(binding) && isOverdue(binding, config, now));
  const inTime = (candidate: Candidate): boolean => controllerTimeLeft(candidate, config.cleanup, now) > 0;
  return !stuckBinding && candidates.filter(needsDecision).every(inTime);
}
