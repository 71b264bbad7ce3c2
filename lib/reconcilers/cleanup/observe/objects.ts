import type { KubeReader, Owner } from '../../../kube/model.js';
import { idOf } from '../../../kube/model.js';
import { collect, present } from '../../../util/collections.js';
import type { ClusterObjects, Stack } from '../model.js';

/** A read just before a stack is deleted, and what the run read first. */
export interface ReadAgain {
  stack: Stack;
  earlier: ClusterObjects;
}

/** Up to here, all Services are listed again. */
const MANY_SERVICES = 1000;

/** Of thousands of ClusterIP Services, only the stack's namesake can be its owner. The others stay as the run first read them. */
async function readServices(kube: KubeReader, again?: ReadAgain): Promise<Owner[]> {
  const internal = (again?.earlier.owners ?? []).filter(
    (object) => object.kind === 'Service' && object.type === 'ClusterIP',
  );
  const exposed = internal.length > MANY_SERVICES ? await kube.servicesBeyondClusterIp() : undefined;
  if (!exposed) return collect(kube.services(), (page) => page);
  const [name = ''] = again?.stack.name.split('@') ?? [];
  const fresh = [
    ...exposed.filter((service) => idOf(service) !== name),
    ...present([name.includes('/') ? await kube.service(name) : undefined]),
  ];
  const replaced = new Set([name, ...fresh.map(idOf)]);
  return [...fresh, ...internal.filter((service) => !replaced.has(idOf(service)))];
}

/** Lists the Kubernetes objects that decide who owns a stack. */
export async function readObjects(kube: KubeReader, again?: ReadAgain): Promise<ClusterObjects> {
  const classes = await kube.ingressClasses();
  const classGroups = await kube.classGroups();
  const bindings = await kube.bindings();
  const gateways = await kube.gateways();
  const services = await readServices(kube, again);
  const ingresses = await collect(kube.ingresses(), (page) => page);
  return {
    owners: [...ingresses, ...services, ...(gateways ?? [])],
    bindings,
    classes,
    classGroups,
    gatewaysRead: gateways !== undefined,
  };
}
