import type { Candidate, ClusterObjects, Stack } from '../model.js';
import { securityGroupsOf, targetGroupsOf } from '../model.js';
import { classify } from '../ownership/classify.js';
import type { NodePortUse } from '../ownership/node-port-rules.js';
import type { TaggedResource } from '../ownership/stacks.js';
import { recognise, toStacks } from '../ownership/stacks.js';
import type { CleanupState } from '../state.js';
import type { ClusterContext } from './cluster.js';
import type { Inventory } from './inventory.js';
import { inventoryFromElb, inventoryFromLists, inventoryFromTaggingApi } from './inventory.js';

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

const INVENTORY_READERS = { elb: inventoryFromElb, lists: inventoryFromLists, 'tagging-api': inventoryFromTaggingApi };

export const nodePortUseIn = ({ inventory, objects: { owners } }: Snapshot): NodePortUse => ({
  groups: securityGroupsOf(inventory),
  targetGroups: targetGroupsOf(inventory),
  owners,
});

export async function takeSnapshot(
  context: ClusterContext,
  { deletions }: CleanupState,
  source: keyof typeof INVENTORY_READERS = 'elb',
): Promise<Snapshot> {
  const { config, vpcId, deleted } = context.facts;
  // AWS first: an owner created between these reads then shows up as an owner.
  // The other way round, its new load balancer would look abandoned.
  const inventory = await INVENTORY_READERS[source](context.cloud, vpcId);
  const objects = await context.readObjects();
  const tagged = recognise(inventory.resources);
  const stacks = toStacks(tagged, config, deletions);
  const candidates = classify(stacks, objects, { clusterDeleted: deleted, beingDeleted: Object.keys(deletions) });
  return { inventory, tagged, stacks, objects, candidates };
}
