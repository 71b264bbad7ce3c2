import type { KubeReader } from '../../../kube/clients.js';
import { FailedCalls } from '../../../kube/failed-calls.js';
import { collect } from '../../../util/collections.js';
import type { ClusterObjects } from '../model.js';

/**
 * Lists the Kubernetes objects that decide who owns a stack. Gateways and IngressClassParams may be unread, since a
 * grant may leave them out. Any other failed list throws.
 */
export async function readObjects(kube: KubeReader): Promise<ClusterObjects> {
  const failedCalls = new FailedCalls();
  const classes = await kube.ingressClasses();
  const classGroups = await failedCalls.read(kube.classGroups());
  const bindings = await kube.bindings();
  const gateways = await failedCalls.read(kube.gateways());
  const services = await collect(kube.services(), (page) => page);
  const ingresses = await collect(kube.ingresses(), (page) => page.filter(({ isProbe }) => !isProbe));
  return {
    owners: [...ingresses, ...services, ...(gateways.value ?? [])],
    bindings,
    classes,
    classGroups: classGroups.value ?? new Map(),
    hasGatewayApi: gateways.value !== undefined,
    unread: failedCalls.all,
  };
}
