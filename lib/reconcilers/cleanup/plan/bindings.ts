import type { Binding } from '../../../kube/model.js';
import { modeAllows } from '../../../store/gate.js';
import type { Candidate } from '../model.js';
import { hasOwnership, isObserveOnly } from '../model.js';
import {
  awaitsRelease,
  bindingIdOf,
  bindsTo,
  generatedBindings,
  isGenerated,
  isOverdue,
  releasableBindings,
} from '../ownership/bindings.js';
import { coversBinding } from './approvals.js';
import type { BindingItem, PlanInput } from './model.js';

/** Those whose target group is gone are released: at once if their stack is being deleted, otherwise after `stuckAfter`. */
function planReleasable({ cluster, snapshot, state: { deletions } }: PlanInput, now: number): BindingItem[] {
  const { config, consent } = cluster;
  const { regionTargetGroups } = snapshot.inventory;
  const beingDeleted = snapshot.candidates.filter(({ id }) => id in deletions && (!consent || consent.stacks.has(id)));
  return releasableBindings(snapshot.objects.bindings, regionTargetGroups, config).flatMap((binding): BindingItem[] => {
    const owner = beingDeleted.find(
      ({ stack }) => generatedBindings(stack, [binding], regionTargetGroups ?? [], config).length > 0,
    );
    const approved = Boolean(
      consent?.bindings.includes(binding.uid) || (owner && (consent || deletions[owner.id]?.approved)),
    );
    if (!approved && !owner && !isOverdue(binding, config, now)) return [];
    const allowed = modeAllows({ mode: config.cleanup.mode, approved }) && !isObserveOnly(cluster);
    return [{ type: allowed ? 'release-binding' : 'observe-binding', binding, approved }];
  });
}

/** The terminating bindings whose target group still exists, or cannot be seen, and is not about to go with its stack. */
export function heldBindings({ cluster, snapshot: { objects, inventory, candidates }, state }: PlanInput): Binding[] {
  const { regionTargetGroups } = inventory;
  const terminating = regionTargetGroups ? objects.bindings.filter(awaitsRelease) : [];
  const releasable = releasableBindings(terminating, regionTargetGroups, cluster.config);
  const goesWith = (binding: Binding, candidate: Candidate): boolean =>
    bindsTo(candidate.stack, binding) &&
    (candidate.id in state.deletions || (hasOwnership(candidate, 'stuck') && isGenerated(candidate.stack, binding)));
  return terminating.filter(
    (binding) => !releasable.includes(binding) && !candidates.some((candidate) => goesWith(binding, candidate)),
  );
}

/** Without its finalizer, nobody deregisters such a binding's targets. So it takes an approval. */
function planHeld(input: PlanInput, now: number): BindingItem[] {
  const { config, consent, incarnation } = input.cluster;
  return heldBindings(input).flatMap((binding): BindingItem[] => {
    const approval = input.approvals.get(bindingIdOf(binding));
    const isApproved = approval && coversBinding(approval, binding, incarnation, now);
    if (isApproved && !isObserveOnly(input.cluster) && (consent?.bindings.includes(binding.uid) ?? true))
      return [{ type: 'release-binding', binding, approved: true, approval }];
    return isOverdue(binding, config, now) ? [{ type: 'hold-binding', binding, approved: false }] : [];
  });
}

export const planBindings = (input: PlanInput, now: number): BindingItem[] => [
  ...planReleasable(input, now),
  ...planHeld(input, now),
];
