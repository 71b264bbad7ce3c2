import { CloudFrontClient, paginateListDistributions } from '@aws-sdk/client-cloudfront';
import { collect } from '../util/collections.js';
import type { WithTimeout } from '../util/deadline.js';
import type { Session } from './client.js';
import { connect, required } from './client.js';
import type { CloudFrontOrigin } from './model.js';

/** The origins of all the account's distributions. A VPC origin has its load balancer's DNS name too. */
export function readOrigins(session: Session, withTimeout: WithTimeout): Promise<CloudFrontOrigin[]> {
  const pages = paginateListDistributions({ client: connect(CloudFrontClient, session, withTimeout) }, {});
  return collect(pages, ({ DistributionList }) =>
    (required(DistributionList, 'DistributionList').Items ?? []).flatMap(({ Id, Origins }) =>
      required(Origins?.Items, 'Origins').map(({ DomainName = '' }) => ({
        distribution: required(Id, 'Id'),
        domainName: DomainName,
      })),
    ),
  );
}
