import * as z from 'zod';
import type { TrackedFinding } from '../findings/model.js';
import { isNotice } from '../findings/model.js';
import { DAY } from '../util/time.js';
import { putDocument, readDocuments } from './documents.js';
import type { OutboxEntry } from './outbox.js';
import type { Change, Table } from './table.js';

// The dispatcher leaves a receipt for each notice of deletion that it has published. Cleanup deletes only with one.

const receiptSchema = z.object({ notices: z.array(z.string()), publishedAt: z.number() });

/** A notice that outlasts its receipt is published again. */
const OUTLIVES_DELETION_TIME = DAY;

const partitionOf = (cluster: string): string => `notices#${cluster}`;

/** Identifies one notice. A finding that opens again, or gets a new time for its deletion, is a new notice. */
export const noticeKeyOf = ({ id, since, deletesAt }: TrackedFinding): string => `${id} ${since} ${deletesAt}`;

/** Returns the write that records the notices of an outbox entry as published on both topics. */
export function putReceipt({ key, place, opened }: OutboxEntry, publishedAt: number): Change[] {
  const notices = opened.filter(isNotice);
  if (notices.length === 0) return [];
  const latest = Math.max(publishedAt, ...notices.map(({ deletesAt }) => Date.parse(deletesAt)));
  return putDocument(
    { pk: partitionOf(place.cluster), sk: `receipt#${key}` },
    { notices: notices.map(noticeKeyOf), publishedAt },
    { expiresAt: latest + OUTLIVES_DELETION_TIME },
  );
}

/** Returns when each of a cluster's notices was published, by its `noticeKeyOf`. */
export async function readReceipts(table: Table, cluster: string): Promise<Map<string, number>> {
  const receipts = await readDocuments(table, partitionOf(cluster), 'receipt#', receiptSchema);
  return new Map(receipts.flatMap(({ notices, publishedAt }) => notices.map((key) => [key, publishedAt] as const)));
}
