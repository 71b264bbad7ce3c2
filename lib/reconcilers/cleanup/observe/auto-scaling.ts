import { once } from 'es-toolkit';
import { toFailedRead } from '../../../aws/errors.js';
import { AUTO_SCALING_READ } from '../../../aws/iam-actions.js';
import type { CloudReader } from '../../../aws/model.js';
import type { Stack } from '../model.js';
import { loadBalancersOf, targetGroupsOf } from '../model.js';
import type { AutoScalingUse } from '../plan/evidence.js';

/**
 * Finds the Auto Scaling groups that use a stack. Auto Scaling registers only instances, so a stack with only IP
 * targets costs no API call.
 */
export function autoScalingFinder(cloud: CloudReader): (stack: Stack) => Promise<AutoScalingUse> {
  const readAll = once(() => cloud.autoScalingGroups());
  return async (stack) => {
    const own = [
      ...targetGroupsOf(stack)
        .filter(({ targetType }) => targetType === 'instance')
        .map(({ id }) => id),
      ...loadBalancersOf(stack)
        .filter(({ type }) => type === 'classic')
        .map(({ name }) => name),
    ];
    try {
      const users = (own.length > 0 ? await readAll() : []).filter(({ attachedTo }) =>
        attachedTo.some((id) => own.includes(id)),
      );
      return { groups: users.map(({ name }) => name), unread: [] };
    } catch (error) {
      return { groups: [], unread: [toFailedRead('Auto Scaling', error, [AUTO_SCALING_READ])] };
    }
  };
}
