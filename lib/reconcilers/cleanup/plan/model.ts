import type { Binding } from '../../../kube/model.js';
import type { Approval } from '../../../store/approvals.js';
import type { Candidate, ClusterFacts, LeavingMember, StackCandidate } from '../model.js';
import type { Snapshot } from '../observe/snapshot.js';
import type { DetailName, Evidence } from '../observe/stack-details.js';
import type { CleanupState } from '../state.js';
import type { Decision } from './decide.js';

/** All that a plan is made from, but for the evidence that is read for each candidate. */
export interface PlanInput {
  cluster: ClusterFacts;
  snapshot: Snapshot;
  /** Already advanced to this snapshot, with the circuit breaker checked. */
  state: CleanupState;
  /** By candidate id. */
  approvals: ReadonlyMap<string, Approval>;
  /** Costly details to read for every stack, ready to go or not, because a command shows them. */
  shown?: DetailName[];
}

/** A candidate, what was read about it, and what was decided. */
export interface Evaluation<C extends Candidate = Candidate> {
  candidate: C;
  evidence: Evidence;
  decision: Decision;
}

/** `observe` would be deleted or released, were the warden allowed to. */
export type CandidateItem =
  | ({ type: 'delete-stack' } & Evaluation<StackCandidate>)
  | ({ type: 'release-member' } & Evaluation<LeavingMember>)
  | ({ type: 'observe' | 'wait' | 'hold' } & Evaluation);

/** A terminating TargetGroupBinding. To release an object is to remove its finalizer. */
export interface BindingItem {
  /** `hold-binding`: its target group still exists, so only an approval releases it. */
  type: 'release-binding' | 'observe-binding' | 'hold-binding';
  binding: Binding;
  approved: boolean;
  /** The approval on which it is released although its target group still exists. */
  approval?: Approval;
}

/** A candidate whose evidence could not be read. */
interface FailedItem {
  type: 'failed';
  candidate: Candidate;
  error: unknown;
}

/** One step of a cleanup plan, as plain data. */
export type PlanItem = CandidateItem | BindingItem | FailedItem;
