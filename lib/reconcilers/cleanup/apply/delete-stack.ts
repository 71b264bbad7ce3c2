import { compact, partition } from 'es-toolkit';
import type {
  CloudReader,
  CloudWriter,
  DeleteResult,
  LoadBalancer,
  SecurityGroup,
  TargetGroup,
} from '../../../aws/model.js';
import { nameInArn } from '../../../aws/model.js';
import { describeRule } from '../../../aws/security-rules.js';
import type { Owner } from '../../../kube/model.js';
import { count } from '../../../util/text.js';
import type { Action } from '../../run/run-report.js';
import type { ClusterFacts, DeletionBlocker, StackCandidate } from '../model.js';
import { loadBalancersOf, resourceIdsOf, securityGroupsOf, targetGroupsOf } from '../model.js';
import { providerNlbOf } from '../ownership/kinds/cloud-provider.js';
import { nodePortRulesOf } from '../ownership/node-port-rules.js';
import type { GroupRule } from '../ownership/security-group-rules.js';
import { isOfLoadBalancer, rulesReferencing } from '../ownership/security-group-rules.js';

/** The inputs for one attempt at deleting a stack's resources. */
export interface StackDeletion {
  candidate: StackCandidate;
  /** The cluster's objects, as they were read just before. */
  owners: Owner[];
  cluster: ClusterFacts;
  reader: CloudReader;
  writer: CloudWriter;
  /** The load balancers of other stacks. */
  otherLoadBalancers: LoadBalancer[];
  /** Called between the load balancers and the target groups. */
  deleteBindings(): Promise<void>;
  /**
   * Backs up rules before they are revoked. A rule may be newer than the stack's backup, or may have become unneeded
   * only when another stack was deleted.
   */
  saveRules(rules: GroupRule[]): Promise<void>;
  onDone(action: Action): void;
}

type Step = () => Promise<DeletionBlocker | undefined>;

/** Reports a successful deletion to `onDone`. Returns a blocker if the deletion failed. */
export function recordResultOrBlocker(
  { onDone }: Pick<StackDeletion, 'onDone'>,
  action: Action,
  outcome: DeleteResult,
): DeletionBlocker | undefined {
  if (outcome.result === 'gone') return void onDone(action);
  const reasons = [`${action.detail} ${action.object}: ${outcome.reason}`];
  if (outcome.result === 'refused') return { transient: false, reasons };
  return { transient: true, waitingFor: `AWS to stop using ${action.detail}`, reasons };
}

/**
 * Returns a blocker if anything uses the security group. Call this before revoking: AWS revokes a rule even while its
 * source group is in use, which would cut traffic.
 */
async function inUseBlocker(
  groupId: string,
  { reader, otherLoadBalancers }: StackDeletion,
): Promise<DeletionBlocker | undefined> {
  const users = otherLoadBalancers.filter(({ securityGroups }) => securityGroups.includes(groupId));
  if (users.length > 0)
    return { transient: false, reasons: users.map(({ id }) => `load balancer ${id} uses ${groupId}`) };
  const interfaces = await reader.interfacesUsing(groupId);
  if (interfaces.length === 0) return undefined;
  const reasons = interfaces.map(({ id, description }) => `network interface ${id} ("${description}") uses ${groupId}`);
  if (!interfaces.every(isOfLoadBalancer)) return { transient: false, reasons };
  const waitingFor = `AWS to release ${count(interfaces.length, 'network interface')} of ${groupId}`;
  return { transient: true, waitingFor, reasons };
}

async function deleteSecurityGroup(
  deletion: StackDeletion,
  group: SecurityGroup,
): Promise<DeletionBlocker | undefined> {
  const {
    reader,
    candidate: { stack },
    cluster,
  } = deletion;
  const rules = rulesReferencing(group, await reader.securityGroups(cluster.vpcId), cluster.config);
  const [own, foreign] = partition(rules, ({ madeByController }) => madeByController);
  await deletion.saveRules(own);
  const inUse = await inUseBlocker(group.id, deletion);
  if (inUse) return inUse;

  if (foreign.length > 0) {
    const reasons = foreign.map((rule) => `${describeRule(rule)} is not the controller's`);
    // A rule in another of the stack's own groups is deleted with that group.
    return foreign.every(({ inGroup }) => resourceIdsOf(stack).includes(inGroup.id))
      ? { transient: true, waitingFor: "the stack's other security groups to be deleted", reasons }
      : { transient: false, reasons };
  }

  return revokeAndDelete(deletion, group, rules);
}

type WriteContext = Pick<StackDeletion, 'writer' | 'onDone'>;

async function revoke(context: WriteContext, groupRule: GroupRule): Promise<DeletionBlocker | undefined> {
  const { inGroup, rule } = groupRule;
  const action: Action = { type: 'revoked-rule', object: inGroup.id, detail: describeRule(groupRule) };
  return recordResultOrBlocker(context, action, await context.writer.revokeRule(inGroup.id, rule));
}

/** Revokes the `rules` that reference a security group, then deletes the group. The group must be unused. */
export async function revokeAndDelete(
  context: WriteContext,
  group: SecurityGroup,
  rules: GroupRule[],
): Promise<DeletionBlocker | undefined> {
  for (const rule of rules) {
    const blocker = await revoke(context, rule);
    if (blocker) return blocker;
  }
  const action: Action = { type: 'deleted', object: group.id, detail: 'security group' };
  return recordResultOrBlocker(context, action, await context.writer.deleteSecurityGroup(group.id));
}

/**
 * Revokes the node port rules of a cloud provider NLB. A revoke that AWS denies is not a blocker, since no resource
 * depends on it. The `rule-left-behind` finding then reports the rule.
 */
async function closeNodePorts(deletion: StackDeletion): Promise<undefined> {
  const { candidate, owners, cluster, reader, otherLoadBalancers } = deletion;
  const nlb = providerNlbOf(candidate.stack);
  if (!nlb || otherLoadBalancers.some(({ name, type }) => name === nlb && type === 'network')) return;
  // Read the rules first: the cloud provider creates a target group before it opens that group's port.
  const groups = await reader.securityGroups(cluster.vpcId);
  const targetGroups = (await reader.targetGroups()).filter(({ vpcId }) => vpcId === cluster.vpcId);
  const rules = nodePortRulesOf(candidate, { groups, targetGroups, owners }, cluster.config);
  await deletion.saveRules(rules);
  for (const rule of rules) if (await revoke(deletion, rule)) return;
}

/** Merges blockers into one that has all their reasons. The result is transient only if every blocker is. */
export function mergeBlockers(blockers: DeletionBlocker[]): DeletionBlocker | undefined {
  const worst = blockers.find(({ transient }) => !transient) ?? blockers[0];
  return worst && { ...worst, reasons: blockers.flatMap(({ reasons }) => reasons) };
}

/** Tries every security group, even if an earlier group is blocked. */
async function deleteSecurityGroups(deletion: StackDeletion): Promise<DeletionBlocker | undefined> {
  const blockers: DeletionBlocker[] = [];
  for (const group of securityGroupsOf(deletion.candidate.stack))
    blockers.push(...compact([await deleteSecurityGroup(deletion, group)]));
  return mergeBlockers(blockers);
}

/**
 * Deletes as much of a stack as AWS allows right now, and returns the blocker, if any. Never waits, and is safe to
 * retry.
 */
export async function deleteStack(deletion: StackDeletion): Promise<DeletionBlocker | undefined> {
  const {
    writer,
    candidate: { stack },
  } = deletion;
  const deleteLoadBalancer =
    (loadBalancer: LoadBalancer): Step =>
    async () => {
      const action: Action = { type: 'deleted', object: loadBalancer.id, detail: `load balancer ${loadBalancer.name}` };
      return recordResultOrBlocker(deletion, action, await writer.deleteLoadBalancer(loadBalancer));
    };
  const deleteTargetGroup =
    ({ id }: TargetGroup): Step =>
    async () => {
      const action: Action = { type: 'deleted', object: id, detail: `target group ${nameInArn(id)}` };
      return recordResultOrBlocker(deletion, action, await writer.deleteTargetGroup(id));
    };

  const [loadBalancers, targetGroups] = [loadBalancersOf(stack), targetGroupsOf(stack)];
  // An ALB cannot be deleted while it is the target of the NLB in front of it.
  const steps: Step[] = [
    ...loadBalancers.filter(({ type }) => type !== 'application').map(deleteLoadBalancer),
    ...targetGroups.filter(({ targetType }) => targetType === 'alb').map(deleteTargetGroup),
    ...loadBalancers.filter(({ type }) => type === 'application').map(deleteLoadBalancer),
    async () => void (await deletion.deleteBindings()),
    ...targetGroups.filter(({ targetType }) => targetType !== 'alb').map(deleteTargetGroup),
    () => closeNodePorts(deletion),
    () => deleteSecurityGroups(deletion),
  ];
  for (const step of steps) {
    const blocker = await step();
    if (blocker) return blocker;
  }
  return undefined;
}
