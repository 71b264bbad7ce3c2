import type { ResourceBackup } from '../../../aws/backup.js';
import type { Listener, LoadBalancer, SecurityGroup, Target, TargetGroup } from '../../../aws/model.js';
import type { Stack } from '../model.js';
import { securityGroupsOf } from '../model.js';
import { rulesReferencing } from '../ownership/security-group-rules.js';
import type { ClusterContext } from './cluster.js';
import type { Inventory } from './inventory.js';

/** The reads that the guards share with the backup, so that each is made once. */
interface GuardReads {
  listeners(loadBalancer: LoadBalancer): Promise<Listener[]>;
  attributes(loadBalancer: LoadBalancer): Promise<Record<string, string>>;
  targets(resource: { id: string }): Promise<Target[]>;
}

/** Every setting of a stack that AWS will give. What is not saved before the deletion is lost. */
export async function readBackup(
  stack: Stack,
  { cloud, facts }: ClusterContext,
  inventory: Inventory,
  reads: GuardReads,
): Promise<ResourceBackup[]> {
  async function ofLoadBalancer(loadBalancer: LoadBalancer): Promise<Omit<ResourceBackup, 'id'>> {
    const settings = await cloud.loadBalancerSettings(loadBalancer, await reads.listeners(loadBalancer));
    return loadBalancer.type === 'classic'
      ? { description: loadBalancer.raw, targets: await reads.targets(loadBalancer), ...settings }
      : { description: loadBalancer.raw, attributes: await reads.attributes(loadBalancer), ...settings };
  }

  const ofTargetGroup = async (group: TargetGroup): Promise<Omit<ResourceBackup, 'id'>> => ({
    description: group.raw,
    targets: await reads.targets(group),
    ...(await cloud.targetGroupSettings(group.id)),
  });

  const ofSecurityGroup = (group: SecurityGroup): Omit<ResourceBackup, 'id'> => ({
    description: group,
    vpcId: facts.vpcId,
    revokedRules: rulesReferencing(group, securityGroupsOf(inventory), facts.config.clusterTag)
      .filter(({ madeByController }) => madeByController)
      .map(({ inGroup, rule }) => ({ groupId: inGroup.id, rule })),
    missing: [],
  });

  const backup: ResourceBackup[] = [];
  for (const { id, tags, loadBalancer, targetGroup, securityGroup } of stack.resources) {
    if (loadBalancer) backup.push({ id, tags, ...(await ofLoadBalancer(loadBalancer)) });
    if (targetGroup) backup.push({ id, tags, ...(await ofTargetGroup(targetGroup)) });
    if (securityGroup) backup.push({ id, tags, ...ofSecurityGroup(securityGroup) });
  }
  return backup;
}
