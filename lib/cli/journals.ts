import { existsSync } from 'node:fs';
import type { JournalEntry } from '../store/journal.js';
import { journalledClusters, readJournal } from '../store/journal.js';
import { openJournalFile } from '../store/journal-file.js';
import type { Table } from '../store/table.js';
import { unique } from '../util/collections.js';
import type { Invocation } from './command.js';
import { DEFAULT_JOURNAL } from './command.js';
import { unknownCluster } from './select.js';
import type { DeployedWarden } from './sign-in.js';
import { CliError, WRONG_CALL } from './terminal.js';

type JournalInvocation = Invocation<{ cluster?: string }>;

/** The deployment's table, or the file of a sweep that had none. */
async function openJournals({
  flags,
  openWarden,
  openWardenOrFile,
}: JournalInvocation): Promise<Pick<DeployedWarden, 'fleet' | 'records'> & { table: Table }> {
  if (flags.journal !== undefined) {
    if (!existsSync(flags.journal))
      throw new CliError(`There is no file ${flags.journal}; check --journal.`, WRONG_CALL);
    return { table: await openJournalFile(flags.journal), fleet: { clusters: [], invalid: [] }, records: [] };
  }
  const warden = await (existsSync(DEFAULT_JOURNAL) ? openWardenOrFile() : openWarden());
  return { ...warden, table: warden.platform.table };
}

/** The journal entries of the cluster that `--cluster` names, or of all that ever had one. Oldest first. */
export async function readSelectedJournals(invocation: JournalInvocation): Promise<JournalEntry[]> {
  const { table, fleet, records } = await openJournals(invocation);
  const id = invocation.flags.cluster;
  const known = [...fleet.clusters, ...records.map(({ config }) => config)].filter((config) => config.id === id);
  // The journal outlives the parameter and the record, and is then found by the cluster's name or ARN.
  const isSelected = (arn: string): boolean => id === undefined || arn === id || arn.endsWith(`:cluster/${id}`);
  const arns = known.length > 0 ? known.map(({ arn }) => arn) : (await journalledClusters(table)).filter(isSelected);
  if (id !== undefined && arns.length === 0) throw unknownCluster(invocation.flags, fleet, id);
  const entries: JournalEntry[] = [];
  for (const arn of unique(arns)) for (const entry of await readJournal(table, arn)) entries.push(entry);
  return entries.sort((a, b) => a.at.localeCompare(b.at));
}
