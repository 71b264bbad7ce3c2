import { once } from 'es-toolkit';
import type { ControllerMap } from '../../controllers/discovery/controller-map.js';
import type { ServedGateway } from '../../controllers/discovery/gateways.js';
import { servedGateways } from '../../controllers/discovery/gateways.js';
import type { KnownInstalls } from '../../controllers/discovery/install-cache.js';
import { profileWithId } from '../../controllers/profiles/index.js';
import type { KubeReader } from '../../kube/clients.js';
import type { FailedCalls } from '../../kube/failed-calls.js';
import { readRoutes } from '../../kube/gateway-api.js';
import type { Gateway, GatewayClass, GatewayRoute } from '../../kube/model.js';
import type { Read } from '../../util/read.js';

/** What one run reads of Gateway API. */
interface GatewayApi {
  classes: GatewayClass[];
  /** Terminating ones included. */
  all: Gateway[];
  /** The live Gateways, by namespace/name. */
  served: Map<string, ServedGateway>;
}

export interface GatewayReads {
  gatewayApi(): Promise<Read<GatewayApi>>;
  /** The routes of every kind, the probes among them. */
  routes(): Promise<Read<GatewayRoute[]>>;
}

/** A cluster without Gateway API costs one list, and one without a Gateway or a route probe costs no list of routes. */
export function openGatewayReads(
  kube: KubeReader,
  map: ControllerMap,
  installs: KnownInstalls,
  failedCalls: FailedCalls,
): GatewayReads {
  async function readGatewayApi(): Promise<GatewayApi> {
    const all = await kube.gateways();
    const classes = all ? await kube.gatewayClasses() : [];
    return { classes, all: all ?? [], served: servedGateways(all ?? [], classes, map) };
  }
  const gatewayApi = once(() => failedCalls.read(readGatewayApi()));
  const mayHaveRouteProbes = [...installs.found, ...installs.gone.map(({ install }) => install)].some(
    ({ profile }) => profileWithId(profile)?.probes?.kind === 'HTTPRoute',
  );
  const routes = once(async (): Promise<Read<GatewayRoute[]>> => {
    const { value, unread } = await gatewayApi();
    if (unread) return { unread };
    return value.all.length > 0 || mayHaveRouteProbes ? failedCalls.read(readRoutes(kube)) : { value: [] };
  });
  return { gatewayApi, routes };
}
