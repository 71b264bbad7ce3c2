// Findings about deletions that are allowed, but that AWS or the cluster blocks.

import type { ClusterConfig } from '../../../config/model.js';
import type { Finding } from '../../../findings/catalogue/index.js';
import { findingOf } from '../../../findings/catalogue/index.js';
import type { Subject } from '../../../findings/subject.js';
import type { WriteResult } from '../../../kube/clients.js';
import { isNamespaceGone } from '../../../kube/errors.js';
import type { Owner, TargetGroupBinding } from '../../../kube/model.js';
import { MINUTE } from '../../../util/time.js';
import type { DeletionBlocker } from '../model.js';

/**
 * How long a transient blocker may last before it is reported as `deletion-blocked`. AWS can take 35 minutes to release
 * an ALB's network interfaces.
 */
const TRANSIENT_BLOCKER_TIMEOUT = 45 * MINUTE;

/** `waited` is the time since the deletion began. */
export function blockerFinding(subject: Subject, blocker: DeletionBlocker, waited = 0): Finding {
  const { reasons } = blocker;
  if (!blocker.transient) return findingOf('deletion-blocked', { subject, reasons, cause: blocker.cause ?? 'other' });
  const facts = { subject, reasons, waitingFor: blocker.waitingFor };
  return waited < TRANSIENT_BLOCKER_TIMEOUT
    ? findingOf('deletion-waiting', facts)
    : findingOf('deletion-blocked', { ...facts, limit: TRANSIENT_BLOCKER_TIMEOUT });
}

export function refusalFinding(
  cluster: ClusterConfig,
  object: Owner | TargetGroupBinding,
  { reason, webhook }: Extract<WriteResult, { result: 'refused' }>,
  write: 'remove-finalizer' | 'delete' = 'remove-finalizer',
): Finding {
  return isNamespaceGone(reason)
    ? findingOf('deletion-blocked', { cluster, object, namespaceError: reason })
    : findingOf('webhook-refused', { cluster, object, write, refusal: reason, webhook });
}
