import type { TargetGroupBinding } from '../../../kube/model.js';
import type { Approval } from '../../../store/approvals.js';
import { hasOwnership, isObserveOnly } from '../model.js';
import {
  awaitsRelease,
  bindingIdOf,
  bindsTo,
  generatedBindings,
  isGenerated,
  isOverdue,
  isReleasable,
} from '../ownership/bindings.js';
import { stateOf } from '../state.js';
import { coversBinding } from './approvals.js';
import { mayApply } from './decide.js';
import type { BindingDecision, PlanInput } from './model.js';

type Verdict = Pick<BindingDecision, 'step' | 'why' | 'approved'>;

const WAIT_FOR_CONTROLLER: Verdict = {
  step: 'wait',
  why: 'its controller still has time to finish (stuckAfter)',
  approved: false,
};

/**
 * Decides about a binding whose target group is gone. The binding is released at once if its stack is being deleted or
 * a person approved, and otherwise after `stuckAfter`.
 */
function decideReleasable(
  binding: TargetGroupBinding,
  approval: Approval | undefined,
  input: PlanInput,
  now: number,
): Verdict {
  const { cluster, snapshot, state } = input;
  const { config, consent } = cluster;
  const owner = snapshot.candidates.find(
    ({ id, stack }) =>
      stateOf(state, id).deletion &&
      (!consent || consent.stacks.has(id)) &&
      generatedBindings(stack, [binding], snapshot.inventory.regionTargetGroups, config).length > 0,
  );
  const isOwnerApproved = owner && (consent || stateOf(state, owner.id).deletion?.approved);
  const approved = Boolean(approval || consent?.bindings.includes(binding.uid) || isOwnerApproved);
  if (!approved && !owner && !isOverdue(binding, config, now)) return WAIT_FOR_CONTROLLER;
  const allowed = mayApply({ approved }, config.cleanup.mode, { observeOnly: isObserveOnly(cluster) });
  return { step: allowed ? 'go' : 'observe', why: 'its target group is gone', approved };
}

const isDeletedWithStack = (binding: TargetGroupBinding, { snapshot, state }: PlanInput): boolean =>
  snapshot.candidates.some(
    (candidate) =>
      bindsTo(candidate.stack, binding) &&
      (stateOf(state, candidate.id).deletion ||
        (hasOwnership(candidate, 'stuck') && isGenerated(candidate.stack, binding))),
  );

/** Decides about each terminating binding, except those whose target group is about to be deleted with its stack. */
export function planBindings(input: PlanInput, now: number): BindingDecision[] {
  const { cluster, snapshot, approvals } = input;
  const { config, consent, incarnation } = cluster;
  return snapshot.objects.bindings.filter(awaitsRelease).flatMap((binding): BindingDecision[] => {
    const storedApproval =
      (consent?.bindings.includes(binding.uid) ?? true) ? approvals.get(bindingIdOf(binding)) : undefined;
    const approval =
      storedApproval && coversBinding(storedApproval, binding, incarnation, now) ? storedApproval : undefined;
    if (isReleasable(binding, snapshot.inventory.regionTargetGroups, config))
      return [{ binding, approval, leavesTargets: false, ...decideReleasable(binding, approval, input, now) }];
    if (isDeletedWithStack(binding, input)) return [];

    const about = { binding, leavesTargets: true };
    if (approval && !isObserveOnly(cluster)) {
      const why = `by approval of ${approval.by}; its targets stay registered`;
      return [{ ...about, step: 'go', why, approved: true, approval }];
    }
    if (!isOverdue(binding, config, now)) return [{ ...about, ...WAIT_FOR_CONTROLLER }];
    return [{ ...about, step: 'hold', why: 'its target group still exists', approved: false }];
  });
}
