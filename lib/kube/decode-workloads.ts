import type {
  V1Container,
  V1DaemonSet,
  V1Deployment,
  V1ObjectMeta,
  V1Pod,
  V1StatefulSet,
} from '@kubernetes/client-node';
import type { Container, Pod, PodFailure, Workload } from './workload-model.js';

export type RawWorkload = V1Deployment | V1DaemonSet | V1StatefulSet;

function toContainer(
  { image = '', command = [], args = [], env = [], envFrom = [], volumeMounts = [] }: V1Container,
  namespace: string,
): Container {
  const variables = env.map(({ name, value = '', valueFrom }) => {
    const fromElsewhere = valueFrom?.fieldRef?.fieldPath === 'metadata.namespace' ? namespace : `$(${name})`;
    return [name, valueFrom ? fromElsewhere : value];
  });
  return {
    image,
    args: [...command, ...args],
    env: Object.fromEntries(variables),
    envFromPrefixes: envFrom.map(({ prefix = '' }) => prefix),
    mountPaths: volumeMounts.map(({ mountPath }) => mountPath),
  };
}

function rolloutOf(kind: Workload['kind'], raw: RawWorkload): Workload['rollout'] {
  if ((raw.status?.observedGeneration ?? 0) < (raw.metadata?.generation ?? 0)) return 'under-way';
  if (kind === 'DaemonSet') {
    const { updatedNumberScheduled = 0, desiredNumberScheduled = 0 } = (raw as V1DaemonSet).status ?? {};
    return updatedNumberScheduled < desiredNumberScheduled ? 'under-way' : undefined;
  }
  const { spec, status } = raw as V1Deployment;
  if (spec?.paused) return 'paused';
  const { replicas = 0, updatedReplicas = 0 } = status ?? {};
  return updatedReplicas < replicas ? 'under-way' : undefined;
}

/** A workload that has no status yet has had no earlier template. */
function isTemplateUnproven(kind: Workload['kind'], raw: RawWorkload): boolean {
  if (raw.status?.observedGeneration === undefined) return false;
  const ready =
    kind === 'DaemonSet' ? (raw as V1DaemonSet).status?.numberReady : (raw as V1Deployment).status?.readyReplicas;
  return rolloutOf(kind, raw) !== undefined || !ready;
}

/**
 * True when a rollout keeps every old pod until a new one is available. Kubernetes rounds a `maxUnavailable` percentage
 * down, and stops an old pod first when `maxUnavailable` and `maxSurge` both come to zero.
 */
function startsNewPodFirst({ spec }: V1Deployment): boolean {
  const { maxUnavailable = '25%', maxSurge = '25%' } = spec?.strategy?.rollingUpdate ?? {};
  const unavailable =
    typeof maxUnavailable === 'number'
      ? maxUnavailable
      : Math.floor(((spec?.replicas ?? 1) * Number.parseInt(maxUnavailable, 10)) / 100);
  return spec?.strategy?.type !== 'Recreate' && unavailable === 0 && Number.parseInt(String(maxSurge), 10) > 0;
}

export function toWorkload(kind: Workload['kind'], raw: RawWorkload): Workload {
  const { metadata, spec } = raw;
  const { namespace = '', name = '', uid = '', resourceVersion = '' } = metadata ?? {};
  const { containers = [], readinessGates = [], hostNetwork = false } = spec?.template.spec ?? {};
  return {
    kind,
    namespace,
    name,
    uid,
    resourceVersion,
    replicas: spec && 'replicas' in spec ? spec.replicas : undefined,
    selector: spec?.selector ?? {},
    podLabels: spec?.template.metadata?.labels ?? {},
    hostNetwork,
    containers: containers.map((container) => toContainer(container, namespace)),
    rollout: rolloutOf(kind, raw),
    isTemplateUnproven: isTemplateUnproven(kind, raw),
    createdAt: metadata?.creationTimestamp?.getTime() ?? 0,
    startsNewPodFirst: kind === 'Deployment' && startsNewPodFirst(raw as V1Deployment),
    waitsForLoadBalancer:
      readinessGates.length > 0 ||
      (spec?.minReadySeconds ?? 0) > 0 ||
      containers.some(({ lifecycle }) => lifecycle?.preStop),
  };
}

export const ownerUidOf = (metadata: V1ObjectMeta | undefined): string | undefined =>
  metadata?.ownerReferences?.find(({ controller }) => controller)?.uid;

/** Any other reason for which a container waits is a failure. */
const STARTING = ['ContainerCreating', 'PodInitializing'];

/** A container that has exited this often, and is still not Ready, is between two back-offs. */
const CRASH_LOOP_RESTARTS = 2;

function failureOf({ metadata, status }: V1Pod): PodFailure | undefined {
  const pod = { namespace: metadata?.namespace ?? '', name: metadata?.name ?? '' };
  const unscheduled = status?.conditions?.find(({ reason }) => reason === 'Unschedulable');
  if (unscheduled) return { pod, reason: 'Unschedulable', message: unscheduled.message };
  const containers = [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])];
  for (const { name, ready, restartCount, state, lastState } of containers) {
    const { reason = '', message } = state?.waiting ?? {};
    if (
      reason === 'CrashLoopBackOff' ||
      (!ready && restartCount >= CRASH_LOOP_RESTARTS && state?.terminated?.exitCode !== 0)
    ) {
      const exit = state?.terminated ?? lastState?.terminated;
      return {
        pod,
        reason: 'CrashLoopBackOff',
        message: exit && `${exit.reason}, exit code ${exit.exitCode}`,
        crashedContainer: name,
      };
    }
    if (reason && !STARTING.includes(reason)) return { pod, reason, message };
  }
  return undefined;
}

export const toPod = ({ metadata, spec, status }: V1Pod): Pod => ({
  failure: failureOf({ metadata, status }),
  namespace: metadata?.namespace ?? '',
  name: metadata?.name ?? '',
  uid: metadata?.uid ?? '',
  labels: metadata?.labels ?? {},
  ownerUid: ownerUidOf(metadata),
  createdAt: metadata?.creationTimestamp?.getTime() ?? 0,
  node: spec?.nodeName,
  ready: status?.conditions?.some(({ type, status: value }) => type === 'Ready' && value === 'True') === true,
  terminating: metadata?.deletionTimestamp !== undefined,
  hasReadinessGate: (spec?.readinessGates ?? []).length > 0,
});
