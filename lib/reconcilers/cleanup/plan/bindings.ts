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

const IN_TIME: Verdict = { step: 'wait', why: 'its controller still has time to finish (stuckAfter)', approved: false };

/** A binding whose target group is gone is released: at once if its stack is being deleted, otherwise after `stuckAfter`. */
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
  if (!approved && !owner && !isOverdue(binding, config, now)) return IN_TIME;
  const allowed = mayApply({ approved }, config.cleanup.mode, { observeOnly: isObserveOnly(cluster) });
  return { step: allowed ? 'go' : 'observe', why: 'its target group is gone', approved };
}

const goesWithItsStack = (binding: TargetGroupBinding, { snapshot, state }: PlanInput): boolean =>
  snapshot.candidates.some(
    (candidate) =>
      bindsTo(candidate.stack, binding) &&
      (stateOf(state, candidate.id).deletion ||
        (hasOwnership(candidate, 'stuck') && isGenerated(candidate.stack, binding))),
  );

/** A decision for each terminating binding, but for those whose target group is about to go with its stack. */
export function planBindings(input: PlanInput, now: number): BindingDecision[] {
  const { cluster, snapshot, approvals } = input;
  const { config, consent, incarnation } = cluster;
  return snapshot.objects.bindings.filter(awaitsRelease).flatMap((binding): BindingDecision[] => {
    const onFile = (consent?.bindings.includes(binding.uid) ?? true) ? approvals.get(bindingIdOf(binding)) : undefined;
    const approval = onFile && coversBinding(onFile, binding, incarnation, now) ? onFile : undefined;
    if (isReleasable(binding, snapshot.inventory.regionTargetGroups, config))
      return [{ binding, approval, leavesTargets: false, ...decideReleasable(binding, approval, input, now) }];
    if (goesWithItsStack(binding, input)) return [];

    const about = { binding, leavesTargets: true };
    if (approval && !isObserveOnly(cluster)) {
      const why = `by approval of ${approval.by}; its targets stay registered`;
      return [{ ...about, step: 'go', why, approved: true, approval }];
    }
    if (!isOverdue(binding, config, now)) return [{ ...about, ...IN_TIME }];
    return [{ ...about, step: 'hold', why: 'its target group still exists', approved: false }];
  });
}
