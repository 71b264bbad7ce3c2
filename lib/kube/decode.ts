import type {
  CoreV1Event,
  KubernetesObject,
  V1DaemonSet,
  V1Deployment,
  V1Ingress,
  V1IngressClass,
  V1Lease,
  V1Service,
} from '@kubernetes/client-node';
import { present } from '../util/collections.js';
import { SECOND } from '../util/time.js';
import type {
  Address,
  Binding,
  ControllerLease,
  Ingress,
  IngressClass,
  IngressEvent,
  ObjectRef,
  Owner,
  Service,
  Workload,
} from './model.js';

interface RawGateway extends KubernetesObject {
  status?: { addresses?: { value: string }[] };
}

interface RawClassParams extends KubernetesObject {
  spec?: { group?: { name?: string } };
}

interface RawBinding extends KubernetesObject {
  spec?: { targetGroupARN?: string; targetGroupName?: string; iamRoleArnToAssume?: string };
}

/** The client leaves a Lease's times, and those of custom resources, as strings. */
const timeOf = (time: Date | string | undefined | null): number | undefined =>
  time ? new Date(time).getTime() : undefined;

function metaOf<Kind extends ObjectRef['kind']>(
  kind: Kind,
  apiVersion: string,
  { metadata = {} }: KubernetesObject,
  statusAddresses: Address[] = [],
): Omit<Owner, 'kind'> & { kind: Kind } {
  const { namespace = '', name = '', uid = '', resourceVersion = '', annotations = {}, finalizers = [] } = metadata;
  // It repeats the whole object, and nothing here reads it.
  delete annotations['kubectl.kubernetes.io/last-applied-configuration'];
  return {
    kind,
    apiVersion,
    namespace,
    name,
    uid,
    resourceVersion,
    annotations,
    finalizers,
    terminatingSince: timeOf(metadata.deletionTimestamp),
    statusAddresses,
  };
}

export function toIngress(raw: V1Ingress): Ingress {
  const { spec = {}, metadata = {} } = raw;
  const [statusWriter] = (metadata.managedFields ?? [])
    .filter((entry) => entry.subresource === 'status' && entry.fieldsV1?.['f:status'])
    .map((entry) => ({ manager: entry.manager ?? '', at: timeOf(entry.time) ?? 0 }))
    .sort((a, b) => b.at - a.at);
  // Not a spread: V8 would give each of thousands of Ingresses a hidden class of its own, at 2 KB apiece.
  return Object.assign(metaOf('Ingress', 'networking.k8s.io/v1', raw, raw.status?.loadBalancer?.ingress), {
    generation: metadata.generation ?? 0,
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
    statusWriter,
  });
}

export function toService(raw: V1Service): Service {
  const { spec = {} } = raw;
  return Object.assign(metaOf('Service', 'v1', raw, raw.status?.loadBalancer?.ingress), {
    type: spec.type ?? 'ClusterIP',
    loadBalancerClass: spec.loadBalancerClass,
    clusterIps: (spec.clusterIPs ?? []).filter((ip) => ip !== 'None'),
    externalIps: spec.externalIPs ?? [],
    externalName: spec.externalName,
    nodePorts: present((spec.ports ?? []).map((port) => port.nodePort)),
    selector: spec.selector ?? {},
  });
}

export const toGateway = (raw: RawGateway, apiVersion: string): Owner =>
  metaOf(
    'Gateway',
    apiVersion,
    raw,
    raw.status?.addresses?.map(({ value }) => ({ hostname: value })),
  );

export const toBinding = (raw: RawBinding, apiVersion: string): Binding => ({
  ...metaOf('TargetGroupBinding', apiVersion, raw),
  labels: raw.metadata?.labels ?? {},
  targetGroupArn: raw.spec?.targetGroupARN || undefined,
  targetGroupName: raw.spec?.targetGroupName,
  assumesRole: Boolean(raw.spec?.iamRoleArnToAssume),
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
  renewedAt: timeOf(spec.renewTime ?? spec.acquireTime ?? metadata?.creationTimestamp) ?? 0,
  duration: (spec.leaseDurationSeconds ?? 0) * SECOND,
  transitions: spec.leaseTransitions ?? 0,
});

export const toEvent = (raw: CoreV1Event): IngressEvent => ({
  uid: raw.involvedObject.uid ?? '',
  reason: raw.reason ?? '',
  message: raw.message?.slice(0, 500) ?? '',
  at: timeOf(raw.series?.lastObservedTime ?? raw.lastTimestamp ?? raw.eventTime ?? raw.metadata.creationTimestamp) ?? 0,
});

export const toClassGroup = ({ metadata, spec }: RawClassParams): [name: string, group: string | undefined] => [
  metadata?.name ?? '',
  spec?.group?.name,
];

export function toWorkloads({ metadata, spec }: V1Deployment | V1DaemonSet): Workload[] {
  const namespace = metadata?.namespace ?? '';
  return (spec?.template.spec?.containers ?? []).map(({ image = '', command = [], args = [], env = [] }) => ({
    namespace,
    image,
    args: [...command, ...args],
    env: Object.fromEntries(
      env.map(({ name, value = '', valueFrom }) => [
        name,
        valueFrom?.fieldRef?.fieldPath === 'metadata.namespace' ? namespace : value,
      ]),
    ),
    labels: spec?.template.metadata?.labels ?? {},
  }));
}
