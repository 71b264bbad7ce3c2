// The workloads that run controllers, and their pods.

export interface WorkloadRef {
  kind: 'Deployment' | 'DaemonSet' | 'StatefulSet';
  namespace: string;
  name: string;
}

export interface Container {
  image: string;
  /** The container's `command`, followed by its `args`. */
  args: string[];
  /** A variable whose value is not in the workload, such as one from a Secret, is set to `$(NAME)`. */
  env: Record<string, string>;
  /** The prefix of each `envFrom` source. The variables of those sources are not visible in the workload. */
  envFromPrefixes: string[];
  mountPaths: string[];
}

export interface LabelSelector {
  matchLabels?: Record<string, string>;
  matchExpressions?: { key: string; operator: string; values?: string[] }[];
}

export interface Workload extends WorkloadRef {
  uid: string;
  resourceVersion: string;
  /** The desired number of pods. Not set for a DaemonSet. */
  replicas?: number;
  selector: LabelSelector;
  podLabels: Record<string, string>;
  hostNetwork: boolean;
  containers: Container[];
  /** Set while some pods do not have the current template yet, or while rollouts are paused. */
  rollout?: 'under-way' | 'paused';
  /** True when the status shows that pods of an earlier template are left, or that no pod is Ready. */
  isTemplateUnproven: boolean;
  createdAt: number;
  /** True for a Deployment whose strategy keeps every old pod until a new one is available. */
  startsNewPodFirst: boolean;
  /** True when a readiness gate, `minReadySeconds` or a preStop hook gives a load balancer time to reach a new pod. */
  waitsForLoadBalancer: boolean;
}

export interface PodFailure {
  pod: { namespace: string; name: string };
  /** Kubernetes' word for the failure, such as CrashLoopBackOff. */
  reason: string;
  message?: string;
  /** The container that has exited, and whose log says why. */
  crashedContainer?: string;
}

export interface Pod {
  namespace: string;
  name: string;
  uid: string;
  labels: Record<string, string>;
  /** The UID of the ReplicaSet, DaemonSet or StatefulSet that controls the pod. */
  ownerUid?: string;
  createdAt: number;
  node?: string;
  ready: boolean;
  terminating: boolean;
  /** Set when the pod crashes, or cannot be scheduled or pulled. */
  failure?: PodFailure;
  /** LBC injects readiness gates when a pod is created, so the pod template does not show them. */
  hasReadinessGate: boolean;
}

export interface DisruptionBudget {
  name: string;
  /** A PodDisruptionBudget without a selector covers no pod. */
  selector?: LabelSelector;
  disruptionsAllowed: number;
}

/** Reads workloads. Every method but the first two needs the healing Role, or permission to read nodes. */
export interface WorkloadReader {
  /** Lists the workloads of one namespace, or of the whole cluster. */
  workloads(namespace?: string): AsyncIterable<Workload[]>;
  workload(ref: WorkloadRef): Promise<Workload | undefined>;
  /** Lists the pods that have a workload's `matchLabels`. Pods of other workloads can match too. */
  podsMatchingLabels(workload: Workload): Promise<Pod[]>;
  pod(id: string): Promise<Pod | undefined>;
  /** The UIDs of the ReplicaSets that a Deployment controls. */
  replicaSetsOf(deployment: Workload): Promise<string[]>;
  disruptionBudgets(namespace: string): Promise<DisruptionBudget[]>;
  isNodeReady(name: string): Promise<boolean>;
  hasSchedulableNode(): Promise<boolean>;
}

export function matchesSelector(
  { matchLabels = {}, matchExpressions = [] }: LabelSelector,
  labels: Record<string, string>,
): boolean {
  return (
    Object.entries(matchLabels).every(([key, value]) => labels[key] === value) &&
    matchExpressions.every(({ key, operator, values = [] }) => {
      const value = Object.hasOwn(labels, key) ? labels[key] : undefined;
      const matches = value !== undefined && (['Exists', 'DoesNotExist'].includes(operator) || values.includes(value));
      return operator === 'In' || operator === 'Exists' ? matches : !matches;
    })
  );
}

/** `kubectl rollout restart` sets this on the pod template. */
export const RESTART_ANNOTATION = 'kubectl.kubernetes.io/restartedAt';

/** Returns the Deployment name in a pod's name, which ends in two generated parts that have no vowels. */
export const deploymentOfPod = (name: string): string | undefined =>
  /^(.+)-[b-df-hj-np-tv-xz2-9]{4,10}-[b-df-hj-np-tv-xz2-9]{5}$/.exec(name)?.[1];

/** Formats labels as a selector for kubectl or the API server. */
export const selectorTextOf = (labels: Record<string, string>): string =>
  Object.entries(labels)
    .map((pair) => pair.join('='))
    .join(',');
