import type { Cluster } from '../../../aws/model.js';
import { isInTransition } from '../../../aws/model.js';
import {
  asPredecessor,
  incarnationOf,
  isSameIncarnation,
  isSuccessor,
  isUnmatched,
} from '../../../config/incarnation.js';
import type { ClusterRecord } from '../../../store/records.js';
import { deleteRecord, putRecord, readRecord } from '../../../store/records.js';
import type { Change } from '../../../store/table.js';
import type { ClusterAccess, Job } from '../../run/platform.js';
import type { CleanupRun } from '../run.js';
import type { ClusterContext } from './cluster.js';
import { openCluster } from './cluster.js';
import type { ClusterRegistry } from './neighbours.js';

interface ClusterObservation {
  job: Job;
  record?: ClusterRecord;
  /** Not set if EKS has no cluster with this name, or was not called. */
  cluster?: Cluster;
  now: number;
}

/**
 * A cluster re-created in the same VPC inherits its predecessor's leftovers, since the tags are the same. If the new
 * cluster is in another VPC, the predecessor keeps a record of its own.
 */
function retire(record: ClusterRecord, successor: Cluster): Change[] {
  if (record.incarnation.vpcId === successor.vpcId) return [];
  return putRecord({ ...record, config: asPredecessor(record.config, record.incarnation) });
}

/** Returns the table writes that update the records of a cluster ARN to match what EKS reports now. */
function recordChanges({ job: { config, origin }, record, cluster, now }: ClusterObservation): Change[] {
  if (origin === 'operator') return [];
  if (config.hasSuccessor) return cluster?.vpcId && !isSuccessor(config, cluster) ? [deleteRecord(config)] : [];

  const isNewIncarnation = cluster?.vpcId && !(record && isSameIncarnation(record.incarnation, cluster));
  if (!isNewIncarnation || (!record && isInTransition(cluster)))
    return record && origin === 'parameter' ? putRecord({ ...record, config, configuredAt: now }) : [];

  const isEnrolled = origin === 'parameter' && !isUnmatched(config, cluster);
  const incarnation = incarnationOf(cluster);
  return [
    ...(record ? retire(record, cluster) : []),
    ...(isEnrolled ? putRecord({ config, incarnation, configuredAt: now }) : [deleteRecord(config)]),
    deleteRecord(asPredecessor(config, incarnation)),
  ];
}

/** Finds the cluster, and keeps its record up to date. Returns undefined if cleanup does not apply to the cluster. */
export async function openAndRecordCluster(
  run: CleanupRun,
  job: Job,
  access: ClusterAccess,
  registry: ClusterRegistry,
): Promise<ClusterContext | undefined> {
  const { config } = job;
  const now = run.clock.now();
  const record = await readRecord(run.table, config, now);
  // A command may still look at a cluster whose cleanup is off.
  const isOff = config.cleanup.mode === 'off' && job.origin !== 'operator';
  let cluster: Cluster | undefined;
  try {
    if (!isOff) cluster = await access.cloud.cluster(config.name);
  } finally {
    // Save even after a failure. Otherwise the record could keep `afterClusterDeletion` on after the parameter has
    // switched it off.
    await run.leased.save(recordChanges({ job, record, cluster, now }));
  }
  run.clusterTags = cluster?.tags;
  const context = isOff ? undefined : await openCluster(job, access, { cluster, record }, registry);
  run.hasOpenedCluster = true;
  return context;
}
