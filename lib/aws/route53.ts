import {
  ListResourceRecordSetsCommand,
  type ListResourceRecordSetsRequest,
  paginateListHostedZones,
  type ResourceRecordSet,
  Route53Client,
} from '@aws-sdk/client-route-53';
import type { WithTimeout } from '../util/deadline.js';
import type { Clock } from '../util/time.js';
import type { Session } from './client.js';
import { collectPages, connect, required } from './client.js';
import { unlessGone } from './errors.js';
import type { DnsRecord, HostedZone } from './model.js';
import { pacingMiddleware, ROUTE_53_RATE } from './rate-limit.js';

function toRecord({ Name, Type, SetIdentifier, AliasTarget, ResourceRecords = [] }: ResourceRecordSet): DnsRecord {
  const values = ResourceRecords.map(({ Value = '' }) => Value);
  return {
    name: required(Name, 'Name'),
    type: required(Type, 'Type'),
    setIdentifier: SetIdentifier,
    target: AliasTarget?.DNSName ?? (Type === 'CNAME' ? values[0] : undefined),
    values,
  };
}

export class Route53 {
  private readonly client: Route53Client;

  constructor(session: Session, withTimeout: WithTimeout, clock: Clock) {
    this.client = connect(Route53Client, session, withTimeout);
    this.client.middlewareStack.add(pacingMiddleware(clock, ROUTE_53_RATE), { step: 'deserialize' });
  }

  async hostedZones(): Promise<HostedZone[]> {
    const zones = await collectPages(paginateListHostedZones({ client: this.client }, {}), 'HostedZones');
    return zones.map(({ Id, Name }) => ({
      id: required(Id, 'Id').replace('/hostedzone/', ''),
      name: required(Name, 'Name'),
    }));
  }

  /** A zone that was deleted since it was listed has no records. */
  async records(HostedZoneId: string, name?: string): Promise<DnsRecord[]> {
    const records: DnsRecord[] = [];
    // The SDK has no paginator for this call, whose pagination cursor has three parts.
    let position: Partial<ListResourceRecordSetsRequest> = { StartRecordName: name };
    for (;;) {
      const page = await unlessGone(
        this.client.send(new ListResourceRecordSetsCommand({ ...position, HostedZoneId, MaxItems: 300 })),
      );
      if (!page) return [];
      const found = required(page.ResourceRecordSets, 'ResourceRecordSets').map(toRecord);
      records.push(...found.filter((record) => name === undefined || record.name === name));
      if (!page.IsTruncated || (name !== undefined && page.NextRecordName !== name)) return records;
      position = {
        StartRecordName: required(page.NextRecordName, 'NextRecordName'),
        StartRecordType: page.NextRecordType,
        StartRecordIdentifier: page.NextRecordIdentifier,
      };
    }
  }
}
