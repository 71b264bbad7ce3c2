// Groups a cluster's Ingresses and Gateways by the address that they publish.

import { compact, uniq } from 'es-toolkit';
import { isElbName } from '../../../aws/dns-names.js';
import type { ControllerMap } from '../../../controllers/discovery/controller-map.js';
import type { ServedGateway } from '../../../controllers/discovery/gateways.js';
import { describeScope } from '../../../controllers/discovery/scope.js';
import { scopeOf } from '../../../controllers/discovery/serving.js';
import { profileWithId } from '../../../controllers/profiles/index.js';
import type { Gateway, GatewayRoute, Ingress, Service } from '../../../kube/model.js';
import { CLASS_ANNOTATION, idOf, isIgnored, namesIn } from '../../../kube/model.js';
import { indexBy } from '../../../util/collections.js';
import { publicNamesOf } from '../addresses/sources/address-source.js';
import type { PublishedAddress } from './model.js';

export interface PublishingObjects {
  ingresses: Ingress[];
  gateways: ReadonlyMap<string, ServedGateway>;
  routes: GatewayRoute[];

  /** The LoadBalancer Services, and those that the classes publish. */
  services: Service[];
}

type Proxy = { address: string; service: Service };

/** Maps each name of a Service to one of them, so that a Service with several addresses is one entry point. */
function proxiesByName(services: Service[], map: ControllerMap): Map<string, Proxy> {
  const entries = [...map.classes.values()].flat().map(({ config }) => config);
  const proxies = new Map<string, Proxy>();
  for (const service of services.filter(({ type }) => type !== 'ExternalName')) {
    const own = entries.filter(({ publishService }) => publishService === idOf(service));
    const names = [...publicNamesOf(service), ...own.flatMap(({ addresses = [] }) => addresses)];
    const address = names.find(isElbName) ?? names[0] ?? '';
    // Of two Services with one address, the one that a class publishes is the proxy's.
    for (const name of names) if (own.length > 0 || !proxies.has(name)) proxies.set(name, { address, service });
  }
  return proxies;
}

function controllerNameOf(
  object: Ingress | Gateway,
  map: ControllerMap,
  { gateways }: PublishingObjects,
): string | undefined {
  if (object.kind === 'Gateway') {
    const { controller, gatewayClass } = gateways.get(idOf(object)) ?? {};
    return controller?.profile?.title ?? gatewayClass?.controllerName ?? `GatewayClass ${object.className}`;
  }
  const install = map.installs.find((one) => !map.whyNotServing(one, object));
  if (install) return profileWithId(install.profile)?.title;
  const scope = scopeOf(object, map) ?? object.className ?? object.annotations[CLASS_ANNOTATION];
  return scope && describeScope(scope);
}

export function publishedAddresses(all: PublishingObjects, map: ControllerMap): PublishedAddress[] {
  const proxies = proxiesByName(all.services, map);
  function addressesOf(object: Ingress | Gateway): string[] {
    if (object.terminatingSince !== undefined || isIgnored(object)) return [];
    const names = namesIn(object.statusAddresses);
    const checkable = names.flatMap((name) => proxies.get(name)?.address ?? (isElbName(name) ? name : []));
    // A list of node IPs is one entry point, and not one for each node.
    return checkable.length > 0 ? uniq(checkable) : names.slice(0, 1);
  }
  const objectsAt = indexBy<Ingress | Gateway>(
    [...all.ingresses, ...[...all.gateways.values()].map(({ gateway }) => gateway)],
    addressesOf,
  );
  const routesOn = indexBy(all.routes, ({ gateways }) => gateways);
  const hostsOf = (gateway: Gateway): string[] => [
    ...(routesOn.get(idOf(gateway)) ?? []).flatMap(({ hosts }) => hosts),
    ...compact(gateway.listeners.map(({ hostname }) => hostname)),
  ];
  // A proxy's load balancer is watched even while nothing publishes it, so that its name is not written once it is gone.
  const sources = new Set([...map.classes.values()].flat().map(({ config }) => config.publishService));
  const ofClasses = [...proxies.values()].filter(
    ({ service, address }) => (sources.has(idOf(service)) || service.gatewayLabels) && isElbName(address),
  );
  return uniq([...objectsAt.keys(), ...ofClasses.map(({ address }) => address)])
    .sort()
    .map((address) => {
      const objects = objectsAt.get(address) ?? [];
      const hosts = objects.flatMap((object) =>
        object.kind === 'Gateway' ? hostsOf(object) : compact(object.routes.map(({ host }) => host)),
      );
      return {
        address,
        objects,
        hosts: uniq(hosts),
        service: proxies.get(address)?.service,
        controller: objects[0] && controllerNameOf(objects[0], map, all),
      };
    });
}
