import type { Cluster } from '../../aws/model.js';
import { readRecord } from '../../store/records.js';
import type { ClusterAccess, Job } from '../run/platform.js';
import { excuseIfUngranted } from '../run/skipped-clusters.js';
import type { ClusterContext } from './observe/cluster.js';
import { openCluster } from './observe/cluster.js';
import { recordChanges } from './observe/cluster-record.js';
import { takeElbTurn } from './observe/elb-slot.js';
import type { ClusterRegistry } from './observe/neighbours.js';
import type { Snapshot } from './observe/snapshot.js';
import { takeCheapSnapshot, takeSnapshot } from './observe/snapshot.js';
import { hasNothingToPlan } from './plan/planner.js';
import type { CleanupRun } from './run.js';
import { hasNoPendingWork, isListingDue } from './state.js';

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
  let cluster: Cluster | undefined;
  try {
    if (config.cleanup.mode !== 'off') cluster = await access.cloud.cluster(config.name);
  } finally {
    // Also after a failure. Otherwise `afterClusterDeletion` could stay on in the record after the parameter has switched it off.
    await run.leased.save(recordChanges({ job, record, cluster, now }));
  }
  const context =
    config.cleanup.mode === 'off' ? undefined : await openCluster(job, access, { cluster, record }, registry);
  run.hasOpenedCluster = true;
  return context;
}

/** To spare ELB's quota, a scheduled run asks ELB only if the tagging API or the last run shows something to do. */
export async function observe(
  run: CleanupRun,
  context: ClusterContext,
  { maySkipElb }: { maySkipElb: boolean },
): Promise<{ snapshot: Snapshot; snapshotDuration: number }> {
  const { clock, leased } = run;
  const { config } = context.facts;
  try {
    if (maySkipElb && hasNoPendingWork(leased.state)) {
      const withLists = isListingDue(leased.state, config, clock.now());
      const snapshot = await takeCheapSnapshot(context, leased.state, { withLists });
      if (hasNothingToPlan(snapshot, config, clock.now())) return { snapshot, snapshotDuration: 0 };
    }
    run.elbTurn = await takeElbTurn(run, config);
    const startedAt = clock.now();
    return { snapshot: await takeSnapshot(context, leased.state), snapshotDuration: clock.now() - startedAt };
  } catch (error) {
    const { createdAt } = context;
    throw excuseIfUngranted(error, { config, createdAt, completedAt: leased.lease.completedAt, now: clock.now() });
  }
}
