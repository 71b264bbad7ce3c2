// Finds the journals that have entries in a period. Releases up to 0.2.0 wrote no index, so the dispatcher adds their
// entries to it. Until that is done, a reader scans the table instead.

import { chunk } from 'es-toolkit';
import * as z from 'zod';
import type { Clock } from '../util/time.js';
import { HOUR } from '../util/time.js';
import { putDocument, readDocument } from './documents.js';
import type { JournalRange } from './journal.js';
import { indexEntry, isEntryKey, JOURNAL_PREFIX, journalOf, scrollIndex } from './journal.js';
import type { Key, Table } from './table.js';

/** A run or a command of the earlier release may outlast the upgrade, so a second pass looks for what it wrote. */
const SECOND_PASS_AFTER = HOUR;
const PASSES = 2;
const ITEMS_PER_WRITE = 99;

const PROGRESS_KEY = { pk: 'upgrades', sk: 'journal-index' };

const progressSchema = z.object({
  /** How many scans of the whole table are complete. */
  passes: z.number(),
  /** When the next scan may begin. */
  dueAt: z.number(),
  /** The last key that an unfinished scan has read. */
  after: z.object({ pk: z.string(), sk: z.string() }).optional(),
});

const readProgress = async (table: Table): Promise<z.infer<typeof progressSchema>> =>
  (await readDocument(table, PROGRESS_KEY, progressSchema))?.value ?? { passes: 0, dueAt: 0 };

/**
 * Adds the entries of earlier releases to the index, a page at a time. Stops at `stopAt`, and the next call resumes.
 * Takes no lease, because indexing an entry twice writes the same item.
 */
export async function indexOlderEntries(table: Table, clock: Clock, stopAt: number): Promise<void> {
  let progress = await readProgress(table);
  while (progress.passes < PASSES && progress.dueAt <= clock.now() && clock.now() < stopAt) {
    const { keys, last } = await table.scanKeys(JOURNAL_PREFIX, progress.after);
    for (const changes of chunk(keys.filter(isEntryKey).flatMap(indexEntry), ITEMS_PER_WRITE))
      await table.write(changes);
    progress = last
      ? { ...progress, after: last }
      : { passes: progress.passes + 1, dueAt: clock.now() + SECOND_PASS_AFTER };
    await table.write(putDocument(PROGRESS_KEY, progress));
  }
}

async function scanForJournals(table: Table): Promise<string[]> {
  const arns = new Set<string>();
  let after: Key | undefined;
  do {
    const { keys, last } = await table.scanKeys(JOURNAL_PREFIX, after);
    for (const key of keys.filter(isEntryKey)) arns.add(journalOf(key));
    after = last;
  } while (after);
  return [...arns];
}

export interface FoundJournals {
  /** The ARNs of the clusters, whether or not the warden still knows them. */
  arns: string[];
  /** The range that was asked for. With `latest`, it begins at the oldest of those entries, if the index shows that. */
  range: JournalRange;
  /** True just after an upgrade, when the index may lack an entry from the earlier release's last runs. */
  mayLackRecent?: boolean;
}

export async function findJournals(table: Table, range: JournalRange): Promise<FoundJournals> {
  const { passes } = await readProgress(table);
  if (passes === 0) return { arns: await scanForJournals(table), range };
  const arns = new Set<string>();
  let { since, latest: wanted = Number.POSITIVE_INFINITY } = range;
  for await (const { arn, at } of scrollIndex(table, range)) {
    arns.add(arn);
    if (--wanted > 0) continue;
    since = at;
    break;
  }
  return { arns: [...arns], range: { ...range, since }, mayLackRecent: passes < PASSES };
}
