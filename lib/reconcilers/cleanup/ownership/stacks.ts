import type { ClusterConfig } from '../../../config/model.js';
import { indexBy } from '../../../util/collections.js';
import type { Resource, Stack } from '../model.js';
import { OWNER_KINDS, ownerKindOf } from './kinds/index.js';
import type { OwnerKind } from './kinds/owner-kind.js';

/** A resource whose tags name a stack of a kind that we know, in any cluster. */
export interface TaggedResource {
  resource: Resource;
  stackId: string;
  clusterTags: string[];
}

export const stackIdOf = (kind: OwnerKind, name: string): string => `${kind.id}:${name}`;

export function recognise(resources: Resource[]): TaggedResource[] {
  return resources.flatMap((resource) => {
    for (const kind of OWNER_KINDS) {
      const found = kind.recognise(resource, resources);
      if (found) return [{ resource, stackId: stackIdOf(kind, found.name), clusterTags: found.clusterTags }];
    }
    return [];
  });
}

/** The two names that a cluster's controllers use in tags. */
export type ClusterNames = Pick<ClusterConfig, 'name' | 'clusterTag'>;

/** Returns the cluster tag that this cluster's controllers put on the stack with this id. */
export const clusterTagFor = (stackId: string, { name, clusterTag }: ClusterNames): string =>
  ownerKindOf(stackId)?.tagsWithEksName ? name : clusterTag;

/** True when the resource has our cluster tag and no other. If two clusters own a resource, neither may delete it. */
export const isOurs = ({ stackId, clusterTags }: TaggedResource, cluster: ClusterNames): boolean =>
  clusterTags.length === 1 && clusterTags[0] === clusterTagFor(stackId, cluster);

/** Returns undefined when the id belongs to no known OwnerKind. */
export function stackWithId(id: string, resources: Resource[] = []): Stack | undefined {
  const kind = ownerKindOf(id);
  if (!kind) return undefined;
  const name = id.slice(kind.id.length + 1);
  const { lifetime = 'owner' } = kind;
  return {
    id,
    kind: kind.id,
    name,
    owner: kind.describeOwner(name),
    lifetime,
    finalizer: kind.finalizer?.(name),
    resources,
  };
}

/** The key under which a stack's related objects are indexed. */
export function indexKeyOf(stackId: string): string {
  const kind = ownerKindOf(stackId);
  return kind?.keyOf ? stackIdOf(kind, kind.keyOf(stackId.slice(kind.id.length + 1))) : stackId;
}

/** Groups the resources that have our cluster tag into stacks. */
export function toStacks(
  tagged: TaggedResource[],
  cluster: ClusterNames,
  deletions: ReadonlyMap<string, { resources: string[] }> = new Map(),
): Stack[] {
  // Once a cloud provider's NLB is gone, the tags of its target groups name only the Service.
  // The deletion that is under way still knows which stack they belong to.
  const beingDeletedWith = new Map(
    [...deletions].flatMap(([id, { resources }]) => resources.map((resource) => [resource, id] as const)),
  );
  const idFor = ({ resource, stackId }: TaggedResource): string => {
    const formerId = beingDeletedWith.get(resource.id);
    return formerId && indexKeyOf(formerId) === stackId ? formerId : stackId;
  };
  const byStack = indexBy(
    tagged.filter((entry) => isOurs(entry, cluster)),
    (entry) => [idFor(entry)],
  );
  return [...byStack].flatMap(
    ([id, entries]) =>
      stackWithId(
        id,
        entries.map(({ resource }) => resource),
      ) ?? [],
  );
}
