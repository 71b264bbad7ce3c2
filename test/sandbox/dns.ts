import { randomUUID } from 'node:crypto';

export const aliasTo = (DNSName) => ({
  Type: 'A',
  AliasTarget: { DNSName, HostedZoneId: 'Z32O12XQLNTSW2', EvaluateTargetHealth: false },
});

export const valued = (Type, Value) => ({ Type, TTL: 60, ResourceRecords: [{ Value }] });

/** The value of a TXT ownership record of external-dns. */
export const ownedBy = (resource, owner = 'prod') =>
  valued('TXT', `"heritage=external-dns,external-dns/owner=${owner},external-dns/resource=${resource}"`);

/** The zone example.com and the CloudFront distributions of one account. */
export class Dns {
  distributions = [];

  constructor(route53, cloudFront) {
    Object.assign(this, { route53, cloudFront });
  }

  async change(Action, records) {
    const { route53 } = this;
    this.zoneId ??= (
      await route53.createHostedZone({ Name: 'example.com', CallerReference: randomUUID() })
    ).HostedZone.Id;
    const Changes = records.map((ResourceRecordSet) => ({ Action, ResourceRecordSet }));
    await route53.changeResourceRecordSets({ HostedZoneId: this.zoneId, ChangeBatch: { Changes } });
    return records;
  }

  add = (...records) => this.change('CREATE', records);
  remove = (...records) => this.change('DELETE', records);

  async addDistribution(DomainName) {
    const { Distribution, ETag } = await this.cloudFront.createDistribution({
      DistributionConfig: {
        CallerReference: randomUUID(),
        Comment: '',
        Enabled: false,
        Origins: {
          Quantity: 1,
          Items: [
            {
              Id: 'web',
              DomainName,
              CustomOriginConfig: { HTTPPort: 80, HTTPSPort: 443, OriginProtocolPolicy: 'http-only' },
            },
          ],
        },
        DefaultCacheBehavior: { TargetOriginId: 'web', ViewerProtocolPolicy: 'allow-all' },
      },
    });
    this.distributions.push({ Id: Distribution.Id, IfMatch: ETag });
    return Distribution.Id;
  }

  async clear() {
    const { route53, cloudFront, zoneId } = this;
    for (const distribution of this.distributions) await cloudFront.deleteDistribution(distribution);
    if (!zoneId) return;
    const { ResourceRecordSets } = await route53.listResourceRecordSets({ HostedZoneId: zoneId, MaxItems: 1000 });
    const added = ResourceRecordSets.filter(({ Type }) => !['NS', 'SOA'].includes(Type));
    if (added.length > 0) await this.remove(...added);
    await route53.deleteHostedZone({ Id: zoneId });
  }
}
