import type { TargetGroup } from '../../../aws/model.js';
import type { ClusterConfig } from '../../../config/model.js';
import { BINDING_FINALIZER } from '../../../controllers/profiles/lbc/objects.js';
import type { TargetGroupBinding } from '../../../kube/model.js';
import { idOf, isIgnored } from '../../../kube/model.js';
import type { Stack } from '../model.js';
import { targetGroupsOf } from '../model.js';
import { ownerKindOf } from './kinds/index.js';

const pointsAt = ({ targetGroupArn, targetGroupName }: TargetGroupBinding, { id, name }: TargetGroup): boolean =>
  targetGroupArn ? targetGroupArn === id : targetGroupName === name;

export const isGenerated = ({ id, name }: Stack, binding: TargetGroupBinding): boolean =>
  binding.apiVersion.startsWith('elbv2.k8s.aws/') && ownerKindOf(id)?.generated?.(name, binding) === true;

export const bindsTo = (stack: Stack, binding: TargetGroupBinding): boolean =>
  targetGroupsOf(stack).some((group) => pointsAt(binding, group));

/**
 * True when a binding is live, binds one of the stack's target groups, and was not generated for the stack by the
 * controller. A binding that the warden must ignore always counts as live and hand-written.
 */
export function isHandWrittenFor(stack: Stack, binding: TargetGroupBinding): boolean {
  const counts = isIgnored(binding) || (binding.terminatingSince === undefined && !isGenerated(stack, binding));
  return counts && bindsTo(stack, binding);
}

/** True when the binding's target group is known to be gone. That can be known only in this account and region. */
function hasLostItsTargetGroup(
  binding: TargetGroupBinding,
  existing: TargetGroup[],
  { partition, region, account }: ClusterConfig,
): boolean {
  const { targetGroupArn, targetGroupName, assumesRole } = binding;
  const visible = targetGroupArn
    ? targetGroupArn.startsWith(`arn:${partition}:elasticloadbalancing:${region}:${account}:`)
    : Boolean(targetGroupName) && !assumesRole;
  return visible && !existing.some((group) => pointsAt(binding, group));
}

/**
 * Returns the bindings to delete with a stack. Deleting a binding deregisters targets, so matching labels are not
 * enough: its target group must also be the stack's, or gone.
 */
export const generatedBindings = (
  stack: Stack,
  bindings: TargetGroupBinding[],
  existing: TargetGroup[],
  config: ClusterConfig,
): TargetGroupBinding[] =>
  bindings.filter((binding) => {
    const harmless = (): boolean => bindsTo(stack, binding) || hasLostItsTargetGroup(binding, existing, config);
    return isGenerated(stack, binding) && !isIgnored(binding) && harmless();
  });

export const awaitsRelease = (binding: TargetGroupBinding): boolean =>
  binding.terminatingSince !== undefined && binding.finalizers.includes(BINDING_FINALIZER) && !isIgnored(binding);

/** True when a binding is terminating and its target group is gone, so that its finalizer has nothing left to do. */
export const isReleasable = (binding: TargetGroupBinding, existing: TargetGroup[], config: ClusterConfig): boolean =>
  awaitsRelease(binding) && hasLostItsTargetGroup(binding, existing, config);

/** Returns the id under which a binding is approved. No stack id has this prefix. */
export const bindingIdOf = (binding: TargetGroupBinding): string => `binding:${idOf(binding)}`;

export const targetGroupNamedBy = ({ targetGroupArn, targetGroupName = '' }: TargetGroupBinding): string =>
  targetGroupArn ?? targetGroupName;

export const isOverdue = ({ terminatingSince }: TargetGroupBinding, { cleanup }: ClusterConfig, now: number): boolean =>
  now - (terminatingSince ?? now) >= cleanup.stuckAfter;
