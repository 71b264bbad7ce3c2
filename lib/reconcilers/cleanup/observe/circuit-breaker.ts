import { hasOwnership, hasProtectiveTag, loadBalancersOf } from '../model.js';
import { hasDeletionProtection } from '../plan/evidence.js';
import type { PlanInput } from '../plan/model.js';
import type { CleanupState } from '../state.js';
import { stateOf, withCandidate } from '../state.js';
import type { EvidenceReader } from './evidence-reader.js';

/** If `errors` is not empty, a read failed and the breaker has no verdict. `state` still has what was learned. */
interface BreakerResult {
  state: CleanupState;
  errors: unknown[];
}

/** Holds all orphans if there are more than `maxOrphans`: that many at once suggests that we misread the cluster. */
export async function checkCircuitBreaker(
  { cluster, snapshot, state: before }: Omit<PlanInput, 'approvals'>,
  reader: EvidenceReader,
): Promise<BreakerResult> {
  const { maxOrphans } = cluster.config.cleanup;
  let state = before;
  const orphans = snapshot.candidates.filter((candidate) => {
    const { deletion, claimedBy } = stateOf(state, candidate.id);
    const isNearlyDeleted = deletion && loadBalancersOf(candidate.stack).length === 0;
    const isAbsent = hasOwnership(candidate, 'absent') && !claimedBy;
    return isAbsent && !isNearlyDeleted && !candidate.stack.resources.some(hasProtectiveTag);
  });
  if (orphans.length <= maxOrphans) return { state, errors: [] };

  const errors: unknown[] = [];
  const noteError = (error: unknown): undefined => void errors.push(error);
  for (const { id, stack } of orphans.filter((orphan) => !stateOf(before, orphan.id).isUnprotected)) {
    const evidence = await reader.read(stack, ['attributes']).catch(noteError);
    if (evidence && !Object.values(evidence.details.attributes ?? {}).some(hasDeletionProtection))
      state = withCandidate(state, id, { isUnprotected: true });
  }
  const counted = orphans.filter(({ id }) => stateOf(state, id).isUnprotected);
  if (counted.length + errors.length <= maxOrphans) return { state, errors: [] };
  if (counted.every(({ id }) => stateOf(state, id).isHeldByBreaker)) return { state, errors };

  // A stack that its controller deleted between our reads of AWS and the cluster looks ownerless too. Such a stack must
  // not count, since only an approval or a claim ends the breaker's hold.
  const existing = new Set(
    await reader.stillExisting(counted.flatMap(({ stack }) => stack.resources)).catch(noteError),
  );
  const held = counted.filter(({ stack }) => stack.resources.some(({ id }) => existing.has(id)));
  if (held.length > maxOrphans) for (const { id } of held) state = withCandidate(state, id, { isHeldByBreaker: true });
  return { state, errors };
}
