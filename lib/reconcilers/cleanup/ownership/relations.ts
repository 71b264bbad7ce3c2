import { compact, uniq } from 'es-toolkit';
import { loadBalancerNamesFor } from '../../../aws/dns-names.js';
import { externalDnsTargetsOf } from '../../../controllers/external-dns.js';
import type { Owner, TargetGroupBinding } from '../../../kube/model.js';
import { isIgnored, namesIn } from '../../../kube/model.js';
import { indexBy } from '../../../util/collections.js';
import type { ClusterObjects, Relation, Stack } from '../model.js';
import { loadBalancersOf } from '../model.js';
import { OWNER_KINDS, ownerKindOf } from './kinds/index.js';
import { indexKeyOf, stackIdOf } from './stacks.js';

/** A Kubernetes object, live or terminating, and how it is related to a stack. */
export interface Related {
  object: Owner;
  relation: Relation;
}

/** False for an ignored object: the warden never writes to it, so it stays an owner even while it terminates. */
export const isTerminating = (object: Owner | TargetGroupBinding): boolean =>
  object.terminatingSince !== undefined && !isIgnored(object);

/**
 * Returns the DNS names that an object sends its clients to. The object depends on them as much as a publisher does.
 */
export const dnsNamesPointedAtBy = (object: Owner): string[] => [
  ...compact([object.kind === 'Service' ? object.externalName : undefined]),
  ...externalDnsTargetsOf(object),
];

/** Finds the objects that publish or point at one of a stack's DNS names. */
export function publisherFinder({ owners }: ClusterObjects): (stack: Pick<Stack, 'resources'>) => Related[] {
  const byDnsName = indexBy(owners, (object) =>
    [...namesIn(object.statusAddresses), ...dnsNamesPointedAtBy(object)].flatMap(loadBalancerNamesFor),
  );
  return (stack) =>
    uniq(loadBalancersOf(stack).flatMap(({ dnsName }) => byDnsName.get(dnsName) ?? [])).map((object) => ({
      object,
      relation: 'publishes',
    }));
}

/** Finds the objects that are related to a stack in any way. Uses an index, to avoid scanning all objects per stack. */
export function relationFinder(cluster: ClusterObjects): (stack: Stack) => Related[] {
  const byKey = indexBy(cluster.owners, (object) =>
    OWNER_KINDS.flatMap((kind) => uniq(kind.keysOf(object, cluster)).map((key) => stackIdOf(kind, key))),
  );
  const publishersOf = publisherFinder(cluster);
  return (stack) => {
    const publishers = publishersOf(stack);
    const publisherUids = new Set(publishers.map(({ object }) => object.uid));
    const related = new Map<string, Related>();
    for (const object of byKey.get(indexKeyOf(stack.id)) ?? []) {
      const publishes = publisherUids.has(object.uid);
      const relation = ownerKindOf(stack.id)?.relation(stack.name, object, { cluster, publishes });
      if (relation) related.set(object.uid, { object, relation });
    }
    for (const publisher of publishers) {
      const known = related.get(publisher.object.uid)?.relation ?? 'namesake';
      if (known === 'namesake') related.set(publisher.object.uid, publisher);
    }
    return [...related.values()];
  };
}
