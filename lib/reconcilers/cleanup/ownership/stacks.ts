import { indexBy } from '../../../util/collections.js';
import type { OwnerKind, Part, Stack } from '../model.js';
import { OWNER_KINDS } from './kinds/index.js';

export interface Recognised {
  part: Part;
  kind: OwnerKind;
  name: string;
  clusterTags: string[];
}

export const stackId = (kind: OwnerKind, name: string): string => `${kind.id}:${name}`;

/** The resources that carry an owner tag of a kind we know, whichever cluster they name. */
export function recognise(parts: Part[]): Recognised[] {
  return parts.flatMap((part) => {
    for (const kind of OWNER_KINDS) {
      const found = kind.recognise(part, parts);
      if (found) return [{ part, kind, ...found }];
    }
    return [];
  });
}

/** A resource that two clusters both call their own is neither's to delete. */
export const isOurs = ({ clusterTags }: Recognised, clusterTag: string): boolean =>
  clusterTags.length === 1 && clusterTags[0] === clusterTag;

/**
 * Sorts our resources into stacks. `underWay` lists the resources of each deletion in progress: once an NLB of the
 * cloud provider is gone, nothing else ties its target groups to it.
 */
export function toStacks(
  recognised: Recognised[],
  clusterTag: string,
  underWay: Record<string, { resources: string[] }>,
): Stack[] {
  const pinned = new Map(
    Object.entries(underWay).flatMap(([id, { resources }]) => resources.map((resource) => [resource, id] as const)),
  );
  const idFor = ({ part, kind, name }: Recognised): string => {
    const former = emptyStack(pinned.get(part.id) ?? '');
    return former?.kind === kind && kind.keyOf?.(former.name) === name ? former.id : stackId(kind, name);
  };
  const byStack = indexBy(
    recognised.filter((entry) => isOurs(entry, clusterTag)),
    (entry) => [idFor(entry)],
  );
  return [...byStack].flatMap(([id, entries]) => {
    const stack = emptyStack(id);
    return stack ? [Object.assign(stack, { parts: entries.map(({ part }) => part) })] : [];
  });
}

export function emptyStack(id: string): Stack | undefined {
  const kind = OWNER_KINDS.find((candidate) => id.startsWith(`${candidate.id}:`));
  return kind && { id, kind, name: id.slice(kind.id.length + 1), parts: [] };
}
