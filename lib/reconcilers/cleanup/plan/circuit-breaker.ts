import { unique } from '../../../util/collections.js';
import { hasOwnership, loadBalancersOf } from '../model.js';
import type { EvidenceReader } from '../observe/stack-details.js';
import { hasDeletionProtection } from '../observe/stack-details.js';
import type { CleanupState } from '../state.js';
import { hasProtectiveTag } from './guards/protection.js';
import type { PlanInput } from './model.js';

/**
 * Many orphans at once suggest that we misread the cluster, so all of them are held. This must end before any
 * candidate is planned. It yields the state after each read, so that a run that reaches its deadline keeps its progress.
 * It throws if a read failed on which the verdict depends. Of the stacks with an absent owner, only those that it holds may then be planned.
 */
export async function* checkCircuitBreaker(
  { cluster, snapshot, state: initial }: Omit<PlanInput, 'approvals'>,
  reader: EvidenceReader,
): AsyncGenerator<CleanupState> {
  const { maxOrphans } = cluster.config.cleanup;
  let state = initial;
  const orphans = snapshot.candidates.filter((candidate) => {
    const { id, stack } = candidate;
    const nearlyDeleted = id in state.deletions && loadBalancersOf(stack).length === 0;
    const absent = hasOwnership(candidate, 'absent') && !(id in state.claimedBy);
    return absent && !nearlyDeleted && !stack.resources.some(hasProtectiveTag);
  });
  if (orphans.length <= maxOrphans) return;

  const errors: unknown[] = [];
  for (const { id, stack } of orphans.filter((orphan) => !initial.unprotected.includes(orphan.id))) {
    const evidence = await reader.read(stack, ['attributes']).catch((error: unknown) => void errors.push(error));
    if (!evidence || Object.values(evidence.details.attributes ?? {}).some(hasDeletionProtection)) continue;
    state = { ...state, unprotected: [...state.unprotected, id] };
    yield state;
  }
  const counted = orphans.filter(({ id }) => state.unprotected.includes(id));
  if (counted.length + errors.length <= maxOrphans) return;
  if (errors.length === 0 && counted.every(({ id }) => state.breakerHeld.includes(id))) return;

  // A stack that its controller deleted between our reads of AWS and the cluster looks ownerless too.
  // It must not count, since only an approval or a claim frees a stack that the breaker has held.
  const existing = new Set(await reader.stillExisting(counted.flatMap(({ stack }) => stack.resources)));
  const held = counted.filter(({ stack }) => stack.resources.some(({ id }) => existing.has(id))).map(({ id }) => id);
  if (held.length > maxOrphans) yield { ...state, breakerHeld: unique([...state.breakerHeld, ...held]) };
  // A stack that could not be read is not held, and must not slip past.
  if (errors.length > 0) throw errors[0];
}
