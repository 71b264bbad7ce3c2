import type { Kubectl } from '../../../kube/kubectl.js';
import type { Gateway, Ingress, IngressClass, NamedObject, Owner, Service } from '../../../kube/model.js';
import { CLASS_ANNOTATION, idOf } from '../../../kube/model.js';
import type { Message } from '../../../util/message.js';
import { MINUTE } from '../../../util/time.js';

// The AWS Load Balancer Controller (LBC): the finalizers, annotations and tags that it uses, and which objects it
// serves.

export const LBC_CONTROLLER = 'ingress.k8s.aws/alb';
export const GROUP_ANNOTATION = 'alb.ingress.kubernetes.io/group.name';

/** On a target group, this tag's value is namespace/ingress-service:port. */
export const RESOURCE_TAG = 'ingress.k8s.aws/resource';

/**
 * True when a target group's resource tag names a backend of the Ingress. The tag cannot be parsed, because names
 * contain dashes: `web-` also starts the tags of `web-api`. So the expected prefix is built and compared.
 */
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

/** Returns the stacks whose finalizer is on an Ingress: more than one while the Ingress moves between groups. */
export const stacksWithFinalizerOn = (ingress: Owner): string[] =>
  ingress.finalizers.flatMap((finalizer) => {
    if (finalizer === IMPLICIT_FINALIZER) return [idOf(ingress)];
    return finalizer.startsWith(GROUP_FINALIZER) ? [finalizer.slice(GROUP_FINALIZER.length)] : [];
  });

/** Returns the IngressClass that LBC uses for an Ingress. If the class annotation is set, LBC reads no IngressClass. */
export function ingressClassOf({ annotations, className }: Ingress, classes: IngressClass[]): IngressClass | undefined {
  if (annotations[CLASS_ANNOTATION] !== undefined) return undefined;
  return classes.find((entry) => (className ? entry.name === className : entry.isDefault));
}

/**
 * True when an Ingress names an IngressClass that does not exist. Kubernetes allows that, and uninstalling LBC's Helm
 * chart deletes its IngressClass.
 */
export const hasMissingIngressClass = (ingress: Ingress, classes: IngressClass[]): boolean =>
  Boolean(ingress.className) &&
  ingress.annotations[CLASS_ANNOTATION] === undefined &&
  !ingressClassOf(ingress, classes);

export const isLbcIngress = (ingress: Ingress, classes: IngressClass[]): boolean =>
  ingress.annotations[CLASS_ANNOTATION] === 'alb' || ingressClassOf(ingress, classes)?.controller === LBC_CONTROLLER;

const ATTRIBUTE_ANNOTATIONS = [
  'alb.ingress.kubernetes.io/load-balancer-attributes',
  'service.beta.kubernetes.io/aws-load-balancer-attributes',
];

/**
 * True when an annotation enables deletion protection, in which case LBC deliberately refuses to finish a deletion. Any
 * value but a clear "false" counts as enabled.
 */
export const asksForProtection = ({ annotations }: Owner): boolean =>
  ATTRIBUTE_ANNOTATIONS.some((key) =>
    /deletion_protection\.enabled\s*=(?!\s*(false|f|0)\s*(,|$))/i.test(annotations[key] ?? ''),
  );

/** The Warning with which versions 2.13 to 2.17 refuse, on purpose, to delete a Gateway that has routes. */
export const GATEWAY_REFUSAL = 'FailedDeleteRoutesAttached';

/**
 * The controller name of EKS Auto Mode's own build of LBC. EKS runs that build, and like LBC it needs no
 * `status.classes` entry.
 */
export const AUTO_MODE_CONTROLLER = 'eks.amazonaws.com/alb';

export const LBC_SERVICE_FINALIZER = 'service.k8s.aws/resources';
export const TYPE_ANNOTATION = 'service.beta.kubernetes.io/aws-load-balancer-type';
export const SERVICE_CLASS = 'service.k8s.aws/nlb';
export const GATEWAY_CONTROLLERS = ['gateway.k8s.aws/alb', 'gateway.k8s.aws/nlb'];

export const BINDING_FINALIZER = 'elbv2.k8s.aws/resources';

/**
 * The LBC finalizers that cleanup may remove. A Gateway's finalizers have the same names as the Gateway controllers.
 */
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

/**
 * True for a Service with the type annotation `external` and no target type. Both LBC and the cloud provider ignore
 * such a Service.
 */
export const lacksTargetType = ({ loadBalancerClass, annotations }: Service): boolean =>
  !loadBalancerClass &&
  annotations[TYPE_ANNOTATION] === 'external' &&
  !annotations['service.beta.kubernetes.io/aws-load-balancer-nlb-target-type'];

/** True when a Service's load balancer may use pod IPs as targets. An LBC flag sets the default target type. */
export const mayTargetPods = (service: Service): boolean =>
  (service.loadBalancerClass !== undefined || asksForLbc(service)) &&
  service.annotations['service.beta.kubernetes.io/aws-load-balancer-nlb-target-type'] !== 'instance';

/** LBC's Gateway controllers may be disabled, so only a finalizer with their name shows that LBC serves a Gateway. */
export const isLbcGateway = ({ finalizers }: Gateway): boolean =>
  finalizers.some((finalizer) => GATEWAY_CONTROLLERS.includes(finalizer));

export const asksForFrontendNlb = ({ annotations }: Ingress): boolean =>
  /^(true|t|1)$/i.test(annotations['alb.ingress.kubernetes.io/enable-frontend-nlb'] ?? '');

const SLOW_ANNOTATION = /\/(create-acm-cert|enable-frontend-nlb|(aws-load-balancer-)?minimum-load-balancer-capacity)$/;

/**
 * Returns the extra time to allow LBC before it writes a status. LBC waits for a certificate, a frontend NLB or
 * reserved capacity without reporting anything.
 */
export const extraProvisioningTime = ({ annotations }: Owner): number =>
  Object.keys(annotations).some((key) => SLOW_ANNOTATION.test(key)) ? 30 * MINUTE : 0;

/** LBC reports an invalid group name in a single Event, which expires, and ignores the Ingress from then on. */
export const hasInvalidGroupName = ({ annotations }: Ingress): boolean =>
  !/^(?=.{1,63}$)[a-z0-9]([a-z0-9.-]*[a-z0-9])?$/.test(annotations[GROUP_ANNOTATION] ?? 'none');

/** Returns the Ingress group that an Ingress is in or asks for. Undefined when the Ingress has its own stack. */
export function groupOf(ingress: Ingress): string | undefined {
  const stacks = stacksWithFinalizerOn(ingress);
  return stacks.length > 0 ? stacks.find(isGroup) : ingress.annotations[GROUP_ANNOTATION];
}

/** Returns why a member stops LBC from loading its group. LBC emits no Event on the group for these errors. */
export function whyGroupCannotLoad(member: Ingress, classes: IngressClass[]): string | undefined {
  const order = member.annotations['alb.ingress.kubernetes.io/group.order'];
  if (order !== undefined && !(/^[+-]?\d+$/.test(order) && Math.abs(Number(order)) <= 1000))
    return `its group.order "${order.slice(0, 50)}" is not a whole number from -1000 to 1000`;
  return hasMissingIngressClass(member, classes) ? `its IngressClass ${member.className} does not exist` : undefined;
}

/**
 * Returns a command that makes LBC reconcile an Ingress now. Only a change to the spec or annotations triggers a
 * reconcile before the next resync, which is hours away.
 */
export const forceReconcileCommand = (
  kubectl: Kubectl,
  { kind, namespace, name, resourceVersion }: NamedObject & { resourceVersion: string },
): Message =>
  kubectl`-n ${namespace} annotate ${kind.toLowerCase()} ${name} --overwrite ${`reconcile=${resourceVersion}`}`;

export const OWN_CLUSTER_TAG_ADVICE =
  "Give each cluster's controller its own --cluster-name, and set clusterTag to match.";
