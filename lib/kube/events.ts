import { indexBy } from '../util/collections.js';
import type { EventFilter, IngressEvent, KubeReader, ObjectRef } from './model.js';

/** Past this many namespaces, one list of the whole cluster is cheaper. */
const FEW_NAMESPACES = 10;

/**
 * Finds an object's Events, reading each list once. The API server decodes every Event in a list's scope to filter
 * them, which in a storm of Events outlasts our deadline. So the scope is the object's namespace where it can be.
 */
export function eventFinder(kube: KubeReader, filters: EventFilter[]): (object: ObjectRef) => Promise<IngressEvent[]> {
  const lists = new Map<string | undefined, Promise<Map<string, IngressEvent[]>>>();
  const read = async (scope: string | undefined): Promise<Map<string, IngressEvent[]>> => {
    const found = await Promise.all(filters.map((filter) => kube.ingressEvents(filter, scope)));
    return indexBy(found.flat(), ({ uid }) => [uid]);
  };
  return async ({ namespace, uid }) => {
    const scope = lists.has(namespace) || lists.size < FEW_NAMESPACES ? namespace : undefined;
    const list = lists.get(scope) ?? read(scope);
    lists.set(scope, list);
    return (await list).get(uid) ?? [];
  };
}
