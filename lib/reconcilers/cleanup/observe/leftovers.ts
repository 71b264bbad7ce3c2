import { isEqual, partition, uniq } from 'es-toolkit';
import type { LoadBalancer, SecurityGroup } from '../../../aws/model.js';
import type { Owner, TargetGroupBinding } from '../../../kube/model.js';
import type { Resource, Stack } from '../model.js';
import { hasKeepTag, loadBalancersOf, securityGroupsOf } from '../model.js';
import { isHandWrittenFor } from '../ownership/bindings.js';
import type { ClusterLeftovers } from '../ownership/cluster-leftovers.js';
import { clusterLeftoversOf, leftoverIdsOf, NO_LEFTOVERS } from '../ownership/cluster-leftovers.js';
import { autoModeStacksNamedBy } from '../ownership/kinds/auto-mode.js';
import { needlessLbcRules } from '../ownership/lbc-node-rules.js';
import { portsInUse, rulesOfNlbs } from '../ownership/node-port-rules.js';
import { publisherFinder } from '../ownership/relations.js';
import type { GroupRule } from '../ownership/security-group-rules.js';
import type { ListedSnapshot, Snapshot } from '../ownership/snapshot.js';
import { hasElbLists, nodePortUseIn } from '../ownership/snapshot.js';
import type { HeldBackendGroup } from './backend-group.js';
import { readHeldBackendGroup } from './backend-group.js';
import type { ClusterContext } from './cluster.js';

/** The resources of a live stack that nothing uses. */
export interface UnusedResources {
  stack: Stack;
  resources: Resource[];
}

async function readUnused(
  { cloud }: ClusterContext,
  { candidates, inventory, objects }: ListedSnapshot,
): Promise<UnusedResources[]> {
  const attachedGroups = new Set(loadBalancersOf(inventory).flatMap(({ securityGroups }) => securityGroups));
  const publishersOf = publisherFinder(objects);
  const isPublished = (loadBalancer: LoadBalancer): boolean =>
    publishersOf({ resources: [{ id: loadBalancer.id, tags: {}, loadBalancer }] }).length > 0;
  async function isUnused(stack: Stack, resource: Resource): Promise<boolean> {
    const { id, loadBalancer, targetGroup, securityGroup } = resource;
    if (loadBalancer)
      return (
        !isPublished(loadBalancer) &&
        loadBalancersOf(stack).some((other) => other.type === loadBalancer.type && isPublished(other))
      );
    if (securityGroup) return !attachedGroups.has(id) && (await cloud.interfacesUsing(id)).length === 0;
    const isBoundByHand = (binding: TargetGroupBinding): boolean =>
      isHandWrittenFor({ ...stack, resources: [resource] }, binding);
    return targetGroup?.loadBalancers.length === 0 && !objects.bindings.some(isBoundByHand);
  }

  const live = candidates.filter((candidate) => candidate.type === 'member' || candidate.ownership === 'live');
  const found: UnusedResources[] = [];
  // The controller uses what is left of a stack when it builds the missing load balancer again.
  const awaitsLoadBalancer = (stack: Stack): boolean =>
    stack.lifetime !== 'cluster' && loadBalancersOf(stack).length === 0;
  for (const stack of uniq(live.map((candidate) => candidate.stack)).filter((one) => !awaitsLoadBalancer(one))) {
    const resources: Resource[] = [];
    for (const resource of stack.resources)
      if (!hasKeepTag(resource) && (await isUnused(stack, resource))) resources.push(resource);
    if (resources.length > 0) found.push({ stack, resources });
  }
  return found;
}

/** Returns no leftovers while the cluster exists. */
export async function readClusterLeftovers(
  { cloud, facts }: ClusterContext,
  { stacks }: Snapshot,
): Promise<ClusterLeftovers> {
  const { config, deleted, vpcId } = facts;
  if (!deleted) return NO_LEFTOVERS;
  return clusterLeftoversOf(config, stacks, await cloud.interfacesIn(vpcId), await cloud.securityGroups(vpcId));
}

/** An object that publishes an address and has no finalizer of Auto Mode's is served by something else. */
const mayBeServedByAutoMode = ({ finalizers, statusAddresses }: Owner): boolean =>
  statusAddresses.length === 0 || finalizers.some((name) => name.includes('.eks.amazonaws.com/'));

/**
 * Returns the Auto Mode stacks that no object refers to, less the security groups that a sweep removes. Omits what was
 * deleted with its owner between our reads of AWS and the cluster.
 */
export async function readOwnerlessAutoMode(
  { cloud, facts }: ClusterContext,
  { stacks, objects }: Snapshot,
  ofDeletedCluster: ClusterLeftovers,
): Promise<Stack[]> {
  const managed = stacks.filter(({ lifetime }) => lifetime === 'managed');
  if (managed.length === 0) return [];
  const publishersOf = publisherFinder(objects);
  const named = new Set(objects.owners.filter(mayBeServedByAutoMode).flatMap(autoModeStacksNamedBy));
  const ownerless = managed.filter((stack) => !named.has(stack.name) && publishersOf(stack).length === 0);
  const [groups, inElb] = partition(
    ownerless.flatMap(({ resources }) => resources),
    ({ securityGroup }) => securityGroup !== undefined,
  );
  const existing = new Set([
    ...(await cloud.tagsOf(inElb.map(({ id }) => id))).keys(),
    ...(groups.length > 0 ? await cloud.securityGroups(facts.vpcId) : []).map(({ id }) => id),
  ]);
  const swept = leftoverIdsOf(ofDeletedCluster);
  return ownerless
    .map((stack) => ({
      ...stack,
      resources: stack.resources.filter(({ id }) => existing.has(id) && !swept.includes(id)),
    }))
    .filter(({ resources }) => resources.length > 0);
}

/**
 * Returns the rules in node security groups that nothing needs. The groups are read a second time, since a controller
 * may have been in the middle of revoking the rules.
 */
async function readRulesLeftBehind({ cloud, facts }: ClusterContext, snapshot: ListedSnapshot): Promise<GroupRule[]> {
  const { targetGroups, owners } = nodePortUseIn(snapshot);
  const leftIn = (groups: SecurityGroup[]): GroupRule[] => [
    ...rulesOfNlbs(() => true, groups, portsInUse(targetGroups, owners), facts.config),
    ...needlessLbcRules(groups, snapshot, facts.config),
  ];
  const left = leftIn(securityGroupsOf(snapshot.inventory));
  const current = left.length > 0 ? leftIn(await cloud.securityGroups(facts.vpcId)) : [];
  return current.filter(({ inGroup, rule }) =>
    left.some((earlier) => earlier.inGroup.id === inGroup.id && isEqual(earlier.rule, rule)),
  );
}

/** What a cluster has left behind that the warden does not delete by itself. */
export interface Leftovers {
  heldBackendGroup?: HeldBackendGroup;
  /** Absent if the run has skipped ELB's lists, or could not list every kind of owner. */
  listed?: {
    unused: UnusedResources[];
    ownerlessAutoMode: Stack[];
    rules: GroupRule[];
    ofDeletedCluster: ClusterLeftovers;
  };
}

export async function readLeftovers(context: ClusterContext, snapshot: Snapshot): Promise<Leftovers> {
  const heldBackendGroup = await readHeldBackendGroup(context, snapshot);
  if (!hasElbLists(snapshot) || snapshot.objects.unread.length > 0) return { heldBackendGroup };
  const ofDeletedCluster = await readClusterLeftovers(context, snapshot);
  const listed = {
    unused: (await readUnused(context, snapshot)).filter(({ stack }) => stack.id !== heldBackendGroup?.stack.id),
    ownerlessAutoMode: (await readOwnerlessAutoMode(context, snapshot, ofDeletedCluster)).filter(
      ({ resources }) => !resources.some(hasKeepTag),
    ),
    rules: await readRulesLeftBehind(context, snapshot),
    ofDeletedCluster,
  };
  return { heldBackendGroup, listed };
}
