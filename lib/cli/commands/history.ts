import type { JournalEntry } from '../../store/journal.js';
import { systemClock } from '../../util/time.js';
import type { CommandDefinition } from '../command.js';
import { CLUSTER_FLAG, JOURNAL_FLAG } from '../command.js';
import { sinceIn } from '../flag-values.js';
import type { Journals } from '../journals.js';
import { entriesOf, selectJournals } from '../journals.js';
import type { Line } from '../terminal.js';
import { CliError, jsonLines, WRONG_CALL } from '../terminal.js';

interface Flags {
  cluster?: string;
  journal?: string;
  since?: string;
  limit?: string;
  at?: string;
}

const entryLine = ({ at, cluster, event, stack, decidedBy, reason }: JournalEntry): Line => [
  `${at}  ${cluster}  `,
  ['yellow', event],
  '  ',
  ['bold', stack],
  `  by ${decidedBy}${reason ? `: ${reason}` : ''}`,
];

const wholeEntryLines = (entry: JournalEntry): Line[] => [
  entryLine(entry),
  ...[...entry.resources, ...entry.evidence].map((line) => `    ${line}`),
  ...(entry.snapshot ?? []).flatMap(jsonLines).map((line): Line => [['dim', `      ${line}`]]),
];

function limitIn(text: string): number {
  if (!/^\s*[1-9]\d{0,8}\s*$/.test(text))
    throw new CliError(`"${text}" is not a number of entries; write --limit like 20.`, WRONG_CALL);
  return Number(text);
}

/** The time from which on there are at most so many entries, and how many of that very time come before those. */
async function startOfLatest(
  journals: Journals,
  since: string,
  limit: number,
): Promise<{ since: string; skip: number }> {
  let [seen, start, skip] = [0, since, 0];
  for await (const { at } of entriesOf(journals, { since, newestFirst: true })) {
    if (++seen <= limit) start = at;
    else if (at === start) skip++;
    else break;
  }
  return { since: start, skip };
}

async function* selectEntries(
  journals: Journals,
  { at, since = '', limit }: { at?: string; since?: string; limit?: number },
): AsyncGenerator<JournalEntry> {
  const start = limit === undefined ? { since: at ?? since, skip: 0 } : await startOfLatest(journals, since, limit);
  for await (const entry of entriesOf(journals, start)) {
    if (at !== undefined && !entry.at.startsWith(at)) return;
    if (start.skip-- <= 0) yield entry;
  }
}

async function* asText(entries: AsyncIterable<JournalEntry>, { at, since }: Flags): AsyncGenerator<Line[]> {
  let isEmpty = true;
  for await (const entry of entries) {
    isEmpty = false;
    yield at === undefined ? [entryLine(entry)] : wholeEntryLines(entry);
  }
  if (isEmpty)
    yield [
      at === undefined && since === undefined ? 'The journal is empty.' : 'The journal has no entry of that time.',
    ];
}

/** One JSON document, written an entry at a time. */
async function* asJson(entries: AsyncIterable<JournalEntry>): AsyncGenerator<Line[]> {
  let held: string | undefined;
  for await (const entry of entries) {
    yield held === undefined ? ['{"entries": ['] : [`${held},`];
    held = JSON.stringify(entry);
  }
  yield held === undefined ? ['{"entries": []}'] : [held, ']}'];
}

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
      throw new CliError('--at names one entry, so leave out --since and --limit.', WRONG_CALL);
    const since = flags.since === undefined ? undefined : sinceIn(flags.since, systemClock.now());
    const limit = flags.limit === undefined ? undefined : limitIn(flags.limit);
    const entries = selectEntries(await selectJournals(invocation), { at: flags.at?.trim(), since, limit });
    return { stream: flags.json ? asJson(entries) : asText(entries, flags) };
  },
};
