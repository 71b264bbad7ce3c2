import type { Listener } from '../../../../aws/model.js';
import { isBackendOf, RESOURCE_TAG } from '../../../../controllers/lbc.js';
import { describeRoute, implementsRoute } from '../../../../controllers/lbc-routing.js';
import type { Ingress, Owner, Route } from '../../../../kube/model.js';
import { idOf } from '../../../../kube/model.js';
import { unique } from '../../../../util/collections.js';
import type { Case } from '../../model.js';

const isIngress = (object: Owner): object is Ingress => object.kind === 'Ingress';

/** What is left in a live group's stack of a member that is leaving. When in doubt, it is the member's. */
export function remainsOf({ stack, terminating, claims }: Case, listeners: Listener[]): string[] {
  const siblings = claims.map(({ object }) => object).filter(isIngress);
  const rules = listeners.flatMap((listener) => listener.rules);
  const siblingHas = (route: Route): boolean =>
    siblings.some(({ routes }) => routes.some(({ host, path }) => host === route.host && path === route.path));

  return terminating.filter(isIngress).flatMap((member) => {
    // The member's spec may have changed since its target groups were made.
    const isMembers = (resource: string): boolean =>
      isBackendOf(member, resource) ||
      (resource.startsWith(`${idOf(member)}-`) && !siblings.some((sibling) => isBackendOf(sibling, resource)));
    const groups = stack.parts.filter(({ targetGroup, tags }) => targetGroup && isMembers(tags[RESOURCE_TAG] ?? ''));
    const routes = member.routes.filter(
      (route) => !siblingHas(route) && rules.some((rule) => implementsRoute(rule, route)),
    );
    return unique([
      ...groups.map(({ id }) => `target group ${id}`),
      ...routes.map((route) => `the rule for ${describeRoute(route)}`),
    ]);
  });
}
