import * as z from 'zod';
import { resourceBackupSchema } from '../aws/backup.js';
import { iso } from '../util/time.js';
import { putDocument, scrollDocuments } from './documents.js';
import type { Change, Table } from './table.js';

const entrySchema = z.object({
  /** ISO 8601. */
  at: z.string(),
  cluster: z.string(),
  /** `deleting`, `releasing` and `healing` are written before the act; the others say how it ended, or what a person did. */
  event: z.enum([
    'deleting',
    'deleted',
    'cancelled',
    'releasing',
    'healing',
    'healed',
    'repaired',
    'paused',
    'resumed',
    'snoozed',
    'unsnoozed',
  ]),
  /** What it is about: for a remedy the controller's workload, and for a snooze the finding. */
  stack: z.string(),
  /** The rule or the approver. */
  decidedBy: z.string(),
  run: z.string(),
  resources: z.array(z.string()),
  evidence: z.array(z.string()),
  /** The reason that a person gave. */
  reason: z.string().optional(),
  /** How many statuses a run repaired. `resources` names the first of them. */
  count: z.number().optional(),
  /** The backup, in a `deleting` entry. */
  snapshot: z.array(resourceBackupSchema).optional(),
  /** See BACKUP_VERSION. A backup without it is of version 1. */
  backupVersion: z.number().optional(),
});

/** One line of the permanent record of what the warden and its operators did, and why. */
export type JournalEntry = z.infer<typeof entrySchema>;

export const JOURNAL_PREFIX = 'journal#';

/** Entries never expire. `serial` orders those of one run. */
export const putJournalEntry = (arn: string, entry: Omit<JournalEntry, 'at'>, now: number, serial: number): Change[] =>
  putDocument(
    { pk: JOURNAL_PREFIX + arn, sk: `entry#${iso(now)}#${String(serial).padStart(5, '0')}#${entry.run}` },
    { at: iso(now), ...entry },
  );

/** The journal of what concerns no one cluster goes by this in place of an ARN. */
export const FLEET_JOURNAL = 'fleet';

/** The entries from a time on, which may be just the start of one. Oldest first, unless asked otherwise. */
export const scrollJournal = (
  table: Table,
  arn: string,
  { since = '', newestFirst }: { since?: string; newestFirst?: boolean } = {},
): AsyncGenerator<JournalEntry> =>
  scrollDocuments(table.scroll(JOURNAL_PREFIX + arn, { from: `entry#${since}`, newestFirst }), entrySchema);

/** The ARNs of the clusters that have a journal, whether or not the warden still knows them. */
export const journalledClusters = async (table: Table): Promise<string[]> =>
  (await table.partitions(JOURNAL_PREFIX)).map((pk) => pk.slice(JOURNAL_PREFIX.length));
