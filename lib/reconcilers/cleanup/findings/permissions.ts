import type { ClusterConfig } from '../../../config/model.js';
import type { Finding } from '../../../findings/model.js';
import { unique } from '../../../util/collections.js';

/** One finding for the cluster, however many stacks the denied reads were for. */
export function describeMissingPermissions(actions: string[], { id, account, roleArn }: ClusterConfig): Finding[] {
  if (actions.length === 0) return [];
  return [
    {
      kind: 'missing-permission',
      subject: { type: 'cluster', name: id },
      summary: `${roleArn ?? `The role in account ${account}`} may not make every read that comes before a deletion. Ownerless stacks are held, and stuck deletions finish with less evidence or a smaller backup.`,
      evidence: unique(actions).sort(),
      next: roleArn
        ? "Deploy this release's IngressWardenMember there, or give the role this release's examples/member-policy.json."
        : 'Allow these actions. The warden has them once this release is deployed, unless a boundary or an SCP denies them.',
    },
  ];
}
