import type { Place } from '../findings/notifications.js';
import { notificationOf } from '../findings/notifications.js';
import { plainMessageOf } from '../findings/plain-message.js';
import type { Snoozes } from '../findings/tracker.js';
import type { LeasedState } from '../store/leased-state.js';
import { OutOfTimeError } from '../util/deadline.js';
import { messageOf } from '../util/text.js';
import type { HomeServices } from './platform.js';

type Leased = Pick<LeasedState<unknown>, 'lease' | 'findings'>;

/** Publishes what the leases of one run have not yet told. Returns false if that failed; the next run then tries again. */
export async function announce(
  { publish, publishToPeople, log, clock }: HomeServices,
  place: Place,
  leases: Leased[],
  snoozes: Snoozes,
): Promise<boolean> {
  const [first] = leases;
  if (!publish || !first) return true;
  const untold = leases.map(({ findings }) => ({ findings, changes: findings.unannounced(clock.now(), snoozes) }));
  const all = {
    opened: untold.flatMap(({ changes }) => changes.opened),
    closed: untold.flatMap(({ changes }) => changes.closed),
    deletions: untold.flatMap(({ changes }) => changes.deletions),
  };
  // The two topics are retried apart, so that one that fails does not have the other repeat itself.
  const {
    findings: outbox,
    lease: { deadline },
  } = first;
  try {
    if (Object.values(all).some(({ length }) => length > 0)) {
      deadline.requireTimeToSave();
      await publish(notificationOf(place, all));
      for (const { findings, changes } of untold) findings.markAnnounced(changes);
      if (publishToPeople) outbox.unsentToPeople = [...outbox.unsentToPeople, plainMessageOf(place, all)];
    }
    for (const message of outbox.unsentToPeople) {
      deadline.requireTimeToPublishAndSave();
      await publishToPeople?.(message);
      outbox.unsentToPeople = outbox.unsentToPeople.slice(1);
    }
    return true;
  } catch (error) {
    log.warn('publish failed; the next run tries again', { cluster: place.cluster, error: messageOf(error) });
    return error instanceof OutOfTimeError;
  }
}
