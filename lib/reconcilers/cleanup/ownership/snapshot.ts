// An inventory has the load balancers, target groups and security groups in a cluster's VPC, whoever owns them.

import type { ElbIndex } from '../../run/elb-index.js';
import type { Candidate, ClusterFacts, ClusterObjects, Resource, Stack } from '../model.js';
import { securityGroupsOf, targetGroupsOf } from '../model.js';
import type { CleanupState } from '../state.js';
import { deletionsIn } from '../state.js';
import { classify } from './classify.js';
import type { NodePortUse } from './node-port-rules.js';
import type { TaggedResource } from './stacks.js';
import { recognise, toStacks } from './stacks.js';

/**
 * An inventory from the tagging API, which may be stale and includes other VPCs. Good only for showing that a run has
 * nothing to do.
 */
export interface TaggingApiInventory {
  source: 'tagging-api';
  resources: Resource[];
}

/** The ELB index, with the VPC's security groups among its resources. */
export interface ElbLists extends ElbIndex {
  resources: Resource[];
}

/** ELB's lists, with tags from the tagging API. Good enough for reporting, but not for deleting. */
export interface ListedInventory extends ElbLists {
  source: 'lists';
}

/**
 * ELB's lists, with tags confirmed by ELB for every stack that is neither live nor managed. The only inventory that may
 * lead to a deletion.
 */
export interface ExactInventory extends ElbLists {
  source: 'elb';
}

export type Inventory = TaggingApiInventory | ListedInventory | ExactInventory;

/** AWS and the cluster at one time, and who owns what. */
export interface Snapshot<I extends Inventory = Inventory> {
  inventory: I;
  /** The resources of every cluster's stacks in the VPC. */
  tagged: TaggedResource[];
  /** This cluster's stacks. */
  stacks: Stack[];
  objects: ClusterObjects;
  candidates: Candidate[];
}

export type ExactSnapshot = Snapshot<ExactInventory>;

export type ListedSnapshot = Snapshot<ListedInventory | ExactInventory>;

export const isExact = (snapshot: Snapshot): snapshot is ExactSnapshot => snapshot.inventory.source === 'elb';

export const hasElbLists = (snapshot: Snapshot): snapshot is ListedSnapshot =>
  snapshot.inventory.source !== 'tagging-api';

export const nodePortUseIn = ({ inventory, objects: { owners } }: Snapshot): NodePortUse => ({
  groups: securityGroupsOf(inventory),
  targetGroups: targetGroupsOf(inventory),
  owners,
});

export function snapshotOf<I extends Inventory>(
  inventory: I,
  objects: ClusterObjects,
  { config, deleted }: ClusterFacts,
  state: CleanupState,
): Snapshot<I> {
  const deletions = deletionsIn(state);
  const tagged = recognise(inventory.resources);
  const stacks = toStacks(tagged, config, deletions);
  const candidates = classify(stacks, objects, { clusterDeleted: deleted, beingDeleted: [...deletions.keys()] });
  return { inventory, tagged, stacks, objects, candidates };
}
