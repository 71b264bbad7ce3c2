import { TIMING } from '../../../config/timing.js';
import { OutOfTimeError } from '../../../util/deadline.js';
import { permissionFindings } from '../../run/failures.js';
import type { Candidate } from '../model.js';
import { needsDecision } from '../model.js';
import type { CleanupContext } from '../observe/context.js';
import { evaluate } from '../observe/evaluate.js';
import type { PreparedPlan } from '../observe/plan-input.js';
import { heldUntilVerdict, preparePlan } from '../observe/plan-input.js';
import { awaitsRelease, bindingIdOf } from '../ownership/bindings.js';
import type { ExactSnapshot } from '../ownership/snapshot.js';
import { planBindings } from '../plan/bindings.js';
import type { DetailName } from '../plan/evidence.js';
import { deniedActionsIn, hasDeletionProtection } from '../plan/evidence.js';
import type { EvaluatedCandidate } from '../plan/model.js';
import { findingsForBinding, findingsForCandidate, quotesIngressWarnings } from '../report/candidates.js';
import type { Proposal } from '../report/proposals.js';
import { bindingProposalOf, proposalOf } from '../report/proposals.js';
import type { CleanupRun } from '../run.js';
import { deferError } from '../run.js';
import type { CleanupState } from '../state.js';
import { deletionsIn, stateOf, withCandidate, withNeighbourAnswers } from '../state.js';
import type { RunApprovals } from './approvals.js';
import { Deletions } from './deletions.js';
import { Executor } from './executor.js';

/** A command's hooks into a dry run, for reading and collecting more than a scheduled run does. */
export interface Inspection {
  /** Picks the candidates to evaluate, in place of those that a scheduled run would take. */
  select?(all: Candidate[]): Candidate[];
  /** Returns the details to read for a candidate even if no guard needs them. */
  details?(candidate: Candidate): DetailName[];
  onEvaluated(evaluation: EvaluatedCandidate): void;
  onFailed(candidate: Candidate, error: unknown): void;
}

interface Work {
  run: CleanupRun;
  context: CleanupContext;
  approvals: RunApprovals;
  inspection?: Inspection;
}

async function dropApproval({ run, context, approvals }: Work, id: string, why: string): Promise<void> {
  const changes = await approvals.drop(id);
  if (changes.length > 0) await run.leased.save(changes);
  run.log.warn('approval lapsed', { cluster: context.facts.config.id, stack: id, why });
}

/** Adopts the advanced state, and cancels the deletions and approvals that the new snapshot has made obsolete. */
async function adoptState(work: Work, { input: { state, snapshot }, candidates, errors }: PreparedPlan): Promise<void> {
  const { run, approvals } = work;
  const before = run.leased.state;
  run.leased.state = state;
  for (const { id } of snapshot.candidates.filter(needsDecision))
    run.outcomes.set(id, errors.length > 0 || candidates.some((other) => other.id === id) ? 'not-reached' : 'withheld');
  for (const [id, deletion] of deletionsIn(before))
    if (!stateOf(state, id).deletion)
      new Deletions(run).cancel(
        id,
        deletion,
        'the stack has a new claim or resource, or the cluster was deleted or re-created',
      );
  const bindingIds = snapshot.objects.bindings.filter(awaitsRelease).map(bindingIdOf);
  for (const id of [...approvals.current.keys()])
    if (!run.outcomes.has(id) && !bindingIds.includes(id))
      await dropApproval(work, id, 'the stack is claimed, unknown or gone');
  for (const error of errors) deferError(run, error);
}

/**
 * Stores what later runs need from an evaluation: the neighbours' answers, deletion protection, the controller's
 * refusal, the notice and a lapsed approval.
 */
function withEvaluation(
  state: CleanupState,
  { candidate: { id }, evidence, decision }: EvaluatedCandidate,
): CleanupState {
  const { attributes = {}, neighbours } = evidence.details;
  const refusals = evidence.details.refusals?.value ?? [];
  return withCandidate(neighbours ? withNeighbourAnswers(state, id, neighbours) : state, id, {
    noticeAt: decision.dueAt === undefined ? undefined : decision.noticeAt,
    ...(refusals.length > 0 && { refusals }),
    ...(decision.approvalLapsed && { hadApprovalLapse: true }),
    ...(Object.values(attributes).some(hasDeletionProtection) && { isUnprotected: undefined }),
  });
}

/**
 * Evaluates each candidate just before acting on it, so that its evidence is fresh and the run can stop at any point.
 */
async function processCandidates(
  work: Work,
  prepared: PreparedPlan,
  executor: Executor,
  stopAt: number,
): Promise<Proposal[]> {
  const { run, inspection } = work;
  const { leased, clock, outcomes } = run;
  const { reader } = prepared;
  const { input, candidates: all } = inspection ? heldUntilVerdict(prepared) : prepared;
  const candidates = inspection?.select?.(input.snapshot.candidates).filter(needsDecision) ?? all;
  const { consent, config } = input.cluster;
  const proposals: Proposal[] = [];
  const deniedActions: string[] = [];
  for (const candidate of candidates) {
    const { id } = candidate;
    leased.state = withCandidate(leased.state, id, { evaluatedAt: clock.now() });
    const evaluation = await evaluate(input, candidate, prepared, inspection?.details?.(candidate)).catch(
      (error: unknown) => {
        deferError(run, error);
        inspection?.onFailed(candidate, error);
      },
    );
    outcomes.set(id, 'failed');
    if (evaluation) {
      const { decision, evidence } = evaluation;
      const isCovered = !consent || consent.stacks.has(id);
      outcomes.set(id, isCovered && decision.step === 'go' ? 'under-way' : 'withheld');
      leased.state = withEvaluation(leased.state, evaluation);
      if (decision.approvalLapsed) await dropApproval(work, id, decision.approvalLapsed);
      inspection?.onEvaluated(evaluation);
      if (isCovered) await executor.carryOut(evaluation);
      deniedActions.push(...deniedActionsIn(evidence));
      proposals.push(proposalOf(evaluation, input, clock.now()));
      const now = clock.now();
      const warnings = quotesIngressWarnings(evaluation, input.cluster, now) ? await reader.ingressWarnings() : [];
      run.findings.push(...findingsForCandidate(evaluation, input, warnings, now));
    }
    if (clock.now() > stopAt) break;
  }
  if (candidates.some(({ id }) => outcomes.get(id) === 'not-reached')) run.errors.push(new OutOfTimeError());
  run.findings.push(...permissionFindings(config, 'iam', deniedActions));
  return proposals;
}

/**
 * Decides about every candidate and binding, and applies the decisions. Returns the latest snapshot, and proposals for
 * whatever is not finished.
 */
export async function planAndApply(
  work: Work,
  snapshot: ExactSnapshot,
  snapshotDuration: number,
): Promise<{ latest: ExactSnapshot; proposals: Proposal[]; prepared: PreparedPlan }> {
  const { run, context, approvals } = work;
  const { leased, clock, outcomes } = run;
  const prepared = await preparePlan(context, { snapshot, state: leased.state, approvals: approvals.current }, clock);
  await adoptState(work, prepared);

  const executor = new Executor(run, context, snapshot, new Deletions(run), approvals);
  // `executor.finish` takes a second snapshot, so reserve time for that.
  const stopAt = leased.lease.deadline.at - 3 * TIMING.cleanup.callTime - snapshotDuration;
  const proposals = await processCandidates(work, prepared, executor, stopAt);
  const latest = await executor.finish();

  const bindings = planBindings(executor.planInput(latest), clock.now());
  run.findings.push(...bindings.flatMap((binding) => findingsForBinding(binding, context.facts)));
  return {
    latest,
    prepared,
    proposals: [
      ...proposals.filter(({ id }) => outcomes.get(id) !== 'finished'),
      ...bindings.map((binding) => bindingProposalOf(binding, context.facts)),
    ],
  };
}
