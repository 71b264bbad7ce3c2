import { CreateAccessEntryCommand, DescribeClusterCommand, EKSClient, paginateListClusters } from '@aws-sdk/client-eks';
import type { WithTimeout } from '../util/deadline.js';
import type { Session } from './client.js';
import { connect, listed, required } from './client.js';
import { codeOf } from './errors.js';
import type { Cluster } from './model.js';

export async function describeCluster(client: EKSClient, name: string): Promise<Cluster | undefined> {
  try {
    const { cluster } = await client.send(new DescribeClusterCommand({ name }));
    return {
      createdAt: required(cluster?.createdAt, 'createdAt').getTime(),
      status: required(cluster?.status, 'status'),
      vpcId: cluster?.resourcesVpcConfig?.vpcId ?? '',
      tags: cluster?.tags,
      endpoint: cluster?.endpoint,
      certificate:
        cluster?.certificateAuthority?.data && Buffer.from(cluster.certificateAuthority.data, 'base64').toString(),
    };
  } catch (error) {
    if (codeOf(error) === 'ResourceNotFound') return undefined;
    throw error;
  }
}

export const listClusterNames = (session: Session, withTimeout?: WithTimeout): Promise<string[]> =>
  listed(paginateListClusters({ client: connect(EKSClient, session, withTimeout) }, {}), 'clusters');

export async function createAccessEntry(
  session: Session,
  entry: { clusterName: string; principalArn: string; kubernetesGroups: string[] },
): Promise<'created' | 'exists'> {
  try {
    await connect(EKSClient, session).send(new CreateAccessEntryCommand(entry));
    return 'created';
  } catch (error) {
    if (codeOf(error) === 'ResourceInUse') return 'exists';
    throw error;
  }
}
