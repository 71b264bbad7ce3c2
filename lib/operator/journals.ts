import { existsSync } from 'node:fs';
import { uniq } from 'es-toolkit';
import type { Invocation } from '../cli/command.js';
import { DEFAULT_JOURNAL } from '../cli/session/common-flags.js';
import { fleetOf } from '../config/fleet.js';
import { splitPinnedId } from '../config/identity.js';
import type { JournalEntry } from '../store/journal.js';
import { journalledClusters, scrollJournal, WHOLE_FLEET } from '../store/journal.js';
import { openJournalFile } from '../store/journal-file.js';
import type { Table } from '../store/table.js';
import type { DeployedWarden } from './caller.js';
import { pinnedRecord, unknownCluster } from './clusters/select.js';
import { WrongCall } from './errors.js';

/** The journals of some clusters, to be read as one. */
export interface Journals extends Pick<DeployedWarden, 'fleet' | 'records'> {
  table: Table;
  arns: string[];
}

type JournalInvocation = Invocation<{ cluster?: string }>;

/** The deployment's table, or the file of a sweep that had none. */
async function openJournals({
  flags,
  openWarden,
  openWardenOrFile,
}: JournalInvocation): Promise<Omit<Journals, 'arns'>> {
  if (flags.journal !== undefined) {
    if (!existsSync(flags.journal)) throw new WrongCall(`There is no file ${flags.journal}; check --journal.`);
    return { table: await openJournalFile(flags.journal), fleet: fleetOf([]), records: [] };
  }
  const warden = await (existsSync(DEFAULT_JOURNAL) ? openWardenOrFile() : openWarden());
  return { ...warden, table: warden.platform.table };
}

/** That of the cluster that `--cluster` names, or all that there are. */
export async function selectJournals(invocation: JournalInvocation): Promise<Journals> {
  const { table, fleet, records } = await openJournals(invocation);
  const { cluster: text } = invocation.flags;
  const id = text && splitPinnedId(text).id;
  const pinned = text === undefined ? undefined : pinnedRecord(text, records);
  if (id !== text && !pinned && records.some(({ config }) => config.id === id))
    throw new WrongCall(
      `There is no record for ${text}, and ${id} names another cluster now. For the journal of a forgotten cluster, pass its ARN as --cluster.`,
    );
  const known = pinned
    ? [pinned.config]
    : [...fleet.clusters, ...records.map(({ config }) => config)].filter((config) => config.id === id);
  // The journal outlives the parameter and the record, and is then found by the cluster's name or ARN.
  const isSelected = (arn: string): boolean => id === undefined || arn === id || arn.endsWith(`:cluster/${id}`);
  const arns = known.length > 0 ? known.map(({ arn }) => arn) : (await journalledClusters(table)).filter(isSelected);
  if (id !== undefined && arns.length === 0) throw unknownCluster(invocation.flags, fleet, id);
  // A pause of the whole fleet is part of each cluster's history.
  return { table, fleet, records, arns: uniq([...arns, WHOLE_FLEET.arn]) };
}

/** Their entries in the order of time, with no more than a page of each journal in memory. */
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
