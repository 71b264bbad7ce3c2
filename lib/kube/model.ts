export const FIELD_MANAGER = 'ingress-warden';
const IGNORE_ANNOTATION = 'ingress-warden/ignore';

export interface Address {
  ip?: string;
  hostname?: string;
  ports?: { port: number }[];
}

export interface ObjectRef {
  kind: 'Ingress' | 'Service' | 'Gateway' | 'TargetGroupBinding';
  apiVersion: string;
  namespace: string;
  name: string;
  uid: string;
  resourceVersion: string;
}

interface Meta extends ObjectRef {
  annotations: Record<string, string>;
  finalizers: string[];
  /** When the deletion was asked for. */
  terminatingSince?: number;
  /** The addresses in its status. */
  statusAddresses: Address[];
}

export interface Route {
  host?: string;
  path?: string;
  pathType?: string;
  service?: string;
}

export interface Ingress extends Meta {
  kind: 'Ingress';
  generation: number;
  className?: string;
  routes: Route[];
  defaultBackend?: Route;
  /** The field manager that last wrote an address. */
  statusWriter?: { manager: string; at: number };
}

export interface Service extends Meta {
  kind: 'Service';
  type: string;
  loadBalancerClass?: string;
  clusterIps: string[];
  externalIps: string[];
  externalName?: string;
  nodePorts: number[];
  selector: Record<string, string>;
}

interface Gateway extends Meta {
  kind: 'Gateway';
}

/** A TargetGroupBinding: it has the controller register a Service's pods or nodes in a target group. */
export interface Binding extends Meta {
  kind: 'TargetGroupBinding';
  labels: Record<string, string>;
  targetGroupArn?: string;
  targetGroupName?: string;
  assumesRole: boolean;
}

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
  renewedAt: number;
  duration: number;
  transitions: number;
}

export interface IngressEvent {
  uid: string;
  reason: string;
  message: string;
  at: number;
}

export type EventFilter = { type: 'Warning' } | { reason: string };

export interface NewEvent {
  on: ObjectRef;
  reason: string;
  message: string;
  at: number;
}

/** `changed`: someone else wrote or deleted the object after we read it. */
export type WriteResult = { result: 'done' | 'changed' } | { result: 'refused'; reason: string; webhook?: string };

/** One container of a Deployment or DaemonSet. */
export interface Workload {
  namespace: string;
  image: string;
  args: string[];
  env: Record<string, string>;
  labels: Record<string, string>;
}

/** Reads one cluster. Lists are complete, or they throw. Ids are namespace/name. */
export interface KubeReader {
  ingresses(): AsyncIterable<Ingress[]>;
  services(): AsyncIterable<Service[]>;
  service(id: string): Promise<Service | undefined>;
  /** Undefined when the Gateway API is not installed or is forbidden. */
  gateways(): Promise<Owner[] | undefined>;
  bindings(): Promise<Binding[]>;
  ingressClasses(): Promise<IngressClass[]>;
  /** The group that each IngressClassParams sets, if any. Empty when they are not installed or are forbidden. */
  classGroups(): Promise<Map<string, string | undefined>>;
  lease(id: string): Promise<ControllerLease | undefined>;
  leasesNamed(name: string): Promise<ControllerLease[]>;
  podsBehind(serviceId: string): Promise<string[]>;
  ingressEvents(filter: EventFilter, namespace?: string): Promise<IngressEvent[]>;
  workloads(): Promise<Workload[]>;
  /** Whether RBAC lets the caller do this. `resource` may name a subresource, as in ingresses/status. */
  isAllowed(permission: { apiGroup: string; resource: string; verb: string }): Promise<boolean>;
  /** What `setFinalizers` would come to, admission webhooks included. It changes nothing. */
  dryRunFinalizers(object: ObjectRef, finalizers: string[]): Promise<WriteResult>;
}

/** Every change that the warden can make in a cluster. A reconciler gets one only from a WriteGate. */
export interface KubeWriter {
  writeStatus(ingress: ObjectRef, addresses: Address[]): Promise<WriteResult>;
  setFinalizers(object: ObjectRef, finalizers: string[]): Promise<WriteResult>;
  deleteBinding(binding: ObjectRef): Promise<WriteResult>;
  recordEvent(event: NewEvent): Promise<void>;
}

export const idOf = ({ namespace, name }: ObjectRef): string => `${namespace}/${name}`;
export const labelOf = (object: ObjectRef): string => `${object.kind} ${idOf(object)}`;

export const refTo = ({ kind, apiVersion, namespace, name, uid, resourceVersion }: ObjectRef): ObjectRef => ({
  kind,
  apiVersion,
  namespace,
  name,
  uid,
  resourceVersion,
});

export function splitId(id: string): { namespace: string; name: string } {
  const [namespace = '', name = ''] = id.split('/');
  return { namespace, name };
}

export function splitApiVersion(apiVersion: string): { group: string; version: string } {
  const [group = '', version = ''] = apiVersion.split('/');
  return { group, version };
}

export const finalizersWithout = ({ finalizers }: Owner | Binding, finalizer: string): string[] =>
  finalizers.filter((held) => held !== finalizer);

export const isIgnored = ({ annotations }: Owner | Binding): boolean =>
  annotations[IGNORE_ANNOTATION]?.trim().toLowerCase() === 'true';

/** Every IP address and host name, in lower case. */
export const namesIn = (addresses: Address[]): string[] =>
  addresses
    .flatMap(({ ip, hostname }) => [ip, hostname])
    .flatMap((name) => (name ? [name.toLowerCase().replace(/\.$/, '')] : []));

export const CLASS_ANNOTATION = 'kubernetes.io/ingress.class';
