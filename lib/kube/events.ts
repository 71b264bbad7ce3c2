import { indexBy, memoize } from '../util/collections.js';
import type { EventFilter, KubeEvent, KubeReader } from './model.js';

/** Past this many namespaces, one list of the whole cluster is cheaper. */
const FEW_NAMESPACES = 10;

/** Reads Events, each list once a run. */
export class EventFinder {
  private readonly namespaces = new Set<string>();
  private readonly list: (query: { filter: EventFilter; namespace?: string }) => Promise<Map<string, KubeEvent[]>>;

  constructor(kube: KubeReader) {
    this.list = memoize(
      (query) => JSON.stringify(query),
      async ({ filter, namespace }) => indexBy(await kube.events(filter, namespace), ({ uid }) => [uid]),
    );
  }

  /**
   * The API server decodes every Event in a list's scope to filter them, which in a storm of Events outlasts our
   * deadline. So the scope is the object's namespace where it can be.
   */
  async on({ namespace, uid }: { namespace: string; uid: string }, filters: EventFilter[]): Promise<KubeEvent[]> {
    if (this.namespaces.size < FEW_NAMESPACES) this.namespaces.add(namespace);
    const scope = this.namespaces.has(namespace) ? namespace : undefined;
    const lists = await Promise.all(filters.map((filter) => this.list({ filter, namespace: scope })));
    return lists.flatMap((byUid) => byUid.get(uid) ?? []);
  }

  /** Those of the whole cluster. */
  async all(filters: EventFilter[]): Promise<KubeEvent[]> {
    const lists = await Promise.all(filters.map((filter) => this.list({ filter, namespace: undefined })));
    return lists.flatMap((byUid) => [...byUid.values()].flat());
  }
}
