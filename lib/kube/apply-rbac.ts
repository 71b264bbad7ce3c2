import { RbacAuthorizationV1Api } from '@kubernetes/client-node';
import type { ApiCall, KubeConnection } from './connection.js';
import { unlessStatus } from './errors.js';
import type { RbacForm } from './rbac.js';
import { KUBERNETES_GROUP, rbacObjects } from './rbac.js';
import { asMergePatch } from './writer.js';

/** Creates or updates the warden's ClusterRole and its binding. Only an operator's own command does this. */
export async function applyRbac(connection: KubeConnection, form: RbacForm): Promise<void> {
  const api = connection.api(RbacAuthorizationV1Api);
  const name = KUBERNETES_GROUP;
  const { role, binding } = rbacObjects(form);
  const createOrPatch = async (resource: string, create: ApiCall<unknown>, patch: ApiCall<unknown>): Promise<void> => {
    const created = await unlessStatus(connection.call(`create ${resource}`, create), 409);
    if (!created) await connection.call(`patch ${resource}`, (options) => patch(asMergePatch(options)));
  };
  await createOrPatch(
    'clusterroles',
    (options) => api.createClusterRole({ body: role }, options),
    (options) => api.patchClusterRole({ name, body: role }, options),
  );
  await createOrPatch(
    'clusterrolebindings',
    (options) => api.createClusterRoleBinding({ body: binding }, options),
    (options) => api.patchClusterRoleBinding({ name, body: binding }, options),
  );
}
