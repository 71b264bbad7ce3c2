import { AuthorizationV1Api } from '@kubernetes/client-node';
import type { KubeConnection } from './connection.js';
import { unlessStatus } from './errors.js';

/** An action in RBAC's words. */
export interface ResourceAttributes {
  group: string;
  resource: string;
  verb: string;
  namespace?: string;
}

/** Whether RBAC allows a Kubernetes group an action. Returns undefined if the caller may not ask that. */
export async function isGroupAllowed(
  connection: KubeConnection,
  group: string,
  resourceAttributes: ResourceAttributes,
): Promise<boolean | undefined> {
  const body = { spec: { groups: [group], resourceAttributes } };
  const review = connection.call('create subjectaccessreviews', (options) =>
    connection.api(AuthorizationV1Api).createSubjectAccessReview({ body }, options),
  );
  return (await unlessStatus(review, 403))?.status?.allowed;
}
