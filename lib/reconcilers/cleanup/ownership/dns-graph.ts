import { compact, memoize, uniq } from 'es-toolkit';
import { destinationsOf, loadBalancerNamesFor, plainAddress, plainDnsName } from '../../../aws/dns-names.js';
import type { CloudFrontOrigin, DnsRecord, LoadBalancer } from '../../../aws/model.js';
import { recordsManagedByExternalDns } from '../../../controllers/profiles/external-dns.js';
import { isGroup, RESOURCE_TAG } from '../../../controllers/profiles/lbc/objects.js';
import type { Owner } from '../../../kube/model.js';
import { idOf, labelOf } from '../../../kube/model.js';
import { indexBy } from '../../../util/collections.js';
import type { DnsPointer, Stack } from '../model.js';
import { ownerKindOf } from './kinds/index.js';
import { dnsNamesPointedAtBy, isTerminating } from './relations.js';

// Follows the account's DNS backwards from a load balancer, to every record and origin that leads there.

export interface Zone {
  id: string;
  records: DnsRecord[];
}

/** A name or an address that leads to a load balancer, and how. */
type Way = { key: string } & Pick<DnsPointer, 'address' | 'via'>;

/** Whether external-dns's name for an object, such as ingress/shop/web, is that of the stack's owner or of a member of its group. */
function isOwnerOf({ id, name, resources }: Stack, resource: string): boolean {
  const kind = ownerKindOf(id);
  const prefix = `${kind?.objectKind}/`.toLowerCase();
  if (!resource.startsWith(prefix)) return false;
  const objectId = resource.slice(prefix.length);
  if (!isGroup(name)) return objectId === (kind?.keyOf?.(name) ?? name);
  // Only a group's target groups still say who was in it.
  return resources.some(({ tags }) => tags[RESOURCE_TAG]?.startsWith(`${objectId}-`));
}

/** Indexes everything once, so that finding a load balancer's pointers costs no more than there are of them. */
export class DnsGraph {
  private readonly recordsTo: Map<string, { zone: Zone; record: DnsRecord }[]>;
  private readonly originsTo: Map<string, CloudFrontOrigin[]>;
  private readonly objectsTo: Map<string, Owner[]>;
  private readonly liveResources: Set<string>;
  private readonly names: Set<string>;
  private readonly keptIn = memoize((zone: Zone) => recordsManagedByExternalDns(zone.records));

  constructor(zones: Zone[], origins: CloudFrontOrigin[], owners: Owner[]) {
    const all = zones.flatMap((zone) => zone.records.map((record) => ({ zone, record })));
    const live = owners.filter((object) => !isTerminating(object));
    this.names = new Set(all.map(({ record }) => plainDnsName(record.name)));
    this.recordsTo = indexBy(all, ({ record }) => uniq(destinationsOf(record).flatMap((name) => this.keysFor(name))));
    this.originsTo = indexBy(origins, ({ domainName, endpointArn }) => [
      ...this.keysFor(domainName),
      ...compact([endpointArn]),
    ]);
    this.objectsTo = indexBy(live, (object) => dnsNamesPointedAtBy(object).flatMap((name) => this.keysFor(name)));
    this.liveResources = new Set(live.map((object) => `${object.kind}/${idOf(object)}`.toLowerCase()));
  }

  /** `addresses` are the load balancer's IP addresses. */
  pointersAt(stack: Stack, { id, dnsName: target }: LoadBalancer, addresses: string[]): DnsPointer[] {
    const ways: Way[] = [
      { key: target },
      ...[id, ...addresses.map(plainAddress)].map((key) => ({ key, address: key })),
    ];
    const followed = new Set(ways.map(({ key }) => key));
    const found = new Map<DnsRecord | CloudFrontOrigin, DnsPointer>();
    // `ways` grows as it is walked.
    for (const { key, ...way } of ways) {
      for (const origin of this.originsTo.get(key) ?? [])
        if (!found.has(origin))
          found.set(origin, { source: 'cloudfront', target, ...way, distribution: origin.distribution });
      for (const { zone, record } of this.recordsTo.get(key) ?? []) {
        const name = plainDnsName(record.name);
        if (!found.has(record)) found.set(record, { ...this.pointerFor(stack, zone, record), target, ...way });
        if (!followed.has(name)) ways.push({ key: name, via: name });
        followed.add(name);
      }
    }
    return [...found.values()];
  }

  private pointerFor(
    stack: Stack,
    zone: Zone,
    record: DnsRecord,
  ): Omit<Extract<DnsPointer, { source: 'route53' }>, 'target'> {
    const { name, type, setIdentifier } = record;
    const resource = this.keptIn(zone).get(record);
    const [user] = this.objectsTo.get(plainDnsName(name)) ?? [];
    const keptByExternalDns = resource !== undefined && isOwnerOf(stack, resource) && !this.liveResources.has(resource);
    return {
      source: 'route53',
      zoneId: zone.id,
      name,
      type,
      setIdentifier,
      keptByExternalDns,
      usedBy: user && labelOf(user),
    };
  }

  /** What a name may stand for: itself, a load balancer under one of ELB's other names, or a wildcard record. */
  private keysFor(text: string): string[] {
    const name = plainAddress(text);
    if (this.names.has(name)) return [name];
    const labels = name.split('.');
    const wildcard = labels
      .map((_, index) => ['*', ...labels.slice(index + 1)].join('.'))
      .find((other) => this.names.has(other));
    // ELB's other names have one more label in front. A name under one of the account's records is not that record.
    const ofElb = loadBalancerNamesFor(name).filter((other) => !this.names.has(other));
    return [...ofElb, ...compact([wildcard])];
  }
}
