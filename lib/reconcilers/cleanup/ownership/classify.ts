import type { Owner } from '../../../kube/model.js';
import { idOf, isIgnored, namesIn } from '../../../kube/model.js';
import { indexBy, unique } from '../../../util/collections.js';
import type { Case, Claim, ClusterObjects, Situation, Stack } from '../model.js';
import { loadBalancersOf } from '../model.js';
import { OWNER_KINDS } from './kinds/index.js';
import { emptyStack, stackId } from './stacks.js';

/** An ignored object is never written to, so it stays an owner even while it terminates. */
const isTerminating = (object: Owner): boolean => object.deletedAt !== undefined && !isIgnored(object);

function situationOf(claims: Claim[], terminating: Owner[], unknown: string | undefined): Situation {
  if (claims.some(({ how }) => how === 'holds' || how === 'owns')) return terminating.length > 0 ? 'leaving' : 'live';
  if (unknown) return 'unknown';
  if (claims.some(({ how }) => how !== 'namesake')) return 'claimed';
  if (terminating.length > 0) return 'stuck';
  return claims.length > 0 ? 'superseded' : 'absent';
}

/** Finds who is tied to a stack, without a pass over every object for each stack. */
function claimFinder(cluster: ClusterObjects): (stack: Stack) => Claim[] {
  const byKey = indexBy(cluster.owners, (object) =>
    OWNER_KINDS.flatMap((kind) => unique(kind.keysOf(object, cluster)).map((key) => stackId(kind, key))),
  );
  // An ExternalName Service that points at the load balancer depends on it as much as one that publishes it.
  const byName = indexBy(cluster.owners, (object) =>
    namesIn([...object.published, { hostname: object.kind === 'Service' ? object.externalName : undefined }]),
  );
  return (stack) => {
    const { kind, name } = stack;
    const related = byKey.get(stackId(kind, kind.keyOf?.(name) ?? name)) ?? [];
    const publishers = new Set(loadBalancersOf(stack).flatMap(({ dnsName }) => byName.get(dnsName) ?? []));
    const ties = new Map(
      related.map((object) => [object, kind.tie(name, object, { cluster, publishes: publishers.has(object) })]),
    );
    return unique([...related, ...publishers]).flatMap((object): Claim[] => {
      const tie = ties.get(object);
      const how = publishers.has(object) && (tie === undefined || tie === 'namesake') ? 'publishes' : tie;
      return how ? [{ object, how }] : [];
    });
  };
}

/**
 * Says for each stack who owns it. Stacks of which nothing is left in AWS are included while a finalizer waits for them
 * or their deletion is `underWay`. `gone` means that EKS no longer knows the cluster.
 */
export function toCases(stacks: Stack[], cluster: ClusterObjects, underWay: string[], gone: boolean): Case[] {
  const awaited = cluster.owners
    .filter(isTerminating)
    .flatMap((object) => OWNER_KINDS.flatMap((kind) => kind.heldBy(object).map((name) => stackId(kind, name))));
  const existing = new Set(stacks.map(({ id }) => id));
  const empty = unique([...awaited, ...underWay]).flatMap((id) => (existing.has(id) ? [] : (emptyStack(id) ?? [])));
  const claimsOn = claimFinder(cluster);

  return [...stacks, ...empty].flatMap((stack): Case[] => {
    const { id, kind } = stack;
    const bare = { id, stack, terminating: [], claims: [] };
    if (kind.lifetime === 'managed') return [{ ...bare, situation: 'managed' }];
    if (gone) return [{ ...bare, situation: 'cluster-gone' }];
    if (kind.lifetime === 'cluster') return [{ ...bare, situation: 'live' }];

    const tied = claimsOn(stack);
    const terminating = tied
      .filter(({ object, how }) => how === 'holds' && isTerminating(object))
      .map(({ object }) => object);
    // A terminating object that has lost the finalizer owns nothing any more, though its annotation can still protect.
    const claims = tied.filter(({ object }) => !isTerminating(object));
    const unknown = kind.unknown?.(stack, cluster);
    const situation = situationOf(claims, terminating, unknown);
    if (situation === 'leaving')
      return terminating.map((member) => ({
        id: `${id}#${idOf(member)}`,
        stack,
        situation,
        claims,
        terminating: [member],
      }));
    return [
      {
        id,
        stack,
        situation,
        claims,
        terminating,
        unknown,
        departing: tied.map(({ object }) => object).filter(isTerminating),
      },
    ];
  });
}
