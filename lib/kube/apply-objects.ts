import { CoreV1Api, CustomObjectsApi } from '@kubernetes/client-node';
import type { ApiCall, KubeConnection } from './connection.js';
import { unlessStatus } from './errors.js';
import type { Manifest } from './model.js';
import { splitApiVersion } from './model.js';
import { asMergePatch } from './write-result.js';

/** Creates the probe namespace or the probe Service. The caller leaves an existing object unchanged. */
function createInCore(connection: KubeConnection, body: Manifest): ApiCall<unknown> {
  const core = connection.api(CoreV1Api);
  const { namespace } = body.metadata;
  return (options) =>
    namespace ? core.createNamespacedService({ namespace, body }, options) : core.createNamespace({ body }, options);
}

/** Creates or updates the objects of a grant, in order. Only the CLI does this, with the operator's credentials. */
export async function applyObjects(connection: KubeConnection, objects: Manifest[]): Promise<void> {
  // Despite its name, this class reaches every API group but the core one.
  const api = connection.api(CustomObjectsApi);
  for (const body of objects) {
    const { name, namespace } = body.metadata;
    const plural = `${body.kind.toLowerCase().replace(/y$/, 'ie')}s`;
    const request = { ...splitApiVersion(body.apiVersion), plural, name, body };
    if (body.apiVersion === 'v1') {
      await unlessStatus(connection.call(`create ${plural}`, createInCore(connection, body)), 409);
      continue;
    }
    const create: ApiCall<unknown> = (options) =>
      namespace
        ? api.createNamespacedCustomObject({ ...request, namespace }, options)
        : api.createClusterCustomObject(request, options);
    const patch: ApiCall<unknown> = (options) =>
      namespace
        ? api.patchNamespacedCustomObject({ ...request, namespace }, options)
        : api.patchClusterCustomObject(request, options);
    const created = await unlessStatus(connection.call(`create ${plural}`, create), 409);
    if (!created) await connection.call(`patch ${plural}`, (options) => patch(asMergePatch(options)));
  }
}
