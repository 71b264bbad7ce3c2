import type { Listener } from '../../../../aws/model.js';
import { isBackendOf, RESOURCE_TAG } from '../../../../controllers/lbc.js';
import { describeRoute, implementsRoute } from '../../../../controllers/lbc-routing.js';
import type { Ingress, ObjectRef, Route } from '../../../../kube/model.js';
import { idOf } from '../../../../kube/model.js';
import { unique } from '../../../../util/collections.js';
import type { LeavingMember } from '../../model.js';
import { memberGuard } from './guard.js';

const isIngress = (object: ObjectRef): object is Ingress => object.kind === 'Ingress';

/** The target groups and rules of a leaving member that its group's stack still has. When in doubt, they are the member's. */
function leftoversOf({ stack, member, claims }: LeavingMember, listeners: Listener[]): string[] {
  if (!isIngress(member)) return [];
  const siblings = claims.map(({ object }) => object).filter(isIngress);
  const rules = listeners.flatMap((listener) => listener.rules);
  const siblingHas = (route: Route): boolean =>
    siblings.some(({ routes }) => routes.some(({ host, path }) => host === route.host && path === route.path));
  // The member's spec may have changed since its target groups were made.
  const belongsToMember = (resourceTag: string): boolean =>
    isBackendOf(member, resourceTag) ||
    (resourceTag.startsWith(`${idOf(member)}-`) && !siblings.some((sibling) => isBackendOf(sibling, resourceTag)));

  const groups = stack.resources.filter(
    ({ targetGroup, tags }) => targetGroup && belongsToMember(tags[RESOURCE_TAG] ?? ''),
  );
  const routes = member.routes.filter(
    (route) => !siblingHas(route) && rules.some((rule) => implementsRoute(rule, route)),
  );
  return unique([
    ...groups.map(({ id }) => `target group ${id}`),
    ...routes.map((route) => `the rule for ${describeRoute(route)}`),
  ]);
}

export const memberRemains = memberGuard({
  name: 'member-remains',
  overridable: true,
  needs: ['listeners'],
  check: ({ candidate }, { listeners }) =>
    leftoversOf(candidate, Object.values(listeners).flat()).map(
      (leftover) => `the group's live stack still has ${leftover}`,
    ),
});
