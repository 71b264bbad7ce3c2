import { compact } from 'es-toolkit';
import type { SecurityGroup, SecurityRule, TargetGroup } from '../../../aws/model.js';
import { isClientRule, MTU_RULE, nlbNamedIn } from '../../../controllers/profiles/cloud-provider.js';
import type { Owner } from '../../../kube/model.js';
import type { StackCandidate } from '../model.js';
import { hasKeepTag, resourceIdsOf } from '../model.js';
import { providerNlbOf } from './kinds/cloud-provider.js';
import type { GroupRule } from './security-group-rules.js';
import { isNodeGroupOf } from './security-group-rules.js';
import type { ClusterNames } from './stacks.js';

// The cloud provider opens node ports to an NLB by CIDR block, and names the NLB in each rule's description. EC2 keeps
// only one rule per port and block, so another load balancer may rely on a rule that names this NLB.

/**
 * Returns the ports that receive traffic or health checks, ignoring the `leaving` stack and its terminating Services.
 */
export function portsInUse(targetGroups: TargetGroup[], owners: Owner[], leaving?: StackCandidate): number[] {
  const ids = leaving ? [...resourceIdsOf(leaving.stack), ...leaving.terminatingOwners.map(({ uid }) => uid)] : [];
  return [
    ...targetGroups.filter(({ id }) => !ids.includes(id)).flatMap(({ ports }) => ports),
    ...owners.flatMap((object) =>
      object.kind === 'Service' && !ids.includes(object.uid)
        ? compact([...object.nodePorts, object.healthCheckNodePort])
        : [],
    ),
  ];
}

/**
 * Returns the rules that may be revoked for the NLBs that match `isGone`: their rules for unused ports, then the ICMP
 * rules that no remaining rule needs.
 */
export function rulesOfNlbs(
  isGone: (nlb: string) => boolean,
  groups: SecurityGroup[],
  usedPorts: number[],
  cluster: ClusterNames,
): GroupRule[] {
  function isRevocable({ description, fromPort = 0, toPort = 65_535 }: SecurityRule): boolean {
    const nlb = nlbNamedIn(description);
    return nlb !== undefined && isGone(nlb) && !usedPorts.some((port) => fromPort <= port && port <= toPort);
  }
  return groups
    .filter((group) => isNodeGroupOf(group, cluster) && !hasKeepTag(group))
    .flatMap((inGroup) => {
      const inbound = inGroup.rules.filter(({ direction }) => direction === 'ingress');
      const staying = inbound.filter((rule) => isClientRule(rule.description) && !isRevocable(rule));
      const icmp = inbound.filter(
        ({ description, peer }) => description === MTU_RULE && !staying.some((rule) => rule.peer === peer),
      );
      return [...inbound.filter(isRevocable), ...icmp].map((rule) => ({ inGroup, rule }));
    });
}

/** The inputs that decide which node port rules are revoked with a stack. */
export interface NodePortUse {
  groups: SecurityGroup[];
  /** All target groups in the VPC. */
  targetGroups: TargetGroup[];
  owners: Owner[];
}

/** Returns the node port rules to revoke with a stack. Empty unless the stack is a cloud provider NLB's. */
export function nodePortRulesOf(
  candidate: StackCandidate,
  { groups, targetGroups, owners }: NodePortUse,
  cluster: ClusterNames,
): GroupRule[] {
  const nlb = providerNlbOf(candidate.stack);
  return nlb ? rulesOfNlbs((name) => name === nlb, groups, portsInUse(targetGroups, owners, candidate), cluster) : [];
}
