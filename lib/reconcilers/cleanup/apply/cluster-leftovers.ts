import { compact } from 'es-toolkit';
import { BACKUP_VERSION } from '../../../aws/backup.js';
import type { SecurityGroup } from '../../../aws/model.js';
import { describeLeftoverResources } from '../../../findings/catalogue/leftovers.js';
import { stackSubject } from '../../../findings/subject.js';
import { aboutStack } from '../../../store/journal.js';
import type { Action } from '../../run/run-report.js';
import type { DeletionBlocker } from '../model.js';
import { securityGroupBackup } from '../observe/backup.js';
import type { ClusterContext } from '../observe/cluster.js';
import { readClusterLeftovers } from '../observe/leftovers.js';
import type { ClusterLeftovers } from '../ownership/cluster-leftovers.js';
import { leftoverIdsOf } from '../ownership/cluster-leftovers.js';
import type { GroupRule } from '../ownership/security-group-rules.js';
import type { ExactSnapshot } from '../ownership/snapshot.js';
import { blockerFinding } from '../report/blockers.js';
import type { CleanupRun } from '../run.js';
import { mergeBlockers, recordResultOrBlocker, revokeAndDelete } from './delete-stack.js';

/** The name under which the journal and findings list a deleted cluster's own interfaces and security groups. */
export const CLUSTER_LEFTOVERS = 'cluster:leftovers';

/**
 * Removes a deleted cluster's own network interfaces and security groups, in a sweep. A resource is removed only if the
 * operator was shown it and this run finds it again.
 */
export async function removeClusterLeftovers(
  run: CleanupRun,
  context: ClusterContext,
  snapshot: ExactSnapshot,
): Promise<void> {
  const { config, consent } = context.facts;
  if (!consent?.clusterLeftovers) return;
  const { by, ids } = consent.clusterLeftovers;
  const isShown = ({ id }: { id: string }): boolean => ids.includes(id);
  const rulesReferencingGroup = ({ rules }: ClusterLeftovers, { id }: SecurityGroup): GroupRule[] =>
    rules.filter(({ rule }) => rule.peer === id);

  const found = await readClusterLeftovers(context, snapshot);
  const planned = { ...found, interfaces: found.interfaces.filter(isShown), groups: found.groups.filter(isShown) };
  const entry = {
    subject: aboutStack(CLUSTER_LEFTOVERS),
    decidedBy: `sweep by ${by}`,
    resources: leftoverIdsOf(planned),
    evidence: describeLeftoverResources(planned),
  };
  if (entry.resources.length === 0) return;
  const backup = planned.groups.map((group) => securityGroupBackup(group, rulesReferencingGroup(planned, group)));
  await run.leased.save(
    run.journal.entry({ ...entry, event: 'deleting', backup: { version: BACKUP_VERSION, resources: backup } }),
  );
  // Throws if the cluster has been re-created.
  await context.readObjects();

  const writeContext = {
    writer: context.cloudGate.open({
      lease: run.leased.lease,
      pause: context.pause,
      mode: config.cleanup.mode,
      approved: true,
    }),
    onDone: (action: Action): void => void run.actions.push(action),
  };
  const blockers: (DeletionBlocker | undefined)[] = [];
  for (const { id } of planned.interfaces)
    blockers.push(
      recordResultOrBlocker(
        writeContext,
        { type: 'deleted', object: id, detail: 'network interface' },
        await writeContext.writer.deleteInterface(id),
      ),
    );
  for (const group of planned.groups) {
    // Revoking a rule succeeds even while the group is in use, so check for users at the last moment.
    const users = (await context.cloud.interfacesUsing(group.id)).map(({ id }) => `${id} uses ${group.id}`);
    blockers.push(
      users.length > 0
        ? { transient: true, waitingFor: `AWS to release ${group.id}`, reasons: users }
        : await revokeAndDelete(writeContext, group, rulesReferencingGroup(planned, group)),
    );
  }
  const blocker = mergeBlockers(compact(blockers));
  if (blocker) run.findings.push(blockerFinding(stackSubject(CLUSTER_LEFTOVERS), blocker));
  else await run.leased.save(run.journal.entry({ ...entry, event: 'deleted' }));
}
