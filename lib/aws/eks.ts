import {
  CreateAccessEntryCommand,
  DescribeAccessEntryCommand,
  DescribeClusterCommand,
  EKSClient,
  paginateListClusters,
} from '@aws-sdk/client-eks';
import { parseDuration } from '../config/duration.js';
import type { WithTimeout } from '../util/deadline.js';
import type { Session } from './client.js';
import { collectPages, connect, required } from './client.js';
import { unlessCode } from './errors.js';
import type { Cluster } from './model.js';

export async function describeCluster(client: EKSClient, name: string): Promise<Cluster | undefined> {
  const reply = await unlessCode(client.send(new DescribeClusterCommand({ name })), 'ResourceNotFound');
  if (!reply) return undefined;
  const { createdAt, status, resourcesVpcConfig, tags, endpoint, certificateAuthority, kubeApiServerConfig } =
    reply.cluster ?? {};
  return {
    createdAt: required(createdAt, 'createdAt').getTime(),
    status: required(status, 'status'),
    vpcId: resourcesVpcConfig?.vpcId ?? '',
    tags,
    endpoint,
    eventTtl: parseDuration(kubeApiServerConfig?.eventTtl ?? ''),
    certificate: certificateAuthority?.data && Buffer.from(certificateAuthority.data, 'base64').toString(),
  };
}

export const listClusterNames = (session: Session, withTimeout?: WithTimeout): Promise<string[]> =>
  collectPages(paginateListClusters({ client: connect(EKSClient, session, withTimeout) }, {}), 'clusters');

/** Creates the entry unless it exists, and returns the Kubernetes groups that the entry has. */
export async function createAccessEntry(
  session: Session,
  entry: { clusterName: string; principalArn: string; kubernetesGroups: string[] },
): Promise<string[]> {
  const client = connect(EKSClient, session);
  const { clusterName, principalArn } = entry;
  const { accessEntry } =
    (await unlessCode(client.send(new CreateAccessEntryCommand(entry)), 'ResourceInUse')) ??
    (await client.send(new DescribeAccessEntryCommand({ clusterName, principalArn })));
  return accessEntry?.kubernetesGroups ?? [];
}
