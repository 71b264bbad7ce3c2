import { withConfirmedTags } from '../../run/elb-index.js';
import { classifyAccessError } from '../../run/skipped-clusters.js';
import { hasOwnership } from '../model.js';
import type { ExactSnapshot, Snapshot } from '../ownership/snapshot.js';
import { snapshotOf } from '../ownership/snapshot.js';
import { indexKeyOf } from '../ownership/stacks.js';
import { hasNothingToPlan } from '../plan/planner.js';
import type { CleanupRun } from '../run.js';
import type { CleanupState } from '../state.js';
import { hasNoPendingWork, isListingDue } from '../state.js';
import type { ClusterContext } from './cluster.js';
import { takeElbSlot } from './elb-slot.js';
import { inventoryForCleanup, inventoryFromLists, inventoryFromTaggingApi } from './inventory.js';

/**
 * Returns the ids of resources whose tags ELB has yet to confirm, in stacks that are neither live nor managed. Includes
 * resources under another cluster tag, since a wrongly tagged resource keeps a finalizer in place.
 */
function idsToConfirm({ inventory: { unconfirmed }, tagged, candidates }: ExactSnapshot): Set<string> {
  const suspectStackKeys = new Set(
    candidates
      .filter((candidate) => !hasOwnership(candidate, 'live', 'managed'))
      .map(({ stack }) => indexKeyOf(stack.id)),
  );
  return new Set(
    tagged
      .filter(({ resource, stackId }) => unconfirmed.has(resource.id) && suspectStackKeys.has(indexKeyOf(stackId)))
      .map(({ resource }) => resource.id),
  );
}

/** Takes a snapshot with few or no ELB calls. A cheap snapshot never leads to a deletion. */
async function takeCheapSnapshot(
  context: ClusterContext,
  state: CleanupState,
  { withLists }: { withLists: boolean },
): Promise<Snapshot> {
  const { cloud, facts } = context;
  const inventory = await (withLists ? inventoryFromLists : inventoryFromTaggingApi)(cloud, facts.vpcId);
  return snapshotOf(inventory, await context.readObjects(), facts, state);
}

export async function takeSnapshot(context: ClusterContext, state: CleanupState): Promise<ExactSnapshot> {
  const { cloud, facts } = context;
  // AWS first: an owner created between these reads then shows up as an owner.
  // The other way round, its new load balancer would look abandoned.
  const inventory = await inventoryForCleanup(cloud, facts.vpcId);
  const objects = await context.readObjects();
  let snapshot = snapshotOf(inventory, objects, facts, state);
  // The confirmed tags may reveal another stack that is not live, so repeat until nothing is left to confirm.
  for (let ids = idsToConfirm(snapshot); ids.size > 0; ids = idsToConfirm(snapshot))
    snapshot = snapshotOf(
      await withConfirmedTags(snapshot.inventory, cloud, ({ id }) => ids.has(id)),
      objects,
      facts,
      state,
    );
  return snapshot;
}

/**
 * Takes the run's snapshot. To spare the ELB API quota, a scheduled run takes an exact snapshot only if a cheap
 * snapshot or the last run shows something to do.
 */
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
    run.elbSlot = await takeElbSlot(run, config);
    const startedAt = clock.now();
    return { snapshot: await takeSnapshot(context, leased.state), snapshotDuration: clock.now() - startedAt };
  } catch (error) {
    // A dry run uses its caller's credentials, so permission denied says nothing about the warden's own access.
    if (context.cloudGate.isClosed) throw error;
    const { createdAt } = context.facts.incarnation;
    throw classifyAccessError(error, { config, createdAt, completedAt: leased.lease.completedAt, now: clock.now() });
  }
}
