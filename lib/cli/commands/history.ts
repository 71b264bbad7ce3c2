import type { JournalEntry } from '../../store/journal.js';
import type { CommandDefinition } from '../command.js';
import { CLUSTER_FLAG, JOURNAL_FLAG } from '../command.js';
import { readSelectedJournals } from '../journals.js';
import type { Line } from '../terminal.js';
import { jsonLines } from '../terminal.js';

const entryLines = ({ at, cluster, event, stack, decidedBy, resources, evidence, snapshot }: JournalEntry): Line[] => [
  [`${at}  ${cluster}  `, ['yellow', event], '  ', ['bold', stack], `  by ${decidedBy}`],
  ...[...resources, ...evidence].map((line) => `    ${line}`),
  ...(snapshot ?? []).flatMap(jsonLines).map((line): Line => [['dim', `      ${line}`]]),
];

export const history: CommandDefinition<{ cluster?: string; journal?: string }> = {
  usage: 'history',
  description: 'Show the journal, with the backup of anything deleted.',
  examples: ['history --cluster prod', 'history --json'],
  flags: { cluster: CLUSTER_FLAG, journal: JOURNAL_FLAG },
  async run(invocation) {
    const entries = await readSelectedJournals(invocation);
    return { json: { entries }, lines: entries.length > 0 ? entries.flatMap(entryLines) : ['The journal is empty.'] };
  },
};
