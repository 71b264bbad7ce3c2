import * as z from 'zod';
import { resourceBackupSchema } from '../aws/backup.js';
import { iso } from '../util/time.js';
import { putDocument, readDocuments } from './documents.js';
import type { Change, Table } from './table.js';

const entrySchema = z.object({
  /** ISO 8601. */
  at: z.string(),
  cluster: z.string(),
  /** `deleting`, `releasing` and `healing` are written before the act; the others say how it ended. */
  event: z.enum(['deleting', 'deleted', 'cancelled', 'releasing', 'healing', 'healed']),
  /** For a remedy, the controller's workload. */
  stack: z.string(),
  /** The rule or the approver. */
  decidedBy: z.string(),
  run: z.string(),
  resources: z.array(z.string()),
  evidence: z.array(z.string()),
  /** The backup, in a `deleting` entry. */
  snapshot: z.array(resourceBackupSchema).optional(),
  /** See BACKUP_VERSION. A backup without it is of version 1. */
  backupVersion: z.number().optional(),
});

/** One line of the permanent record of what the warden deleted, released or restarted, and why. */
export type JournalEntry = z.infer<typeof entrySchema>;

export const JOURNAL_PREFIX = 'journal#';

/** Entries never expire. `serial` orders those of one run. */
export const putJournalEntry = (arn: string, entry: Omit<JournalEntry, 'at'>, now: number, serial: number): Change[] =>
  putDocument(
    { pk: JOURNAL_PREFIX + arn, sk: `entry#${iso(now)}#${String(serial).padStart(5, '0')}#${entry.run}` },
    { at: iso(now), ...entry },
  );

/** Oldest first. */
export const readJournal = (table: Table, arn: string): Promise<JournalEntry[]> =>
  readDocuments(table, { pk: JOURNAL_PREFIX + arn, skPrefix: 'entry#' }, entrySchema);

/** The ARNs of the clusters that have a journal, whether or not the warden still knows them. */
export const journalledClusters = async (table: Table): Promise<string[]> =>
  (await table.partitions(JOURNAL_PREFIX)).map((pk) => pk.slice(JOURNAL_PREFIX.length));
