import { isNotice } from '../../../findings/model.js';
import { noticeKeyOf, readReceipts } from '../../../store/notices.js';
import { readOutbox } from '../../../store/outbox.js';
import type { PublishedNotice } from '../model.js';
import type { CleanupRun } from '../run.js';

/**
 * Returns the open notices of deletion that both topics have had, by stack id. A notice that is neither published nor
 * in the outbox is queued again. Returns undefined for a command, which informs its operator and has no subscribers.
 */
export async function readPublishedNotices(
  { subscribers, table, leased: { findings } }: CleanupRun,
  cluster: string,
): Promise<Map<string, PublishedNotice> | undefined> {
  if (!subscribers) return undefined;
  const published = new Map<string, PublishedNotice>();
  const notices = findings.announced.filter(isNotice);
  if (notices.length === 0) return published;
  // The outbox first: a notice that is published between these reads then shows up in the receipts.
  const queued = new Set((await readOutbox(table)).flatMap(({ opened }) => opened.map(noticeKeyOf)));
  const receipts = await readReceipts(table, cluster);
  for (const notice of notices) {
    const at = receipts.get(noticeKeyOf(notice));
    if (at !== undefined) published.set(notice.subject.name, { at, deletesAt: Date.parse(notice.deletesAt) });
  }
  findings.announceAgain(
    notices.filter((notice) => !published.has(notice.subject.name) && !queued.has(noticeKeyOf(notice))),
  );
  return published;
}
