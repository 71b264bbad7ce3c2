// What the reconcilers can read of a cluster, and what they can change in it.

import type {
  Address,
  ControllerLease,
  Endpoint,
  EventFilter,
  Gateway,
  GatewayClass,
  GatewayRoute,
  Ingress,
  IngressClass,
  KubeEvent,
  NewEvent,
  ObjectRef,
  Probe,
  RouteKind,
  Service,
  StatusKind,
  TargetGroupBinding,
} from './model.js';
import type { ProbeKind, ProbeManifest } from './probe-model.js';
import type { Pod, Workload, WorkloadReader } from './workload-model.js';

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
  gatewayClasses(): Promise<GatewayClass[]>;
  /** Empty when the cluster does not serve that kind. */
  routes(kind: RouteKind): Promise<GatewayRoute[]>;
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
