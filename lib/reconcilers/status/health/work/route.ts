// Gateway API gives every controller the same way to answer a route: a condition for the route's current generation.
// Many routes never get one from a healthy controller, so an answer is owed only where one has been given before.

import { compact, uniq, uniqBy } from 'es-toolkit';
import type { Controller } from '../../../../controllers/discovery/controller-map.js';
import type { Finding } from '../../../../findings/catalogue/index.js';
import { findingOf } from '../../../../findings/catalogue/index.js';
import type { GatewayRoute, RouteAnswer } from '../../../../kube/model.js';
import { isIgnored } from '../../../../kube/model.js';
import { MINUTE } from '../../../../util/time.js';
import type { WorkAdapter, WorkContext, WorkList } from './adapter.js';
import { answeringWork, hasWaitedTooLong, toServedObject } from './adapter.js';
import { hasKnownNamespaces, isGatewayPending } from './gateway.js';

/** A stall explains a route that waits, and may be called this much later, once a probe has failed. */
const TIME_TO_DIAGNOSE = 2 * MINUTE;

/** A Gateway that a route names, with what its controller has written for it. */
interface Parent {
  id: string;
  controller: Controller;
  isClassAccepted: boolean;
  answers: RouteAnswer[];
}

function parentsOf(route: GatewayRoute, gateways: WorkContext['gateways']): Parent[] {
  return route.gateways.flatMap((id) => {
    const { controller, gatewayClass } = gateways.get(id) ?? {};
    if (!controller || !gatewayClass) return [];
    const answers = route.answers.filter(
      ({ gateway, controllerName }) => gateway === id && controllerName === gatewayClass.controllerName,
    );
    return { id, controller, isClassAccepted: gatewayClass.isAccepted, answers };
  });
}

/** An entry without a generation cannot show that its controller is behind. */
const isAnswered = (route: GatewayRoute, { answers }: Parent): boolean =>
  answers.length > 0 &&
  (answers.every(({ generation }) => generation === undefined) ||
    answers.some(({ generation = 0 }) => generation >= route.generation));

/** Returns a test for whether a parent's controller must answer a route, from the answers that all the routes have. */
function answerOwedBy(
  all: { route: GatewayRoute; parents: Parent[] }[],
  { gateways, reads: { map } }: WorkContext,
): (route: GatewayRoute, parent: Parent) => boolean {
  const kindOn = ({ kind }: GatewayRoute, { id }: Parent): string => `${kind} ${id}`;
  const namespaceUnder = ({ namespace }: GatewayRoute, { controller }: Parent): string =>
    `${namespace} ${controller.key}`;
  const shown = new Set<string>();
  for (const { route, parents } of all)
    for (const parent of parents.filter(({ answers }) => answers.some(({ generation }) => generation)))
      shown.add(kindOn(route, parent)).add(namespaceUnder(route, parent));

  return (route, parent) => {
    const { controller } = parent;
    const isWatched =
      controller.install && hasKnownNamespaces(controller)
        ? !map.whyNotWatching(controller.install, route.namespace)
        : shown.has(namespaceUnder(route, parent));
    return (
      parent.isClassAccepted &&
      isWatched &&
      !route.isStatusFull &&
      shown.has(kindOn(route, parent)) &&
      route.gateways.every((id) => gateways.get(id)?.gateway.isProgrammed)
    );
  };
}

/** Returns the finding about a route that is refused, or that has waited too long for an answer. */
function routeFinding(
  route: GatewayRoute,
  parents: Parent[],
  owing: Controller | undefined,
  context: WorkContext,
): Finding | undefined {
  const { gateways, reads } = context;
  const facts = { cluster: reads.config, route };
  const refusals = parents.flatMap(({ id, answers }) =>
    answers.flatMap(({ generation = route.generation, refusals: all }) =>
      generation >= route.generation ? all.map((refusal) => `Gateway ${id}: ${refusal}`) : [],
    ),
  );
  if (refusals.length > 0) return findingOf('route-refused', { ...facts, refusals: uniq(refusals) });
  const changedAt = owing ? answeringWork(route, context).since + TIME_TO_DIAGNOSE : route.changedAt;
  if ((route.hasStatus && !owing) || !hasWaitedTooLong({ changedAt }, context)) return undefined;
  // A Gateway that is pending has its own finding, which explains its routes.
  const named = compact(route.gateways.map((id) => gateways.get(id)?.gateway));
  if (!owing && named.some(isGatewayPending)) return undefined;
  return findingOf('route-pending', { ...facts, owing, missing: route.gateways.filter((id) => !gateways.has(id)) });
}

export const routeWork: WorkAdapter = (context) => {
  const all = context.routes
    .filter((route) => !route.isProbe && !route.terminatingSince && !isIgnored(route))
    .map((route) => ({ route, parents: parentsOf(route, context.gateways) }));
  const isOwed = answerOwedBy(all, context);
  const list: WorkList = { objects: [], findings: [] };

  for (const { route, parents } of all) {
    const unanswered = parents.filter((parent) => !isAnswered(route, parent));
    const owed = unanswered.filter((parent) => isOwed(route, parent));
    for (const { controller } of uniqBy(parents, (parent) => parent.controller.key)) {
      const isOwn = (parent: Parent): boolean => parent.controller.key === controller.key;
      const object = toServedObject(route, controller, unanswered.some(isOwn) ? 'wrong' : 'right');
      object.work = owed.some(isOwn) ? answeringWork(route, context) : undefined;
      list.objects.push(object);
    }
    const finding = routeFinding(route, parents, owed[0]?.controller, context);
    if (finding) list.findings.push(finding);
  }
  return list;
};
