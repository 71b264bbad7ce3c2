import type { TargetGroupBinding } from '../../../kube/model.js';
import type { Approval } from '../../../store/approvals.js';
import type { Candidate, ClusterFacts } from '../model.js';
import type { ExactSnapshot } from '../ownership/snapshot.js';
import type { CleanupState } from '../state.js';
import type { Decision } from './decide.js';
import type { GuardEvidence } from './evidence.js';

/** Everything that a plan is made from, except the evidence that is read for each candidate. */
export interface PlanInput {
  cluster: ClusterFacts;
  snapshot: ExactSnapshot;
  /** Already advanced to this snapshot, with the circuit breaker checked. */
  state: CleanupState;
  /** By candidate id. */
  approvals: ReadonlyMap<string, Approval>;
}

/** A candidate, what was read about it, and what was decided. */
export interface EvaluatedCandidate<C extends Candidate = Candidate> {
  candidate: C;
  evidence: GuardEvidence;
  decision: Decision;
}

export const isOfType = <Type extends Candidate['type']>(
  evaluation: EvaluatedCandidate,
  type: Type,
): evaluation is EvaluatedCandidate<Extract<Candidate, { type: Type }>> => evaluation.candidate.type === type;

/** What was decided about a terminating TargetGroupBinding. `go` removes its finalizer. */
export interface BindingDecision extends Pick<Decision, 'step' | 'why' | 'approved'> {
  binding: TargetGroupBinding;
  /**
   * True when the target group still exists, or is not visible. Once the finalizer is removed, nothing deregisters the
   * targets.
   */
  leavesTargets: boolean;
  /** The binding's own approval, if it has a valid one. */
  approval?: Approval;
}
