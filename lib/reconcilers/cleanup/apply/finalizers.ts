import type { Owner } from '../../../kube/model.js';
import { namesIn } from '../../../kube/model.js';
import type { Case, Part } from '../model.js';
import type { Survey } from '../observe/snapshot.js';
import { isOurs, stackId } from '../ownership/stacks.js';
import type { Obstacle } from './delete-stack.js';

/** What, in a full survey, still stands between a terminating object and the removal of this case's finalizer. */
export function whyNotGone(
  { stack, situation }: Case,
  object: Owner,
  { recognised, inventory, cases }: Survey,
  clusterTag: string,
): Obstacle | undefined {
  const elsewhere = recognised.filter(
    (entry) => stackId(entry.kind, entry.name) === stack.id && !isOurs(entry, clusterTag),
  );
  if (elsewhere.length > 0) {
    const reasons = elsewhere.map(
      ({ part, clusterTags }) =>
        `${part.id} has this stack's tag under cluster tag ${clusterTags.join(', ')}, not ${clusterTag}; is clusterTag right?`,
    );
    return { passing: false, reasons };
  }
  const waitsFor = cases.filter(({ terminating }) => terminating.some(({ uid }) => uid === object.uid));
  // One finalizer of the cloud provider can stand for several stacks.
  const sameFinalizer = waitsFor.filter(
    (other) =>
      other.situation !== 'leaving' &&
      other.stack.kind.finalizer?.(other.stack.name) === stack.kind.finalizer?.(stack.name),
  );
  const left = sameFinalizer.flatMap((other) => other.stack.parts);
  if (left.length > 0) return { passing: true, reasons: left.map(({ id }) => `${id} still exists`) };

  const isPublished = ({ loadBalancer }: Part): boolean =>
    loadBalancer !== undefined && namesIn(object.published).includes(loadBalancer.dnsName);
  // Only this finalizer accounts for the name that the object publishes. Without it, the others could never go.
  const others = waitsFor.filter((other) => other.stack !== stack);
  if (situation === 'leaving' && others.length > 0 && stack.parts.some(isPublished))
    return { passing: true, reasons: others.map(({ id }) => `its finalizer for ${id} goes first`) };

  // A load balancer that another of the object's finalizers stands for, or that the group keeps, is accounted for.
  const accounted = new Set(
    [...(situation === 'leaving' ? [stack] : []), ...waitsFor.map((other) => other.stack)].flatMap(
      ({ parts }) => parts,
    ),
  );
  const published = inventory.parts.filter((part) => isPublished(part) && !accounted.has(part));
  return published.length > 0
    ? { passing: false, reasons: published.map(({ id }) => `${id} still has the DNS name that the object publishes`) }
    : undefined;
}
