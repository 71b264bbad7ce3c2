import { iso } from '../util/time.js';
import { putDocument, readDocuments } from './documents.js';
import type { Change, Table } from './table.js';

export interface JournalEntry {
  /** ISO 8601. */
  at: string;
  cluster: string;
  /** `deleting` and `releasing` are written before the act; `deleted` and `cancelled` say how a deletion ended. */
  event: 'deleting' | 'deleted' | 'cancelled' | 'releasing';
  stack: string;
  /** The rule or the approver. */
  decidedBy: string;
  run: string;
  resources: string[];
  evidence: string[];
  /** Each resource as AWS described it, with tags, attributes, listeners and rules. */
  snapshot?: unknown[];
}

/** Entries never expire. `serial` orders those of one run. */
export const putJournalEntry = (arn: string, entry: Omit<JournalEntry, 'at'>, now: number, serial: number): Change[] =>
  putDocument(
    { pk: `journal#${arn}`, sk: `entry#${iso(now)}#${String(serial).padStart(5, '0')}#${entry.run}` },
    { at: iso(now), ...entry },
  );

/** Oldest first. */
export async function readJournal(table: Table, arn: string): Promise<JournalEntry[]> {
  return (await readDocuments<JournalEntry>(table, `journal#${arn}`, 'entry#')).map(({ value }) => value);
}
