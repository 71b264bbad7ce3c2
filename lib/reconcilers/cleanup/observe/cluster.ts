import { ClusterNotFoundError } from '../../../aws/errors.js';
import type { Cloud } from '../../../aws/model.js';
import type { ClusterConfig } from '../../../config/model.js';
import { CLUSTER_NAME } from '../../../config/schema.js';
import type { Kube } from '../../../kube/model.js';
import type { ClusterRecord } from '../../../store/records.js';
import type { Access, Consent, Job } from '../../platform.js';
import type { ClusterObjects } from '../model.js';
import { NO_OBJECTS, readObjects } from './inventory.js';

/** Where a cleanup takes place: a live cluster, or the VPC of one that is gone. */
export interface Site {
  config: ClusterConfig;
  cloud: Cloud;
  /** Absent when EKS no longer knows the cluster. */
  kube?: Kube;
  vpcId: string;
  createdAt: number;
  /** Changes when the cluster is deleted or re-created, which restarts every clock and approval. */
  incarnation: string;
  /** The other clusters in the VPC that use the same cluster tag. */
  sharedWith: string[];
  /** Only an operator's word says that the cluster ever existed. */
  neverSeen: boolean;
  consent?: Consent;
  readObjects(): Promise<ClusterObjects>;
}

/** Returns nothing for a cluster that lives on without a parameter: it is no longer the warden's business. */
export async function locate(
  { config, origin, tagPeers, vpcId: givenVpc, consent }: Job,
  access: Access,
  record: ClusterRecord | undefined,
): Promise<Site | undefined> {
  const { cloud } = access;
  const cluster = await cloud.cluster(config.name);
  if (cluster && origin === 'record') return undefined;
  // A wrong name, region or account looks just like a deleted cluster. Only a record of having seen it tells them apart.
  const knownVpc = record?.vpcId ?? givenVpc;
  if (!cluster && !(config.cleanup.afterClusterDeletion && knownVpc)) throw new ClusterNotFoundError(config.arn);
  const vpcId = cluster ? cluster.vpcId : knownVpc;
  if (!vpcId) throw new Error(`EKS names no VPC for cluster ${config.name}`);

  const sharedWith: string[] = [];
  for (const name of tagPeers.filter((peer) => CLUSTER_NAME.test(peer))) {
    if ((await cloud.cluster(name))?.vpcId === vpcId) sharedWith.push(name);
  }
  const kube = cluster && (await access.kube(cluster));
  const createdAt = cluster?.createdAt ?? record?.createdAt ?? 0;
  async function confirmGone(): Promise<ClusterObjects> {
    if (await cloud.cluster(config.name)) throw new Error(`cluster ${config.name} was re-created during the run`);
    return NO_OBJECTS;
  }
  return {
    config,
    cloud,
    kube,
    vpcId,
    createdAt,
    incarnation: `${cluster ? 'live' : 'gone'}-${createdAt}`,
    sharedWith,
    neverSeen: !cluster && !record,
    consent,
    readObjects: kube ? () => readObjects(kube) : confirmGone,
  };
}
