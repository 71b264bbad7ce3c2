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

// The cloud provider opens node ports to an NLB by CIDR block, and names the NLB in each rule.
// EC2 keeps one rule for a port and a block, so another load balancer may rely on a rule that names this one.

/** The ports that anything but these stacks and their terminating Services sends traffic or health checks to. */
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

/** The rules that may go with some NLBs: theirs whose ports nothing uses, then the ICMP rules that no other rule needs. */
export function rulesOfNlbs(
  isGone: (nlb: string) => boolean,
  groups: SecurityGroup[],
  usedPorts: number[],
  cluster: ClusterNames,
): GroupRule[] {
  function mayGo({ description, fromPort = 0, toPort = 65_535 }: SecurityRule): boolean {
    const nlb = nlbNamedIn(description);
    return nlb !== undefined && isGone(nlb) && !usedPorts.some((port) => fromPort <= port && port <= toPort);
  }
  return groups
    .filter((group) => isNodeGroupOf(group, cluster) && !hasKeepTag(group))
    .flatMap((inGroup) => {
      const inbound = inGroup.rules.filter(({ direction }) => direction === 'ingress');
      const staying = inbound.filter((rule) => isClientRule(rule.description) && !mayGo(rule));
      const icmp = inbound.filter(
        ({ description, peer }) => description === MTU_RULE && !staying.some((rule) => rule.peer === peer),
      );
      return [...inbound.filter(mayGo), ...icmp].map((rule) => ({ inGroup, rule }));
    });
}

/** What decides which node port rules go with a stack. */
export interface NodePortUse {
  groups: SecurityGroup[];
  /** Those of the VPC. */
  targetGroups: TargetGroup[];
  owners: Owner[];
}

/** None, unless the stack is that of one of the cloud provider's NLBs. */
export function nodePortRulesOf(
  candidate: StackCandidate,
  { groups, targetGroups, owners }: NodePortUse,
  cluster: ClusterNames,
): GroupRule[] {
  const nlb = providerNlbOf(candidate.stack);
  return nlb ? rulesOfNlbs((name) => name === nlb, groups, portsInUse(targetGroups, owners, candidate), cluster) : [];
}
