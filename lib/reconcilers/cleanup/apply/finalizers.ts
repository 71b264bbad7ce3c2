import { uniq } from 'es-toolkit';
import { BINDING_FINALIZER } from '../../../controllers/profiles/lbc/objects.js';
import type { Finding } from '../../../findings/catalogue/index.js';
import { stackSubject } from '../../../findings/subject.js';
import { unlessForbidden } from '../../../kube/errors.js';
import type { Owner } from '../../../kube/model.js';
import { finalizersWithout, namesIn } from '../../../kube/model.js';
import type { WritePermit } from '../../../store/gate.js';
import { aboutStack } from '../../../store/journal.js';
import { count } from '../../../util/text.js';
import type { Candidate, DeletionBlocker } from '../model.js';
import { finalizerOf, resourceIdsOf, terminatingOwnersOf } from '../model.js';
import type { ClusterContext } from '../observe/cluster.js';
import { bindingIdOf, targetGroupNamedBy } from '../ownership/bindings.js';
import type { ExactSnapshot } from '../ownership/snapshot.js';
import { clusterTagFor, isOurs } from '../ownership/stacks.js';
import type { BindingDecision, PlanInput } from '../plan/model.js';
import { blockerFinding, refusalFinding } from '../report/blockers.js';
import type { CleanupRun } from '../run.js';
import type { RunApprovals } from './approvals.js';
import type { ClusterChanges } from './cluster-changes.js';

export const stillExists = (resourceIds: string[]): DeletionBlocker => ({
  transient: true,
  waitingFor: `the deletion of ${count(resourceIds.length, 'AWS resource')}`,
  reasons: resourceIds.map((id) => `${id} still exists`),
});

/** If `clusterTag` is wrong, our own stack looks like another cluster's, and removing the finalizer would leak it. */
async function stackUnderOtherClusterTag(
  { stack }: Candidate,
  { tagged }: ExactSnapshot,
  { facts, neighbours }: ClusterContext,
): Promise<DeletionBlocker | undefined> {
  const matches = tagged.filter((entry) => entry.stackId === stack.id && !isOurs(entry, facts.config));
  const ours = clusterTagFor(stack.id, facts.config);
  const unexplained: string[] = [];
  for (const tag of uniq(matches.flatMap(({ clusterTags }) => clusterTags)))
    if (tag === ours || !(await neighbours.usesTag(stack.id, tag))) unexplained.push(tag);
  const reasons = matches
    .filter(({ clusterTags }) => clusterTags.some((tag) => unexplained.includes(tag)))
    .map(
      ({ resource, clusterTags }) =>
        `${resource.id} has this stack's tag under cluster tag ${clusterTags.join(', ')}, not ${ours}; is clusterTag right?`,
    );
  return reasons.length > 0 ? { transient: false, reasons, cause: 'other-cluster-tag' } : undefined;
}

/** Returns why an object must keep the candidate's finalizer, or undefined if the finalizer is safe to remove. */
export async function whyKeepFinalizer(
  candidate: Candidate,
  object: Owner,
  snapshot: ExactSnapshot,
  context: ClusterContext,
): Promise<DeletionBlocker | undefined> {
  const { stack } = candidate;
  const mistagged = await stackUnderOtherClusterTag(candidate, snapshot, context);
  if (mistagged) return mistagged;

  const awaited = snapshot.candidates.filter((other) =>
    terminatingOwnersOf(other).some(({ uid }) => uid === object.uid),
  );
  // The cloud provider's single finalizer can cover several stacks.
  const left = awaited
    .filter((other) => other.type === 'stack' && other.stack.finalizer === stack.finalizer)
    .flatMap((other) => resourceIdsOf(other.stack));
  if (left.length > 0) return stillExists(left);

  const published = snapshot.inventory.regionLoadBalancers
    .filter(({ dnsName }) => namesIn(object.statusAddresses).includes(dnsName))
    .map(({ id }) => id);
  const keptByGroup = candidate.type === 'member' ? resourceIdsOf(stack) : [];
  // A live group's finalizer is removed last. Without it, the group's ALB in the Ingress's status would look like a
  // leak, and the object's other finalizers could never be removed.
  const others = awaited.filter((other) => other.stack.id !== stack.id);
  if (others.length > 0 && published.some((id) => keptByGroup.includes(id))) {
    const reasons = others.map(({ id }) => `the finalizer for ${id} must be removed first`);
    return { transient: true, waitingFor: "the object's other stacks to be deleted", reasons };
  }

  const explained = [...keptByGroup, ...awaited.flatMap((other) => resourceIdsOf(other.stack))];
  const reasons = published
    .filter((id) => !explained.includes(id))
    .map((id) => `${id} still has the DNS name that the object publishes`);
  return reasons.length > 0 ? { transient: false, reasons, cause: 'foreign-load-balancer' } : undefined;
}

/** Removes a terminating binding's finalizer. Returns true on success. */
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

/** Returns a finding if a run would fail to remove an object's finalizer, as far as a dry run can tell. */
export async function predictFinalizerFailure(
  candidate: Candidate,
  object: Owner,
  { context, input }: { context: ClusterContext; input: PlanInput },
): Promise<Finding | undefined> {
  const blocker = await whyKeepFinalizer(candidate, object, input.snapshot, context);
  if (blocker && !blocker.transient) return blockerFinding(stackSubject(candidate.id), blocker);
  // Webhooks answer a dry run as they would the real patch. If the caller gets permission denied, skip this check.
  const rest = finalizersWithout(object, finalizerOf(candidate.stack));
  const outcome = context.apiServer && (await unlessForbidden(context.apiServer.kube.dryRunFinalizers(object, rest)));
  return outcome?.result === 'refused' ? refusalFinding(input.cluster.config, object, outcome) : undefined;
}
