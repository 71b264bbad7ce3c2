import type { SecurityGroup, SecurityRule } from '../../../aws/model.js';
import { CLUSTER_TAG_PREFIX, KEEP_TAG } from '../../../aws/tags.js';

const LBC_RULE = 'elbv2.k8s.aws/targetGroupBinding=shared';

/** LBC marks its rules. The cloud provider opens a node's group to a Classic load balancer's for all traffic, with no mark. */
function isControllersRule(
  rule: SecurityRule,
  holder: SecurityGroup,
  source: SecurityGroup,
  clusterTag: string,
): boolean {
  if (rule.direction !== 'ingress' || Object.hasOwn(holder.tags, KEEP_TAG)) return false;
  const opensNode =
    Object.hasOwn(holder.tags, `${CLUSTER_TAG_PREFIX}${clusterTag}`) && rule.protocol === '-1' && !rule.description;
  return rule.description === LBC_RULE || (source.name.startsWith('k8s-elb-') && opensNode);
}

/** The rules in other groups that keep a security group from being deleted. Only the controller's may be revoked. */
export const rulesNaming = (
  source: SecurityGroup,
  all: SecurityGroup[],
  clusterTag: string,
): { holder: SecurityGroup; rule: SecurityRule; controllers: boolean }[] =>
  all
    .filter(({ id }) => id !== source.id)
    .flatMap((holder) =>
      holder.rules
        .filter(({ peer }) => peer === source.id)
        .map((rule) => ({ holder, rule, controllers: isControllersRule(rule, holder, source, clusterTag) })),
    );

export function describeRule(
  { direction, protocol, fromPort, toPort, peer, description }: SecurityRule,
  holder: SecurityGroup,
): string {
  const ports =
    protocol === '-1' ? 'all traffic' : `${protocol} ${fromPort === toPort ? fromPort : `${fromPort}-${toPort}`}`;
  return `the ${direction} rule for ${ports} naming ${peer}${description ? ` ("${description}")` : ''} in ${holder.id} (${holder.name})`;
}
