import type { ControllerMap } from '../controllers/discovery/controller-map.js';
import type { GatewayClassSummary } from '../controllers/discovery/gateways.js';
import { summarizeGatewayClasses } from '../controllers/discovery/gateways.js';
import type { KubeReader } from '../kube/clients.js';
import { unlessForbidden } from '../kube/errors.js';
import { readRoutes } from '../kube/gateway-api.js';

/** Reads a cluster's GatewayClasses for a command. Returns none if RBAC denies them or their Gateways. */
export async function readGatewayClassSummaries(kube: KubeReader, map: ControllerMap): Promise<GatewayClassSummary[]> {
  const classes = (await unlessForbidden(kube.gatewayClasses())) ?? [];
  const gateways = classes.length > 0 ? await unlessForbidden(kube.gateways()) : undefined;
  if (!gateways) return [];
  const routes = gateways.length > 0 ? await unlessForbidden(readRoutes(kube)) : [];
  return summarizeGatewayClasses({ classes, gateways, routes }, map);
}
