import { compact, memoize, pick, uniq } from 'es-toolkit';
import { destinationsOf, loadBalancerNamesFor, plainAddress, plainDnsName } from '../../../aws/dns-names.js';
import type { CloudFrontOrigin, DnsRecord, LoadBalancer } from '../../../aws/model.js';
import type { ExternalDns } from '../../../controllers/external-dns.js';
import { externalDnsResourceFinder } from '../../../controllers/external-dns.js';
import { isGroup, RESOURCE_TAG } from '../../../controllers/profiles/lbc/objects.js';
import type { NamedObject, Owner } from '../../../kube/model.js';
import { idOf, labelOf, ROUTE_KINDS } from '../../../kube/model.js';
import { indexBy } from '../../../util/collections.js';
import type { DnsPointer, Stack } from '../model.js';
import { ownerKindOf } from './kinds/index.js';
import { dnsNamesPointedAtBy, isTerminating } from './relations.js';

// Follows DNS backwards from a load balancer, to every record and CloudFront origin that leads to it.

export interface Zone {
  id: string;
  records: DnsRecord[];
  /** Set for a zone in another account than the cluster. */
  account?: string;
}

type Origin = CloudFrontOrigin & Pick<Zone, 'account'>;

/** A name or an address that leads to a load balancer, and how. */
type Route = { key: string } & Pick<DnsPointer, 'address' | 'via'>;

/**
 * True when an external-dns resource name, such as ingress/shop/web, refers to the stack's owner or to a member of its
 * Ingress group.
 */
function isOwnerOf({ id, name, resources }: Stack, resource: string): boolean {
  const kind = ownerKindOf(id);
  const prefix = `${kind?.objectKind}/`.toLowerCase();
  if (!resource.startsWith(prefix)) return false;
  const objectId = resource.slice(prefix.length);
  if (!isGroup(name)) return objectId === (kind?.keyOf?.(name) ?? name);
  // Only the tags of a group's target groups still show which Ingresses were members.
  return resources.some(({ tags }) => tags[RESOURCE_TAG]?.startsWith(`${objectId}-`));
}

export const externalDnsNameOf = (object: NamedObject): string => `${object.kind}/${idOf(object)}`.toLowerCase();

/** Indexes all records and origins once, so that a lookup takes time proportional to the pointers that it finds. */
export class DnsGraph {
  private readonly recordsTo: Map<string, { zone: Zone; record: DnsRecord }[]>;
  private readonly originsTo: Map<string, Origin[]>;
  private readonly objectsTo: Map<string, Owner[]>;
  private readonly liveResources: Set<string>;
  private readonly names: Set<string>;
  private readonly resourceFinderFor = memoize((zone: Zone) =>
    externalDnsResourceFinder(zone.records, this.externalDns),
  );

  /** `owners` and `externalDns` are those of the stack's own cluster. */
  constructor(
    zones: Zone[],
    origins: Origin[],
    owners: Owner[],
    private readonly externalDns: ExternalDns[],
  ) {
    const all = zones.flatMap((zone) => zone.records.map((record) => ({ zone, record })));
    const live = owners.filter((object) => !isTerminating(object));
    this.names = new Set(all.map(({ record }) => plainDnsName(record.name)));
    this.recordsTo = indexBy(all, ({ record }) => uniq(destinationsOf(record).flatMap((name) => this.keysFor(name))));
    this.originsTo = indexBy(origins, ({ domainName, endpointArn }) => [
      ...this.keysFor(domainName),
      ...compact([endpointArn]),
    ]);
    this.objectsTo = indexBy(live, (object) => dnsNamesPointedAtBy(object).flatMap((name) => this.keysFor(name)));
    this.liveResources = new Set(live.map(externalDnsNameOf));
  }

  /**
   * `addresses` are the load balancer's IP addresses. `liveRoutes` has external-dns's name of every route, and is given
   * only for a Gateway's stack: external-dns makes a Gateway's records in the name of its routes.
   */
  pointersAt(
    stack: Stack,
    { id, dnsName: target }: LoadBalancer,
    addresses: string[],
    liveRoutes?: ReadonlySet<string>,
  ): DnsPointer[] {
    const routes: Route[] = [
      { key: target },
      ...[id, ...addresses.map(plainAddress)].map((key) => ({ key, address: key })),
    ];
    const followed = new Set(routes.map(({ key }) => key));
    const found = new Map<DnsRecord | CloudFrontOrigin, DnsPointer>();
    // A breadth-first search: the loop appends to `routes` while iterating over it.
    for (const { key, ...route } of routes) {
      for (const origin of this.originsTo.get(key) ?? [])
        if (!found.has(origin))
          found.set(origin, {
            source: 'cloudfront',
            target,
            ...route,
            ...pick(origin, ['distribution', 'vpcOriginId', 'account']),
          });
      for (const { zone, record } of this.recordsTo.get(key) ?? []) {
        const name = plainDnsName(record.name);
        if (!found.has(record))
          found.set(record, { ...this.pointerFor(stack, zone, record, liveRoutes), target, ...route });
        if (!followed.has(name)) routes.push({ key: name, via: name });
        followed.add(name);
      }
    }
    return [...found.values()];
  }

  private pointerFor(
    stack: Stack,
    zone: Zone,
    record: DnsRecord,
    liveRoutes?: ReadonlySet<string>,
  ): Omit<Extract<DnsPointer, { source: 'route53' }>, 'target'> {
    const { name, type, setIdentifier } = record;
    const resource = this.resourceFinderFor(zone)(record);
    const [user] = this.objectsTo.get(plainDnsName(name)) ?? [];
    const isOfVanishedRoute = (name: string): boolean =>
      liveRoutes?.has(name) === false && ROUTE_KINDS.some((kind) => name.startsWith(`${kind.toLowerCase()}/`));
    const keptByExternalDns =
      resource !== undefined &&
      (isOfVanishedRoute(resource) || (isOwnerOf(stack, resource) && !this.liveResources.has(resource)));
    return {
      source: 'route53',
      account: zone.account,
      zoneId: zone.id,
      name,
      type,
      setIdentifier,
      keptByExternalDns,
      usedBy: user && labelOf(user),
    };
  }

  /** Returns the index keys that a DNS name may resolve to: itself, a load balancer's name, or a wildcard record. */
  private keysFor(text: string): string[] {
    const name = plainAddress(text);
    if (this.names.has(name)) return [name];
    const labels = name.split('.');
    const wildcard = labels
      .map((_, index) => ['*', ...labels.slice(index + 1)].join('.'))
      .find((other) => this.names.has(other));
    // ELB's alternative names add one label in front. A subdomain of one of the account's records is not that record.
    const elbNames = loadBalancerNamesFor(name).filter((other) => !this.names.has(other));
    return [...elbNames, ...compact([wildcard])];
  }
}
