// Decides which controller is responsible for a Gateway, and which Service is its proxy's.

import { compact, sortBy, uniq } from 'es-toolkit';
import * as z from 'zod';
import type { Gateway, GatewayClass, GatewayRoute, Service } from '../../kube/model.js';
import { GATEWAY_GROUP, idOf } from '../../kube/model.js';
import { indexBy } from '../../util/collections.js';
import { count } from '../../util/text.js';
import { ENVOY_GATEWAY_CONTROLLER, envoyGateway } from '../profiles/envoy-gateway.js';
import { isLbcGateway } from '../profiles/lbc/objects.js';
import { lbc } from '../profiles/lbc/profile.js';
import type { Install } from '../profiles/profile.js';
import type { Controller, ControllerMap } from './controller-map.js';
import { describeInstall } from './installs.js';
import { scopeOfProfile } from './scope.js';

export interface ServedGateway {
  gateway: Gateway;
  /** Not set when the GatewayClass does not exist. */
  gatewayClass?: GatewayClass;
  /** Not set when the class is missing, or its controller is known not to watch the Gateway's namespace. */
  controller?: Controller;
}

const installsNamed = (controllerName: string, { installs }: ControllerMap): Install[] =>
  sortBy(installs, [({ scaledToZero }) => Number(scaledToZero)]).filter(({ gatewayControllers }) =>
    gatewayControllers.includes(controllerName),
  );

function controllerOf(
  gateway: Gateway,
  controllerName: string | undefined,
  map: ControllerMap,
): Controller | undefined {
  const watchesGateway = (install: Install): boolean => !map.whyNotWatching(install, gateway.namespace);
  if (isLbcGateway(gateway)) return map.controllerFor(lbc, watchesGateway);
  if (controllerName === undefined) return undefined;
  const installs = installsNamed(controllerName, map);
  if (installs.length > 0)
    return compact(installs.filter(watchesGateway).map((install) => map.controllerOfInstall(install)))[0];
  if (controllerName === ENVOY_GATEWAY_CONTROLLER) return map.controllerFor(envoyGateway, () => false);
  return { key: scopeOfProfile(controllerName), isNamedByGatewayClass: true };
}

/** Returns the live Gateways with their classes and controllers, by namespace/name. */
export function servedGateways(
  gateways: Gateway[],
  classes: GatewayClass[],
  map: ControllerMap,
): Map<string, ServedGateway> {
  const byName = new Map(classes.map((gatewayClass) => [gatewayClass.name, gatewayClass]));
  return new Map(
    gateways
      .filter(({ terminatingSince }) => terminatingSince === undefined)
      .map((gateway) => {
        const gatewayClass = byName.get(gateway.className);
        return [
          idOf(gateway),
          { gateway, gatewayClass, controller: controllerOf(gateway, gatewayClass?.controllerName, map) },
        ];
      }),
  );
}

export const mayServeGateways = ({ profile, install, isNamedByGatewayClass }: Controller): boolean =>
  profile === lbc || profile === envoyGateway || Boolean(isNamedByGatewayClass || install?.gatewayControllers.length);

const GATEWAY_NAME_LABEL = `${GATEWAY_GROUP}/gateway-name`;

/** Returns the Service of a Gateway's proxy, if there is exactly one. */
export function proxyServiceOf({ gateway, controller }: ServedGateway, services: Service[]): Service | undefined {
  const isOwn = (service: Service): boolean =>
    controller?.profile?.isProxyOf?.(service, gateway) ||
    (service.namespace === gateway.namespace && service.gatewayLabels?.[GATEWAY_NAME_LABEL] === gateway.name);
  const [service, second] = services.filter((one) => one.gatewayLabels && isOwn(one));
  return second ? undefined : service;
}

export const gatewayClassSummarySchema = z.object({
  gatewayClass: z.string(),
  /** The install that serves the class, or else its `controllerName`. */
  controller: z.string(),
  isAccepted: z.boolean(),
  gateways: z.number(),
  /** Not set when the routes could not be read. */
  routes: z.number().optional(),
});

/** A GatewayClass, as the commands show it. Part of their JSON output. */
export type GatewayClassSummary = z.infer<typeof gatewayClassSummarySchema>;

export function summarizeGatewayClasses(
  { classes, gateways, routes }: { classes: GatewayClass[]; gateways: Gateway[]; routes?: GatewayRoute[] },
  map: ControllerMap,
): GatewayClassSummary[] {
  const classOf = new Map(gateways.map((gateway) => [idOf(gateway), gateway.className]));
  const gatewaysOf = indexBy(gateways, ({ className }) => [className]);
  const routesOf = indexBy(routes ?? [], (route) =>
    route.isProbe ? [] : uniq(compact(route.gateways.map((id) => classOf.get(id)))),
  );
  return classes.map(({ name, controllerName, isAccepted }) => ({
    gatewayClass: name,
    controller: installsNamed(controllerName, map).map(describeInstall).join(', ') || controllerName,
    isAccepted,
    gateways: gatewaysOf.get(name)?.length ?? 0,
    routes: routes && (routesOf.get(name)?.length ?? 0),
  }));
}

export const describeGatewayClass = ({
  gatewayClass,
  controller,
  isAccepted,
  gateways,
  routes,
}: GatewayClassSummary): string =>
  `GatewayClass ${gatewayClass}, with ${count(gateways, 'Gateway')} and ${routes === undefined ? 'routes that cannot be read' : count(routes, 'route')}: ${controller}${isAccepted ? '' : ' has not accepted it'}`;
