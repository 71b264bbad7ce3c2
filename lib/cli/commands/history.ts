import { UsageError } from '../../operator/errors.js';
import { mapEntries } from '../../operator/journals.js';
import type { JournalEntry } from '../../store/journal.js';
import { AFTER_ANY_TIME } from '../../store/journal.js';
import { systemClock } from '../../util/time.js';
import type { CommandDefinition } from '../command.js';
import { CLUSTER_FLAG, JOURNAL_FLAG } from '../command.js';
import type { Line } from '../output/terminal.js';
import { jsonLines } from '../output/terminal.js';
import { parseTimeFlag } from '../session/flag-values.js';
import { openSelectedJournals } from '../session/journals.js';

interface Flags {
  cluster?: string;
  journal?: string;
  since?: string;
  limit?: string;
  at?: string;
}

const entryLine = ({ at, cluster, event, subject, decidedBy, reason }: JournalEntry): Line => [
  `${at}  ${cluster}  `,
  ['yellow', event],
  '  ',
  ['bold', subject.name],
  `  by ${decidedBy}${reason ? `: ${reason}` : ''}`,
];

const fullEntryLines = (entry: JournalEntry): Line[] => [
  entryLine(entry),
  ...[...entry.resources, ...entry.evidence].map((line) => `    ${line}`),
  ...(entry.backup?.resources ?? []).flatMap(jsonLines).map((line): Line => [['dim', `      ${line}`]]),
];

function parseLimit(text: string): number {
  if (!/^\s*[1-9]\d{0,8}\s*$/.test(text))
    throw new UsageError(`"${text}" is not a number of entries; write --limit like 20.`);
  return Number(text);
}

const toJson = ({ backup, ...entry }: JournalEntry): object => ({
  ...entry,
  stack: entry.subject.name,
  snapshot: backup?.resources,
  backupVersion: backup?.version,
});

export const history: CommandDefinition<Flags> = {
  usage: 'history',
  description: 'Show the journal, a line for each event.',
  examples: ['history --cluster prod --since 7d', 'history --limit 20', 'history --at 2030-01-31T09:15:02.311Z'],
  flags: {
    cluster: CLUSTER_FLAG,
    journal: JOURNAL_FLAG,
    since: { usage: '--since <time>', description: 'a duration such as 7d, or a date' },
    limit: { usage: '--limit <count>', description: 'only the latest entries' },
    at: { usage: '--at <time>', description: 'the entry of this time, whole, with its evidence and backup' },
  },
  async run(invocation) {
    const { flags } = invocation;
    if (flags.at !== undefined && (flags.since ?? flags.limit) !== undefined)
      throw new UsageError('--at names one entry, so leave out --since and --limit.');
    const since = flags.since === undefined ? undefined : parseTimeFlag('--since', flags.since, systemClock.now());
    const latest = flags.limit === undefined ? undefined : parseLimit(flags.limit);
    const at = flags.at?.trim();
    const range = at === undefined ? { since, latest } : { since: at, until: at + AFTER_ANY_TIME };
    const journals = await openSelectedJournals(invocation, range);
    // Only the form that is printed is built, since the JSON has every backup.
    if (flags.json) return { json: { entries: await mapEntries(journals, toJson) }, lines: [] };
    const lines = await mapEntries(journals, at === undefined ? (entry) => [entryLine(entry)] : fullEntryLines);
    const none = (at ?? since) === undefined ? 'The journal is empty.' : 'The journal has no entry of that time.';
    return { json: undefined, lines: lines.length > 0 ? lines.flat() : [none] };
  },
};
