export const FIELD_MANAGER = 'ingress-warden';
const IGNORE_ANNOTATION = 'ingress-warden/ignore';

export interface Address {
  ip?: string;
  hostname?: string;
  ports?: { port: number; protocol?: string }[];
}

/** An object of any kind. `namespace` is empty for a cluster-scoped object. */
export interface NamedObject {
  kind: string;
  namespace: string;
  name: string;
}

export interface ObjectRef extends NamedObject {
  kind: 'Ingress' | 'Service' | 'Gateway' | RouteKind | 'TargetGroupBinding';
  apiVersion: string;
  uid: string;
  resourceVersion: string;
}

/** When an object was created and last changed. Times are the API server's, in whole seconds. */
export interface Revision {
  /** Zero for a Service, which has none. */
  generation: number;
  createdAt: number;
  /** When the spec or annotations were last written. */
  changedAt: number;
}

export interface Meta extends ObjectRef, Revision {
  /** Only the annotations that the warden reads; see READ_ANNOTATIONS in decode.ts. */
  annotations: Record<string, string>;
  /** A hash of the remaining annotations, except kubectl's last-applied-configuration, to detect changes to them. */
  otherAnnotationsDigest?: string;
  finalizers: string[];
  /** The `deletionTimestamp`. */
  terminatingSince?: number;
  /** The addresses in the object's status. */
  statusAddresses: Address[];
  /** The field manager that last wrote the status. */
  statusWriter?: { manager: string; at: number };
  /** When something other than the object's author last wrote its finalizers. */
  finalizersWrittenAt?: number;
}

export interface Route {
  host?: string;
  path?: string;
  pathType?: string;
  service?: string;
}

export interface Ingress extends Meta {
  kind: 'Ingress';
  className?: string;
  routes: Route[];
  defaultBackend?: Route;
  /** True for one of the warden's probes, which never counts as work, drift or an owner. */
  isProbe?: true;
}

export interface Service extends Meta {
  kind: 'Service';
  type: string;
  loadBalancerClass?: string;
  clusterIps: string[];
  externalIps: string[];
  externalName?: string;
  ports: { port: number; protocol: string }[];
  nodePorts: number[];
  healthCheckNodePort?: number;
  externalTrafficPolicy?: string;
  selector: Record<string, string>;
  /** Only the labels that name a Gateway or its class. Not set if there are none. */
  gatewayLabels?: Record<string, string>;
}

/** A TargetGroupBinding, which tells the controller to register a Service's pods or nodes in a target group. */
export interface TargetGroupBinding extends Meta {
  kind: 'TargetGroupBinding';
  labels: Record<string, string>;
  targetGroupArn?: string;
  targetGroupName?: string;
  assumesRole: boolean;
  /**
   * The inbound traffic that the controller allows to the nodes for this binding: a security group or a CIDR block, and
   * the port if it is numeric.
   */
  sources: { peer: string; port?: number }[];
}

/** An object whose status the warden can repair. */
export type StatusObject = Ingress | Service | Gateway;

export type StatusKind = StatusObject['kind'];

/** An object that the warden creates to test a controller. A working leader must answer it. */
export type Probe = Ingress | (GatewayRoute & { kind: 'HTTPRoute' });

export interface Gateway extends Meta {
  kind: 'Gateway';
  className: string;
  listeners: { name: string; hostname?: string }[];
  /**
   * The newest `observedGeneration` among the Gateway's conditions. Zero until a controller answers, and not set if its
   * controller writes conditions without one.
   */
  observedGeneration?: number;
  isProgrammed: boolean;
  /** True when the condition `Accepted` or `Programmed` is false. */
  isRefused: boolean;
  /** The conditions that are not true, in words. */
  problems: string[];
}

export interface GatewayClass {
  name: string;
  controllerName: string;
  isAccepted: boolean;
}

export const GATEWAY_GROUP = 'gateway.networking.k8s.io';

export const ROUTE_KINDS = ['HTTPRoute', 'GRPCRoute', 'TLSRoute', 'TCPRoute', 'UDPRoute'] as const;

export type RouteKind = (typeof ROUTE_KINDS)[number];

/** One entry of a route's `status.parents`. Controllers leave old entries behind, so a Gateway can have several. */
export interface RouteAnswer {
  /** As namespace/name. */
  gateway: string;
  controllerName: string;
  /** The newest `observedGeneration` among the entry's conditions. Not set if they have none. */
  generation?: number;
  /** The conditions `Accepted` and `ResolvedRefs` that are false, in words. */
  refusals: string[];
}

export interface GatewayRoute extends Meta {
  kind: RouteKind;
  hosts: string[];
  /** The Gateways that the spec names, as namespace/name. */
  gateways: string[];
  answers: RouteAnswer[];
  /** True when the status has any entry, if only for a parent that is no Gateway. */
  hasStatus: boolean;
  /** True when `status.parents` can take no further entry, so that the API server refuses the controller's answer. */
  isStatusFull: boolean;
  isProbe?: true;
}

/** An object for which a controller may create a load balancer. */
export type Owner = Ingress | Service | Gateway;

export interface IngressClass {
  name: string;
  controller: string;
  isDefault: boolean;
  /** The name of the class's IngressClassParams. */
  parameters?: string;
}

export interface ControllerLease {
  /** As namespace/name. */
  id: string;
  holder: string;
  acquiredAt?: number;
  /** Not set on a Lease that nobody has ever held. */
  renewedAt?: number;
  duration: number;
  transitions: number;
}

/** One backend of a Service. A dual-stack Service lists it once. */
export interface Endpoint {
  pod?: string;
  /** True when the pod is Ready. Unlike the condition `ready`, `publishNotReadyAddresses` leaves this alone. */
  isServing: boolean;
  isTerminating: boolean;
}

export interface KubeEvent {
  /** The Event's `involvedObject`. `uid` is that object's UID, not the Event's. */
  object: NamedObject;
  uid: string;
  type: string;
  reason: string;
  message: string;
  at: number;
}

export type EventFilter = { type: 'Warning'; kind: string } | { reason: string };

export interface NewEvent {
  on: NamedObject & Pick<ObjectRef, 'apiVersion' | 'uid' | 'resourceVersion'>;
  reason: string;
  message: string;
  at: number;
}

export const idOf = ({ namespace, name }: Omit<NamedObject, 'kind'>): string =>
  namespace ? `${namespace}/${name}` : name;
export const labelOf = (object: NamedObject): string => `${object.kind} ${idOf(object)}`;

export function splitId(id: string): { namespace: string; name: string } {
  const [namespace = '', name = ''] = id.split('/');
  return { namespace, name };
}

export function splitApiVersion(apiVersion: string): { group: string; version: string } {
  const [group = '', version = ''] = apiVersion.split('/');
  return { group, version };
}

export const finalizersWithout = ({ finalizers }: Owner | TargetGroupBinding, finalizer: string): string[] =>
  finalizers.filter((held) => held !== finalizer);

export const isIgnored = ({ annotations }: Meta): boolean =>
  annotations[IGNORE_ANNOTATION]?.trim().toLowerCase() === 'true';

/** Every IP address and host name, in lower case. */
export function namesIn(addresses: Address[]): string[] {
  const names: string[] = [];
  for (const { ip, hostname } of addresses) {
    if (ip) names.push(ip.toLowerCase());
    if (hostname) names.push(hostname.toLowerCase().replace(/\.$/, ''));
  }
  return names;
}

export const CLASS_ANNOTATION = 'kubernetes.io/ingress.class';

/** A Kubernetes object that is printed or applied. */
export interface Manifest {
  kind: string;
  apiVersion: string;
  metadata: { name: string; namespace?: string; labels?: Record<string, string> };
  [field: string]: unknown;
}

export const pluralOf = (kind: string): string => (kind === 'Ingress' ? 'ingresses' : `${kind.toLowerCase()}s`);

export const isRouteKind = (kind: string): boolean => ROUTE_KINDS.some((name) => name === kind);
