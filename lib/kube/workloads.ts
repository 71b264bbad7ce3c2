import {
  AppsV1Api,
  type ConfigurationOptions,
  type V1DaemonSet,
  type V1Deployment,
  type V1StatefulSet,
} from '@kubernetes/client-node';
import type { KubeConnection, ListCall } from './connection.js';
import { toWorkload } from './decode.js';
import { unlessStatus } from './errors.js';
import type { KubeReader, Workload, WorkloadRef } from './model.js';

type RawWorkload = V1Deployment | V1DaemonSet | V1StatefulSet;

interface WorkloadApi {
  list: ListCall<RawWorkload>;
  read(ref: WorkloadRef, options: ConfigurationOptions): Promise<RawWorkload>;
}

/** The reads of Deployments, DaemonSets and StatefulSets. */
export function workloadReader(connection: KubeConnection): Pick<KubeReader, 'workloads' | 'workload'> {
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
  const pluralOf = (kind: string): string => `${kind.toLowerCase()}s`;
  return {
    async *workloads() {
      for (const kind of Object.keys(apis) as Workload['kind'][])
        yield* connection.pages(pluralOf(kind), apis[kind].list, (raw) => toWorkload(kind, raw));
    },
    async workload(ref) {
      const read = connection.call(`get ${pluralOf(ref.kind)}`, (options) => apis[ref.kind].read(ref, options));
      const raw = await unlessStatus(read, 404);
      return raw && toWorkload(ref.kind, raw);
    },
  };
}
