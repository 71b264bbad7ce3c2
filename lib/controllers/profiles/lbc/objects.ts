import type { Kubectl } from '../../../kube/kubectl.js';
import type { Gateway, Ingress, IngressClass, ObjectRef, Owner, Service } from '../../../kube/model.js';
import { CLASS_ANNOTATION, idOf } from '../../../kube/model.js';
import { MINUTE } from '../../../util/time.js';

// The AWS Load Balancer Controller (LBC): what it leaves on objects, how it picks them, and its profile.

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

/** The Warning with which versions 2.13 to 2.17 refuse, on purpose, to delete a Gateway that has routes. */
export const GATEWAY_REFUSAL = 'FailedDeleteRoutesAttached';

/** EKS Auto Mode's own build of it. EKS runs that, and it needs no entry either. */
export const AUTO_MODE_CONTROLLER = 'eks.amazonaws.com/alb';

export const LBC_SERVICE_FINALIZER = 'service.k8s.aws/resources';
export const TYPE_ANNOTATION = 'service.beta.kubernetes.io/aws-load-balancer-type';
export const SERVICE_CLASS = 'service.k8s.aws/nlb';
export const GATEWAY_CONTROLLERS = ['gateway.k8s.aws/alb', 'gateway.k8s.aws/nlb'];

export const BINDING_FINALIZER = 'elbv2.k8s.aws/resources';

/** Those that cleanup may remove. A Gateway's finalizers are named like its controllers. */
export const LBC_FINALIZERS = [
  IMPLICIT_FINALIZER,
  GROUP_FINALIZER,
  LBC_SERVICE_FINALIZER,
  BINDING_FINALIZER,
  ...GATEWAY_CONTROLLERS,
];

export const asksForLbc = ({ loadBalancerClass, annotations }: Service): boolean =>
  loadBalancerClass
    ? loadBalancerClass === SERVICE_CLASS
    : ['external', 'nlb-ip'].includes(annotations[TYPE_ANNOTATION] ?? '');

/** Without a target type, LBC passes over a Service of type `external`, and so does the cloud provider. */
export const lacksTargetType = ({ loadBalancerClass, annotations }: Service): boolean =>
  !loadBalancerClass &&
  annotations[TYPE_ANNOTATION] === 'external' &&
  !annotations['service.beta.kubernetes.io/aws-load-balancer-nlb-target-type'];

/** Whether a Service's load balancer may send straight to pods. LBC's default for that is one of its flags. */
export const mayTargetPods = (service: Service): boolean =>
  (service.loadBalancerClass !== undefined || asksForLbc(service)) &&
  service.annotations['service.beta.kubernetes.io/aws-load-balancer-nlb-target-type'] !== 'instance';

/** Its Gateway controllers may be switched off, so only its finalizer, named like them, shows that it serves one. */
export const isLbcGateway = ({ finalizers }: Gateway): boolean =>
  finalizers.some((finalizer) => GATEWAY_CONTROLLERS.includes(finalizer));

export const asksForFrontendNlb = ({ annotations }: Ingress): boolean =>
  /^(true|t|1)$/i.test(annotations['alb.ingress.kubernetes.io/enable-frontend-nlb'] ?? '');

const SLOW_ANNOTATION = /\/(create-acm-cert|enable-frontend-nlb|(aws-load-balancer-)?minimum-load-balancer-capacity)$/;

/** LBC waits in silence for a certificate, a frontend NLB or reserved capacity before it writes a status. */
export const silentWaitFor = ({ annotations }: Owner): number =>
  Object.keys(annotations).some((key) => SLOW_ANNOTATION.test(key)) ? 30 * MINUTE : 0;

/** LBC says so in one Event, which expires, and then passes over the Ingress. */
export const hasInvalidGroupName = ({ annotations }: Ingress): boolean =>
  !/^(?=.{1,63}$)[a-z0-9]([a-z0-9.-]*[a-z0-9])?$/.test(annotations[GROUP_ANNOTATION] ?? 'none');

/** The Ingress group that it is in or asks for. Undefined when it has a stack of its own. */
export function groupOf(ingress: Ingress): string | undefined {
  const stacks = stacksWithFinalizerOn(ingress);
  return stacks.length > 0 ? stacks.find(isGroup) : ingress.annotations[GROUP_ANNOTATION];
}

/** Why LBC cannot load a member's group. It sends no Event to the group for these. */
export function whyGroupCannotLoad(member: Ingress, classes: IngressClass[]): string | undefined {
  const order = member.annotations['alb.ingress.kubernetes.io/group.order'];
  if (order !== undefined && !(/^[+-]?\d+$/.test(order) && Math.abs(Number(order)) <= 1000))
    return `its group.order "${order.slice(0, 50)}" is not a whole number from -1000 to 1000`;
  return lacksItsClass(member, classes) ? `its IngressClass ${member.className} does not exist` : undefined;
}

/** Only a change to an Ingress's spec or annotations makes LBC reconcile before its resync, which is hours away. */
export const lookAgainCommand = (kubectl: Kubectl, { namespace, name, resourceVersion }: ObjectRef): string =>
  kubectl`-n ${namespace} annotate ingress ${name} --overwrite ${`reconcile=${resourceVersion}`}`;

export const OWN_CLUSTER_TAG_ADVICE =
  "Give each cluster's controller its own --cluster-name, and set clusterTag to match.";
