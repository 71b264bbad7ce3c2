import type { NetworkInterface, SecurityGroup, SecurityRule } from '../../../aws/model.js';
import { CLUSTER_TAG_PREFIX } from '../../../aws/tags.js';
import { hasKeepTag } from '../model.js';
import type { ClusterNames } from './stacks.js';

/** The description that the AWS Load Balancer Controller gives the rules that it adds to nodes' security groups. */
export const LBC_RULE = 'elbv2.k8s.aws/targetGroupBinding=shared';

/** A rule, and the security group that it is in. */
export interface GroupRule {
  inGroup: SecurityGroup;
  rule: SecurityRule;
}

/** A rule in one security group that references another group, and so blocks the deletion of that other group. */
export interface ReferencingRule extends GroupRule {
  /** Only a rule that the controller created may be revoked with a stack. */
  madeByController: boolean;
}

export const isOfLoadBalancer = ({ description }: NetworkInterface): boolean => description.startsWith('ELB ');

/** The cloud provider writes to any group that has its cluster's tag, owned or shared. */
export const isNodeGroupOf = ({ tags }: SecurityGroup, { name }: ClusterNames): boolean =>
  Object.hasOwn(tags, `${CLUSTER_TAG_PREFIX}${name}`);

/**
 * True for a rule that a controller created. LBC marks its rules with a description. The cloud provider does not: its
 * rule allows all traffic from a Classic load balancer's security group to a node's.
 */
function isControllersRule(
  rule: SecurityRule,
  inGroup: SecurityGroup,
  source: SecurityGroup,
  cluster: ClusterNames,
): boolean {
  if (rule.direction !== 'ingress' || hasKeepTag(inGroup)) return false;
  const opensNode = isNodeGroupOf(inGroup, cluster) && rule.protocol === '-1' && !rule.description;
  return rule.description === LBC_RULE || (source.name.startsWith('k8s-elb-') && opensNode);
}

export const rulesReferencing = (
  source: SecurityGroup,
  all: SecurityGroup[],
  cluster: ClusterNames,
): ReferencingRule[] =>
  all
    .filter(({ id }) => id !== source.id)
    .flatMap((inGroup) =>
      inGroup.rules
        .filter(({ peer }) => peer === source.id)
        .map((rule) => ({ inGroup, rule, madeByController: isControllersRule(rule, inGroup, source, cluster) })),
    );
