import type { ProbeKind, ProbeManifest } from './probe-model.js';
import type { Pod, Workload, WorkloadReader } from './workload-model.js';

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
  kind: 'Ingress' | 'Service' | 'Gateway' | 'TargetGroupBinding';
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

interface Meta extends ObjectRef, Revision {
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
}

export interface Gateway extends Meta {
  kind: 'Gateway';
  className: string;
  /** The listeners' host names. */
  hosts: string[];
  /** The highest `observedGeneration` among the Gateway's conditions. Zero until a controller answers. */
  observedGeneration: number;
  /** The conditions that are not true, in words. */
  problems: string[];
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
export type StatusObject = Ingress | Service;

export type StatusKind = StatusObject['kind'];

/** An object that the warden creates to test a controller. A working leader must answer it. */
export type Probe = Extract<Owner, { kind: ProbeKind }>;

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

/** `changed`: someone else wrote or deleted the object after we read it. */
export type WriteResult = { result: 'done' | 'changed' } | { result: 'refused'; reason: string; webhook?: string };

/** After a successful write, `probe` is the updated object. */
export type ProbeResult = WriteResult & { probe?: Probe };

export interface CallOptions {
  /** Replaces the run's usual timeout, as far as its deadline allows. */
  timeout?: number;
}

/** Reads one cluster. Lists are complete, or they throw. Ids are namespace/name. */
export interface KubeReader extends WorkloadReader {
  ingresses(): AsyncIterable<Ingress[]>;
  services(): AsyncIterable<Service[]>;
  loadBalancerServices(): Promise<Service[]>;
  service(id: string): Promise<Service | undefined>;
  /** Undefined when the Gateway API is not installed. */
  gateways(): Promise<Gateway[] | undefined>;
  /** The controller of each GatewayClass. */
  gatewayClasses(): Promise<Map<string, string>>;
  bindings(): Promise<TargetGroupBinding[]>;
  ingressClasses(): Promise<IngressClass[]>;
  /** The group that each IngressClassParams sets, if any. Empty when they are not installed. */
  classGroups(): Promise<Map<string, string | undefined>>;
  lease(id: string): Promise<ControllerLease | undefined>;
  leasesNamed(name: string): Promise<ControllerLease[]>;
  /** Undefined when the Service has no EndpointSlice at all. */
  endpoints(serviceId: string): Promise<Endpoint[] | undefined>;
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
  /** Dry run of creating a probe. A probe that admission would mutate counts as refused. */
  dryRunProbe(probe: ProbeManifest, options?: CallOptions): Promise<WriteResult>;
  /** Dry run of creating a Service, admission webhooks included. */
  dryRunService(namespace: string, options?: CallOptions): Promise<WriteResult>;
  /** Dry run of `setFinalizers`, admission webhooks included. */
  dryRunFinalizers(object: ObjectRef, finalizers: string[], options?: CallOptions): Promise<WriteResult>;
}

/** Every change that the warden can make in a cluster. A reconciler gets one only from a WriteGate. */
export interface KubeWriter {
  writeStatus(object: ObjectRef & { kind: StatusKind }, addresses: Address[]): Promise<WriteResult>;
  setFinalizers(object: ObjectRef, finalizers: string[]): Promise<WriteResult>;
  deleteBinding(binding: ObjectRef): Promise<WriteResult>;
  /** Evicts through the Eviction API, with the pod's UID as a precondition. */
  evictPod(pod: Pod): Promise<WriteResult>;
  /** Restarts as `kubectl rollout restart` does, but only if the Deployment is unchanged since it was read. */
  restartDeployment(deployment: Workload, at: number): Promise<WriteResult>;
  createProbe(probe: ProbeManifest): Promise<ProbeResult>;
  /** Ignores resourceVersion, since a controller may answer between the two writes that send a probe. */
  updateProbe(current: Probe, probe: ProbeManifest): Promise<ProbeResult>;
  /** Sets the probe's status to `addresses`. An empty list clears the status. */
  setProbeStatus(current: Probe, addresses: Address[]): Promise<ProbeResult>;
  /** After a successful delete, `probe` is set only if a finalizer still holds the object. */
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
