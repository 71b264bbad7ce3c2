import type { Ingress, IngressClass, Owner } from '../kube/model.js';
import { CLASS_ANNOTATION, idOf } from '../kube/model.js';

// What the AWS Load Balancer Controller (LBC) leaves on Ingresses, and how it picks them.

export const LBC_LEASE = 'aws-load-balancer-controller-leader';
export const LBC_CONTROLLER = 'ingress.k8s.aws/alb';
export const GROUP_ANNOTATION = 'alb.ingress.kubernetes.io/group.name';

/** On a target group it is namespace/ingress-service:port. */
export const RESOURCE_TAG = 'ingress.k8s.aws/resource';

/** Names hold dashes, so the tag cannot be split: `web-` also starts those of `web-api`. It is rebuilt instead. */
export const isBackendOf = (ingress: Ingress, resourceTag = ''): boolean =>
  [...ingress.routes, ingress.defaultBackend].some(
    (route) => route?.service && resourceTag.startsWith(`${idOf(ingress)}-${route.service}:`),
  );

const IMPLICIT_FINALIZER = 'ingress.k8s.aws/resources';
const GROUP_FINALIZER = 'group.ingress.k8s.aws/';

/** A stack is named after its group, or as namespace/name after its only Ingress. */
export const isGroup = (stack: string): boolean => !stack.includes('/');

export const ingressFinalizer = (stack: string): string =>
  isGroup(stack) ? `${GROUP_FINALIZER}${stack}` : IMPLICIT_FINALIZER;

/** The stacks whose finalizer an Ingress holds: more than one while it moves between groups. */
export const stacksWithFinalizerOn = (ingress: Owner): string[] =>
  ingress.finalizers.flatMap((finalizer) => {
    if (finalizer === IMPLICIT_FINALIZER) return [idOf(ingress)];
    return finalizer.startsWith(GROUP_FINALIZER) ? [finalizer.slice(GROUP_FINALIZER.length)] : [];
  });

/** For LBC the annotation alone decides when it is there, and the IngressClass is then not read. */
export function ingressClassOf({ annotations, className }: Ingress, classes: IngressClass[]): IngressClass | undefined {
  if (annotations[CLASS_ANNOTATION] !== undefined) return undefined;
  return classes.find((entry) => (className ? entry.name === className : entry.isDefault));
}

/** Kubernetes lets an Ingress name a class that does not exist. Uninstalling LBC's chart removes its class. */
export const lacksItsClass = (ingress: Ingress, classes: IngressClass[]): boolean =>
  Boolean(ingress.className) &&
  ingress.annotations[CLASS_ANNOTATION] === undefined &&
  !ingressClassOf(ingress, classes);

export const isLbcIngress = (ingress: Ingress, classes: IngressClass[]): boolean =>
  ingress.annotations[CLASS_ANNOTATION] === 'alb' || ingressClassOf(ingress, classes)?.controller === LBC_CONTROLLER;

const ATTRIBUTE_ANNOTATIONS = [
  'alb.ingress.kubernetes.io/load-balancer-attributes',
  'service.beta.kubernetes.io/aws-load-balancer-attributes',
];

/** LBC itself refuses to finish such a deletion, on purpose. Anything but a clear "false" counts. */
export const asksForProtection = ({ annotations }: Owner): boolean =>
  ATTRIBUTE_ANNOTATIONS.some((key) =>
    /deletion_protection\.enabled\s*=(?!\s*(false|f|0)\s*(,|$))/i.test(annotations[key] ?? ''),
  );
