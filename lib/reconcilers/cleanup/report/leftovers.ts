// Findings about what a scheduled run leaves for a person to remove.

import type { ClusterConfig } from '../../../config/model.js';
import type { Finding } from '../../../findings/catalogue/index.js';
import { findingOf } from '../../../findings/catalogue/index.js';
import { namesIn } from '../../../kube/model.js';
import { indexBy } from '../../../util/collections.js';
import type { Candidate, ClusterFacts, Resource, Stack } from '../model.js';
import {
  hasOwnership,
  isKeptByTag,
  loadBalancersOf,
  resourceIdsOf,
  securityGroupsOf,
  terminatingOwnersOf,
} from '../model.js';
import type { HeldBackendGroup } from '../observe/backend-group.js';
import type { Leftovers, UnusedResources } from '../observe/leftovers.js';
import { isLiveOwner } from '../ownership/classify.js';
import type { ClusterLeftovers } from '../ownership/cluster-leftovers.js';
import { leftoverIdsOf } from '../ownership/cluster-leftovers.js';
import { isLbcStack, ownerKindOf } from '../ownership/kinds/index.js';
import { relationFinder } from '../ownership/relations.js';
import type { GroupRule } from '../ownership/security-group-rules.js';
import { rulesReferencing } from '../ownership/security-group-rules.js';
import type { Snapshot } from '../ownership/snapshot.js';
import { isOurs, stackWithId } from '../ownership/stacks.js';
import { controllerTimeLeft } from '../plan/decide.js';
import type { CleanupState } from '../state.js';
import { clusterFlagsOf, keptFinding } from './candidates.js';

/** What a run has read of a cluster when its writes are over. */
export interface ObservedCluster {
  facts: ClusterFacts;
  snapshot: Snapshot;
  leftovers: Leftovers;
}

/**
 * True when a stuck stack may be waiting for the backend group. LBC deletes the stack, then the backend group if that
 * was its last stack, and only then removes its finalizer.
 */
export const waitsForBackendGroup = (candidate: Candidate): boolean =>
  hasOwnership(candidate, 'stuck') && isLbcStack(candidate.stack) && loadBalancersOf(candidate.stack).length === 0;

function heldBackendGroupFinding(
  held: HeldBackendGroup,
  candidates: Candidate[],
  { config }: ClusterFacts,
  now: number,
): Finding {
  const waiting = candidates.filter(waitsForBackendGroup);
  return findingOf('backend-group-held', {
    ...held,
    region: config.region,
    stackId: held.stack.id,
    waiting: waiting.flatMap(terminatingOwnersOf),
    isOverdue: waiting.some((candidate) => controllerTimeLeft(candidate, config.cleanup, now) === 0),
  });
}

function unusedFinding({ stack, resources }: UnusedResources, snapshot: Snapshot, config: ClusterConfig): Finding {
  const groups = securityGroupsOf(snapshot.inventory);
  return findingOf('unused', {
    region: config.region,
    stack,
    isBackendGroup: stack.lifetime === 'cluster',
    resources: resources.map(({ id, loadBalancer, securityGroup }) => ({
      id,
      loadBalancer,
      rules: securityGroup ? rulesReferencing(securityGroup, groups, config) : [],
    })),
  });
}

export const autoModeLeakFinding = (stack: Stack, { region }: ClusterConfig): Finding =>
  findingOf('leak', {
    ...stack,
    resources: resourceIdsOf(stack),
    loadBalancers: loadBalancersOf(stack),
    terminating: [],
    region,
    madeByAutoMode: true,
  });

const leftRuleFindings = (left: GroupRule[], { region }: ClusterConfig): Finding[] =>
  [...indexBy(left, ({ inGroup }) => [inGroup.id])].map(([groupId, rules]) =>
    findingOf('rule-left-behind', { region, groupId, rules }),
  );

/** Reports live objects that publish a load balancer created for them, but tagged with another cluster tag. */
function wrongClusterTagFindings({ tagged, objects }: Snapshot, cluster: ClusterConfig): Finding[] {
  const relatedTo = relationFinder(objects);
  const foreign = tagged.filter(
    (entry) => entry.resource.loadBalancer && !ownerKindOf(entry.stackId)?.tagsWithEksName && !isOurs(entry, cluster),
  );
  const [first, ...others] = foreign.flatMap(({ resource, stackId, clusterTags }) => {
    const stack = stackWithId(stackId, [resource]);
    const owner = (stack ? relatedTo(stack) : []).find(
      (claim) =>
        isLiveOwner(claim) && namesIn(claim.object.statusAddresses).includes(resource.loadBalancer?.dnsName ?? ''),
    );
    return owner ? [{ owner: owner.object, id: resource.id, tag: clusterTags.join(', ') }] : [];
  });
  return first ? [findingOf('wrong-cluster-tag', { cluster, published: [first, ...others] })] : [];
}

function heldVpcFindings(leftovers: ClusterLeftovers, facts: ClusterFacts): Finding[] {
  const isHeld = leftoverIdsOf(leftovers).length + leftovers.others.length > 0;
  return isHeld
    ? [
        findingOf('vpc-held', {
          cluster: facts.config,
          vpcId: facts.vpcId,
          clusterFlags: clusterFlagsOf(facts),
          leftovers,
        }),
      ]
    : [];
}

/**
 * Returns the findings that need ELB's lists and those about the backend group, and the state with updated timers for
 * unused resources.
 */
export function reportLeftovers(
  { facts, snapshot, leftovers: { heldBackendGroup, listed } }: ObservedCluster,
  before: CleanupState,
  now: number,
): { findings: Finding[]; state: CleanupState } {
  const { config } = facts;
  const backendGroupFindings = heldBackendGroup
    ? [heldBackendGroupFinding(heldBackendGroup, snapshot.candidates, facts, now)]
    : [];
  if (!listed) return { findings: backendGroupFindings, state: before };

  const { unused } = listed;
  const sinceOf = ({ id }: Resource): number => before.unusedSince[id] ?? now;
  const overdue = unused
    .map(({ stack, resources }) => ({
      stack,
      resources: resources.filter((resource) => now - sinceOf(resource) >= config.cleanup.orphanGrace),
    }))
    .filter(({ resources }) => resources.length > 0);
  const timers = unused.flatMap(({ resources }) => resources.map((resource) => [resource.id, sinceOf(resource)]));
  return {
    findings: [
      ...backendGroupFindings,
      ...snapshot.candidates.filter(isKeptByTag).map((candidate) => keptFinding(candidate, facts)),
      ...overdue.map((entry) => unusedFinding(entry, snapshot, config)),
      ...listed.ownerlessAutoMode.map((stack) => autoModeLeakFinding(stack, config)),
      ...leftRuleFindings(listed.rules, config),
      ...wrongClusterTagFindings(snapshot, config),
      ...heldVpcFindings(listed.ofDeletedCluster, facts),
    ],
    state: { ...before, listed: { at: now, clusterTag: config.clusterTag }, unusedSince: Object.fromEntries(timers) },
  };
}
