import type { ProbeKind, ProbeManifest } from './probe-model.js';
import type { Pod, Workload, WorkloadReader } from './workload-model.js';

export const FIELD_MANAGER = 'ingress-warden';
const IGNORE_ANNOTATION = 'ingress-warden/ignore';

export interface Address {
  ip?: string;
  hostname?: string;
  ports?: { port: number; protocol?: string }[];
}

/** An object of any kind. The namespace of one that has none is empty. */
export interface NamedObject {
  kind: string;
  namespace: string;
  name: string;
}

export interface ObjectRef extends NamedObject {
  kind: 'Ingress' | 'Service' | 'Gateway' | 'TargetGroupBinding';
  apiVersion: string;
  uid: string;
  resourceVersion: string;
}

/** When an object came to be as it is. Times are the API server's, in whole seconds. */
export interface Revision {
  /** Zero for a Service, which has none. */
  generation: number;
  createdAt: number;
  /** When its spec or annotations were last written. */
  changedAt: number;
}

interface Meta extends ObjectRef, Revision {
  /** Only those that the warden reads; see READ_ANNOTATIONS. */
  annotations: Record<string, string>;
  /** Changes when any of the others does. */
  otherAnnotationsDigest?: string;
  finalizers: string[];
  /** When the deletion was asked for. */
  terminatingSince?: number;
  /** The addresses in its status. */
  statusAddresses: Address[];
  /** The field manager that last wrote its status. */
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
  /** It is a probe of the warden's, and so no work, drift or owner. */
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
}

export interface Gateway extends Meta {
  kind: 'Gateway';
  className: string;
  /** The newest generation that any of its conditions is about. Zero until a controller answers. */
  observedGeneration: number;
  /** The conditions that are not true, in words. */
  problems: string[];
}

/** A TargetGroupBinding: it has the controller register a Service's pods or nodes in a target group. */
export interface TargetGroupBinding extends Meta {
  kind: 'TargetGroupBinding';
  labels: Record<string, string>;
  targetGroupArn?: string;
  targetGroupName?: string;
  assumesRole: boolean;
  /** What the controller opens the nodes to for it: a security group or a CIDR block, and the port if that is a number. */
  sources: { peer: string; port?: number }[];
}

/** An object whose status the warden can repair. */
export type StatusObject = Ingress | Service;

export type StatusKind = StatusObject['kind'];

/** An object of the warden's own that a working leader must answer. */
export type Probe = Extract<Owner, { kind: ProbeKind }>;

/** An object that can cause a load balancer. */
export type Owner = Ingress | Service | Gateway;

export interface IngressClass {
  name: string;
  controller: string;
  isDefault: boolean;
  /** The name of its IngressClassParams. */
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

export interface KubeEvent {
  /** The object that carries it, and that object's UID. */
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

/** `changed`: someone else wrote or deleted the object after we read it. */
export type WriteResult = { result: 'done' | 'changed' } | { result: 'refused'; reason: string; webhook?: string };

/** `probe` is the object after a write that is done. */
export type ProbeResult = WriteResult & { probe?: Probe };

/** Reads one cluster. Lists are complete, or they throw. Ids are namespace/name. */
export interface KubeReader extends WorkloadReader {
  ingresses(): AsyncIterable<Ingress[]>;
  services(): AsyncIterable<Service[]>;
  loadBalancerServices(): Promise<Service[]>;
  service(id: string): Promise<Service | undefined>;
  /** Undefined when the Gateway API is not installed or is forbidden. */
  gateways(): Promise<Gateway[] | undefined>;
  /** The controller of each GatewayClass. */
  gatewayClasses(): Promise<Map<string, string>>;
  bindings(): Promise<TargetGroupBinding[]>;
  ingressClasses(): Promise<IngressClass[]>;
  /** The group that each IngressClassParams sets, if any. Empty when they are not installed or are forbidden. */
  classGroups(): Promise<Map<string, string | undefined>>;
  lease(id: string): Promise<ControllerLease | undefined>;
  leasesNamed(name: string): Promise<ControllerLease[]>;
  podsBehind(serviceId: string): Promise<string[]>;
  events(filter: EventFilter, namespace?: string): Promise<KubeEvent[]>;

  /** A ConfigMap's data. Empty if there is none of that name. */
  configMap(id: string): Promise<Record<string, string>>;
  namespacesMatching(labelSelector: string): Promise<string[]>;
  /** Whether RBAC lets the caller do this. `resource` may name a subresource, as in ingresses/status. */
  isAllowed(permission: {
    apiGroup: string;
    resource: string;
    verb: string;
    namespace?: string;
    name?: string;
  }): Promise<boolean>;
  probesIn(namespace: string, kind: ProbeKind): Promise<Probe[]>;
  /** What creating a probe would come to. One that admission would alter counts as refused. */
  dryRunProbe(probe: ProbeManifest): Promise<WriteResult>;
  /** What creating a Service would come to, admission webhooks included. */
  dryRunService(namespace: string): Promise<WriteResult>;
  /** What `setFinalizers` would come to, admission webhooks included. It changes nothing. */
  dryRunFinalizers(object: ObjectRef, finalizers: string[]): Promise<WriteResult>;
}

/** Every change that the warden can make in a cluster. A reconciler gets one only from a WriteGate. */
export interface KubeWriter {
  writeStatus(object: ObjectRef & { kind: StatusKind }, addresses: Address[]): Promise<WriteResult>;
  setFinalizers(object: ObjectRef, finalizers: string[]): Promise<WriteResult>;
  deleteBinding(binding: ObjectRef): Promise<WriteResult>;
  /** Through the Eviction API, and only the pod with this UID. */
  evictPod(pod: Pod): Promise<WriteResult>;
  /** As `kubectl rollout restart` does, and only if the Deployment is still as it was read. */
  restartDeployment(deployment: Workload, at: number): Promise<WriteResult>;
  createProbe(probe: ProbeManifest): Promise<ProbeResult>;
  /** Whatever its resourceVersion, since a controller may answer between the two writes that send a probe. */
  updateProbe(current: Probe, probe: ProbeManifest): Promise<ProbeResult>;
  /** With `addresses`, or none. */
  setProbeStatus(current: Probe, addresses: Address[]): Promise<ProbeResult>;
  /** Once it is done, `probe` is set only if a finalizer holds it. */
  deleteProbe(current: Probe): Promise<ProbeResult>;
  recordEvent(event: NewEvent): Promise<void>;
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

export const isIgnored = ({ annotations }: Owner | TargetGroupBinding): boolean =>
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
