import { createHash, type Hash } from 'node:crypto';
import type {
  CoreV1Event,
  KubernetesObject,
  V1EndpointSlice,
  V1Ingress,
  V1IngressClass,
  V1Lease,
  V1ManagedFieldsEntry,
  V1Service,
} from '@kubernetes/client-node';
import { compact, pickBy, uniqBy } from 'es-toolkit';
import { SECOND } from '../util/time.js';
import type {
  Address,
  ControllerLease,
  Endpoint,
  Ingress,
  IngressClass,
  KubeEvent,
  Meta,
  ObjectRef,
  Owner,
  Service,
  TargetGroupBinding,
} from './model.js';
import { PROBE_HOST, PROBE_LABEL, PROBE_PREFIX } from './probe-model.js';

interface RawClassParams extends KubernetesObject {
  spec?: { group?: { name?: string } };
}

interface RawBindingRule {
  from?: { securityGroup?: { groupID?: string }; ipBlock?: { cidr?: string } }[];
  ports?: { port?: number | string }[];
}

interface RawBinding extends KubernetesObject {
  spec?: {
    targetGroupARN?: string;
    targetGroupName?: string;
    iamRoleArnToAssume?: string;
    networking?: { ingress?: RawBindingRule[] };
  };
}

/** The client leaves a Lease's times, and those of custom resources, as strings. */
const timeOf = (time: Date | string | undefined | null): number | undefined =>
  time ? new Date(time).getTime() : undefined;

/** What an object's managed fields say about who wrote what, and when. */
function writesOf({
  managedFields = [],
  creationTimestamp,
}: KubernetesObject['metadata'] = {}): Pick<Owner, 'createdAt' | 'changedAt' | 'statusWriter' | 'finalizersWrittenAt'> {
  const latest = (
    wrote: (fields: Record<string, Record<string, unknown> | undefined>) => unknown,
  ): V1ManagedFieldsEntry | undefined =>
    managedFields
      .filter(({ fieldsV1 }) => wrote(fieldsV1 ?? {}))
      .sort((a, b) => (timeOf(b.time) ?? 0) - (timeOf(a.time) ?? 0))[0];
  const createdAt = timeOf(creationTimestamp) ?? 0;
  const status = latest((fields) => fields['f:status'] && !fields['f:spec']);
  return {
    createdAt,
    changedAt:
      timeOf(latest((fields) => fields['f:spec'] ?? fields['f:metadata']?.['f:annotations'])?.time) ?? createdAt,
    statusWriter: status && { manager: status.manager ?? '', at: timeOf(status.time) ?? 0 },
    finalizersWrittenAt: timeOf(latest((fields) => fields['f:metadata']?.['f:finalizers'] && !fields['f:spec'])?.time),
  };
}

/** The only annotations kept in memory: an object may have 256 KB of them, and a run holds thousands of objects. */
const READ_ANNOTATIONS =
  /^(ingress-warden|alb\.ingress\.kubernetes\.io|service\.beta\.kubernetes\.io)\/|^kubernetes\.io\/ingress\.class$|\/target$/;

/**
 * Left out of the digest: this annotation changes with every `kubectl apply`, even of a label, and no controller reads
 * it.
 */
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

function annotationsOf(all: Record<string, string> = {}): Pick<Owner, 'annotations' | 'otherAnnotationsDigest'> {
  const annotations: Record<string, string> = {};
  let others: Hash | undefined;
  for (const [key, value] of Object.entries(all)) {
    if (READ_ANNOTATIONS.test(key)) annotations[key] = value;
    else if (key !== LAST_APPLIED) others = (others ?? createHash('sha256')).update(`${key}=`).update(value);
  }
  return { annotations, otherAnnotationsDigest: others?.digest('base64url') };
}

export function metaOf<Kind extends ObjectRef['kind']>(
  kind: Kind,
  apiVersion: string,
  { metadata = {} }: KubernetesObject,
  statusAddresses: Address[] = [],
): Meta & { kind: Kind } {
  const { createdAt, changedAt, statusWriter, finalizersWrittenAt } = writesOf(metadata);
  const { namespace = '', name = '', uid = '', resourceVersion = '', finalizers = [] } = metadata;
  const { annotations, otherAnnotationsDigest } = annotationsOf(metadata.annotations);
  return {
    kind,
    apiVersion,
    namespace,
    name,
    uid,
    resourceVersion,
    generation: metadata.generation ?? 0,
    createdAt,
    changedAt,
    statusWriter,
    finalizersWrittenAt,
    annotations,
    otherAnnotationsDigest,
    finalizers,
    terminatingSince: timeOf(metadata.deletionTimestamp),
    statusAddresses,
  };
}

export const isNamedAsProbe = ({ metadata }: KubernetesObject): boolean =>
  Boolean(metadata?.labels?.[PROBE_LABEL] && metadata.name?.startsWith(PROBE_PREFIX));

/**
 * Checks the name and the routes as well as the label. With the label alone, anyone could disguise a real Ingress as a
 * probe, and so hide its claim on a load balancer.
 */
const isProbe = ({ metadata, spec }: V1Ingress): boolean =>
  isNamedAsProbe({ metadata }) &&
  !spec?.defaultBackend &&
  (spec?.rules ?? []).every(({ host, http }) => !http || host === PROBE_HOST);

export function toIngress(raw: V1Ingress): Ingress {
  const { spec = {} } = raw;
  // Not a spread: V8 would give each of thousands of Ingresses a hidden class of its own, at 2 KB apiece.
  return Object.assign(metaOf('Ingress', 'networking.k8s.io/v1', raw, raw.status?.loadBalancer?.ingress), {
    className: spec.ingressClassName,
    routes: (spec.rules ?? []).flatMap(({ host, http }) =>
      (http?.paths ?? []).map(({ path, pathType, backend }) => ({
        host,
        path,
        pathType,
        service: backend.service?.name,
      })),
    ),
    defaultBackend: spec.defaultBackend && { service: spec.defaultBackend.service?.name },
    isProbe: isProbe(raw) || undefined,
  });
}

function gatewayLabelsIn(labels: Record<string, string> = {}): Service['gatewayLabels'] {
  const found = pickBy(labels, (_, key) => /^gateway\.[\w.]+\/.*gateway/.test(key));
  return Object.keys(found).length > 0 ? (found as Record<string, string>) : undefined;
}

export function toService(raw: V1Service): Service {
  const { spec = {} } = raw;
  return Object.assign(metaOf('Service', 'v1', raw, raw.status?.loadBalancer?.ingress), {
    type: spec.type ?? 'ClusterIP',
    loadBalancerClass: spec.loadBalancerClass,
    clusterIps: (spec.clusterIPs ?? []).filter((ip) => ip !== 'None'),
    externalIps: spec.externalIPs ?? [],
    externalName: spec.externalName,
    ports: (spec.ports ?? []).map(({ port, protocol = 'TCP' }) => ({ port, protocol })),
    nodePorts: compact((spec.ports ?? []).map((port) => port.nodePort)),
    healthCheckNodePort: spec.healthCheckNodePort,
    externalTrafficPolicy: spec.externalTrafficPolicy,
    selector: spec.selector ?? {},
    gatewayLabels: gatewayLabelsIn(raw.metadata?.labels),
  });
}

const sourcesOf = ({ from = [], ports = [] }: RawBindingRule): TargetGroupBinding['sources'] =>
  from.flatMap(({ securityGroup, ipBlock }) =>
    (ports.length > 0 ? ports : [{}]).map(({ port }) => ({
      peer: securityGroup?.groupID ?? ipBlock?.cidr ?? '',
      port: typeof port === 'number' ? port : undefined,
    })),
  );

export const toBinding = (raw: RawBinding, apiVersion: string): TargetGroupBinding => ({
  ...metaOf('TargetGroupBinding', apiVersion, raw),
  labels: raw.metadata?.labels ?? {},
  targetGroupArn: raw.spec?.targetGroupARN || undefined,
  targetGroupName: raw.spec?.targetGroupName,
  assumesRole: Boolean(raw.spec?.iamRoleArnToAssume),
  sources: (raw.spec?.networking?.ingress ?? []).flatMap(sourcesOf),
});

export const toIngressClass = ({ metadata, spec }: V1IngressClass): IngressClass => ({
  name: metadata?.name ?? '',
  controller: spec?.controller ?? '',
  isDefault: metadata?.annotations?.['ingressclass.kubernetes.io/is-default-class'] === 'true',
  parameters: spec?.parameters?.name,
});

export const toLease = ({ metadata, spec = {} }: V1Lease): ControllerLease => ({
  id: `${metadata?.namespace}/${metadata?.name}`,
  holder: spec.holderIdentity ?? '',
  acquiredAt: timeOf(spec.acquireTime),
  renewedAt: timeOf(spec.renewTime ?? spec.acquireTime),
  duration: (spec.leaseDurationSeconds ?? 0) * SECOND,
  transitions: spec.leaseTransitions ?? 0,
});

export const toEvent = (raw: CoreV1Event): KubeEvent => ({
  object: {
    kind: raw.involvedObject.kind ?? '',
    namespace: raw.involvedObject.namespace ?? '',
    name: raw.involvedObject.name ?? '',
  },
  uid: raw.involvedObject.uid ?? '',
  type: raw.type ?? '',
  reason: raw.reason ?? '',
  message: raw.message?.slice(0, 1024) ?? '',
  at: timeOf(raw.series?.lastObservedTime ?? raw.lastTimestamp ?? raw.eventTime ?? raw.metadata.creationTimestamp) ?? 0,
});

export const toClassGroup = ({ metadata, spec }: RawClassParams): [name: string, group: string | undefined] => [
  metadata?.name ?? '',
  spec?.group?.name,
];

export const toEndpoints = (slices: V1EndpointSlice[]): Endpoint[] =>
  uniqBy(
    slices.flatMap(({ endpoints }) => endpoints ?? []),
    ({ targetRef, addresses }) => targetRef?.name ?? addresses[0],
  ).map(({ targetRef, conditions }) => ({
    pod: targetRef?.name,
    isServing: conditions?.serving ?? conditions?.ready ?? true,
    isTerminating: conditions?.terminating ?? false,
  }));
