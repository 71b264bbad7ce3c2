import pMap from 'p-map';
import { collect } from '../util/collections.js';
import type { KubeReader } from './clients.js';
import { unlessForbidden } from './errors.js';
import type { GatewayRoute, Probe } from './model.js';
import { ROUTE_KINDS } from './model.js';

/** Lists the routes of every kind. Fails if any kind cannot be read, so that an unread route never looks absent. */
export const readRoutes = async (kube: KubeReader): Promise<GatewayRoute[]> =>
  (await pMap(ROUTE_KINDS, (kind) => kube.routes(kind), { concurrency: 1 })).flat();

export const isRouteProbe = (route: GatewayRoute): route is GatewayRoute & { kind: 'HTTPRoute' } =>
  route.isProbe === true;

/** Lists the probes of every kind and namespace. A grant that cannot list routes has made no route probe. */
export const listProbes = async (kube: KubeReader): Promise<Probe[]> => [
  ...(await collect(kube.ingresses(), (page) => page.filter(({ isProbe }) => isProbe))),
  ...((await unlessForbidden(kube.routes('HTTPRoute'))) ?? []).filter(isRouteProbe),
];
