import { memoize } from 'es-toolkit';
import { indexBy } from '../util/collections.js';
import type { KubeReader } from './clients.js';
import type { EventFilter, KubeEvent } from './model.js';

/** Beyond this many namespaces, one cluster-wide list is cheaper than a list for each namespace. */
const MAX_NAMESPACED_LISTS = 10;

/** Reads Events, and caches each list for the run. */
export class EventFinder {
  private readonly namespaces = new Set<string>();
  private readonly list: (query: { filter: EventFilter; namespace?: string }) => Promise<Map<string, KubeEvent[]>>;

  constructor(kube: KubeReader) {
    this.list = memoize(
      async ({ filter, namespace }) => indexBy(await kube.events(filter, namespace), ({ uid }) => [uid]),
      { getCacheKey: (query) => JSON.stringify(query) },
    );
  }

  /**
   * Returns the Events of one object. To filter Events, the API server decodes every Event in the list's scope, which
   * during an Event storm takes longer than our deadline. So only the object's namespace is listed where possible.
   */
  async on({ namespace, uid }: { namespace: string; uid: string }, filters: EventFilter[]): Promise<KubeEvent[]> {
    if (this.namespaces.size < MAX_NAMESPACED_LISTS) this.namespaces.add(namespace);
    const only = this.namespaces.has(namespace) ? namespace : undefined;
    const lists = await Promise.all(filters.map((filter) => this.list({ filter, namespace: only })));
    return lists.flatMap((byUid) => byUid.get(uid) ?? []);
  }

  /** Returns the matching Events of the whole cluster. */
  async all(filters: EventFilter[]): Promise<KubeEvent[]> {
    const lists = await Promise.all(filters.map((filter) => this.list({ filter, namespace: undefined })));
    return lists.flatMap((byUid) => [...byUid.values()].flat());
  }
}
