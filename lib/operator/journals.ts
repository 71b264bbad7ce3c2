import { uniq } from 'es-toolkit';
import { splitPinnedId } from '../config/incarnation.js';
import type { JournalEntry, NewEntry } from '../store/journal.js';
import { JournalWriter, journalledClusters, scrollJournal, WHOLE_FLEET } from '../store/journal.js';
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
}

/** Picks the journal of the named cluster, or all of them if none is named. */
export async function selectJournals(
  { table, fleet, records }: Omit<Journals, 'arns'>,
  flags: ClusterFlags,
): Promise<Journals> {
  const { cluster: text } = flags;
  const id = text && splitPinnedId(text).id;
  const pinned = text === undefined ? undefined : pinnedRecord(text, records);
  if (id !== text && !pinned && records.some(({ config }) => config.id === id))
    throw new UsageError(
      `There is no record for ${text}, and ${id} names another cluster now. For the journal of a forgotten cluster, pass its ARN as --cluster.`,
    );
  const known = pinned
    ? [pinned.config]
    : [...fleet.clusters, ...records.map(({ config }) => config)].filter((config) => config.id === id);
  // The journal outlives the parameter and the record, and is then found by the cluster's name or ARN.
  const isSelected = (arn: string): boolean => id === undefined || arn === id || arn.endsWith(`:cluster/${id}`);
  const arns = known.length > 0 ? known.map(({ arn }) => arn) : (await journalledClusters(table)).filter(isSelected);
  if (id !== undefined && arns.length === 0) throw unknownCluster(flags, fleet, id);
  // A pause of the whole fleet is part of each cluster's history.
  return { table, fleet, records, arns: uniq([...arns, WHOLE_FLEET.arn]) };
}

/** Merges the journals' entries in time order, holding at most one page of each journal in memory. */
export async function* entriesOf(
  { table, arns }: Journals,
  range: { since?: string; newestFirst?: boolean } = {},
): AsyncGenerator<JournalEntry> {
  const heads: { entry: JournalEntry; rest: AsyncGenerator<JournalEntry> }[] = [];
  async function advance(rest: AsyncGenerator<JournalEntry>): Promise<void> {
    const { done, value: entry } = await rest.next();
    if (done) return;
    const place = heads.findIndex((head) => (range.newestFirst ? head.entry.at < entry.at : head.entry.at > entry.at));
    heads.splice(place < 0 ? heads.length : place, 0, { entry, rest });
  }
  for (const arn of arns) await advance(scrollJournal(table, arn, range));
  for (let head = heads.shift(); head; head = heads.shift()) {
    yield head.entry;
    await advance(head.rest);
  }
}

/** The entries that the flags ask for, oldest first and without the secrets in their backups. */
export async function selectEntries(
  journals: Journals,
  { at, since, limit }: { at?: string; since?: string; limit?: number },
): Promise<JournalEntry[]> {
  const newestFirst = limit !== undefined;
  const entries: JournalEntry[] = [];
  for await (const entry of entriesOf(journals, { since: at ?? since, newestFirst })) {
    if (entries.length === limit || !entry.at.startsWith(at ?? '')) break;
    entries.push(withoutSecrets(entry));
  }
  return newestFirst ? entries.reverse() : entries;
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
