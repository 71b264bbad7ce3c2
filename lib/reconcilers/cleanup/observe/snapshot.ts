import { withConfirmedTags } from '../../run/elb-index.js';
import { excuseIfUngranted } from '../../run/skipped-clusters.js';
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

/** Resources under another cluster tag are included, since one with a wrong tag keeps a finalizer in place. */
function unconfirmedInQuestion({ inventory: { unconfirmed }, tagged, candidates }: ExactSnapshot): Set<string> {
  const inQuestion = new Set(
    candidates
      .filter((candidate) => !hasOwnership(candidate, 'live', 'managed'))
      .map(({ stack }) => indexKeyOf(stack.id)),
  );
  return new Set(
    tagged
      .filter(({ resource, stackId }) => unconfirmed.has(resource.id) && inQuestion.has(indexKeyOf(stackId)))
      .map(({ resource }) => resource.id),
  );
}

/** Costs few ELB calls or none, and cannot lead to a deletion. */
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
  // ELB's answer may put another stack in question.
  for (let ids = unconfirmedInQuestion(snapshot); ids.size > 0; ids = unconfirmedInQuestion(snapshot))
    snapshot = snapshotOf(
      await withConfirmedTags(snapshot.inventory, cloud, ({ id }) => ids.has(id)),
      objects,
      facts,
      state,
    );
  return snapshot;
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
    run.elbSlot = await takeElbSlot(run, config);
    const startedAt = clock.now();
    return { snapshot: await takeSnapshot(context, leased.state), snapshotDuration: clock.now() - startedAt };
  } catch (error) {
    // A dry run has its caller's credentials, whose refusal says nothing about the warden's grant.
    if (context.cloudGate.isClosed) throw error;
    const { createdAt } = context.facts.incarnation;
    throw excuseIfUngranted(error, { config, createdAt, completedAt: leased.lease.completedAt, now: clock.now() });
  }
}
