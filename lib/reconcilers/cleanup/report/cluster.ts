import type { Finding } from '../../../findings/model.js';
import type { ClusterContext } from '../observe/cluster.js';
import { followPointers } from '../observe/dangling-pointers.js';
import type { Snapshot } from '../ownership/snapshot.js';
import type { CleanupState } from '../state.js';
import { reportLeftovers } from './leftovers.js';
import { describeDanglingPointers } from './pointers.js';
import { findingsInSnapshot } from './snapshot.js';

/** The findings that follow from no decision, and the state with the timers that they need. */
export async function reportCluster(
  context: ClusterContext,
  snapshot: Snapshot,
  before: CleanupState,
  now: number,
): Promise<{ findings: Finding[]; state: CleanupState }> {
  const watchedPointers = await followPointers(before, snapshot.inventory, context.cloud, now);
  const { findings, state } = await reportLeftovers(context, snapshot, { ...before, watchedPointers }, now);
  return {
    findings: [
      ...findingsInSnapshot(snapshot, context.facts, now),
      ...describeDanglingPointers(watchedPointers),
      ...findings,
    ],
    state,
  };
}
