import { uniq } from 'es-toolkit';
import type { Owner } from '../../../kube/model.js';
import { idOf } from '../../../kube/model.js';
import type { Candidate, Claim, ClusterObjects, Ownership, Stack } from '../model.js';
import { OWNER_KINDS, ownerKindOf } from './kinds/index.js';
import type { Related } from './relations.js';
import { isTerminating, relationFinder } from './relations.js';
import { stackIdOf, stackWithId } from './stacks.js';

export const isLiveOwner = ({ relation }: Claim): boolean => relation === 'holds' || relation === 'owns';

function ownershipOf(claims: Claim[], terminatingOwners: Owner[], whyUnknown: string | undefined): Ownership {
  if (claims.some(isLiveOwner)) return 'live';
  if (whyUnknown) return 'unknown';
  if (claims.some(({ relation }) => relation !== 'namesake')) return 'claimed';
  if (terminatingOwners.length > 0) return 'stuck';
  return claims.length > 0 ? 'superseded' : 'absent';
}

function candidatesFor(stack: Stack, related: Related[], cluster: ClusterObjects): Candidate[] {
  const { id } = stack;
  const claims = related.filter(({ object }) => !isTerminating(object));
  const terminatingRelated = related.filter(({ object }) => isTerminating(object));
  const terminatingOwners = terminatingRelated
    .filter(({ relation }) => relation === 'holds')
    .map(({ object }) => object);
  if (terminatingOwners.length > 0 && claims.some(isLiveOwner))
    return terminatingOwners.map((member) => ({ type: 'member', id: `${id}#${idOf(member)}`, stack, member, claims }));

  const [unread] = cluster.unread;
  const whyUnknown = unread ? `a read has failed: ${unread.why}` : ownerKindOf(id)?.whyUnknown?.(stack, cluster);
  const ownership = ownershipOf(claims, terminatingOwners, whyUnknown);
  const allTerminating = terminatingRelated.map(({ object }) => object);
  return [{ type: 'stack', id, stack, ownership, claims, terminatingOwners, allTerminating, whyUnknown }];
}

interface ClassifyOptions {
  clusterDeleted: boolean;
  /** The ids of the stacks whose deletion is under way. */
  beingDeleted?: string[];
}

/**
 * Determines who owns each stack. A stack with no AWS resources left is still a candidate while a terminating object
 * waits for it or its deletion is under way.
 */
export function classify(
  stacks: Stack[],
  cluster: ClusterObjects,
  { clusterDeleted, beingDeleted = [] }: ClassifyOptions,
): Candidate[] {
  const waitedFor = cluster.owners
    .filter(isTerminating)
    .flatMap((object) =>
      OWNER_KINDS.flatMap((kind) => kind.stacksWithFinalizerOn(object).map((name) => stackIdOf(kind, name))),
    );
  const existing = new Set(stacks.map(({ id }) => id));
  const emptied = uniq([...waitedFor, ...beingDeleted])
    .filter((id) => !existing.has(id))
    .flatMap((id) => stackWithId(id) ?? []);
  const relatedTo = relationFinder(cluster);

  return [...stacks, ...emptied].flatMap((stack) => {
    const withoutObjects = (ownership: Ownership): Candidate[] => [
      { type: 'stack', id: stack.id, stack, ownership, claims: [], terminatingOwners: [], allTerminating: [] },
    ];
    if (stack.lifetime === 'managed') return withoutObjects('managed');
    if (clusterDeleted) return withoutObjects('cluster-gone');
    if (stack.lifetime === 'cluster') return withoutObjects('live');
    return candidatesFor(stack, relatedTo(stack), cluster);
  });
}
