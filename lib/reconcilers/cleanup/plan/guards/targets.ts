import { uniq } from 'es-toolkit';
import type { Target } from '../../../../aws/model.js';
import { nameInArn } from '../../../../aws/model.js';
import { count, listSome } from '../../../../util/text.js';
import { DAY } from '../../../../util/time.js';
import type { Stack } from '../../model.js';
import { resourceIdsOf } from '../../model.js';
import type { StackDetails } from '../evidence.js';
import { readableTraffic, totalSince } from '../traffic.js';
import { deletionWasRequested, stackGuard } from './guard.js';

// Guards for an ownerless stack that still has targets, and so may be serving requests.

/** Returns the registered targets, except the stack's own ALB, which is the target of its frontend NLB. */
export function outsideTargets(stack: Stack, targets: StackDetails['targets']): [id: string, targets: Target[]][] {
  const own = resourceIdsOf(stack);
  return Object.entries(targets).map(([id, registered]) => [
    id,
    registered.filter((target) => !own.includes(target.id)),
  ]);
}

export const describeHealthyTargets = (stack: Stack, targets: StackDetails['targets']): string[] =>
  outsideTargets(stack, targets).flatMap(([id, registered]) => {
    const healthy = registered.filter((target) => target.healthy).map((target) => target.id);
    return healthy.length > 0 ? [`${nameInArn(id)} has healthy targets: ${listSome(healthy)}`] : [];
  });

export const healthyTargets = stackGuard({
  name: 'healthy-targets',
  overridable: true,
  needs: ['targets'],
  check: ({ candidate }, { targets }) =>
    deletionWasRequested(candidate) ? [] : describeHealthyTargets(candidate.stack, targets),
});

/**
 * ELB fails open: when no target is healthy, it sends traffic to all of them. So unhealthy targets may still be
 * serving.
 */
export const forwarding = stackGuard({
  name: 'forwarding',
  overridable: true,
  needs: ['targets', 'traffic'],
  check({ candidate, now }, details) {
    const targets = outsideTargets(candidate.stack, details.targets).flatMap(([, registered]) => registered);
    if (deletionWasRequested(candidate) || targets.length === 0) return [];
    return readableTraffic(details.traffic).flatMap(([id, { forwarded }]) => {
      const amount = totalSince(forwarded, now - DAY);
      if (amount === 0) return [];
      return [
        `${nameInArn(id)} forwarded ${amount} requests or flows in the last day, and has ${count(targets.length, 'target')}`,
      ];
    });
  },
});

export const foreignTargetGroup = stackGuard({
  name: 'foreign-target-group',
  overridable: true,
  needs: ['listeners'],
  check({ candidate }, { listeners }) {
    if (deletionWasRequested(candidate)) return [];
    const forwardedTo = Object.values(listeners)
      .flat()
      .flatMap(({ rules }) => rules.flatMap((rule) => rule.targetGroups));
    return uniq(forwardedTo)
      .filter((id) => !resourceIdsOf(candidate.stack).includes(id))
      .map((id) => `its load balancer forwards to ${id}, a target group outside the stack`);
  },
});
