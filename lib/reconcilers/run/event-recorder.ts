import pMap from 'p-map';
import type { KubeWriter } from '../../kube/clients.js';
import type { NewEvent } from '../../kube/model.js';
import type { Clock } from '../../util/time.js';

const MAX_EVENTS_PER_RUN = 50;

export type UntimedEvent = Omit<NewEvent, 'at'>;

/**
 * Writes the Events that `kubectl describe` shows. Errors are ignored, because a terminating namespace refuses Events.
 */
export class EventRecorder {
  private remaining = MAX_EVENTS_PER_RUN;
  /**
   * Set once a request gets no response. Further Events are skipped, since their timeouts would use up the run's time.
   */
  private unanswered = false;

  constructor(private readonly clock: Clock) {}

  async record(writer: KubeWriter, events: UntimedEvent[]): Promise<void> {
    const allowed = events.slice(0, this.remaining);
    this.remaining -= allowed.length;
    const at = this.clock.now();
    const write = async (event: UntimedEvent): Promise<void> => {
      if (this.unanswered) return;
      await writer.recordEvent({ ...event, at }).catch((error: { status?: number }) => {
        this.unanswered ||= error.status === undefined;
      });
    };
    await pMap(allowed, write, { concurrency: 16 });
  }
}
