import type { Candidate, ClusterFacts, ClusterObjects, Stack } from '../model.js';
import { hasOwnership, securityGroupsOf, targetGroupsOf } from '../model.js';
import { classify } from '../ownership/classify.js';
import type { NodePortUse } from '../ownership/node-port-rules.js';
import type { TaggedResource } from '../ownership/stacks.js';
import { indexKeyOf, recognise, toStacks } from '../ownership/stacks.js';
import type { CleanupState } from '../state.js';
import type { ClusterContext } from './cluster.js';
import type { Inventory } from './inventory.js';
import { inventoryForCleanup, inventoryFromLists, inventoryFromTaggingApi, withConfirmedTags } from './inventory.js';

/** AWS and the cluster at one time, and who owns what. */
export interface Snapshot {
  inventory: Inventory;
  /** The resources of every cluster's stacks in the VPC. */
  tagged: TaggedResource[];
  /** This cluster's stacks. */
  stacks: Stack[];
  objects: ClusterObjects;
  candidates: Candidate[];
}

const INVENTORY_READERS = {
  elb: inventoryForCleanup,
  lists: inventoryFromLists,
  'tagging-api': inventoryFromTaggingApi,
};

export const nodePortUseIn = ({ inventory, objects: { owners } }: Snapshot): NodePortUse => ({
  groups: securityGroupsOf(inventory),
  targetGroups: targetGroupsOf(inventory),
  owners,
});

function snapshotOf(
  inventory: Inventory,
  objects: ClusterObjects,
  { config, deleted }: ClusterFacts,
  { deletions }: CleanupState,
): Snapshot {
  const tagged = recognise(inventory.resources);
  const stacks = toStacks(tagged, config, deletions);
  const candidates = classify(stacks, objects, { clusterDeleted: deleted, beingDeleted: Object.keys(deletions) });
  return { inventory, tagged, stacks, objects, candidates };
}

/** Under any cluster tag, since one with the wrong tag keeps a finalizer in place. */
function unconfirmedInQuestion({ inventory: { unconfirmed }, tagged, candidates }: Snapshot): string[] {
  const inQuestion = new Set(
    candidates
      .filter((candidate) => !hasOwnership(candidate, 'live', 'managed'))
      .map(({ stack }) => indexKeyOf(stack.id)),
  );
  return tagged
    .filter(({ resource, stackId }) => unconfirmed?.has(resource.id) && inQuestion.has(indexKeyOf(stackId)))
    .map(({ resource }) => resource.id);
}

export async function takeSnapshot(
  context: ClusterContext,
  state: CleanupState,
  source: keyof typeof INVENTORY_READERS = 'elb',
): Promise<Snapshot> {
  const { cloud, facts } = context;
  // AWS first: an owner created between these reads then shows up as an owner.
  // The other way round, its new load balancer would look abandoned.
  const inventory = await INVENTORY_READERS[source](cloud, facts.vpcId);
  const objects = await context.readObjects();
  let snapshot = snapshotOf(inventory, objects, facts, state);
  // ELB's answer may put another stack in question.
  for (let ids = unconfirmedInQuestion(snapshot); ids.length > 0; ids = unconfirmedInQuestion(snapshot))
    snapshot = snapshotOf(await withConfirmedTags(snapshot.inventory, ids, cloud), objects, facts, state);
  return snapshot;
}
