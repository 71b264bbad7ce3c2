import {
  AppsV1Api,
  type ConfigurationOptions,
  CoreV1Api,
  CustomObjectsApi,
  NetworkingV1Api,
} from '@kubernetes/client-node';
import { pick } from 'es-toolkit';
import { iso } from '../util/time.js';
import type { CallOptions, KubeWriter, WriteResult } from './clients.js';
import type { KubeConnection } from './connection.js';
import type { ObjectRef } from './model.js';
import { FIELD_MANAGER, pluralOf, splitApiVersion } from './model.js';
import { probeWriter } from './probes.js';
import { patchStatus } from './status-write.js';
import { RESTART_ANNOTATION } from './workload-model.js';
import { asMergePatch, resultOf } from './write-result.js';

function patchFinalizers(
  connection: KubeConnection,
  { kind, apiVersion, namespace, name, resourceVersion }: ObjectRef,
  finalizers: string[],
  { dryRun, timeout }: CallOptions & { dryRun?: 'All' } = {},
): Promise<WriteResult> {
  // A merge patch replaces the whole list. Without the resourceVersion it could drop a finalizer added meanwhile.
  const body = { metadata: { resourceVersion, finalizers } };
  const request = { namespace, name, body, dryRun, fieldManager: FIELD_MANAGER };
  const patch = (options: ConfigurationOptions): Promise<unknown> => {
    if (kind === 'Ingress') return connection.api(NetworkingV1Api).patchNamespacedIngress(request, options);
    if (kind === 'Service') return connection.api(CoreV1Api).patchNamespacedService(request, options);
    const resource = { ...splitApiVersion(apiVersion), plural: pluralOf(kind) };
    return connection.api(CustomObjectsApi).patchNamespacedCustomObject({ ...request, ...resource }, options);
  };
  return resultOf(connection.call(`patch ${pluralOf(kind)}`, (options) => patch(asMergePatch(options)), { timeout }));
}

export async function dryRunFinalizers(
  connection: KubeConnection,
  object: ObjectRef,
  finalizers: string[],
  options?: CallOptions,
): Promise<WriteResult> {
  const outcome = await patchFinalizers(connection, object, finalizers, { ...options, dryRun: 'All' });
  // An old webhook with side effects rejects every dry run. The real request may still succeed.
  const inconclusive = outcome.result === 'refused' && outcome.reason.endsWith('does not support dry run');
  return inconclusive ? { result: 'done' } : outcome;
}

export function kubeWriter(connection: KubeConnection): KubeWriter {
  return {
    writeStatus: (object, addresses) => resultOf(patchStatus(connection, object, addresses)),
    setFinalizers: (object, finalizers) => patchFinalizers(connection, object, finalizers),
    deleteBinding({ apiVersion, namespace, name, uid }) {
      const plural = pluralOf('TargetGroupBinding');
      const request = { ...splitApiVersion(apiVersion), plural, namespace, name, body: { preconditions: { uid } } };
      return resultOf(
        connection.call(`delete ${plural}`, (options) =>
          connection.api(CustomObjectsApi).deleteNamespacedCustomObject(request, options),
        ),
      );
    },
    evictPod({ namespace, name, uid }) {
      const body = {
        apiVersion: 'policy/v1',
        kind: 'Eviction',
        metadata: { namespace, name },
        deleteOptions: { preconditions: { uid } },
      };
      return resultOf(
        connection.call('create pods/eviction', (options) =>
          connection.api(CoreV1Api).createNamespacedPodEviction({ namespace, name, body }, options),
        ),
      );
    },
    restartDeployment({ namespace, name, resourceVersion }, at) {
      const body = {
        metadata: { resourceVersion },
        spec: { template: { metadata: { annotations: { [RESTART_ANNOTATION]: iso(at) } } } },
      };
      const request = { namespace, name, body, fieldManager: FIELD_MANAGER };
      return resultOf(
        connection.call('patch deployments', (options) =>
          connection.api(AppsV1Api).patchNamespacedDeployment(request, asMergePatch(options)),
        ),
      );
    },
    ...probeWriter(connection),
    async recordEvent({ on, reason, message, at }) {
      const body = {
        metadata: { generateName: 'ingress-warden-' },
        involvedObject: pick(on, ['kind', 'apiVersion', 'namespace', 'name', 'uid', 'resourceVersion']),
        type: 'Normal',
        reason,
        message: message.slice(0, 1024),
        source: { component: FIELD_MANAGER },
        firstTimestamp: new Date(at),
        lastTimestamp: new Date(at),
        count: 1,
      };
      await connection.call('create events', (options) =>
        connection.api(CoreV1Api).createNamespacedEvent({ namespace: on.namespace, body }, options),
      );
    },
  };
}
