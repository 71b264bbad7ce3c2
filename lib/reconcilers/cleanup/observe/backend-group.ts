import type { CloudReader, LoadBalancer, NetworkInterface, SecurityGroup } from '../../../aws/model.js';
import type { Stack } from '../model.js';
import { hasOwnership, resourceIdsOf, securityGroupsOf } from '../model.js';
import { isLbcStack } from '../ownership/kinds/index.js';
import type { GroupRule } from '../ownership/security-group-rules.js';
import { isOfLoadBalancer, rulesReferencing } from '../ownership/security-group-rules.js';
import type { Inventory, Snapshot } from '../ownership/snapshot.js';
import type { ClusterContext } from './cluster.js';

/**
 * LBC's shared backend security group, when LBC no longer needs it but cannot delete it. The lists name the blockers.
 */
export interface HeldBackendGroup {
  stack: Stack;
  group: SecurityGroup;
  /** The rules that reference the group and that LBC did not create. */
  rules: GroupRule[];
  interfaces: NetworkInterface[];
  loadBalancers: LoadBalancer[];
}

const loadBalancersIn = async (inventory: Inventory, cloud: CloudReader): Promise<LoadBalancer[]> =>
  inventory.source === 'tagging-api' ? cloud.loadBalancers() : inventory.regionLoadBalancers;

/**
 * Returns the backend group if something blocks its deletion. Makes no API call while LBC has a live stack, since LBC
 * still needs the group then.
 */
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
  // A load balancer's network interfaces outlive it, so ELB must confirm that the load balancer still exists.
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
