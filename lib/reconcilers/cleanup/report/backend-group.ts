import type { Finding } from '../../../findings/model.js';
import { stackSubject } from '../../../findings/model.js';
import { labelOf } from '../../../kube/model.js';
import { listSome } from '../../../util/text.js';
import type { Candidate, ClusterFacts } from '../model.js';
import { hasOwnership, loadBalancersOf, terminatingOwnersOf } from '../model.js';
import type { HeldBackendGroup } from '../observe/backend-group.js';
import { isLbcStack } from '../ownership/kinds/index.js';
import { describeRule, revokeCommand } from '../ownership/security-group-rules.js';
import { controllerTimeLeft } from '../plan/decide.js';

const MOST_NAMED = 10;

/** LBC deletes the stack, then the backend group if that was its last stack, and only then removes its finalizer. */
export const waitsForBackendGroup = (candidate: Candidate): boolean =>
  hasOwnership(candidate, 'stuck') && isLbcStack(candidate.stack) && loadBalancersOf(candidate.stack).length === 0;

export function describeHeldBackendGroup(
  { stack, group, rules, interfaces, loadBalancers }: HeldBackendGroup,
  candidates: Candidate[],
  { config }: ClusterFacts,
  now: number,
): Finding {
  const waiting = candidates.filter(waitsForBackendGroup);
  const objects = waiting.flatMap(terminatingOwnersOf).map(labelOf);
  const named = rules.slice(0, MOST_NAMED);
  const users = [
    ...interfaces.map(({ id, description }) => `network interface ${id} ("${description}") uses it`),
    ...loadBalancers.map(({ id }) => `load balancer ${id} uses it`),
  ];
  const commands = named.map((rule) => revokeCommand(rule, config.region)).join(' && ');
  const steps = [
    ...(users.length > 0 ? ['Take the group off whatever uses it.'] : []),
    ...(rules.length > 0 ? [`Remove the rules that name it: ${commands}`] : []),
  ];
  const isOverdue = waiting.some((candidate) => controllerTimeLeft(candidate, config.cleanup, now) === 0);
  return {
    kind: 'backend-group-held',
    subject: stackSubject(stack.id),
    summary: `The AWS Load Balancer Controller no longer needs its shared security group ${group.id}, and cannot delete it. It tries again until it can.`,
    evidence: [
      ...named.map(describeRule),
      ...users.slice(0, MOST_NAMED),
      ...(objects.length > 0 ? [`held up: the deletion of ${listSome(objects)}`] : []),
    ],
    next: steps.join(' '),
    alarm: isOverdue ? 'BlockedDeletions' : undefined,
  };
}
