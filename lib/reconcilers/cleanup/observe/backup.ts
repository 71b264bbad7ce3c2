import type { ResourceBackup } from '../../../aws/backup.js';
import type { Listener, LoadBalancer, SecurityGroup, Target, TargetGroup } from '../../../aws/model.js';
import type { Stack } from '../model.js';
import { securityGroupsOf } from '../model.js';
import { nodePortRulesOf } from '../ownership/node-port-rules.js';
import type { GroupRule } from '../ownership/security-group-rules.js';
import { rulesReferencing } from '../ownership/security-group-rules.js';
import type { Snapshot } from '../ownership/snapshot.js';
import { nodePortUseIn } from '../ownership/snapshot.js';
import type { ClusterContext } from './cluster.js';

/** The reads that the guards share with the backup, so that each is made once. */
interface GuardReads {
  listeners(loadBalancer: LoadBalancer): Promise<Listener[]>;
  attributes(loadBalancer: LoadBalancer): Promise<Record<string, string>>;
  targets(resource: { id: string }): Promise<Target[]>;
}

export const toRevoked = (rules: GroupRule[]): NonNullable<ResourceBackup['revokedRules']> =>
  rules.map(({ inGroup, rule }) => ({ groupId: inGroup.id, rule }));

export const securityGroupBackup = (group: SecurityGroup, revoked: GroupRule[]): ResourceBackup => ({
  id: group.id,
  tags: group.tags,
  description: group,
  vpcId: group.vpcId,
  revokedRules: toRevoked(revoked),
  missing: [],
});

/** Reads every setting of a stack that AWS exposes. Anything not saved before the deletion is lost. */
export async function readBackup(
  stack: Stack,
  { cloud, facts }: ClusterContext,
  snapshot: Snapshot,
  reads: GuardReads,
): Promise<ResourceBackup[]> {
  const candidate = snapshot.candidates.find(({ id }) => id === stack.id);
  const nodePortRules =
    candidate?.type === 'stack' ? nodePortRulesOf(candidate, nodePortUseIn(snapshot), facts.config) : [];

  async function ofLoadBalancer(loadBalancer: LoadBalancer): Promise<Omit<ResourceBackup, 'id'>> {
    const settings = await cloud.loadBalancerSettings(loadBalancer, await reads.listeners(loadBalancer));
    return loadBalancer.type === 'classic'
      ? { description: loadBalancer.raw, targets: await reads.targets(loadBalancer), ...settings }
      : {
          description: loadBalancer.raw,
          attributes: await reads.attributes(loadBalancer),
          revokedRules: toRevoked(nodePortRules),
          ...settings,
        };
  }

  const ofTargetGroup = async (group: TargetGroup): Promise<Omit<ResourceBackup, 'id'>> => ({
    description: group.raw,
    targets: await reads.targets(group),
    ...(await cloud.targetGroupSettings(group.id)),
  });

  const ofSecurityGroup = (group: SecurityGroup): ResourceBackup =>
    securityGroupBackup(
      group,
      rulesReferencing(group, securityGroupsOf(snapshot.inventory), facts.config).filter(
        ({ madeByController }) => madeByController,
      ),
    );

  const backup: ResourceBackup[] = [];
  for (const { id, tags, loadBalancer, targetGroup, securityGroup } of stack.resources) {
    if (loadBalancer) backup.push({ id, tags, ...(await ofLoadBalancer(loadBalancer)) });
    if (targetGroup) backup.push({ id, tags, ...(await ofTargetGroup(targetGroup)) });
    if (securityGroup) backup.push(ofSecurityGroup(securityGroup));
  }
  return backup;
}
