import type { Ingress, Service } from '../../kube/model.js';
import { CLASS_ANNOTATION } from '../../kube/model.js';
import { cloudProviderProfile, typeWantedBy } from '../profiles/cloud-provider.js';
import {
  AUTO_MODE_CONTROLLER,
  asksForLbc,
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

// Decides which controller is responsible for an Ingress or a Service.

/**
 * True when `ingressClassName` and the class annotation disagree. Controllers differ on which of the two wins, so no
 * address is safe to write to such an Ingress.
 */
export const hasClassConflict = ({ className, annotations }: Ingress): boolean =>
  Boolean(className && annotations[CLASS_ANNOTATION]) && className !== annotations[CLASS_ANNOTATION];

/**
 * True when an Ingress belongs to LBC. The IngressClass may be deleted, or the class may be named only in LBC's flags.
 * LBC's finalizer then decides, unless the class belongs to another controller.
 */
function belongsToLbcScope(
  ingress: Ingress,
  classNames: string[],
  { installs, ingressClasses }: ControllerMap,
): boolean {
  // EKS Auto Mode also serves Ingresses whose class annotation is `alb`.
  const mayBelongToAutoMode =
    ingress.finalizers.some((name) => name.includes('eks.amazonaws.com/')) ||
    ingressClasses.some(({ name, controller }) => classNames.includes(name) && controller === AUTO_MODE_CONTROLLER);
  if (mayBelongToAutoMode && stacksWithFinalizerOn(ingress).length === 0) return false;
  const byField = hasClassConflict(ingress) && isLbcIngress({ ...ingress, annotations: {} }, ingressClasses);
  if (isLbcIngress(ingress, ingressClasses) || byField) return true;
  const serving = installs.filter(
    (install) => classNames.length > 0 && servesClassOf(install, ingress, ingressClasses),
  );
  if (serving.length > 0) return serving.some(({ profile }) => profile === lbc.id);
  const hasOtherController = ingressClasses.some(
    ({ name, controller }) => classNames.includes(name) && controller !== LBC_CONTROLLER,
  );
  return !hasOtherController && stacksWithFinalizerOn(ingress).length > 0;
}

/** Returns an Ingress's scope. A configured or discovered class wins over any finalizer that the Ingress still has. */
export function scopeOf(ingress: Ingress, map: ControllerMap): ControllerScope | undefined {
  const classNames = [ingress.className, ingress.annotations[CLASS_ANNOTATION]].flatMap((name) => (name ? [name] : []));
  // LBC can also serve an Ingress that names no class; its finalizer shows that it serves this one.
  if (classNames.length === 0 && stacksWithFinalizerOn(ingress).length > 0) return LBC_SCOPE;
  const className =
    classNames.length > 0
      ? classNames.find((name) => map.classes.has(name))
      : [...map.classes].find(([, entries]) => entries.some(({ config }) => config.classless))?.[0];
  return className ?? (belongsToLbcScope(ingress, classNames, map) ? LBC_SCOPE : undefined);
}

/** Returns the LBC install that serves an Ingress in LBC's scope, or why none does. `gone` are the deleted installs. */
export function lbcOf(
  ingress: Ingress,
  map: ControllerMap,
  gone: Install[],
): { controller: Controller; mayHaveMoved: boolean } | { whyUnserved: string } {
  const serving = map.controllerFor(lbc, (install) => !map.whyNotServing(install, ingress));
  // The Ingress's class may be deleted or renamed. The install that watches its namespace still manages its stack.
  const watching =
    stacksWithFinalizerOn(ingress).length > 0
      ? map.controllerFor(lbc, (install) => !map.whyNotWatching(install, ingress.namespace))
      : undefined;
  const controller = serving ?? watching;
  if (!controller) {
    const installs = map.installs.filter(({ profile }) => profile === lbc.id);
    return { whyUnserved: installs.map((install) => map.whyNotServing(install, ingress)).join('; ') };
  }
  // A finalizer shows only that LBC once served the Ingress. Another controller may serve it now, unless a running
  // install takes its class. Where no install is known, the class alone must name LBC.
  const isStillServed = controller.install
    ? serving?.install?.scaledToZero === false
    : isLbcIngress(ingress, map.ingressClasses) && !gone.some(({ profile }) => profile === lbc.id);
  return { controller, mayHaveMoved: !isStillServed };
}

/** Returns the controller of a LoadBalancer Service: LBC or the cloud provider. Undefined for any other controller. */
export function controllerOfService(service: Service, map: ControllerMap): Controller | undefined {
  const { loadBalancerClass, namespace, finalizers } = service;
  if (typeWantedBy(service)) return map.controllerFor(cloudProviderProfile);
  const servesServiceClass = ({ serviceClass }: Install): boolean =>
    serviceClass !== undefined && (loadBalancerClass ?? serviceClass) === serviceClass;
  const belongsToLbc =
    asksForLbc(service) ||
    finalizers.includes(LBC_SERVICE_FINALIZER) ||
    map.installs.some((install) => install.profile === lbc.id && servesServiceClass(install));
  return belongsToLbc
    ? map.controllerFor(lbc, (install) => servesServiceClass(install) && !map.whyNotWatching(install, namespace))
    : undefined;
}
