import type { CloudReader, LoadBalancer, NetworkInterface, SecurityGroup } from '../../../aws/model.js';
import type { Stack } from '../model.js';
import { hasOwnership, resourceIdsOf, securityGroupsOf } from '../model.js';
import { isLbcStack } from '../ownership/kinds/index.js';
import type { GroupRule } from '../ownership/security-group-rules.js';
import { isOfLoadBalancer, rulesReferencing } from '../ownership/security-group-rules.js';
import type { Inventory, Snapshot } from '../ownership/snapshot.js';
import type { ClusterContext } from './cluster.js';

/** LBC's shared security group, when LBC no longer needs it and cannot delete it. The lists say what holds it. */
export interface HeldBackendGroup {
  stack: Stack;
  group: SecurityGroup;
  /** Those that LBC did not make. */
  rules: GroupRule[];
  interfaces: NetworkInterface[];
  loadBalancers: LoadBalancer[];
}

const loadBalancersIn = async (inventory: Inventory, cloud: CloudReader): Promise<LoadBalancer[]> =>
  inventory.source === 'tagging-api' ? cloud.loadBalancers() : inventory.regionLoadBalancers;

/** It reads nothing while LBC has a live stack, since LBC needs the group for as long as that lasts. */
export async function readHeldBackendGroup(
  { cloud, facts }: ClusterContext,
  { candidates, inventory, stacks }: Snapshot,
): Promise<HeldBackendGroup | undefined> {
  const stack = stacks.find(({ lifetime }) => lifetime === 'cluster');
  const [group] = stack ? securityGroupsOf(stack) : [];
  const isNeeded = candidates.some(
    (candidate) => isLbcStack(candidate.stack) && (candidate.type === 'member' || hasOwnership(candidate, 'live')),
  );
  if (!stack || !group || isNeeded || facts.deleted) return undefined;

  const users = await cloud.interfacesUsing(group.id);
  // A load balancer's interfaces outlive it, so they only show that ELB has to be asked.
  const all = users.some(isOfLoadBalancer) ? await loadBalancersIn(inventory, cloud) : [];
  const loadBalancers = all.filter(({ securityGroups }) => securityGroups.includes(group.id));
  const ownIds = stacks.flatMap(resourceIdsOf);
  if (loadBalancers.some(({ id }) => ownIds.includes(id))) return undefined;

  const interfaces = users.filter((user) => !isOfLoadBalancer(user));
  const rules = rulesReferencing(group, securityGroupsOf(inventory), facts.config).filter(
    ({ madeByController }) => !madeByController,
  );
  const isHeld = rules.length + interfaces.length + loadBalancers.length > 0;
  return isHeld ? { stack, group, rules, interfaces, loadBalancers } : undefined;
}
