import type { Cloud, DeleteResult, LoadBalancer, SecurityGroup, TargetGroup } from '../../../aws/model.js';
import { nameInArn } from '../../../aws/model.js';
import type { Action } from '../../../findings/run-report.js';
import type { Gate } from '../../../store/gate.js';
import type { Stack } from '../model.js';
import { loadBalancersOf, resourceIdsOf, securityGroupsOf, targetGroupsOf } from '../model.js';
import { describeRule, rulesNaming } from '../ownership/security-group-rules.js';

/** Why a deletion stopped. A `passing` obstacle goes away by itself. */
export interface Obstacle {
  passing: boolean;
  reasons: string[];
}

export interface Teardown {
  cloud: Cloud;
  gate: Gate;
  stack: Stack;
  vpcId: string;
  clusterTag: string;
  /** The load balancers of other stacks. */
  otherBalancers: LoadBalancer[];
  /** Called between the load balancers and the target groups. */
  deleteBindings(): Promise<void>;
  done(action: Action): void;
}

async function remove(
  { gate, done }: Teardown,
  action: Action,
  call: () => Promise<DeleteResult>,
): Promise<Obstacle | undefined> {
  const outcome = await gate(call);
  if (outcome.result !== 'gone')
    return { passing: outcome.result === 'in-use', reasons: [`${action.detail} ${action.object}: ${outcome.reason}`] };
  done(action);
  return undefined;
}

async function removeSecurityGroup(teardown: Teardown, group: SecurityGroup): Promise<Obstacle | undefined> {
  const { cloud, stack, otherBalancers, clusterTag, vpcId } = teardown;
  // AWS refuses to delete a group in use, but never refuses a revoke. So this is checked before any rule goes.
  const users = otherBalancers.filter(({ securityGroups }) => securityGroups.includes(group.id));
  if (users.length > 0)
    return { passing: false, reasons: users.map(({ id }) => `load balancer ${id} uses ${group.id}`) };
  const interfaces = await cloud.interfacesUsing(group.id);
  if (interfaces.length > 0) {
    const reasons = interfaces.map(
      ({ id, description }) => `network interface ${id} ("${description}") uses ${group.id}`,
    );
    return { passing: interfaces.every(({ description }) => description.startsWith('ELB ')), reasons };
  }

  const naming = rulesNaming(group, await cloud.securityGroups(vpcId), clusterTag);
  const foreign = naming.filter(({ controllers }) => !controllers);
  // A rule in another of the stack's own groups goes with that group.
  const passing = foreign.every(({ holder }) => resourceIdsOf(stack).includes(holder.id));
  if (foreign.length > 0)
    return {
      passing,
      reasons: foreign.map(({ holder, rule }) => `${describeRule(rule, holder)} is not the controller's`),
    };

  for (const { holder, rule } of naming) {
    const obstacle = await remove(
      teardown,
      { type: 'revoked-rule', object: holder.id, detail: describeRule(rule, holder) },
      () => cloud.revokeRule(holder.id, rule),
    );
    if (obstacle) return obstacle;
  }
  return remove(teardown, { type: 'deleted', object: group.id, detail: 'security group' }, () =>
    cloud.deleteSecurityGroup(group.id),
  );
}

/** Deletes as much of a stack as AWS allows just now. It never waits, and every step is safe to repeat. */
export async function tearDown(teardown: Teardown): Promise<Obstacle | undefined> {
  const { cloud, stack } = teardown;
  type Step = () => Promise<Obstacle | undefined>;
  const balancerStep =
    (loadBalancer: LoadBalancer): Step =>
    () =>
      remove(teardown, { type: 'deleted', object: loadBalancer.id, detail: `load balancer ${loadBalancer.name}` }, () =>
        cloud.deleteLoadBalancer(loadBalancer),
      );
  const targetGroupStep =
    ({ id }: TargetGroup): Step =>
    () =>
      remove(teardown, { type: 'deleted', object: id, detail: `target group ${nameInArn(id)}` }, () =>
        cloud.deleteTargetGroup(id),
      );

  const [loadBalancers, targetGroups] = [loadBalancersOf(stack), targetGroupsOf(stack)];
  // An ALB cannot go while it is the target of a frontend NLB.
  const steps: Step[] = [
    ...loadBalancers.filter(({ type }) => type !== 'application').map(balancerStep),
    ...targetGroups.filter(({ targetType }) => targetType === 'alb').map(targetGroupStep),
    ...loadBalancers.filter(({ type }) => type === 'application').map(balancerStep),
    async () => void (await teardown.deleteBindings()),
    ...targetGroups.filter(({ targetType }) => targetType !== 'alb').map(targetGroupStep),
  ];
  for (const step of steps) {
    const obstacle = await step();
    if (obstacle) return obstacle;
  }
  const obstacles: Obstacle[] = [];
  for (const group of securityGroupsOf(stack)) {
    const obstacle = await removeSecurityGroup(teardown, group);
    if (obstacle) obstacles.push(obstacle);
  }
  return obstacles.length > 0
    ? { passing: obstacles.every(({ passing }) => passing), reasons: obstacles.flatMap(({ reasons }) => reasons) }
    : undefined;
}
