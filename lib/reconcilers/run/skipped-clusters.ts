import { ClusterNotFoundError } from '../../aws/errors.js';
import type { Cluster } from '../../aws/model.js';
import { isInTransition } from '../../aws/model.js';
import { isUnmatched, pinnedIdOf } from '../../config/incarnation.js';
import type { ClusterConfig } from '../../config/model.js';
import { hasStatus } from '../../kube/errors.js';
import type { ClusterRecord } from '../../store/records.js';
import { MINUTE } from '../../util/time.js';

// Clusters that cannot be looked after just now, through nobody's fault.

/** Ends a run with no finding. */
export class SkippedError extends Error {
  override readonly name = 'SkippedError';
}

/** A cluster that a fleet enrols has never let the warden in. */
export class NotGrantedError extends Error {
  override readonly name = 'NotGrantedError';
}

/** A new cluster gets this long to grant access, before there is even a finding. */
const TIME_TO_GRANT = 15 * MINUTE;

export function requireNoTransition(cluster: Cluster): void {
  if (isInTransition(cluster)) throw new SkippedError(`the cluster is ${cluster.status}`);
}

export function requireMatched(config: ClusterConfig, cluster: Cluster): void {
  if (isUnmatched(config, cluster))
    throw new SkippedError('the cluster was created again, and its fleet has not matched the new one');
}

/** A fleet's clusters come and go, and its listing is some minutes behind. */
export const notFoundError = ({ arn, fleet }: ClusterConfig, record: ClusterRecord | undefined): Error =>
  fleet ? new SkippedError('the cluster is gone') : new ClusterNotFoundError(arn, record && pinnedIdOf(record));

interface Attempt {
  config: ClusterConfig;
  /** When the cluster was created, and when a run last completed. */
  createdAt: number;
  completedAt: number;
  now: number;
}

/** The error that a run ends with. A refusal by a fleet's cluster is no failure, unless it used to let the warden in. */
export function excuseIfUngranted(error: unknown, { config, createdAt, completedAt, now }: Attempt): unknown {
  if (!config.fleet || completedAt > createdAt || !hasStatus(error, 401, 403)) return error;
  return now - createdAt < TIME_TO_GRANT
    ? new SkippedError('the cluster is new, and has not granted access yet')
    : new NotGrantedError(error.message);
}
