// Findings about what a scheduled run leaves for a person to remove.

import { compact } from 'es-toolkit';
import type { LoadBalancer, NetworkInterface, SecurityGroup, SecurityRule } from '../../aws/model.js';
import { nameInArn } from '../../aws/model.js';
import { estimateMonthlyCost } from '../../aws/prices.js';
import { describeRule, toPermission } from '../../aws/security-rules.js';
import type { ClusterConfig } from '../../config/model.js';
import type { NamedObject } from '../../kube/model.js';
import { labelOf } from '../../kube/model.js';
import type { Message } from '../../util/message.js';
import { command, joinMessages, msg, wardenCommand } from '../../util/message.js';
import { count, listSome } from '../../util/text.js';
import { stackSubject } from '../subject.js';
import { correctParameter, deleteCommand } from './advice.js';
import type { Description } from './entry.js';
import { entry } from './entry.js';

const MAX_LISTED = 20;

/** A security group rule, and the group that it is in. */
export interface RuleFacts {
  inGroup: SecurityGroup;
  rule: SecurityRule;
}

const revokeCommand = ({ inGroup, rule }: RuleFacts, region: string): Message =>
  command`aws ec2 ${`revoke-security-group-${rule.direction}`} --region ${region} --group-id ${inGroup.id} --ip-permissions ${JSON.stringify([toPermission(rule)])}`;

const chainCommands = (commands: Message[]): Message => joinMessages(commands, ' && ');

export interface UnusedFacts {
  region: string;
  stack: { id: string; owner: string };
  /** True for the security group that all of LBC's load balancers share. */
  isBackendGroup: boolean;
  /** `rules` are the rules that name a security group. AWS refuses to delete the group while one exists. */
  resources: { id: string; loadBalancer?: LoadBalancer; rules: (RuleFacts & { madeByController: boolean })[] }[];
}

function describeUnused({ region, stack, isBackendGroup, resources }: UnusedFacts): Description {
  const named = resources.slice(0, MAX_LISTED);
  const rules = named.flatMap((resource) => resource.rules);
  const commands = chainCommands([
    ...rules.map((rule) => revokeCommand(rule, region)),
    ...named.map(({ id }) => deleteCommand(id, region)),
  ]);
  return {
    subject: stackSubject(stack.id),
    summary: isBackendGroup
      ? `Nothing uses the shared security group of ${stack.owner}. The warden leaves it while the cluster exists, since a running controller remembers its id.`
      : `Nothing uses ${count(resources.length, 'resource')} made for ${stack.owner}. The warden deletes nothing inside a live stack.`,
    evidence: [
      ...named.map(({ id, loadBalancer }) =>
        loadBalancer
          ? `${id} has the stack's tags too, but no object publishes ${loadBalancer.dnsName}; check that no DNS record names it`
          : id,
      ),
      ...rules
        .filter(({ madeByController }) => !madeByController)
        .map((rule) => `${describeRule(rule)} is not the controller's`),
    ],
    next: isBackendGroup
      ? msg`Remove it, and then restart the controller: ${commands}`
      : msg`Remove ${resources.length > named.length ? `the first ${named.length}` : 'them'}: ${commands}`,
    monthlyCost: estimateMonthlyCost(compact(resources.map(({ loadBalancer }) => loadBalancer))) || undefined,
  };
}

export interface HeldBackendGroupFacts {
  region: string;
  stackId: string;
  group: SecurityGroup;
  /** The rules, interfaces and load balancers that keep LBC from deleting the group. */
  rules: RuleFacts[];
  interfaces: NetworkInterface[];
  loadBalancers: LoadBalancer[];
  /** The objects whose deletion waits for the group, and whether one of them is past `stuckAfter`. */
  waiting: NamedObject[];
  isOverdue: boolean;
}

function describeHeldBackendGroup(facts: HeldBackendGroupFacts): Description {
  const { region, stackId, group, interfaces, loadBalancers, waiting, isOverdue } = facts;
  const rules = facts.rules.slice(0, 10);
  const users = [
    ...interfaces.map(({ id, description }) => `network interface ${id} ("${description}") uses it`),
    ...loadBalancers.map(({ id }) => `load balancer ${id} uses it`),
  ];
  const steps = compact([
    users.length > 0 && 'Take the group off whatever uses it.',
    rules.length > 0 &&
      msg`Remove the rules that name it: ${chainCommands(rules.map((rule) => revokeCommand(rule, region)))}`,
  ]);
  return {
    subject: stackSubject(stackId),
    summary: `The AWS Load Balancer Controller no longer needs its shared security group ${group.id}, and cannot delete it. It retries until it can.`,
    evidence: [
      ...rules.map(describeRule),
      ...users.slice(0, 10),
      ...(waiting.length > 0 ? [`held up: the deletion of ${listSome(waiting.map(labelOf))}`] : []),
    ],
    next: joinMessages(steps, ' '),
    alarm: isOverdue ? 'BlockedDeletions' : undefined,
  };
}

/** The network interfaces and security groups of a deleted cluster that a sweep removes. */
export interface RemovableLeftovers {
  interfaces: NetworkInterface[];
  groups: SecurityGroup[];
}

export const describeLeftoverResources = ({ interfaces, groups }: RemovableLeftovers): string[] => [
  ...interfaces.map(({ id }) => `detached network interface ${id}`),
  ...groups.map(({ id, name }) => `security group ${id} (${name})`),
];

export interface DeletedClusterFacts {
  cluster: ClusterConfig;
  vpcId: string;
  /** The CLI flags that select exactly this incarnation of the cluster. */
  clusterFlags: string[];
}

/**
 * `published` comes from a run that saw live objects publish load balancers with another cluster tag. `differences`
 * comes from `doctor`, which also compares the tag with the workloads.
 */
type WrongTagFacts = { cluster: ClusterConfig } & (
  | { published: [MistaggedLoadBalancer, ...MistaggedLoadBalancer[]] }
  | { differences: string[] }
);

type MistaggedLoadBalancer = {
  owner: NamedObject;
  id: string;
  tag: string;
};

const WARNING = { check: 'leftovers', severity: 'warning' } as const;

export const LEFTOVER_FINDINGS = {
  unused: entry<UnusedFacts>({
    ...WARNING,
    headline: (object) => `${object} has resources that nothing uses`,
    describe: describeUnused,
  }),

  'rule-left-behind': entry<{ region: string; groupId: string; rules: RuleFacts[] }>({
    ...WARNING,
    headline: (object) => `${object} has rules that nothing needs`,
    describe({ region, groupId, rules }) {
      const named = rules.slice(0, MAX_LISTED);
      return {
        subject: { type: 'security-group', name: groupId },
        summary:
          'The security group has rules that a controller made for a load balancer, and that nothing needs any longer.',
        evidence: named.map(
          ({ rule: { protocol, fromPort, peer, description } }) =>
            `${protocol} ${fromPort} from ${peer} ("${description}")`,
        ),
        next: msg`Revoke them: ${chainCommands(named.map((rule) => revokeCommand(rule, region)))}`,
      };
    },
  }),

  'backend-group-held': entry<HeldBackendGroupFacts>({
    check: 'cleanup',
    severity: 'warning',
    headline: () => "the controller's shared security group is held",
    describe: describeHeldBackendGroup,
  }),

  'wrong-cluster-tag': entry<WrongTagFacts>({
    ...WARNING,
    headline: (object) => `the cluster tag ${object} looks wrong`,
    describe: (facts) => ({
      subject: { type: 'cluster-tag', name: facts.cluster.clusterTag },
      summary: `The cluster's load balancers have a cluster tag other than ${facts.cluster.clusterTag}, so the warden cannot see their leaks.`,
      ...('differences' in facts
        ? { evidence: facts.differences, next: correctParameter(facts.cluster) }
        : {
            evidence: facts.published
              .slice(0, 5)
              .map(
                ({ owner, id, tag }) =>
                  `${labelOf(owner)} publishes ${nameInArn(id)}, which has the cluster tag ${tag}`,
              ),
            next: `Set clusterTag to ${facts.published[0].tag} in the parameter.`,
          }),
    }),
  }),

  'cluster-deleted': entry<DeletedClusterFacts & { stackCount: number; resources?: string[] }>({
    check: 'cleanup',
    severity: 'warning',
    headline: () => 'the deleted cluster left resources',
    describe: ({ cluster, vpcId, clusterFlags, stackCount, resources = [] }) => ({
      subject: { type: 'cluster', name: cluster.arn },
      expected: cluster.cleanup.mode === 'enforce' || undefined,
      summary: 'EKS no longer knows the cluster, and it left resources behind.',
      evidence: [`stacks left in ${vpcId}: ${stackCount}`, ...resources.slice(0, MAX_LISTED)],
      next: msg`The stacks count as ownerless. To delete them now, run: ${wardenCommand`sweep ${clusterFlags}`}`,
    }),
  }),

  /** `others` are the leftovers that a sweep does not remove, in words. */
  'vpc-held': entry<DeletedClusterFacts & { leftovers: RemovableLeftovers & { others: string[] } }>({
    ...WARNING,
    headline: () => "the deleted cluster's leftovers hold its VPC",
    describe({ cluster, vpcId, clusterFlags, leftovers }) {
      const removable = describeLeftoverResources(leftovers);
      return {
        subject: { type: 'cluster', name: cluster.arn },
        summary: `The deleted cluster left more than stacks in ${vpcId}. The VPC cannot be deleted while these exist.`,
        evidence: [...removable, ...leftovers.others.map((other) => `not removed by a sweep: ${other}`)].slice(
          0,
          MAX_LISTED,
        ),
        next:
          removable.length > 0
            ? msg`Only a sweep removes these: ${wardenCommand`sweep ${clusterFlags}`}`
            : 'Delete them with whatever made them.',
      };
    },
  }),
};
