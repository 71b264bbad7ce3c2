import { modeAllows } from '../../../store/gate.js';
import { generatedBindings, isOverdue, releasableBindings } from '../ownership/bindings.js';
import type { BindingItem, PlanInput } from './model.js';

/** The terminating bindings to release: at once if their stack is being deleted, otherwise after `stuckAfter`. */
export function planBindings({ cluster, snapshot, state: { deletions } }: PlanInput, now: number): BindingItem[] {
  const { config, consent, sharesTagWith } = cluster;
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
    const allowed = modeAllows({ mode: config.cleanup.mode, approved }) && sharesTagWith.length === 0;
    return [{ type: allowed ? 'release-binding' : 'observe-binding', binding, approved }];
  });
}
