import type { Cluster } from '../../../aws/model.js';
import { isInTransition } from '../../../aws/model.js';
import { isUnmatched } from '../../../config/identity.js';
import type { ClusterRecord } from '../../../store/records.js';
import { deleteRecord, putRecord } from '../../../store/records.js';
import type { Change } from '../../../store/table.js';
import type { Job } from '../../run/platform.js';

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
  if (record.vpcId === successor.vpcId) return [];
  return putRecord({ ...record, config: { ...record.config, formerVpc: record.vpcId } });
}

/** The changes that bring the records of a cluster's ARN up to what EKS says now. */
export function recordChanges({ job: { config, origin }, record, cluster, now }: Sighting): Change[] {
  if (origin === 'operator') return [];
  if (config.formerVpc) return cluster?.vpcId === config.formerVpc ? [deleteRecord(config)] : [];

  const isAnother = cluster?.vpcId && (cluster.createdAt !== record?.createdAt || cluster.vpcId !== record.vpcId);
  if (!isAnother || (!record && isInTransition(cluster)))
    return record && origin === 'parameter' ? putRecord({ ...record, config, configuredAt: now }) : [];

  const isEnrolled = origin === 'parameter' && !isUnmatched(config, cluster);
  const { vpcId, createdAt } = cluster;
  return [
    ...(record ? retire(record, cluster) : []),
    ...(isEnrolled ? putRecord({ config, vpcId, createdAt, configuredAt: now }) : [deleteRecord(config)]),
    deleteRecord({ ...config, formerVpc: vpcId }),
  ];
}
