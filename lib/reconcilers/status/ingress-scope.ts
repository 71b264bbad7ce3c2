import type { StatusConfig } from '../../config/model.js';
import { isLbcIngress, stacksWithFinalizerOn } from '../../controllers/lbc.js';
import { classConfigOf, LBC_SCOPE } from '../../controllers/scope.js';
import type { Ingress, IngressClass } from '../../kube/model.js';
import { CLASS_ANNOTATION } from '../../kube/model.js';

/** Controllers differ on which of the two wins, so such an Ingress has no safe address. */
export const hasClassConflict = ({ className, annotations }: Ingress): boolean =>
  Boolean(className && annotations[CLASS_ANNOTATION]) && className !== annotations[CLASS_ANNOTATION];

/** A configured class decides, whatever finalizer the Ingress still holds. */
export function scopeOf(ingress: Ingress, config: StatusConfig, classes: IngressClass[]): string | undefined {
  const named = [ingress.className, ingress.annotations[CLASS_ANNOTATION]].flatMap((name) => (name ? [name] : []));
  // LBC serves Ingresses that name no class too, and its finalizer shows that this is one.
  if (named.length === 0 && stacksWithFinalizerOn(ingress).length > 0) return LBC_SCOPE;
  const configured =
    named.length > 0
      ? named.find((name) => classConfigOf(config, name))
      : Object.keys(config.classes).find((name) => config.classes[name]?.classless);
  if (configured) return configured;
  const byField =
    classes.length > 0 && hasClassConflict(ingress) && isLbcIngress({ ...ingress, annotations: {} }, classes);
  return isLbcIngress(ingress, classes) || byField ? LBC_SCOPE : undefined;
}
