import { difference } from 'es-toolkit';
import type { Clock } from '../../../util/time.js';
import type { Candidate } from '../model.js';
import { isOrphan } from '../model.js';
import type { DetailName, GuardEvidence } from '../plan/evidence.js';
import { COSTLY_DETAILS } from '../plan/evidence.js';
import { detailsNeededFor } from '../plan/guards/index.js';
import type { EvaluatedCandidate, PlanInput } from '../plan/model.js';
import { planCandidate } from '../plan/planner.js';
import { stateOf } from '../state.js';
import type { EvidenceReader } from './evidence-reader.js';

/** Returns the costly details to read even for a held or waiting stack, only so that its report is correct. */
function detailsForReport({ cluster, state, approvals }: PlanInput, { id, type }: Candidate): DetailName[] {
  if (type === 'member') return [];
  const { claimedBy, hadApprovalLapse } = stateOf(state, id);
  if (hadApprovalLapse) return COSTLY_DETAILS;
  // Without asking the neighbours, a stack that one of them uses would be reported as a leak while it waits.
  const neighbourMayUseIt = cluster.sharesTagWith.length > 0 || claimedBy !== undefined;
  // An approver saw the neighbours' claims, so the approval must be compared with those too.
  const wasShown = approvals.has(id) || cluster.consent?.stacks.has(id);
  return neighbourMayUseIt || wasShown ? ['neighbours'] : [];
}

/** Returns the costly details that a decision does not need, but the finding about it does. */
function detailsForFinding(
  { state }: PlanInput,
  { candidate, evidence: { details, unread }, decision }: EvaluatedCandidate,
): DetailName[] {
  // A controller's refusal to delete the stack is reported at once, and not only when the wait is over.
  const isRefused = Boolean(
    details.refusals?.unread || details.refusals?.value?.length || stateOf(state, candidate.id).refusals?.length,
  );
  // A notice of deletion says which DNS was read.
  if (!details.dnsPointers) return isRefused || decision.dueAt !== undefined ? ['dnsPointers'] : [];
  // A record that holds an orphan may belong to a neighbour that uses the stack, which is then no leak.
  return isOrphan(candidate) && decision.step === 'hold' && !details.neighbours && !unread.neighbours
    ? ['neighbours']
    : [];
}

/**
 * Reads a candidate's evidence and decides about it. Costly details are read only when the decision needs them. `shown`
 * lists the details that a command displays, which are always read.
 */
export async function evaluate(
  input: PlanInput,
  candidate: Candidate,
  { reader, clock }: { reader: EvidenceReader; clock: Clock },
  shown: DetailName[] = [],
): Promise<EvaluatedCandidate> {
  const cheap = difference(detailsNeededFor(candidate), COSTLY_DETAILS);
  let needs = [...cheap, ...detailsForReport(input, candidate), ...shown];
  let evidence: GuardEvidence = { details: {}, unread: {} };
  // An approval lapses on a pointer that its author did not see, and a copy may still have one that was removed.
  let fresh = input.approvals.has(candidate.id);
  for (;;) {
    const { details, unread } = await reader.read(candidate.stack, needs, { fresh });
    evidence = { details: { ...evidence.details, ...details }, unread: { ...evidence.unread, ...unread } };
    const evaluation = planCandidate(input, candidate, evidence, clock.now());
    const wanted = evaluation.decision.needs ?? detailsForFinding(input, evaluation);
    const next = COSTLY_DETAILS.find((name) => wanted.includes(name));
    if (!next) return evaluation;
    // The earlier reads may have taken a while, so read the tags again: a keep tag added meanwhile must count.
    const isReread = evidence.details[next] !== undefined;
    needs = next === 'backup' || isReread ? [next, 'tags'] : [next];
    fresh ||= isReread;
  }
}
