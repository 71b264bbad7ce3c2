import type { Listener } from '../../../../aws/model.js';
import { controllerOfService } from '../../../../controllers/discovery/serving.js';
import type { Service } from '../../../../kube/model.js';
import { nlbOf } from '../load-balancers.js';
import type { AddressResolution, ObjectServing, StatusInput } from '../model.js';

// A LoadBalancer Service with no address gets the address of its NLB. An existing address is never changed.

export const servingOfService = (service: Service, { map, loadBalancers }: StatusInput): ObjectServing => ({
  by: 'service',
  controller: controllerOfService(service, map),
  loadBalancer: loadBalancers && nlbOf(loadBalancers, service),
  fillOnly: true,
});

export function resolveService(
  { ports, finalizers }: Service,
  { controller, loadBalancer: nlb }: ObjectServing,
  listeners: Listener[],
  { config }: StatusInput,
): AddressResolution {
  const { writesServiceStatusOnce, serviceFinalizer = '' } = controller?.profile ?? {};
  if (!nlb) return { unrouted: { reason: 'no NLB was found for it' } };
  if (!ports.every(({ port }) => listeners.some((listener) => listener.port === port)))
    return { unrouted: { reason: `${nlb.name} does not listen on all its ports` } };
  const mayWrite = config.status.services && writesServiceStatusOnce && finalizers.includes(serviceFinalizer);
  return { addresses: mayWrite ? [{ hostname: nlb.dnsName, ports }] : [] };
}
