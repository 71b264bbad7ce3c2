import { ClusterNotFoundError, isDenied } from '../../aws/errors.js';
import type { ClusterConfig } from '../../config/model.js';
import type { ReconcilerName } from '../../config/timing.js';
import type { Finding } from '../../findings/catalogue/index.js';
import { findingOf } from '../../findings/catalogue/index.js';
import { impactOf, isAbout } from '../../findings/model.js';
import type { Subject } from '../../findings/subject.js';
import { isAccessRefused, isForbidden, KubeError } from '../../kube/errors.js';
import type { FailedRead } from '../../util/read.js';
import { isDenial } from '../../util/read.js';
import { messageOf } from '../../util/text.js';
import { NotGrantedError } from './skipped-clusters.js';

/** Classifies the error that stopped a run or a command. `subject` is the work that failed. */
export function failureFinding(error: unknown, cluster: ClusterConfig, subject: Subject): Finding {
  const facts = { cluster, subject, error: messageOf(error) };
  if (error instanceof NotGrantedError) return findingOf('not-granted', facts);
  if (error instanceof ClusterNotFoundError)
    return findingOf('cluster-not-found', { ...facts, pinnedId: error.pinnedId });
  if (error instanceof KubeError && error.status === undefined) {
    // Reads come before writes, so a write that times out suggests an admission webhook and not a server that is down.
    // A webhook may take 30 s, which is longer than the warden's timeout.
    const isWrite = /^(patch|delete) \w+$/.test(error.operation);
    return findingOf('cluster-unreachable', { ...facts, unansweredWrite: isWrite ? error.operation : undefined });
  }

  if (isForbidden(error))
    return findingOf('access-denied', { ...facts, reason: 'cluster-forbidden', operation: error.operation });
  if (isAccessRefused(error)) return findingOf('access-denied', { ...facts, reason: 'cluster-unauthorized' });
  return isDenied(error)
    ? findingOf('access-denied', { ...facts, reason: 'aws-denied' })
    : findingOf('run-failed', facts);
}

/**
 * Keeps a failed run from paging unless the warden has lost something. A cluster that it has never seen is still being
 * set up. A cleanup run that reaches its cluster and then fails only delays deletions.
 */
export function withUrgency(failure: Finding, { hasEverCompleted }: { hasEverCompleted: boolean }): Finding {
  const isBlind = ['cluster-not-found', 'cluster-unreachable', 'cluster-unauthorized'].includes(
    failure.reason ?? failure.kind,
  );
  const pages = hasEverCompleted && (isBlind || !isAbout(failure, { type: 'run', name: 'cleanup' }));
  return pages || !impactOf(failure) ? failure : { ...failure, canWait: true };
}

/** Returns a `missing-permission` finding if the run was denied any permissions. */
export const permissionFindings = (
  cluster: ClusterConfig,
  deniedBy: 'rbac' | 'iam',
  permissions: string[],
): Finding[] => (permissions.length > 0 ? [findingOf('missing-permission', { cluster, deniedBy, permissions })] : []);

/** Returns the findings about the calls to the API server that a run went on without. */
export function failedCallFindings(cluster: ClusterConfig, run: ReconcilerName, failed: FailedRead[]): Finding[] {
  const errors = failed.filter((read) => !isDenial(read)).map(({ why }) => why);
  const subject = { type: 'run', name: run } as const;
  return [
    ...permissionFindings(
      cluster,
      'rbac',
      failed.flatMap(({ deniedActions }) => deniedActions),
    ),
    ...(errors.length > 0 ? [findingOf('read-failing', { cluster, subject, errors })] : []),
  ];
}
