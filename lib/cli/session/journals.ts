import { existsSync } from 'node:fs';
import { fleetOf } from '../../config/fleet.js';
import { UsageError } from '../../operator/errors.js';
import type { JournalSource, Journals } from '../../operator/journals.js';
import { selectJournals } from '../../operator/journals.js';
import type { JournalRange } from '../../store/journal.js';
import { openJournalFile } from '../../store/journal-file.js';
import type { Invocation } from '../command.js';
import { DEFAULT_JOURNAL } from './common-flags.js';

type JournalInvocation = Invocation<{ cluster?: string }>;

/** Opens the deployment's state table, or the journal file that a standalone sweep wrote. */
async function openJournals({ flags, openWarden, openWardenOrFile }: JournalInvocation): Promise<JournalSource> {
  if (flags.journal !== undefined) {
    if (!existsSync(flags.journal)) throw new UsageError(`There is no file ${flags.journal}; check --journal.`);
    return { table: await openJournalFile(flags.journal), fleet: fleetOf([]), records: [] };
  }
  const warden = await (existsSync(DEFAULT_JOURNAL) ? openWardenOrFile() : openWarden());
  return { ...warden, table: warden.platform.table };
}

/** Opens the journal of the cluster that `--cluster` names, or every journal without that flag. */
export const openSelectedJournals = async (
  invocation: JournalInvocation,
  range: JournalRange = {},
): Promise<Journals> => selectJournals(await openJournals(invocation), invocation.flags, range);
