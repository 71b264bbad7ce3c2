import type { Candidate, Claim, ClusterObjects, NeighbourAnswers, Stack } from '../model.js';
import { needsDecision, terminatingOwnersOf } from '../model.js';
import { bindsTo } from './bindings.js';
import { isLiveOwner } from './classify.js';
import { isTerminating, publisherFinder, relationFinder } from './relations.js';

/** Another cluster in the VPC. */
export interface NeighbourCluster {
  name: string;
  /** True when the neighbour's controller would assign our stacks to its objects of the same name or group. */
  sharesClusterTag: boolean;
}

/** Finds a neighbour's claims on a stack. Finalizers and groups mean something only under the same cluster tag. */
export function neighbourClaimFinder(
  { name, sharesClusterTag }: NeighbourCluster,
  objects: ClusterObjects,
): (stack: Stack) => Claim[] {
  const relatedTo = sharesClusterTag ? relationFinder(objects) : publisherFinder(objects);
  return (stack) => {
    const bindings = objects.bindings
      .filter((binding) => bindsTo(stack, binding))
      .map((object): Claim => ({ object, relation: 'binds' }));
    return [...relatedTo(stack), ...bindings]
      .filter(({ object, relation }) => relation !== 'namesake' && !isTerminating(object))
      .map((claim) => ({ ...claim, neighbour: name }));
  };
}

/** Returns the candidate with the neighbours' claims added. */
export function withNeighbourClaims(candidate: Candidate, answers: NeighbourAnswers | undefined): Candidate {
  if (candidate.type !== 'stack' || !answers?.claims.length || !needsDecision(candidate)) return candidate;
  const own = candidate.claims.filter(({ neighbour }) => neighbour === undefined);
  return { ...candidate, ownership: 'claimed', claims: [...own, ...answers.claims] };
}

/** True when the stack has our cluster tag, but is a live stack of another cluster that uses the same tag. */
export const isNeighboursOwn = (candidate: Candidate): boolean =>
  terminatingOwnersOf(candidate).length === 0 &&
  candidate.claims.some((claim) => claim.neighbour !== undefined && isLiveOwner(claim));
