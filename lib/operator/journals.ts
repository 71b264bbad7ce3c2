import { compact, uniq } from 'es-toolkit';
import pMap from 'p-map';
import { splitPinnedId } from '../config/incarnation.js';
import type { JournalEntry, JournalRange, NewEntry } from '../store/journal.js';
import { JournalWriter, scrollJournal, WHOLE_FLEET } from '../store/journal.js';
import { findJournals } from '../store/journal-index.js';
import type { Change, Table } from '../store/table.js';
import type { WardenSession } from './caller.js';
import type { ClusterFlags } from './clusters/select.js';
import { pinnedRecord, unknownCluster } from './clusters/select.js';
import { UsageError } from './errors.js';
import { withoutSecrets } from './redact.js';

/** The journals of some clusters, to be read as one. */
export interface Journals extends Pick<WardenSession, 'fleet' | 'records'> {
  table: Table;
  arns: string[];
  range: JournalRange;
}

export type JournalSource = Omit<Journals, 'arns' | 'range'>;

/** How many entries the pages of all journals hold together, unless that would make the pages tiny. */
const ENTRIES_IN_MEMORY = 2000;
const MIN_PAGE_SIZE = 20;

/** Picks the journal of the named cluster. If none is named, picks every journal that has an entry in the range. */
export async function selectJournals(
  { table, fleet, records }: JournalSource,
  flags: ClusterFlags,
  range: JournalRange,
): Promise<Journals> {
  const { cluster: text } = flags;
  const id = text && splitPinnedId(text).id;
  const pinned = text === undefined ? undefined : pinnedRecord(text, records);
  if (id !== text && !pinned && records.some(({ config }) => config.id === id))
    throw new UsageError(
      `There is no record for ${text}, and ${id} names another cluster now. For the journal of a forgotten cluster, pass its ARN as --cluster.`,
    );
  const configs = [...fleet.clusters, ...records.map(({ config }) => config)];
  // A pause of the whole fleet is part of each cluster's history.
  const journalsOf = (arns: string[]): Journals => ({
    table,
    fleet,
    records,
    range,
    arns: uniq([...arns, WHOLE_FLEET.arn]),
  });
  if (id === undefined) {
    const found = await findJournals(table, range);
    const unindexed = found.mayLackRecent ? await withEntries(table, configs, found.range) : [];
    return { ...journalsOf([...found.arns, ...unindexed]), range: found.range };
  }
  const known = pinned ? [pinned.config] : configs.filter((config) => config.id === id);
  if (known.length > 0) return journalsOf(known.map(({ arn }) => arn));
  // The journal outlives the parameter and the record, and is then found by the cluster's name or ARN.
  const forgotten = (await findJournals(table, {})).arns.filter((arn) => arn === id || arn.endsWith(`:cluster/${id}`));
  if (forgotten.length === 0) throw unknownCluster(flags, fleet, id);
  return journalsOf(forgotten);
}

/** Returns the ARNs of the clusters that have an entry in the range. */
async function withEntries(table: Table, clusters: { arn: string }[], range: JournalRange): Promise<string[]> {
  const arnIfAny = async (arn: string): Promise<string | undefined> =>
    (await scrollJournal(table, arn, { ...range, latest: 1 }).next()).done ? undefined : arn;
  return compact(await pMap(uniq(clusters.map(({ arn }) => arn)), arnIfAny, { concurrency: 8 }));
}

/**
 * Merges the journals' entries in time order, holding at most one page of each journal in memory. `arn` names the
 * journal that has the entry.
 */
export async function* entriesOf({
  table,
  arns,
  range,
}: Journals): AsyncGenerator<{ arn: string; entry: JournalEntry }> {
  const pageSize = Math.max(MIN_PAGE_SIZE, Math.ceil(ENTRIES_IN_MEMORY / arns.length));
  const heads: { arn: string; entry: JournalEntry; rest: AsyncGenerator<JournalEntry> }[] = [];
  function enqueue(arn: string, rest: AsyncGenerator<JournalEntry>, next: IteratorResult<JournalEntry>): void {
    if (next.done) return;
    const { at } = next.value;
    const place = heads.findIndex(({ entry }) => (range.latest === undefined ? entry.at > at : entry.at < at));
    heads.splice(place < 0 ? heads.length : place, 0, { arn, entry: next.value, rest });
  }
  async function open(arn: string): Promise<Parameters<typeof enqueue>> {
    const rest = scrollJournal(table, arn, range, pageSize);
    return [arn, rest, await rest.next()];
  }
  for (const opened of await pMap(arns, open, { concurrency: 8 })) enqueue(...opened);
  for (let head = heads.shift(); head; head = heads.shift()) {
    yield head;
    enqueue(head.arn, head.rest, await head.rest.next());
  }
}

/**
 * Returns what `keep` makes of each entry in the range, oldest first. `keep` sees no secrets, and the entries
 * themselves are not kept, since their backups may take up gigabytes.
 */
export async function mapEntries<T>(journals: Journals, keep: (entry: JournalEntry) => T): Promise<T[]> {
  const { latest } = journals.range;
  const kept: T[] = [];
  for await (const { entry } of entriesOf(journals)) {
    kept.push(keep(withoutSecrets(entry)));
    if (kept.length === latest) break;
  }
  return latest === undefined ? kept : kept.reverse();
}

/**
 * Writes an operator's change and its journal entry in one transaction. Without a cluster id and ARN, the entry goes
 * into the fleet's journal.
 */
export async function writeWithJournal(
  { platform: { table, clock, newRunId }, arn: decidedBy, changes: changeLog }: WardenSession,
  { cluster: id = WHOLE_FLEET.id, arn = WHOLE_FLEET.arn }: { cluster?: string; arn?: string },
  entry: Omit<NewEntry, 'decidedBy'>,
  changes: Change[],
): Promise<void> {
  const journal = new JournalWriter({ id, arn: splitPinnedId(arn).id }, newRunId(), clock);
  await changeLog.make(`${entry.event} ${entry.subject.name}`, () =>
    table.write([...changes, ...journal.entry({ ...entry, decidedBy })]),
  );
}
