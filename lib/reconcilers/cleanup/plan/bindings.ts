import type { Binding } from '../../../kube/model.js';
import { modeAllows } from '../../../store/gate.js';
import type { Site } from '../observe/cluster.js';
import type { Survey } from '../observe/snapshot.js';
import { generatedBindings, isOverdue, releasableBindings } from '../ownership/bindings.js';
import type { CleanupMemory } from '../state.js';

export interface Release {
  binding: Binding;
  /** `observe` would go, in enforce mode and with a cluster tag of its own. */
  step: 'go' | 'observe';
  approved: boolean;
}

/** The terminating bindings to release: those of a stack that is being deleted at once, any other after `stuckAfter`. */
export function planReleases(
  { objects, inventory: { targetGroups }, cases }: Survey,
  { config, consent, sharedWith }: Pick<Site, 'config' | 'consent' | 'sharedWith'>,
  { deletions }: CleanupMemory,
  now: number,
): Release[] {
  const underWay = cases.filter(({ id }) => id in deletions && (!consent || consent.stacks.includes(id)));
  return releasableBindings(objects.bindings, targetGroups, config).flatMap((binding): Release[] => {
    const owner = underWay.find(
      ({ stack }) => generatedBindings(stack, [binding], targetGroups ?? [], config).length > 0,
    );
    const approved = Boolean(consent?.bindings.includes(binding.uid) || (owner && deletions[owner.id]?.approved));
    if (!approved && !owner && !isOverdue(binding, config, now)) return [];
    const allowed = modeAllows(config.cleanup.mode, approved) && sharedWith.length === 0;
    return [{ binding, approved, step: allowed ? 'go' : 'observe' }];
  });
}
