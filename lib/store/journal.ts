import * as z from 'zod';
import { resourceBackupSchema } from '../aws/backup.js';
import type { Clock } from '../util/time.js';
import { iso } from '../util/time.js';
import { putDocument, scrollDocuments } from './documents.js';
import type { Change, Key, ScrollRange, Table } from './table.js';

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

const ENTRY_PREFIX = 'entry#';

/**
 * The partition that lists every journal's entries by time. Each entry has an item of its own there, so that concurrent
 * runs never write the same item. The prefix makes the index append-only, like the journals.
 */
const INDEX_PARTITION = `${JOURNAL_PREFIX}index`;

const indexItemSchema = z.object({ arn: z.string(), at: z.string() });

/** Sorts after every character of a time, and after the `#` that follows a time in a key. */
export const AFTER_ANY_TIME = '~';

export const isJournalItem = ({ pk, sk }: Key): boolean => pk.startsWith(JOURNAL_PREFIX) && sk.startsWith(ENTRY_PREFIX);

/** True for the first item of an entry. The further items of a large entry have a part number. */
export const isEntryKey = (key: Key): boolean => isJournalItem(key) && !/\|\d+$/.test(key.sk);

/** Returns the ARN of the cluster whose journal has this item. */
export const journalOf = ({ pk }: Key): string => pk.slice(JOURNAL_PREFIX.length);

/** Returns the changes that list an entry in the index. */
export function indexEntry(key: Key): Change[] {
  const [arn, position] = [journalOf(key), key.sk.slice(ENTRY_PREFIX.length)];
  return putDocument({ pk: INDEX_PARTITION, sk: `at#${position}#${arn}` }, { arn, at: position.split('#')[0] });
}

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
    const sk = `${ENTRY_PREFIX}${at}#${String(this.serial++).padStart(5, '0')}#${run}`;
    const key = { pk: JOURNAL_PREFIX + cluster.arn, sk };
    // The index comes first: a large save takes several transactions, and must never leave an entry out of the index.
    return [...indexEntry(key), ...putDocument(key, { at, cluster: cluster.id, run, ...fields, resources })];
  }
}

/** Which entries to read. A time is in ISO 8601, or is a prefix of such a time. */
export interface JournalRange {
  since?: string;
  /** Entries of this time are left out. */
  until?: string;
  /** How many entries are wanted from the end of the range. They are then read newest first. */
  latest?: number;
}

/** DynamoDB ends a page at 1 MB anyway. */
const MAX_PAGE_SIZE = 5000;

const toScrollRange = (
  prefix: string,
  { since = '', until = AFTER_ANY_TIME, latest }: JournalRange,
  pageSize: number,
): ScrollRange => ({
  from: prefix + since,
  to: prefix + until,
  newestFirst: latest !== undefined,
  pageSize: Math.min(pageSize, latest ?? pageSize),
});

/** Yields a cluster's entries, oldest first by default. */
export const scrollJournal = (
  table: Table,
  arn: string,
  range: JournalRange = {},
  pageSize = MAX_PAGE_SIZE,
): AsyncGenerator<JournalEntry> =>
  scrollDocuments(table.scroll(JOURNAL_PREFIX + arn, toScrollRange(ENTRY_PREFIX, range, pageSize)), entrySchema);

/** Yields the time and the journal of each entry in the index. */
export const scrollIndex = (table: Table, range: JournalRange): AsyncGenerator<z.infer<typeof indexItemSchema>> =>
  scrollDocuments(table.scroll(INDEX_PARTITION, toScrollRange('at#', range, MAX_PAGE_SIZE)), indexItemSchema);
