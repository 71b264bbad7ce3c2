import { request } from 'node:https';
import { text } from 'node:stream/consumers';
import { ApiException } from '@kubernetes/client-node';
import type { DirectCall, KubeConnection } from './connection.js';
import { KubeError } from './errors.js';
import type { Address, ObjectRef, StatusKind } from './model.js';
import { FIELD_MANAGER, pluralOf } from './model.js';

/** Returns the part of a status that holds the addresses. A merge patch of it leaves a Gateway's conditions alone. */
export const statusWith = (kind: ObjectRef['kind'], addresses: Address[]): object =>
  kind === 'Gateway'
    ? {
        addresses: addresses.map(({ ip, hostname }) =>
          ip ? { type: 'IPAddress', value: ip } : { type: 'Hostname', value: hostname },
        ),
      }
    : { loadBalancer: { ingress: addresses } };

/** Accept header that asks for metadata only. The reply would otherwise be the whole object. */
const ONLY_METADATA = 'application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1, application/json';

/** Sends the PATCH request. The body of a successful reply is discarded unread. */
function sendPatch(
  { host, port, agent, token, signal }: DirectCall,
  { operation, path, body }: { operation: string; path: string; body: string },
): Promise<void> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const fail = ({ message }: Error): void => reject(new KubeError(operation, undefined, message));
    const headers = {
      Authorization: `Bearer ${token}`,
      'User-Agent': FIELD_MANAGER,
      'Content-Type': 'application/merge-patch+json',
      Accept: ONLY_METADATA,
    };
    const sent = request({ method: 'PATCH', host, port, path, headers, agent }, (reply) => {
      const { statusCode = 0 } = reply;
      const refuse = (reason: string): void =>
        reject(new ApiException(statusCode, operation, reason, reply.headers as Record<string, string>));
      if (statusCode < 300) reply.on('end', resolve).on('error', fail).resume();
      else text(reply).then(refuse, fail);
    });
    // The request's own `signal` option would watch the whole stream, at a cost for each write.
    signal.addEventListener('abort', () => sent.destroy(signal.reason));
    sent.on('error', fail).end(body);
  });
}

/**
 * Patches an object's status. A run may write ten thousand statuses, so this bypasses the generated client, which
 * converts every body twice.
 */
export function patchStatus(
  connection: KubeConnection,
  object: ObjectRef & { kind: StatusKind },
  addresses: Address[],
): Promise<void> {
  const { kind, apiVersion, namespace, name, resourceVersion } = object;
  const [api, plural] = [apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`, pluralOf(kind)];
  const operation = `patch ${plural}/status`;
  const path = `${api}/namespaces/${encodeURIComponent(namespace)}/${plural}/${encodeURIComponent(name)}/status?fieldManager=${FIELD_MANAGER}`;
  // The status endpoint applies metadata too, unseen by webhooks, so the body holds only the precondition.
  const body = JSON.stringify({ metadata: { resourceVersion }, status: statusWith(kind, addresses) });
  return connection.callDirectly(operation, (call) => sendPatch(call, { operation, path, body }));
}
