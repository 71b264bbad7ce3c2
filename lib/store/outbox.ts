import { chunk } from 'es-toolkit';
import * as z from 'zod';
import type { Place, RunNews } from '../findings/delivery/news.js';
import { placeSchema, runNewsOf } from '../findings/delivery/news.js';
import { isNotice } from '../findings/model.js';
import { closedFindingSchema, deletionSchema, trackedFindingSchema } from '../findings/stored.js';
import type { FindingChanges } from '../findings/tracker.js';
import { putDocument, readDocuments } from './documents.js';
import type { Change, Key, Table } from './table.js';

// Runs leave their news here and the dispatcher publishes it, so that a fault in many clusters is one message.

export const AUDIENCES = ['programs', 'people'] as const;
export type Audience = (typeof AUDIENCES)[number];

const entrySchema = z.object({
  key: z.string(),
  /** The audiences that have received the entry. The entry stays until both have. */
  sentTo: z.array(z.enum(AUDIENCES)),
  place: placeSchema,
  opened: z.array(trackedFindingSchema),
  closed: z.array(closedFindingSchema),
  deletions: z.array(deletionSchema),
  omitted: z.object({ opened: z.number(), closed: z.number(), deletions: z.number() }),
});

export type OutboxEntry = RunNews & { key: string; sentTo: Audience[] };

const keyOf = (key: string): Key => ({ pk: 'outbox', sk: `news#${key}` });

/** More than a message can hold. */
const MAX_FINDINGS = 1000;

/** Few enough to fit one item, since notices of deletion are never truncated. */
const NOTICES_PER_ENTRY = 100;

/** Truncates the news to fit one item, so that a single delete removes it. */
function putEntry(key: string, place: Place, changes: FindingChanges, limit = MAX_FINDINGS): Change[] {
  const items = putDocument(keyOf(key), { key, sentTo: [], ...runNewsOf(place, changes, limit) });
  return items.length > 1 && limit > 0 ? putEntry(key, place, changes, Math.floor(limit / 2)) : items;
}

/** Returns the writes that queue the news. Notices of deletion that do not fit the first entry get their own. */
export function addToOutbox(key: string, place: Place, changes: FindingChanges): Change[] {
  const later = changes.opened.filter(isNotice).slice(NOTICES_PER_ENTRY);
  const moved = new Set<unknown>(later);
  return [
    ...putEntry(key, place, { ...changes, opened: changes.opened.filter((finding) => !moved.has(finding)) }),
    ...chunk(later, NOTICES_PER_ENTRY).flatMap((opened, index) =>
      putEntry(`${key}#${index}`, place, { opened, closed: [], deletions: [] }),
    ),
  ];
}

/** Oldest first. */
export const readOutbox = (table: Table): Promise<OutboxEntry[]> =>
  readDocuments(table, 'outbox', 'news#', entrySchema);

export const isFullySent = ({ sentTo }: OutboxEntry): boolean => sentTo.length === AUDIENCES.length;

export const updateOutbox = (entry: OutboxEntry): Change[] =>
  isFullySent(entry) ? [{ delete: keyOf(entry.key) }] : putDocument(keyOf(entry.key), entry);
