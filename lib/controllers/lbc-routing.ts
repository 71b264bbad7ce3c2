import type { Listener, ListenerRule } from '../aws/model.js';
import type { Ingress, Route } from '../kube/model.js';

/** The path patterns that LBC derives from a route. Any one of them shows that the route was deployed. */
function patternsOf({ path = '', pathType }: Route): string[] {
  if (pathType === 'Exact') return [path];
  if (pathType === 'Prefix') return [`${path.replace(/\/$/, '')}/*`];
  // In regex mode LBC drops the first character.
  return path ? [path, path.slice(1)] : [];
}

/** Whether LBC would have made this rule for this route. Rule tags do not name their Ingress. */
export function implementsRoute(rule: ListenerRule, route: Route): boolean {
  if (rule.isDefault) return false;
  const patterns = patternsOf(route);
  const hostMatches = route.host
    ? rule.hosts.some((host) => host.toLowerCase() === route.host)
    : rule.hosts.length === 0;
  const pathMatches =
    patterns.length > 0
      ? patterns.some((pattern) => rule.paths.includes(pattern))
      : rule.paths.every((path) => path === '/*');
  return hostMatches && pathMatches;
}

export const describeRoute = ({ host = '*', path = '' }: Route): string => `${host}${path}`;

/** The routes of an Ingress for which a load balancer has no rule. */
export function unroutedBy(listeners: Listener[], { routes, defaultBackend }: Ingress): string[] {
  const rules = listeners.flatMap((listener) => listener.rules);
  if (routes.length > 0)
    return routes.filter((route) => !rules.some((rule) => implementsRoute(rule, route))).map(describeRoute);
  return defaultBackend && rules.some((rule) => rule.isDefault && rule.answers) ? [] : ['the default backend'];
}
