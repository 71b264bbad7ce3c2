import type { CleanupConfig } from '../../../../config/model.js';
import type { TargetGroupBinding } from '../../../../kube/model.js';
import type { Candidate, LeavingMember, StackCandidate } from '../../model.js';
import type { DetailName, StackDetails } from '../evidence.js';

/** What every guard is told, beside the details that it asks for. */
export interface GuardInput<C extends Candidate = Candidate> {
  candidate: C;
  bindings: TargetGroupBinding[];
  config: CleanupConfig;
  breakerHeld: boolean;
  /** The other clusters that claimed the stack when they were last asked. */
  claimedBefore: string[];
  /** What the controller said in earlier runs about refusing the deletion. Its Events last only an hour. */
  refusedBefore: string[];
  /** The stack's deletion has begun, and needs no second look at its backup. */
  isBackupSettled: boolean;
  now: number;
}

/** A check that can hold a stack, and its finalizer, back. */
export interface Guard<C extends Candidate, Needs extends DetailName = DetailName> {
  name: string;
  /** Whether an approval overrides it. */
  overridable: boolean;
  /** The details that `check` reads. Only these are fetched for it. */
  needs: Needs[];
  /** By default, a guard applies to every candidate. */
  appliesTo?(input: GuardInput<C>): boolean;
  /** Its reasons to hold the stack. None means that it passes. */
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

// These two let the compiler check that a guard reads no detail but those in `needs`.

export const stackGuard = <Needs extends DetailName = never>(
  guard: Guard<StackCandidate, Needs>,
): Guard<StackCandidate> => guard;

export const memberGuard = <Needs extends DetailName = never>(
  guard: Guard<LeavingMember, Needs>,
): Guard<LeavingMember> => guard;

/** Somebody deleted the owner on purpose, so the guards against a mistaken "ownerless" do not apply. */
export const deletionWasRequested = ({ terminatingOwners }: StackCandidate): boolean => terminatingOwners.length > 0;
