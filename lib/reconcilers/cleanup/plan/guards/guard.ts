import type { CleanupConfig } from '../../../../config/model.js';
import type { TargetGroupBinding } from '../../../../kube/model.js';
import type { Candidate, LeavingMember, StackCandidate } from '../../model.js';
import type { DetailName, StackDetails } from '../evidence.js';

/** The input that every guard gets, in addition to the details that it asks for. */
export interface GuardInput<C extends Candidate = Candidate> {
  candidate: C;
  bindings: TargetGroupBinding[];
  config: CleanupConfig;
  breakerHeld: boolean;
  /** The stack's cluster tag, if that is not the cluster's own EKS name. Another cluster may then use it too. */
  sharableTag?: string;
  /** The other clusters that claimed the stack when they were last asked. */
  claimedBefore: string[];
  /** The controller's refusals as earlier runs stored them, since Kubernetes Events last only an hour. */
  refusedBefore: string[];
  /** True when the stack's deletion has begun, and its backup need not be checked again. */
  isBackupSettled: boolean;
  now: number;
}

/** A check that can block the deletion of a stack and the removal of its finalizer. */
export interface Guard<C extends Candidate, Needs extends DetailName = DetailName> {
  name: string;
  /** Whether an approval overrides the guard. */
  overridable: boolean;
  /** The details that `check` reads. No others are fetched for this guard. */
  needs: Needs[];
  /** By default, a guard applies to every candidate. */
  appliesTo?(input: GuardInput<C>): boolean;
  /** Returns the reasons to hold the stack. An empty list means that the guard passes. */
  check(input: GuardInput<C>, details: Pick<StackDetails, NoInfer<Needs>>): string[];
}

/** A guard that did not pass. */
export interface Hold {
  guard: string;
  overridable: boolean;
  reasons: string[];
  /** The guard could not run, because AWS denied a read. */
  denied?: true;
}

// `stackGuard` and `memberGuard` let the compiler check that a guard reads only the details in its `needs`.

export const stackGuard = <Needs extends DetailName = never>(
  guard: Guard<StackCandidate, Needs>,
): Guard<StackCandidate> => guard;

export const memberGuard = <Needs extends DetailName = never>(
  guard: Guard<LeavingMember, Needs>,
): Guard<LeavingMember> => guard;

/**
 * True when somebody deleted the owner on purpose. The guards against mistaking a stack for an orphan then do not
 * apply.
 */
export const deletionWasRequested = ({ terminatingOwners }: StackCandidate): boolean => terminatingOwners.length > 0;
