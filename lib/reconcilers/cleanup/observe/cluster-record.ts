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

interface Sighting {
  job: Job;
  record?: ClusterRecord;
  /** Not set if EKS knows no cluster of the name, or was not asked. */
  cluster?: Cluster;
  now: number;
}

/**
 * A cluster that was created again in the same VPC inherits what its predecessor left, since the tags are the same.
 * In another VPC it does not, so the predecessor keeps a record of its own.
 */
function retire(record: ClusterRecord, successor: Cluster): Change[] {
  if (record.incarnation.vpcId === successor.vpcId) return [];
  return putRecord({ ...record, config: asPredecessor(record.config, record.incarnation) });
}

/** The changes that bring the records of a cluster's ARN up to what EKS says now. */
function recordChanges({ job: { config, origin }, record, cluster, now }: Sighting): Change[] {
  if (origin === 'operator') return [];
  if (config.hasSuccessor) return cluster?.vpcId && !isSuccessor(config, cluster) ? [deleteRecord(config)] : [];

  const isAnother = cluster?.vpcId && !(record && isSameIncarnation(record.incarnation, cluster));
  if (!isAnother || (!record && isInTransition(cluster)))
    return record && origin === 'parameter' ? putRecord({ ...record, config, configuredAt: now }) : [];

  const isEnrolled = origin === 'parameter' && !isUnmatched(config, cluster);
  const incarnation = incarnationOf(cluster);
  return [
    ...(record ? retire(record, cluster) : []),
    ...(isEnrolled ? putRecord({ config, incarnation, configuredAt: now }) : [deleteRecord(config)]),
    deleteRecord(asPredecessor(config, incarnation)),
  ];
}

/** Finds the cluster, and keeps its record up to date. Returns undefined when there is no cleaning to do. */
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
    // Also after a failure. Otherwise `afterClusterDeletion` could stay on in the record after the parameter has switched it off.
    await run.leased.save(recordChanges({ job, record, cluster, now }));
  }
  const context = isOff ? undefined : await openCluster(job, access, { cluster, record }, registry);
  run.hasOpenedCluster = true;
  return context;
}
