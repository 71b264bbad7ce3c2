import pMap from 'p-map';
import type { Gate } from '../store/gate.js';
import { indexBy } from '../util/collections.js';
import type { Clock } from '../util/time.js';
import type { EventFilter, IngressEvent, Kube, NewEvent, ObjectRef } from './model.js';

const MAX_EVENTS_PER_RUN = 50;

/** Tells `kubectl describe` what was done. It is a courtesy: a terminating namespace refuses Events, and that fails nothing. */
export class EventRecorder {
  private left = MAX_EVENTS_PER_RUN;
  /** When the server does not even answer, more Events would only use up the run's time. */
  private unanswered = false;

  constructor(
    private readonly kube: Kube,
    private readonly clock: Clock,
  ) {}

  async record(gate: Gate, events: Omit<NewEvent, 'at'>[]): Promise<void> {
    const allowed = events.slice(0, this.left);
    this.left -= allowed.length;
    const startedAt = this.clock.now();
    const write = async (event: Omit<NewEvent, 'at'>): Promise<void> => {
      if (this.unanswered) return;
      await gate(() => this.kube.recordEvent({ ...event, at: startedAt })).catch((error: { status?: number }) => {
        this.unanswered ||= error.status === undefined;
      });
    };
    await pMap(allowed, write, { concurrency: 16 });
  }
}

/** Past this many namespaces, one list of the whole cluster is cheaper. */
const FEW_NAMESPACES = 10;

/**
 * Finds an object's Events, reading each list once. The API server decodes every Event in a list's scope to filter
 * them, which in a storm of Events outlasts our deadline. So the scope is the object's namespace where it can be.
 */
export function eventFinder(kube: Kube, filters: EventFilter[]): (object: ObjectRef) => Promise<IngressEvent[]> {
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
