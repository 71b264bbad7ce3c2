import { nameInArn } from '../../../../aws/model.js';
import { unique } from '../../../../util/collections.js';
import { listSome } from '../../../../util/text.js';
import { resourceIdsOf } from '../../model.js';
import { deletionWasRequested, stackGuard } from './guard.js';

// An ownerless stack that still has somewhere to send requests may be serving them.

export const healthyTargets = stackGuard({
  name: 'healthy-targets',
  overridable: true,
  needs: ['targets'],
  check({ candidate }, { targets }) {
    if (deletionWasRequested(candidate)) return [];
    const own = resourceIdsOf(candidate.stack);
    return Object.entries(targets).flatMap(([id, registered]) => {
      // A frontend NLB's target is the stack's own ALB.
      const healthy = registered.filter((target) => target.healthy && !own.includes(target.id));
      if (healthy.length === 0) return [];
      return [`${nameInArn(id)} has healthy targets: ${listSome(healthy.map((target) => target.id))}`];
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
    return unique(forwardedTo)
      .filter((id) => !resourceIdsOf(candidate.stack).includes(id))
      .map((id) => `it forwards to ${id}, which is not its own`);
  },
});
