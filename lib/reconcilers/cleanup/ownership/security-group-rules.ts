import type { SecurityGroup, SecurityRule } from '../../../aws/model.js';
import { CLUSTER_TAG_PREFIX, KEEP_TAG } from '../../../aws/tags.js';

/** The description that the AWS Load Balancer Controller gives the rules that it adds to nodes' security groups. */
const LBC_RULE = 'elbv2.k8s.aws/targetGroupBinding=shared';

/** A rule in one security group that names another as its source, and so keeps that one from being deleted. */
export interface ReferencingRule {
  /** The group that the rule is in. */
  inGroup: SecurityGroup;
  rule: SecurityRule;
  /** Only such a rule may be revoked. */
  madeByController: boolean;
}

/** LBC marks its rules. The cloud provider opens a node's group to a Classic load balancer's for all traffic, with no mark. */
function isControllersRule(
  rule: SecurityRule,
  inGroup: SecurityGroup,
  source: SecurityGroup,
  clusterTag: string,
): boolean {
  if (rule.direction !== 'ingress' || Object.hasOwn(inGroup.tags, KEEP_TAG)) return false;
  const opensNode =
    Object.hasOwn(inGroup.tags, `${CLUSTER_TAG_PREFIX}${clusterTag}`) && rule.protocol === '-1' && !rule.description;
  return rule.description === LBC_RULE || (source.name.startsWith('k8s-elb-') && opensNode);
}

export const rulesReferencing = (source: SecurityGroup, all: SecurityGroup[], clusterTag: string): ReferencingRule[] =>
  all
    .filter(({ id }) => id !== source.id)
    .flatMap((inGroup) =>
      inGroup.rules
        .filter(({ peer }) => peer === source.id)
        .map((rule) => ({ inGroup, rule, madeByController: isControllersRule(rule, inGroup, source, clusterTag) })),
    );

export function describeRule({ inGroup, rule }: ReferencingRule): string {
  const { direction, protocol, fromPort, toPort, peer, description } = rule;
  const range = fromPort === toPort ? fromPort : `${fromPort}-${toPort}`;
  const ports = protocol === '-1' ? 'all traffic' : `${protocol} ${range}`;
  return `the ${direction} rule for ${ports} naming ${peer}${description ? ` ("${description}")` : ''} in ${inGroup.id} (${inGroup.name})`;
}
