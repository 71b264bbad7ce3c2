import { servesClassOf } from '../../controllers/classes.js';
import type { ControllerMap } from '../../controllers/controller-map.js';
import { isLbcIngress, LBC_CONTROLLER, lbc, stacksWithFinalizerOn } from '../../controllers/lbc.js';
import type { ControllerScope } from '../../controllers/scope.js';
import { LBC_SCOPE } from '../../controllers/scope.js';
import type { Ingress } from '../../kube/model.js';
import { CLASS_ANNOTATION } from '../../kube/model.js';

/** Controllers differ on which of the two wins, so such an Ingress has no safe address. */
export const hasClassConflict = ({ className, annotations }: Ingress): boolean =>
  Boolean(className && annotations[CLASS_ANNOTATION]) && className !== annotations[CLASS_ANNOTATION];

/** LBC's class may be gone, or be one that only its flags name. Its finalizer then shows, unless the class is another's. */
function isLbcs(ingress: Ingress, named: string[], { installs, ingressClasses }: ControllerMap): boolean {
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
