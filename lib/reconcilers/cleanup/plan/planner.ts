import type { ClusterConfig } from '../../../config/model.js';
import type { Clock } from '../../../util/time.js';
import type { Candidate, ClusterObjects } from '../model.js';
import { isKept, isObserveOnly, needsDecision, situationOf } from '../model.js';
import type { Snapshot } from '../observe/snapshot.js';
import type { DetailName, Evidence, EvidenceReader } from '../observe/stack-details.js';
import { COSTLY_DETAILS, deniedActionsIn } from '../observe/stack-details.js';
import { awaitsRelease, isOverdue } from '../ownership/bindings.js';
import { classify } from '../ownership/classify.js';
import { withNeighbourClaims } from '../ownership/neighbour-claims.js';
import { planBindings } from './bindings.js';
import { controllerTimeLeft, decide } from './decide.js';
import { detailsNeededFor } from './guards/index.js';
import type { CandidateItem, Evaluation, PlanInput, PlanItem } from './model.js';

/** The candidates to decide about. New approvals go first, then those evaluated longest ago, so that short runs reach all. */
export function candidatesInOrder({ snapshot, state, approvals }: PlanInput): Candidate[] {
  const rank = ({ id }: Candidate): number =>
    approvals.has(id) && !(id in state.deletions) ? -1 : (state.evaluatedAt[id] ?? 0);
  // A kept stack costs no reads, unless it has an approval or a deletion that the keep tag must end.
  const isSettled = (candidate: Candidate): boolean =>
    isKept(candidate) && !approvals.has(candidate.id) && !(candidate.id in state.deletions);
  return snapshot.candidates
    .filter((candidate) => needsDecision(candidate) && !isSettled(candidate))
    .sort((a, b) => rank(a) - rank(b));
}

function planCandidate(input: PlanInput, classified: Candidate, evidence: Evidence, now: number): CandidateItem {
  const { cluster, snapshot, state, approvals } = input;
  const candidate = withNeighbourClaims(classified, evidence.details.neighbours);
  const { id } = candidate;
  const decision = decide({
    candidate,
    evidence,
    bindings: snapshot.objects.bindings,
    config: cluster.config.cleanup,
    breakerHeld: !cluster.deleted && state.breakerHeld.includes(id),
    claimedBefore: state.claimedBy[id] ?? [],
    incarnation: cluster.incarnation,
    orphanTimer: state.orphanTimers[id],
    deletion: state.deletions[id],
    approval: approvals.get(id),
    consent: cluster.consent?.stacks.get(id),
    otherStacksRemain: snapshot.stacks.some(({ lifetime }) => lifetime === 'owner'),
    observeOnly: isObserveOnly(cluster),
    now,
  });
  if (decision.step !== 'go') return { type: decision.step, candidate, evidence, decision };
  return candidate.type === 'stack'
    ? { type: 'delete-stack', candidate, evidence, decision }
    : { type: 'release-member', candidate, evidence, decision };
}

/** The details that a candidate still needs, after what has been read so far led to this item. */
function furtherDetails(
  { cluster, state, approvals, shown = [] }: PlanInput,
  item: CandidateItem,
  read: DetailName[],
): DetailName[] {
  const { type, candidate, evidence } = item;
  if (candidate.type === 'member') return [];
  const unread = (names: DetailName[]): DetailName[] => names.filter((name) => !read.includes(name));
  const readyToGo = type === 'delete-stack' || type === 'observe';
  // Without asking, a stack that another cluster uses would be reported as a leak while it waits.
  const mayBeNeighbours = cluster.sharesTagWith.length > 0 || candidate.id in state.claimedBy;
  // Whoever said yes saw the neighbours' claims, and is judged against the same.
  const wasShown = approvals.has(candidate.id) || cluster.consent?.stacks.has(candidate.id);
  if ((readyToGo || mayBeNeighbours || wasShown) && unread(['neighbours']).length > 0) return ['neighbours'];
  if (readyToGo && unread(['dnsPointers']).length > 0) return ['dnsPointers'];
  // A deletion that is resumed has its backup. Tags are read again since the reads before may have taken a while.
  const begins = type === 'delete-stack' && !(candidate.id in state.deletions);
  if (begins && unread(['backup']).length > 0) return ['backup', 'tags'];
  // After one denial the rest is tried too, so that one finding can name every action that is missing.
  return unread(deniedActionsIn(evidence).length > 0 || state.lapsed.includes(candidate.id) ? COSTLY_DETAILS : shown);
}

/** Reads the cheap details, and the costly ones only for as long as nothing holds the stack. */
async function readAndPlan(
  input: PlanInput,
  candidate: Candidate,
  reader: EvidenceReader,
  clock: Clock,
): Promise<CandidateItem> {
  let evidence: Evidence = { details: {}, denied: {} };
  let needs = detailsNeededFor(candidate);
  const read: DetailName[] = [];
  for (;;) {
    const { details, denied } = await reader.read(candidate.stack, needs);
    evidence = { details: { ...evidence.details, ...details }, denied: { ...evidence.denied, ...denied } };
    const item = planCandidate(input, candidate, evidence, clock.now());
    read.push(...needs);
    needs = furtherDetails(input, item, read);
    if (needs.length === 0) return item;
  }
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
    yield await readAndPlan(input, candidate, reader, clock).catch(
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
  const situationNow = (some: Candidate): string => situationOf(withNeighbourClaims(some, evidence.details.neighbours));
  if (!current || situationNow(current) !== situationNow(candidate)) return undefined;
  return planCandidate({ ...input, snapshot: { ...input.snapshot, objects } }, current, evidence, now);
}

/** Whether a snapshot shows nothing to plan. A deletion that the controller still has time for is normal. */
export function hasNothingToPlan({ candidates, objects }: Snapshot, config: ClusterConfig, now: number): boolean {
  const stuckBinding = objects.bindings.some((binding) => awaitsRelease(binding) && isOverdue(binding, config, now));
  const inTime = (candidate: Candidate): boolean => controllerTimeLeft(candidate, config.cleanup, now) > 0;
  return !stuckBinding && candidates.filter(needsDecision).every((candidate) => inTime(candidate) || isKept(candidate));
}
