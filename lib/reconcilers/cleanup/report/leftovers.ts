import { nameInArn } from '../../../aws/model.js';
import { estimateMonthlyCost } from '../../../aws/prices.js';
import type { ClusterConfig } from '../../../config/model.js';
import type { FindingKind } from '../../../findings/kinds.js';
import type { Finding } from '../../../findings/model.js';
import { stackSubject } from '../../../findings/model.js';
import { labelOf, namesIn } from '../../../kube/model.js';
import { indexBy } from '../../../util/collections.js';
import { count, shell } from '../../../util/text.js';
import type { ClusterFacts, Resource, Stack } from '../model.js';
import { isKept, loadBalancersOf, resourceIdsOf, securityGroupsOf } from '../model.js';
import { readHeldBackendGroup } from '../observe/backend-group.js';
import type { ClusterContext } from '../observe/cluster.js';
import type { UnusedResources } from '../observe/leftovers.js';
import { readClusterLeftovers, readOwnerlessAutoMode, readRulesLeftBehind, readUnused } from '../observe/leftovers.js';
import { isLiveOwner } from '../ownership/classify.js';
import type { ClusterLeftovers } from '../ownership/cluster-leftovers.js';
import { ownerKindOf } from '../ownership/kinds/index.js';
import { relationFinder } from '../ownership/relations.js';
import type { GroupRule } from '../ownership/security-group-rules.js';
import { describeRule, revokeCommand, rulesReferencing } from '../ownership/security-group-rules.js';
import type { Snapshot } from '../ownership/snapshot.js';
import { hasElbLists } from '../ownership/snapshot.js';
import { isOurs, stackWithId } from '../ownership/stacks.js';
import type { CleanupState } from '../state.js';
import { describeHeldBackendGroup } from './backend-group.js';
import { clusterFlagsOf, describeKept, describeResources } from './candidates.js';

// Findings about what a scheduled run leaves for a person to remove. They need ELB's lists.

const LEFTOVER_KINDS: FindingKind[] = ['kept', 'unused', 'rule-left-behind', 'wrong-cluster-tag', 'vpc-held'];

/** A run that has not read ELB's lists leaves such a finding as it is. */
export const needsElbLists = ({ kind, subject }: Finding): boolean =>
  LEFTOVER_KINDS.includes(kind) || ownerKindOf(subject.name)?.lifetime === 'managed';

function deleteCommand({ id, loadBalancer, securityGroup }: Resource, region: string): string {
  if (securityGroup) return shell`aws ec2 delete-security-group --region ${region} --group-id ${id}`;
  return loadBalancer
    ? shell`aws elbv2 delete-load-balancer --region ${region} --load-balancer-arn ${id}`
    : shell`aws elbv2 delete-target-group --region ${region} --target-group-arn ${id}`;
}

const MOST_NAMED = 20;

function describeUnused({ stack, resources }: UnusedResources, snapshot: Snapshot, config: ClusterConfig): Finding {
  const { region } = config;
  const named = resources.slice(0, MOST_NAMED);
  const rules = securityGroupsOf({ resources: named }).flatMap((group) =>
    rulesReferencing(group, securityGroupsOf(snapshot.inventory), config),
  );
  // AWS refuses to delete a group while any rule names it.
  const commands = [
    ...rules.map((rule) => revokeCommand(rule, region)),
    ...named.map((resource) => deleteCommand(resource, region)),
  ].join(' && ');
  const evidence = [
    ...named.map(({ id, loadBalancer }) =>
      loadBalancer
        ? `${id} has the stack's tags too, but no object publishes ${loadBalancer.dnsName}; check that no DNS record names it`
        : id,
    ),
    ...rules
      .filter(({ madeByController }) => !madeByController)
      .map((rule) => `${describeRule(rule)} is not the controller's`),
  ];
  const about = {
    kind: 'unused',
    subject: stackSubject(stack.id),
    evidence,
    monthlyCost: estimateMonthlyCost(loadBalancersOf({ resources })) || undefined,
  } as const;
  if (stack.lifetime === 'cluster')
    return {
      ...about,
      summary: `Nothing uses the shared security group of ${stack.owner}. The warden leaves it while the cluster exists, since a running controller remembers its id.`,
      next: `Remove it, and then restart the controller: ${commands}`,
    };
  return {
    ...about,
    summary: `Nothing uses ${count(resources.length, 'resource')} made for ${stack.owner}. The warden deletes nothing inside a live stack.`,
    next: `Remove ${resources.length > named.length ? `the first ${named.length}` : 'them'}: ${commands}`,
  };
}

function describeAutoModeLeak(stack: Stack, { region }: ClusterConfig): Finding {
  return {
    kind: 'leak',
    subject: stackSubject(stack.id),
    summary:
      "EKS Auto Mode made it, and no object in the cluster uses it any longer. The warden never deletes what is Auto Mode's.",
    evidence: [`in AWS: ${describeResources(resourceIdsOf(stack))}`],
    next: `If nothing else uses it, remove it: ${stack.resources
      .filter(({ securityGroup }) => !securityGroup)
      .map((resource) => deleteCommand(resource, region))
      .join(' && ')}`,
    monthlyCost: estimateMonthlyCost(loadBalancersOf(stack)),
  };
}

function describeRulesLeftBehind(left: GroupRule[], config: ClusterConfig): Finding[] {
  return [...indexBy(left, ({ inGroup }) => [inGroup.id])].map(([name, rules]) => ({
    kind: 'rule-left-behind',
    subject: { type: 'security-group', name },
    summary: 'It has rules that a controller made for a load balancer, and that nothing needs any longer.',
    evidence: rules
      .slice(0, MOST_NAMED)
      .map(
        ({ rule: { protocol, fromPort, peer, description } }) =>
          `${protocol} ${fromPort} from ${peer} ("${description}")`,
      ),
    next: `Revoke them: ${rules
      .slice(0, MOST_NAMED)
      .map((rule) => revokeCommand(rule, config.region))
      .join(' && ')}`,
  }));
}

/** A live object publishes a load balancer that was made for that very object, under a tag that is not ours. */
function describeWrongClusterTag({ tagged, objects }: Snapshot, config: ClusterConfig): Finding[] {
  const relatedTo = relationFinder(objects);
  const foreign = tagged.filter(
    (entry) => entry.resource.loadBalancer && !ownerKindOf(entry.stackId)?.tagsWithEksName && !isOurs(entry, config),
  );
  const found = foreign.flatMap(({ resource, stackId, clusterTags }) => {
    const stack = stackWithId(stackId, [resource]);
    const owner = (stack ? relatedTo(stack) : []).find(
      (claim) =>
        isLiveOwner(claim) && namesIn(claim.object.statusAddresses).includes(resource.loadBalancer?.dnsName ?? ''),
    );
    return owner ? [{ owner: labelOf(owner.object), name: nameInArn(resource.id), tag: clusterTags.join(', ') }] : [];
  });
  if (!found[0]) return [];
  return [
    {
      kind: 'wrong-cluster-tag',
      subject: { type: 'cluster-tag', name: config.clusterTag },
      summary: `The cluster's load balancers have a cluster tag other than ${config.clusterTag}, so the warden cannot see their leaks.`,
      evidence: found
        .slice(0, 5)
        .map(({ owner, name, tag }) => `${owner} publishes ${name}, which has the cluster tag ${tag}`),
      next: `Set clusterTag to ${found[0].tag} in the parameter.`,
    },
  ];
}

export const describeLeftoverResources = ({ interfaces, groups }: ClusterLeftovers): string[] => [
  ...interfaces.map(({ id }) => `detached network interface ${id}`),
  ...groups.map(({ id, name }) => `security group ${id} (${name})`),
];

function describeVpcHeld(leftovers: ClusterLeftovers, cluster: ClusterFacts): Finding[] {
  const removable = describeLeftoverResources(leftovers);
  if (removable.length + leftovers.others.length === 0) return [];
  return [
    {
      kind: 'vpc-held',
      subject: { type: 'cluster', name: cluster.config.arn },
      summary: `The deleted cluster left more than stacks in ${cluster.vpcId}, which cannot be deleted while they exist.`,
      evidence: [...removable, ...leftovers.others.map((other) => `not removed by a sweep: ${other}`)].slice(
        0,
        MOST_NAMED,
      ),
      next:
        removable.length > 0
          ? `Only a sweep removes these: ingress-warden sweep ${clusterFlagsOf(cluster)}`
          : 'Delete them with whatever made them.',
    },
  ];
}

/** The findings that need ELB's lists, those about the backend group, and the state with the timers of what is unused. */
export async function reportLeftovers(
  context: ClusterContext,
  snapshot: Snapshot,
  before: CleanupState,
  now: number,
): Promise<{ findings: Finding[]; state: CleanupState }> {
  const { config } = context.facts;
  const held = await readHeldBackendGroup(context, snapshot);
  const ofBackendGroup = held ? [describeHeldBackendGroup(held, snapshot.candidates, context.facts, now)] : [];
  if (!hasElbLists(snapshot)) return { findings: ofBackendGroup, state: before };

  const unused = (await readUnused(context, snapshot)).filter(({ stack }) => stack.id !== held?.stack.id);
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
      ...ofBackendGroup,
      ...snapshot.candidates.filter(isKept).map(describeKept),
      ...overdue.map((entry) => describeUnused(entry, snapshot, config)),
      ...(await readOwnerlessAutoMode(context, snapshot)).map((stack) => describeAutoModeLeak(stack, config)),
      ...describeRulesLeftBehind(await readRulesLeftBehind(context, snapshot), config),
      ...describeWrongClusterTag(snapshot, config),
      ...describeVpcHeld(await readClusterLeftovers(context, snapshot), context.facts),
    ],
    state: { ...before, listed: { at: now, clusterTag: config.clusterTag }, unusedSince: Object.fromEntries(timers) },
  };
}
