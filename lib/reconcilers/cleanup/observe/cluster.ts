import { ClusterNotFoundError } from '../../../aws/errors.js';
import type { CloudReader, CloudWriter, Cluster } from '../../../aws/model.js';
import { incarnationOf, isSuccessor } from '../../../config/incarnation.js';
import type { ClusterConfig } from '../../../config/model.js';
import { CLUSTER_NAME } from '../../../config/schema.js';
import type { WriteGate } from '../../../store/gate.js';
import { PauseWatch } from '../../../store/pauses.js';
import type { ClusterRecord } from '../../../store/records.js';
import type { ClusterAccess, Job, KubeAccess } from '../../run/platform.js';
import { notFoundError, requireMatched, requireNoTransition } from '../../run/skipped-clusters.js';
import type { ClusterFacts, ClusterObjects } from '../model.js';
import type { ClusterRegistry } from './neighbours.js';
import { Neighbours } from './neighbours.js';
import { readObjects } from './objects.js';

/** The cluster that a cleanup run is for, with its clients. For a deleted cluster, only the VPC is left to read. */
export interface ClusterContext {
  facts: ClusterFacts;
  record?: ClusterRecord;
  cloud: CloudReader;
  cloudGate: WriteGate<CloudWriter>;
  /** Not set when the cluster is deleted. */
  apiServer?: KubeAccess;

  readObjects(): Promise<ClusterObjects>;
  neighbours: Neighbours;
  pause: PauseWatch;
}

/**
 * Returns no objects, after checking that the cluster has not been re-created. A cluster with the same name in another
 * VPC is a different cluster.
 */
async function readDeletedCluster(cloud: CloudReader, config: ClusterConfig): Promise<ClusterObjects> {
  if (ownCluster(await cloud.cluster(config.name), config))
    throw new Error(`cluster ${config.name} was re-created during the run`);
  return { owners: [], bindings: [], classes: [], classGroups: new Map(), hasGatewayApi: true, unread: [] };
}

const ownCluster = (named: Cluster | undefined, config: ClusterConfig): Cluster | undefined =>
  named && !isSuccessor(config, named) ? named : undefined;

/**
 * Builds the context for a run. `named` is the cluster that EKS has under the job's name. Returns undefined if the
 * cluster still exists but has no parameter, since it is then no longer ours to clean.
 */
export async function openCluster(
  { config, origin, tagPeers, vpcId: givenVpc, sweep, consent, isSinglePass }: Job,
  access: ClusterAccess,
  { cluster: named, record }: { cluster?: Cluster; record?: ClusterRecord },
  registry: ClusterRegistry,
): Promise<ClusterContext | undefined> {
  const { cloud, cloudGate } = access;
  const cluster = ownCluster(named, config);
  if (cluster && origin === 'record') return undefined;
  if (cluster) requireMatched(config, cluster);
  // A wrong name, region or account looks just like a deleted cluster. Only a record of the cluster, or a VPC that the
  // operator names, tells the two apart.
  const knownVpc = record?.incarnation.vpcId ?? givenVpc;
  const mayBeDeleted = config.cleanup.afterClusterDeletion || origin === 'operator';
  if (!cluster && !(mayBeDeleted && knownVpc))
    throw origin === 'operator' ? new ClusterNotFoundError(config.arn) : notFoundError(config, record);
  // A person may sweep a cluster whose deletion hangs.
  if (cluster && origin !== 'operator') requireNoTransition(cluster);
  const vpcId = cluster ? cluster.vpcId : knownVpc;
  if (!vpcId) throw new Error(`EKS names no VPC for cluster ${config.name}`);

  const sharesTagWith: string[] = [];
  for (const name of tagPeers.filter((peer) => CLUSTER_NAME.test(peer))) {
    if ((await cloud.cluster(name))?.vpcId === vpcId) sharesTagWith.push(name);
  }
  const apiServer = cluster && access.connectKube(cluster);
  const incarnation = cluster
    ? incarnationOf(cluster)
    : { createdAt: record?.incarnation.createdAt ?? 0, vpcId, deleted: true as const };
  const pause = await new PauseWatch(registry, config).refresh();
  const facts = {
    whyPaused: pause.why,
    pauseEndsAt: pause.endsAt,
    config,
    vpcId,
    deleted: !cluster,
    neverSeen: !cluster && !record,
    incarnation,

    sharesTagWith,
    sweep,
    consent,
    isSinglePass,
  };
  return {
    facts,
    record,
    pause,
    neighbours: new Neighbours(facts, access, registry, cluster ? undefined : named),
    cloud,
    cloudGate,
    apiServer,
    readObjects: () => (apiServer ? readObjects(apiServer.kube) : readDeletedCluster(cloud, config)),
  };
}
