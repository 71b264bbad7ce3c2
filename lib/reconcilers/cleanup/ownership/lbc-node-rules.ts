import { isEqual } from 'es-toolkit';
import type { SecurityGroup, SecurityRule } from '../../../aws/model.js';
import { CLUSTER_TAG_PREFIX } from '../../../aws/tags.js';
import { indexBy } from '../../../util/collections.js';
import type { ClusterObjects, Stack } from '../model.js';
import { hasKeepTag, loadBalancersOf, targetGroupsOf } from '../model.js';
import type { GroupRule } from './security-group-rules.js';
import { LBC_RULE } from './security-group-rules.js';
import type { ClusterNames, TaggedResource } from './stacks.js';

// LBC adds rules to node security groups for each TargetGroupBinding's sources. LBC revokes a rule when the last
// binding that needs it is deleted.

/** LBC gives a target group this port when the target port is a named port. */
const NAMED_PORT = 1;

/** True when the group has no other cluster's tag. A shared group may have rules from that cluster's controller. */
const isOursAlone = ({ tags }: SecurityGroup, { name }: ClusterNames): boolean =>
  isEqual(
    Object.keys(tags).filter((key) => key.startsWith(CLUSTER_TAG_PREFIX)),
    [`${CLUSTER_TAG_PREFIX}${name}`],
  );

interface RuleUsers {
  inventory: Pick<Stack, 'resources'>;
  objects: ClusterObjects;
  tagged: TaggedResource[];
}

/**
 * Returns LBC's rules that no binding needs and no load balancer relies on. A rule that references a stack's own
 * security group is left to that stack.
 */
export function needlessLbcRules(
  groups: SecurityGroup[],
  { inventory, objects, tagged }: RuleUsers,
  cluster: ClusterNames,
): GroupRule[] {
  const loadBalancers = loadBalancersOf(inventory);
  const attachedGroups = new Set(loadBalancers.flatMap(({ securityGroups }) => securityGroups));
  const stackResourceIds = new Set(tagged.map(({ resource }) => resource.id));
  const withoutGroup = new Set(
    loadBalancers.filter(({ securityGroups }) => securityGroups.length === 0).map(({ id }) => id),
  );
  const openPorts = targetGroupsOf(inventory)
    .filter((group) => group.loadBalancers.some((id) => withoutGroup.has(id)))
    .flatMap(({ ports }) => ports);
  const sourcesByPeer = indexBy(
    objects.bindings.flatMap(({ sources }) => sources),
    ({ peer }) => [peer],
  );

  function isNeeded({ peer, fromPort = 0, toPort = 65_535 }: SecurityRule): boolean {
    const opens = (port = fromPort): boolean => fromPort <= port && port <= toPort;
    if (sourcesByPeer.get(peer)?.some(({ port }) => opens(port))) return true;
    return peer.startsWith('sg-')
      ? attachedGroups.has(peer) || stackResourceIds.has(peer)
      : openPorts.some((port) => port === NAMED_PORT || opens(port));
  }
  return groups
    .filter((group) => isOursAlone(group, cluster) && !hasKeepTag(group))
    .flatMap((inGroup) =>
      inGroup.rules
        .filter((rule) => rule.description === LBC_RULE && !isNeeded(rule))
        .map((rule) => ({ inGroup, rule })),
    );
}
