import { ClusterNotFoundError } from '../../aws/errors.js';
import type { Cluster } from '../../aws/model.js';
import { isInTransition } from '../../aws/model.js';
import { isUnmatched, pinnedIdOf } from '../../config/incarnation.js';
import type { ClusterConfig } from '../../config/model.js';
import { isAccessRefused } from '../../kube/errors.js';
import type { ClusterRecord } from '../../store/records.js';
import { MINUTE } from '../../util/time.js';

// Expected reasons to skip a cluster for now, which must not count as failed runs.

/** Ends a run with no finding. */
export class SkippedError extends Error {
  override readonly name = 'SkippedError';
}

/** A fleet enrols the cluster, but the cluster has never granted the warden access. */
export class NotGrantedError extends Error {
  override readonly name = 'NotGrantedError';
}

/** A new cluster gets this long to grant access before a finding opens. */
const TIME_TO_GRANT = 15 * MINUTE;

export function requireNoTransition(cluster: Cluster): void {
  if (isInTransition(cluster)) throw new SkippedError(`the cluster is ${cluster.status}`);
}

export function requireMatched(config: ClusterConfig, cluster: Cluster): void {
  if (isUnmatched(config, cluster))
    throw new SkippedError('the cluster was created again, and its fleet has not matched the new one');
}

/** A missing cluster is no failure if a fleet enrolled it, because the fleet's listing lags by some minutes. */
export const notFoundError = ({ arn, fleet }: ClusterConfig, record: ClusterRecord | undefined): Error =>
  fleet ? new SkippedError('the cluster is gone') : new ClusterNotFoundError(arn, record && pinnedIdOf(record));

interface Attempt {
  config: ClusterConfig;
  /** When the cluster was created, and when a run last completed. */
  createdAt: number;
  completedAt: number;
  now: number;
}

/**
 * Returns the error to end a run with. A 401 or 403 from a fleet's cluster counts as a failure only if an earlier run
 * had access.
 */
export function classifyAccessError(error: unknown, { config, createdAt, completedAt, now }: Attempt): unknown {
  if (!config.fleet || completedAt > createdAt || !isAccessRefused(error)) return error;
  return now - createdAt < TIME_TO_GRANT
    ? new SkippedError('the cluster is new, and has not granted access yet')
    : new NotGrantedError(error.message);
}
