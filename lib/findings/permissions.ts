import { uniq } from 'es-toolkit';
import { KUBERNETES_GROUP } from '../access/rbac.js';
import type { ClusterConfig } from '../config/model.js';
import { shell } from '../util/text.js';
import type { Finding, Subject } from './model.js';

// A permission that a run can do without is one finding for the role, however often the run missed it.

function describeMissing(
  subject: Subject,
  missing: string[],
  { summary, next }: Pick<Finding, 'summary' | 'next'>,
): Finding[] {
  return missing.length > 0
    ? [{ kind: 'missing-permission', subject, summary, evidence: uniq(missing).sort(), next }]
    : [];
}

/** `operations` are in RBAC's words, such as "list namespaces". */
export const describeForbidden = (operations: string[], { id }: ClusterConfig): Finding[] =>
  describeMissing({ type: 'cluster-role', name: KUBERNETES_GROUP }, operations, {
    summary: 'RBAC refuses some calls. The warden leaves out what depends on them, and does the rest.',
    next: `Apply what this prints: ${shell`ingress-warden cluster grant --cluster ${id}`}`,
  });

export const describeDenied = (actions: string[], { id, account, roleArn }: ClusterConfig): Finding[] =>
  describeMissing({ type: 'cluster', name: id }, actions, {
    summary: `AWS denies ${roleArn ?? `the role in account ${account}`} some reads that come before a deletion. Ownerless stacks are held, and stuck deletions finish with less evidence or a smaller backup.`,
    next: "Allow these actions, as examples/member-policy.json does. If the role's policy has them, look for a permissions boundary or an SCP.",
  });
