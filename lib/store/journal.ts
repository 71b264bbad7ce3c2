import * as z from 'zod';
import { resourceBackupSchema } from '../aws/backup.js';
import type { Clock } from '../util/time.js';
import { iso } from '../util/time.js';
import { putDocument, scrollDocuments } from './documents.js';
import type { Change, Table } from './table.js';

const entrySchema = z.object({
  /** ISO 8601. */
  at: z.string(),
  cluster: z.string(),
  /**
   * `deleting`, `revoking`, `releasing` and `healing` are written before the action. The other events record a result,
   * or an operator's command.
   */
  event: z.enum([
    'deleting',
    'revoking',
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
  /** What the entry is about. The name of a `stack` is a candidate's id, and a remedy is about its `workload`. */
  subject: z.object({ type: z.enum(['stack', 'workload', 'statuses', 'pause', 'finding']), name: z.string() }),
  /** The rule or the person that decided. */
  decidedBy: z.string(),
  run: z.string(),
  resources: z.array(z.string()),
  evidence: z.array(z.string()),
  /** The reason that a person gave. */
  reason: z.string().optional(),
  /** How many statuses a run repaired. `resources` may list only the first of them. */
  count: z.number().optional(),
  /**
   * The stack's backup, on a `deleting` entry. A `revoking` entry adds rules to it. See BACKUP_VERSION for `version`.
   */
  backup: z.object({ version: z.number(), resources: z.array(resourceBackupSchema) }).optional(),
});

/** An entry in the permanent record of what the warden and its operators did, and why. */
export type JournalEntry = z.infer<typeof entrySchema>;

/** An entry without the fields that JournalWriter fills in. */
export type NewEntry = Omit<JournalEntry, 'at' | 'cluster' | 'run' | 'resources'> & {
  at?: number;
  resources?: string[];
};

export const aboutStack = (name: string): JournalEntry['subject'] => ({ type: 'stack', name });

export const JOURNAL_PREFIX = 'journal#';

/** The pseudo-cluster under which fleet-wide entries are journalled. */
export const WHOLE_FLEET = { id: '(fleet)', arn: 'fleet' };

/**
 * Builds the entries of one run or command. The caller stores each in one transaction with the state that it describes.
 */
export class JournalWriter {
  /** Orders the entries of one millisecond. */
  private serial = 0;

  constructor(
    private readonly cluster: { id: string; arn: string },
    private readonly run: string,
    private readonly clock: Clock,
  ) {}

  /** Returns the changes that store an entry. Entries never expire. */
  entry({ at: time = this.clock.now(), resources = [], ...fields }: NewEntry): Change[] {
    const { cluster, run } = this;
    const at = iso(time);
    const sk = `entry#${at}#${String(this.serial++).padStart(5, '0')}#${run}`;
    return putDocument(
      { pk: JOURNAL_PREFIX + cluster.arn, sk },
      { at, cluster: cluster.id, run, ...fields, resources },
    );
  }
}

/** Yields a cluster's entries, oldest first by default. `since` is an ISO 8601 time, or a prefix of one. */
export const scrollJournal = (
  table: Table,
  arn: string,
  { since = '', newestFirst }: { since?: string; newestFirst?: boolean } = {},
): AsyncGenerator<JournalEntry> =>
  scrollDocuments(table.scroll(JOURNAL_PREFIX + arn, { from: `entry#${since}`, newestFirst }), entrySchema);

/** The ARNs of the clusters that have a journal, whether or not the warden still knows them. */
export const journalledClusters = async (table: Table): Promise<string[]> =>
  (await table.partitions(JOURNAL_PREFIX)).map((pk) => pk.slice(JOURNAL_PREFIX.length));
