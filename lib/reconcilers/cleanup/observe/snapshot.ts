import type { Case, ClusterObjects, Stack } from '../model.js';
import { toCases } from '../ownership/classify.js';
import type { Recognised } from '../ownership/stacks.js';
import { recognise, toStacks } from '../ownership/stacks.js';
import type { CleanupMemory } from '../state.js';
import type { Site } from './cluster.js';
import { type Inventory, takeInventory } from './inventory.js';

/** AWS and the cluster at one time, and who owns what. */
export interface Survey {
  inventory: Inventory;
  recognised: Recognised[];
  stacks: Stack[];
  objects: ClusterObjects;
  cases: Case[];
}

export async function survey(
  site: Site,
  { deletions }: CleanupMemory,
  read: typeof takeInventory = takeInventory,
): Promise<Survey> {
  // AWS first: an owner created between these reads then shows up as an owner.
  // The other way round, its new load balancer would look abandoned.
  const inventory = await read(site.cloud, site.vpcId);
  const objects = await site.readObjects();
  const recognised = recognise(inventory.parts);
  const stacks = toStacks(recognised, site.config.clusterTag, deletions);
  return {
    inventory,
    recognised,
    stacks,
    objects,
    cases: toCases(stacks, objects, Object.keys(deletions), !site.kube),
  };
}
