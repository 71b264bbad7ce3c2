import { AppsV1Api, type ConfigurationOptions, CoreV1Api, PolicyV1Api } from '@kubernetes/client-node';
import { compact } from 'es-toolkit';
import type { KubeConnection, ListCall } from './connection.js';
import type { RawWorkload } from './decode-workloads.js';
import { ownerUidOf, toPod, toWorkload } from './decode-workloads.js';
import { pluralOf, splitId } from './model.js';
import type { Workload, WorkloadReader, WorkloadRef } from './workload-model.js';
import { selectorTextOf } from './workload-model.js';

interface WorkloadApi {
  list(
    request: { limit: number; fieldSelector?: string },
    options: ConfigurationOptions,
  ): ReturnType<ListCall<RawWorkload>>;
  read(ref: WorkloadRef, options: ConfigurationOptions): Promise<RawWorkload>;
}

/** Ignores `matchExpressions`, which can only make the list longer. */
const selectionOf = ({ namespace, selector }: Workload): { namespace: string; labelSelector: string } => ({
  namespace,
  labelSelector: selectorTextOf(selector.matchLabels ?? {}),
});

export function workloadReader(connection: KubeConnection): WorkloadReader {
  const core = connection.api(CoreV1Api);
  const apps = connection.api(AppsV1Api);
  const apis: Record<Workload['kind'], WorkloadApi> = {
    Deployment: {
      list: (...args) => apps.listDeploymentForAllNamespaces(...args),
      read: (...args) => apps.readNamespacedDeployment(...args),
    },
    DaemonSet: {
      list: (...args) => apps.listDaemonSetForAllNamespaces(...args),
      read: (...args) => apps.readNamespacedDaemonSet(...args),
    },
    StatefulSet: {
      list: (...args) => apps.listStatefulSetForAllNamespaces(...args),
      read: (...args) => apps.readNamespacedStatefulSet(...args),
    },
  };

  return {
    async *workloads(namespace) {
      const fieldSelector = namespace && `metadata.namespace=${namespace}`;
      for (const kind of Object.keys(apis) as Workload['kind'][])
        yield* connection.pages(
          pluralOf(kind),
          (page, options) => apis[kind].list({ ...page, fieldSelector }, options),
          (raw) => toWorkload(kind, raw),
        );
    },
    workload: (ref) =>
      connection.get(
        pluralOf(ref.kind),
        (options) => apis[ref.kind].read(ref, options),
        (raw) => toWorkload(ref.kind, raw),
      ),
    podsMatchingLabels: (workload) =>
      connection.list(
        'pods',
        (page, options) => core.listNamespacedPod({ ...page, ...selectionOf(workload) }, options),
        toPod,
      ),
    pod: (id) => connection.get('pods', (options) => core.readNamespacedPod(splitId(id), options), toPod),
    async replicaSetsOf(deployment) {
      const uids = await connection.list(
        'replicasets',
        (page, options) => apps.listNamespacedReplicaSet({ ...page, ...selectionOf(deployment) }, options),
        ({ metadata }) => (ownerUidOf(metadata) === deployment.uid ? metadata?.uid : undefined),
      );
      return compact(uids);
    },
    disruptionBudgets: (namespace) =>
      connection.list(
        'poddisruptionbudgets',
        (page, options) =>
          connection.api(PolicyV1Api).listNamespacedPodDisruptionBudget({ ...page, namespace }, options),
        ({ metadata, spec, status }) => ({
          name: metadata?.name ?? '',
          selector: spec?.selector,
          disruptionsAllowed: status?.disruptionsAllowed ?? 0,
        }),
      ),
    async hasSchedulableNode() {
      const request = { fieldSelector: 'spec.unschedulable=false', limit: 1 };
      const { items, metadata } = await connection.call('list nodes', (options) => core.listNode(request, options));
      return items.length > 0 || Boolean(metadata?._continue);
    },
    async isNodeReady(name) {
      const status = await connection.get(
        'nodes',
        (options) => core.readNode({ name }, options),
        (node) => node.status,
      );
      return (
        status?.conditions?.some((condition) => condition.type === 'Ready' && condition.status === 'True') === true
      );
    },
  };
}
