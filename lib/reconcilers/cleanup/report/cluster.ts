import type { Finding } from '../../../findings/catalogue/index.js';
import { findingOf } from '../../../findings/catalogue/index.js';
import { indexBy } from '../../../util/collections.js';
import { describePointer } from '../model.js';
import type { ClusterContext } from '../observe/cluster.js';
import { followPointers } from '../observe/dangling-pointers.js';
import type { Snapshot } from '../ownership/snapshot.js';
import type { CleanupState, WatchedPointer } from '../state.js';
import { reportLeftovers } from './leftovers.js';
import { findingsInSnapshot } from './snapshot.js';

/** One finding for each deleted stack that a record or an origin still points at. */
function danglingPointerFindings(watched: WatchedPointer[]): Finding[] {
  const dangling = watched.filter(({ danglingSince }) => danglingSince !== undefined);
  return [...indexBy(dangling, ({ stack }) => [stack])].map(([stack, entries]) =>
    findingOf('dns-dangling', {
      stack,
      pointers: entries.map(({ pointer }) => ({ pointer: describePointer(pointer), target: pointer.target })),
    }),
  );
}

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
      ...danglingPointerFindings(watchedPointers),
      ...findings,
    ],
    state,
  };
}
