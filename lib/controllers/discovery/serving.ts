import { sortBy } from 'es-toolkit';
import type { Gateway, Ingress, Service } from '../../kube/model.js';
import { CLASS_ANNOTATION } from '../../kube/model.js';
import { cloudProviderProfile, typeWantedBy } from '../profiles/cloud-provider.js';
import { ENVOY_GATEWAY_CONTROLLER, envoyGateway } from '../profiles/envoy-gateway.js';
import {
  AUTO_MODE_CONTROLLER,
  asksForLbc,
  isLbcGateway,
  isLbcIngress,
  LBC_CONTROLLER,
  LBC_SERVICE_FINALIZER,
  stacksWithFinalizerOn,
} from '../profiles/lbc/objects.js';
import { lbc } from '../profiles/lbc/profile.js';
import type { Install } from '../profiles/profile.js';
import { servesClassOf } from './classes.js';
import type { Controller, ControllerMap } from './controller-map.js';
import type { ControllerScope } from './scope.js';
import { LBC_SCOPE } from './scope.js';

// Which controller answers for an object.

/** Controllers differ on which of the two wins, so such an Ingress has no safe address. */
export const hasClassConflict = ({ className, annotations }: Ingress): boolean =>
  Boolean(className && annotations[CLASS_ANNOTATION]) && className !== annotations[CLASS_ANNOTATION];

/** LBC's class may be gone, or be one that only its flags name. Its finalizer then shows, unless the class is another's. */
function isLbcs(ingress: Ingress, named: string[], { installs, ingressClasses }: ControllerMap): boolean {
  // EKS Auto Mode answers to the annotation `alb` too.
  const mayBeAutoModes =
    ingress.finalizers.some((name) => name.includes('eks.amazonaws.com/')) ||
    ingressClasses.some(({ name, controller }) => named.includes(name) && controller === AUTO_MODE_CONTROLLER);
  if (mayBeAutoModes && stacksWithFinalizerOn(ingress).length === 0) return false;
  const byField = hasClassConflict(ingress) && isLbcIngress({ ...ingress, annotations: {} }, ingressClasses);
  if (isLbcIngress(ingress, ingressClasses) || byField) return true;
  const serving = installs.filter((install) => named.length > 0 && servesClassOf(install, ingress, ingressClasses));
  if (serving.length > 0) return serving.some(({ profile }) => profile === lbc.id);
  const isAnothers = ingressClasses.some(
    ({ name, controller }) => named.includes(name) && controller !== LBC_CONTROLLER,
  );
  return !isAnothers && stacksWithFinalizerOn(ingress).length > 0;
}

/** A class that is configured or discovered decides, whatever finalizer the Ingress still holds. */
export function scopeOf(ingress: Ingress, map: ControllerMap): ControllerScope | undefined {
  const named = [ingress.className, ingress.annotations[CLASS_ANNOTATION]].flatMap((name) => (name ? [name] : []));
  // LBC serves Ingresses that name no class too, and its finalizer shows that this is one.
  if (named.length === 0 && stacksWithFinalizerOn(ingress).length > 0) return LBC_SCOPE;
  const className =
    named.length > 0
      ? named.find((name) => map.classes.has(name))
      : [...map.classes].find(([, entries]) => entries.some(({ config }) => config.classless))?.[0];
  return className ?? (isLbcs(ingress, named, map) ? LBC_SCOPE : undefined);
}

/** The LBC that answers for an Ingress in LBC's scope, or why none does. */
export function lbcOf(
  ingress: Ingress,
  map: ControllerMap,
): { controller: Controller; mayHaveMoved: boolean } | { whyUnserved: string } {
  const serving = map.controllerFor(lbc, (install) => !map.whyNotServing(install, ingress));
  // Its class may be gone or renamed. The install that watches its namespace still has its stack.
  const watching =
    stacksWithFinalizerOn(ingress).length > 0
      ? map.controllerFor(lbc, (install) => !map.whyNotWatching(install, ingress.namespace))
      : undefined;
  const controller = serving ?? watching;
  if (!controller) {
    const installs = map.installs.filter(({ profile }) => profile === lbc.id);
    return { whyUnserved: installs.map((install) => map.whyNotServing(install, ingress)).join('; ') };
  }
  // A class annotation that no known install confirms may name a controller that the Ingress has just moved to.
  const hasOtherClass = CLASS_ANNOTATION in ingress.annotations && !isLbcIngress(ingress, map.ingressClasses);
  return { controller, mayHaveMoved: hasOtherClass && !serving?.install };
}

/** LBC or the cloud provider, if a LoadBalancer Service is either's. */
export function controllerOfService(service: Service, map: ControllerMap): Controller | undefined {
  const { loadBalancerClass, namespace, finalizers } = service;
  if (typeWantedBy(service)) return map.controllerFor(cloudProviderProfile);
  const hasItsClass = ({ serviceClass }: Install): boolean =>
    serviceClass !== undefined && (loadBalancerClass ?? serviceClass) === serviceClass;
  const belongsToLbc =
    asksForLbc(service) ||
    finalizers.includes(LBC_SERVICE_FINALIZER) ||
    map.installs.some((install) => install.profile === lbc.id && hasItsClass(install));
  return belongsToLbc
    ? map.controllerFor(lbc, (install) => hasItsClass(install) && !map.whyNotWatching(install, namespace))
    : undefined;
}

/** `controllerName` is that of the Gateway's GatewayClass, if that could be read. */
export function controllerOfGateway(
  gateway: Gateway,
  controllerName: string | undefined,
  map: ControllerMap,
): Controller | undefined {
  if (isLbcGateway(gateway))
    return map.controllerFor(lbc, (install) => !map.whyNotWatching(install, gateway.namespace));
  const serves = ({ gatewayControllers }: Install): boolean => gatewayControllers.includes(controllerName ?? '');
  const install = sortBy(map.installs, [({ scaledToZero }) => Number(scaledToZero)]).find(
    (other) => other.profile !== lbc.id && serves(other) && !map.whyNotWatching(other, gateway.namespace),
  );
  if (install) return map.controllerOfInstall(install);
  return controllerName === ENVOY_GATEWAY_CONTROLLER ? map.controllerFor(envoyGateway, () => false) : undefined;
}
