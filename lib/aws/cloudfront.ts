import { CloudFrontClient, ListVpcOriginsCommand, paginateListDistributions } from '@aws-sdk/client-cloudfront';
import { collect } from '../util/collections.js';
import type { WithTimeout } from '../util/deadline.js';
import type { Session } from './client.js';
import { connect, required } from './client.js';
import type { CloudFrontOrigin } from './model.js';

/** Maps each VPC origin's id to the ARN that it is bound to. The SDK has no paginator for this call. */
async function readVpcOrigins(client: CloudFrontClient): Promise<Map<string | undefined, string | undefined>> {
  const arns = new Map<string | undefined, string | undefined>();
  let Marker: string | undefined;
  do {
    const { VpcOriginList } = await client.send(new ListVpcOriginsCommand({ Marker }));
    const { Items = [], IsTruncated, NextMarker } = required(VpcOriginList, 'VpcOriginList');
    for (const { Id, OriginEndpointArn } of Items) arns.set(Id, OriginEndpointArn);
    Marker = IsTruncated ? required(NextMarker, 'NextMarker') : undefined;
  } while (Marker);
  return arns;
}

/** The origins of all the account's distributions, and all its VPC origins, which can be shared with other accounts. */
export async function readOrigins(session: Session, withTimeout: WithTimeout): Promise<CloudFrontOrigin[]> {
  const client = connect(CloudFrontClient, session, withTimeout);
  const origins = await collect(paginateListDistributions({ client }, {}), ({ DistributionList }) =>
    (required(DistributionList, 'DistributionList').Items ?? []).flatMap(({ Id, Origins }) =>
      required(Origins?.Items, 'Origins').map(({ DomainName = '', VpcOriginConfig }) => ({
        distribution: required(Id, 'Id'),
        domainName: DomainName,
        vpcOriginId: VpcOriginConfig?.VpcOriginId,
      })),
    ),
  );
  const arns = await readVpcOrigins(client);
  const used = new Set(origins.map(({ vpcOriginId }) => vpcOriginId));
  return [
    ...origins.map((origin) => ({ ...origin, endpointArn: origin.vpcOriginId && arns.get(origin.vpcOriginId) })),
    ...[...arns]
      .filter(([id]) => !used.has(id))
      .map(([vpcOriginId, endpointArn]) => ({ vpcOriginId, domainName: '', endpointArn })),
  ];
}
