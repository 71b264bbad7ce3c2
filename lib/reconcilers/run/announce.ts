import { randomUUID } from 'node:crypto';
import pMap from 'p-map';
import type { Place, RunNews } from '../../findings/delivery/news.js';
import { flagsFor, mergeNews } from '../../findings/delivery/news.js';
import { peopleMessagesOf } from '../../findings/delivery/people-message.js';
import { programMessagesOf } from '../../findings/delivery/program-message.js';
import type { Snoozes } from '../../findings/model.js';
import type { FindingTracker } from '../../findings/tracker.js';
import { putReceipt } from '../../store/notices.js';
import type { Audience, OutboxEntry } from '../../store/outbox.js';
import { AUDIENCES, addToOutbox, isFullySent, updateOutbox } from '../../store/outbox.js';
import type { Change } from '../../store/table.js';
import { indexBy } from '../../util/collections.js';
import { messageOf } from '../../util/text.js';
import { iso } from '../../util/time.js';
import type { Subscribers, WardenServices } from './platform.js';

/**
 * Moves a lease's unannounced findings into the outbox. The caller must save the returned changes with the lease's
 * state.
 */
export function queueNews(findings: FindingTracker, place: Place, snoozes: Snoozes, now: number): Change[] {
  const changes = findings.unannounced(now, snoozes);
  if (Object.values(changes).every(({ length }) => length === 0)) return [];
  findings.markAnnounced(changes);
  return addToOutbox(`${iso(now)}#${randomUUID()}`, place, changes);
}

/** SNS suspends an e-mail subscription that is sent more than ten messages in a second. */
const MAX_MESSAGES = 5;

/**
 * Publishes one message to people. Programs get one message per cluster, or a single merged one above MAX_MESSAGES.
 * Notices of deletion that do not fit follow in further messages.
 */
async function publishNews({ publish, place }: Subscribers, audience: Audience, all: RunNews[]): Promise<void> {
  const byCluster = [...indexBy(all, (news) => [news.place.cluster]).values()];
  const batches = audience === 'people' || byCluster.length > MAX_MESSAGES ? [all] : byCluster;
  const messagesOf = audience === 'people' ? peopleMessagesOf : programMessagesOf;
  for (const batch of batches)
    for (const message of messagesOf(mergeNews(batch), flagsFor(place))) await publish[audience](message);
}

/**
 * Publishes the outbox. Each topic is tracked separately, so a failing topic neither blocks the other nor causes
 * duplicates on it.
 */
export async function sendOutbox(
  { log, clock }: WardenServices,
  subscribers: Subscribers,
  entries: OutboxEntry[],
): Promise<{ changes: Change[]; failed: boolean }> {
  const sent = new Set<OutboxEntry>();
  let failed = false;
  await pMap(AUDIENCES, async (audience) => {
    const due = entries.filter(({ sentTo }) => !sentTo.includes(audience));
    try {
      if (due.length > 0) await publishNews(subscribers, audience, due);
      for (const entry of due) {
        entry.sentTo.push(audience);
        sent.add(entry);
      }
    } catch (error) {
      log.warn('publish failed; the next tick tries again', { audience, error: messageOf(error) });
      failed = true;
    }
  });
  const receipts = [...sent].filter(isFullySent).flatMap((entry) => putReceipt(entry, clock.now()));
  // The receipts come first, since many changes are saved in several transactions.
  return { changes: [...receipts, ...[...sent].flatMap(updateOutbox)], failed };
}
