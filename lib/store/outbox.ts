import * as z from 'zod';
import type { Place, RunNews } from '../findings/delivery/news.js';
import { placeSchema, runNewsOf } from '../findings/delivery/news.js';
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

/**
 * Returns the write that queues the news. The news is truncated to fit one item, so that a single delete removes it.
 */
export function addToOutbox(key: string, place: Place, changes: FindingChanges, limit = MAX_FINDINGS): Change[] {
  const items = putDocument(keyOf(key), { key, sentTo: [], ...runNewsOf(place, changes, limit) });
  return items.length > 1 ? addToOutbox(key, place, changes, Math.floor(limit / 2)) : items;
}

/** Oldest first. */
export const readOutbox = (table: Table): Promise<OutboxEntry[]> =>
  readDocuments(table, 'outbox', 'news#', entrySchema);

export const updateOutbox = (entry: OutboxEntry): Change[] =>
  entry.sentTo.length < AUDIENCES.length ? putDocument(keyOf(entry.key), entry) : [{ delete: keyOf(entry.key) }];
