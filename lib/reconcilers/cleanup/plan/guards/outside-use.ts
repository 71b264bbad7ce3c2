import { labelOf } from '../../../../kube/model.js';
import { resourceIdsOf, targetGroupsOf } from '../../model.js';
import { handWrittenBindings } from '../../ownership/bindings.js';
import { stackGuard } from './guard.js';

// Something that is no part of the stack depends on it.

export const handWrittenBinding = stackGuard({
  name: 'hand-written-binding',
  overridable: false,
  needs: [],
  check: ({ candidate, bindings }) =>
    handWrittenBindings(candidate.stack, bindings).map(
      (binding) => `${labelOf(binding)} binds one of its target groups by hand`,
    ),
});

export const foreignListener = stackGuard({
  name: 'foreign-listener',
  overridable: false,
  needs: ['foreignAlbTargetGroups'],
  check({ candidate: { stack } }, { foreignAlbTargetGroups }) {
    const own = resourceIdsOf(stack);
    return [
      ...targetGroupsOf(stack).flatMap(({ name, loadBalancers }) =>
        loadBalancers.filter((id) => !own.includes(id)).map((id) => `${id} forwards to its target group ${name}`),
      ),
      ...foreignAlbTargetGroups.map((id) => `${id} has its ALB as a target`),
    ];
  },
});

export const endpointService = stackGuard({
  name: 'endpoint-service',
  overridable: false,
  needs: ['endpointServices'],
  check: (_, { endpointServices }) => endpointServices.map((id) => `endpoint service ${id} is served by it`),
});
