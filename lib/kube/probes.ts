import type { KubernetesObject, V1IngressSpec } from '@kubernetes/client-node';
import { CoreV1Api, CustomObjectsApi } from '@kubernetes/client-node';
import { isEqual } from 'es-toolkit';
import type { CallOptions, KubeReader, KubeWriter, ProbeResult } from './clients.js';
import type { KubeConnection } from './connection.js';
import { toIngress } from './decode.js';
import { toRoute } from './decode-gateways.js';
import type { Probe } from './model.js';
import { FIELD_MANAGER, GATEWAY_GROUP, splitId } from './model.js';
import type { ProbeKind, ProbeManifest } from './probe-model.js';
import { PROBE_HOST, PROBE_LABEL, PROBE_LISTENER, PROBE_PATH, PROBE_PREFIX, PROBE_SERVICE } from './probe-model.js';
import { statusWith } from './status-write.js';

import { asMergePatch, resultOf } from './write-result.js';

/** Where the probes of one kind live, and what they look like. */
interface ProbeApi {
  resource: { group: string; version: string; plural: string };
  specOf(manifest: ProbeManifest): object;
  decode(raw: KubernetesObject): Probe;
}

const PROBE_APIS: Record<ProbeKind, ProbeApi> = {
  Ingress: {
    resource: { group: 'networking.k8s.io', version: 'v1', plural: 'ingresses' },
    specOf({ className, path }): V1IngressSpec {
      const backend = { service: { name: PROBE_SERVICE, port: { number: 80 } } };
      const rule = path ? { host: PROBE_HOST, http: { paths: [{ path, pathType: 'Exact', backend }] } } : {};
      return { ingressClassName: className, rules: [rule] };
    },
    decode: toIngress,
  },
  HTTPRoute: {
    resource: { group: GATEWAY_GROUP, version: 'v1', plural: 'httproutes' },
    // Every default is spelled out, so that the object comes back from a dry run as it was sent.
    specOf: ({ gateway = '', path }) => ({
      parentRefs: [{ group: GATEWAY_GROUP, kind: 'Gateway', ...splitId(gateway), sectionName: PROBE_LISTENER }],
      rules: [{ matches: [{ path: { type: 'Exact', value: `${PROBE_PATH}${path}` } }] }],
    }),
    decode: (raw) => toRoute('HTTPRoute', raw, `${GATEWAY_GROUP}/v1`),
  },
};

type RawProbe = KubernetesObject & { spec?: object };

function bodyOf(manifest: ProbeManifest): RawProbe {
  const { kind, namespace, name, annotations } = manifest;
  const { resource, specOf } = PROBE_APIS[kind];
  return {
    apiVersion: `${resource.group}/${resource.version}`,
    kind,
    metadata: { namespace, name, annotations, labels: { [PROBE_LABEL]: 'true' } },
    spec: specOf(manifest),
  };
}

/** Drops the keys whose value is undefined, as serialising a request does. */
const asSent = (value: unknown): unknown => JSON.parse(JSON.stringify(value));

// Despite its name, CustomObjectsApi reaches every API group but the core one.

function create(
  connection: KubeConnection,
  manifest: ProbeManifest,
  { dryRun, timeout }: CallOptions & { dryRun?: 'All' } = {},
): Promise<RawProbe> {
  const { resource } = PROBE_APIS[manifest.kind];
  const request = {
    ...resource,
    namespace: manifest.namespace,
    body: bodyOf(manifest),
    dryRun,
    fieldManager: FIELD_MANAGER,
  };
  return connection.call(
    `create ${resource.plural}`,
    (options) => connection.api(CustomObjectsApi).createNamespacedCustomObject(request, options),
    { timeout },
  );
}

async function withProbe(kind: ProbeKind, write: Promise<RawProbe>): Promise<ProbeResult> {
  const outcome = await resultOf(write);
  const raw = outcome.result === 'done' ? await write : undefined;
  return raw?.metadata?.uid ? { ...outcome, probe: PROBE_APIS[kind].decode(raw) } : outcome;
}

export function probeReader(
  connection: KubeConnection,
): Pick<KubeReader, 'probesIn' | 'dryRunProbe' | 'dryRunService'> {
  return {
    async probesIn(namespace, kind) {
      const { resource, decode } = PROBE_APIS[kind];
      const request = { ...resource, namespace, labelSelector: PROBE_LABEL };
      const labelled = await connection.list(
        resource.plural,
        (page, options) =>
          connection.api(CustomObjectsApi).listNamespacedCustomObject({ ...page, ...request }, options),
        decode,
      );
      return labelled.filter(({ isProbe }) => isProbe);
    },

    async dryRunProbe(manifest, callOptions) {
      const admitted = create(connection, manifest, { ...callOptions, dryRun: 'All' });
      const outcome = await resultOf(admitted);
      if (outcome.result !== 'done') return outcome;
      // With a class or a certificate added, the probe could join a live group or be given real traffic.
      const shapeOf = ({ metadata, spec }: RawProbe): unknown => asSent([metadata?.annotations, spec]);
      return isEqual(shapeOf(await admitted), shapeOf(bodyOf(manifest)))
        ? outcome
        : { result: 'refused', reason: 'a mutating webhook or policy would change it' };
    },

    dryRunService(namespace, callOptions) {
      const body = { metadata: { generateName: PROBE_PREFIX }, spec: { clusterIP: 'None' } };
      const request = { namespace, body, dryRun: 'All', fieldManager: FIELD_MANAGER };
      return resultOf(
        connection.call(
          'create services',
          (options) => connection.api(CoreV1Api).createNamespacedService(request, options),
          callOptions,
        ),
      );
    },
  };
}

export function probeWriter(
  connection: KubeConnection,
): Pick<KubeWriter, 'createProbe' | 'updateProbe' | 'setProbeStatus' | 'deleteProbe'> {
  const api = connection.api(CustomObjectsApi);
  const pathOf = ({ kind, namespace, name }: Probe): ProbeApi['resource'] & { namespace: string; name: string } => ({
    ...PROBE_APIS[kind].resource,
    namespace,
    name,
  });
  return {
    createProbe: (manifest) => withProbe(manifest.kind, create(connection, manifest)),

    updateProbe(probe, manifest) {
      const body = { metadata: { uid: probe.uid, annotations: manifest.annotations }, spec: bodyOf(manifest).spec };
      const request = { ...pathOf(probe), body, fieldManager: FIELD_MANAGER };
      return withProbe(
        probe.kind,
        connection.call(`patch ${request.plural}`, (options) =>
          api.patchNamespacedCustomObject(request, asMergePatch(options)),
        ),
      );
    },

    setProbeStatus(probe, addresses) {
      const body = { metadata: { uid: probe.uid }, status: statusWith(probe.kind, addresses) };
      const request = { ...pathOf(probe), body, fieldManager: FIELD_MANAGER };
      return withProbe(
        probe.kind,
        connection.call(`patch ${request.plural}/status`, (options) =>
          api.patchNamespacedCustomObjectStatus(request, asMergePatch(options)),
        ),
      );
    },

    async deleteProbe(probe) {
      const { kind, namespace, uid } = probe;
      const request = { ...pathOf(probe), body: { preconditions: { uid } } };
      const outcome = await resultOf(
        connection.call(`delete ${request.plural}`, (options) => api.deleteNamespacedCustomObject(request, options)),
      );
      // A finalizer may still hold the probe, which only a list shows for certain.
      const left = outcome.result === 'done' ? await probeReader(connection).probesIn(namespace, kind) : [];
      return { ...outcome, probe: left.find((other) => other.uid === uid) };
    },
  };
}
