import { BINDING_FINALIZER } from '../../../controllers/profiles/lbc/objects.js';
import type { WritePermit } from '../../../store/gate.js';
import { aboutStack } from '../../../store/journal.js';
import { bindingIdOf, targetGroupNamedBy } from '../ownership/bindings.js';
import type { BindingDecision } from '../plan/model.js';
import type { CleanupRun } from '../run.js';
import type { RunApprovals } from './approvals.js';
import type { ClusterChanges } from './cluster-changes.js';

/** Removes a terminating binding's finalizer. Returns whether it did. */
export async function releaseBinding(
  { binding, approval, leavesTargets }: BindingDecision,
  permit: WritePermit,
  { run, approvals, changes }: { run: CleanupRun; approvals: RunApprovals; changes: ClusterChanges },
): Promise<boolean> {
  const id = bindingIdOf(binding);
  await approvals.recheck(id);
  if (approval && !approvals.current.has(id)) return false;
  const entry = approval && {
    event: 'releasing' as const,
    subject: aboutStack(id),
    decidedBy: `approval of ${approval.by}`,
    reason: approval.reason,
    evidence: leavesTargets ? [`the targets of ${targetGroupNamedBy(binding)} stay registered`] : [],
  };
  const writeJournal = entry && ((): Promise<void> => run.leased.save(run.journal.entry(entry)));
  if ((await changes.removeFinalizer(permit, binding, BINDING_FINALIZER, writeJournal)) !== 'done') return false;
  run.unsavedChanges.push(...(await approvals.drop(id)));
  return true;
}
