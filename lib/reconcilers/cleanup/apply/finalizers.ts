import type { Owner } from '../../../kube/model.js';
import { namesIn } from '../../../kube/model.js';
import { count } from '../../../util/text.js';
import type { Blocker, Candidate } from '../model.js';
import { loadBalancersOf, resourceIdsOf, waitingObjectsOf } from '../model.js';
import type { Snapshot } from '../observe/snapshot.js';
import { isOurs } from '../ownership/stacks.js';

export const stillExists = (resourceIds: string[]): Blocker => ({
  transient: true,
  waitingFor: `the deletion of ${count(resourceIds.length, 'AWS resource')}`,
  reasons: resourceIds.map((id) => `${id} still exists`),
});

/** If `clusterTag` is wrong, our own stack looks like another cluster's, and removing the finalizer would leak it. */
function stackUnderOtherClusterTag(
  { stack }: Candidate,
  { tagged }: Snapshot,
  clusterTag: string,
): Blocker | undefined {
  const reasons = tagged
    .filter((entry) => entry.stackId === stack.id && !isOurs(entry, clusterTag))
    .map(
      ({ resource, clusterTags }) =>
        `${resource.id} has this stack's tag under cluster tag ${clusterTags.join(', ')}, not ${clusterTag}; is clusterTag right?`,
    );
  return reasons.length > 0 ? { transient: false, reasons } : undefined;
}

/**
 * The proof before a finalizer is removed: what, in a snapshot from ELB, shows that the object still has something in
 * AWS that only this finalizer stands for. Nothing means that it may go.
 */
export function whyKeepFinalizer(
  candidate: Candidate,
  object: Owner,
  snapshot: Snapshot,
  clusterTag: string,
): Blocker | undefined {
  const { stack } = candidate;
  const mistagged = stackUnderOtherClusterTag(candidate, snapshot, clusterTag);
  if (mistagged) return mistagged;

  const awaited = snapshot.candidates.filter((other) => waitingObjectsOf(other).some(({ uid }) => uid === object.uid));
  // One finalizer of the cloud provider can stand for several stacks.
  const left = awaited
    .filter((other) => other.type === 'stack' && other.stack.finalizer === stack.finalizer)
    .flatMap((other) => resourceIdsOf(other.stack));
  if (left.length > 0) return stillExists(left);

  const published = loadBalancersOf(snapshot.inventory)
    .filter(({ dnsName }) => namesIn(object.published).includes(dnsName))
    .map(({ id }) => id);
  const keptByGroup = candidate.type === 'member' ? resourceIdsOf(stack) : [];
  // The group's finalizer explains why the object's address still exists. Were it removed first, the check at the end
  // of this function would hold the object's other finalizers for ever.
  const others = awaited.filter((other) => other.stack.id !== stack.id);
  if (others.length > 0 && published.some((id) => keptByGroup.includes(id))) {
    const reasons = others.map(({ id }) => `its finalizer for ${id} goes first`);
    return { transient: true, waitingFor: "the object's other stacks to be deleted", reasons };
  }

  const explained = [...keptByGroup, ...awaited.flatMap((other) => resourceIdsOf(other.stack))];
  const reasons = published
    .filter((id) => !explained.includes(id))
    .map((id) => `${id} still has the DNS name that the object publishes`);
  return reasons.length > 0 ? { transient: false, reasons } : undefined;
}
