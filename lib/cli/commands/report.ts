import { compact, uniq } from 'es-toolkit';
import { monthlyCostOf } from '../../findings/model.js';
import { UsageError } from '../../operator/errors.js';
import type { DeletedStack, OpenLeak, ReportEntry, StackOwnership } from '../../operator/report.js';
import { rangeForReport, readOpenLeaks, tally } from '../../operator/report.js';
import { count, listSome } from '../../util/text.js';
import { systemClock } from '../../util/time.js';
import type { CommandDefinition } from '../command.js';
import { CLUSTER_FLAG } from '../command.js';
import { csvLines } from '../output/csv.js';
import { dollars } from '../output/findings.js';
import type { Line } from '../output/terminal.js';
import { parseTimeFlag } from '../session/flag-values.js';
import { openSelectedJournals } from '../session/journals.js';

interface Flags {
  cluster?: string;
  since: string;
  until?: string;
  teamTag: string;
  csv?: boolean;
}

const deedLine = ({ at, cluster, object, by, reason }: ReportEntry, more = ''): Line =>
  `  ${at.slice(0, 10)}  ${cluster}  ${object}  by ${by}${reason ? `: ${reason}` : ''}${more}`;

function ownershipLines({ account, region, team, hostNames = [], tags = {} }: StackOwnership): Line[] {
  const tagList = Object.entries(tags).map(([key, value]) => `${key}=${value}`);
  return compact([
    `      account ${account}, ${region}, team ${team ?? 'unknown'}`,
    hostNames.length > 0 && `      hosts ${listSome(hostNames)}`,
    tagList.length > 0 && `      tags ${tagList.join(', ')}`,
  ]);
}

const CSV_COLUMNS = [
  'state',
  'at',
  'account',
  'region',
  'cluster',
  'object',
  'namespace',
  'team',
  'hosts',
  'monthlyCost',
  'kind',
  'by',
  'reason',
] as const;

type CsvStack = StackOwnership & Partial<Record<(typeof CSV_COLUMNS)[number], string | number>>;

/** A row for each deleted or open stack, and a column for each tag. An open stack's time is when it was first found. */
function stacksAsCsv(deleted: DeletedStack[], leaks: OpenLeak[]): Line[] {
  const stacks: CsvStack[] = [
    ...deleted.map((stack) => ({ ...stack, state: 'deleted' })),
    ...leaks.map((leak) => ({ ...leak, state: 'open', at: leak.since })),
  ];
  const tagKeys = uniq(stacks.flatMap(({ tags = {} }) => Object.keys(tags))).sort();
  function rowOf(stack: CsvStack): (string | number | undefined)[] {
    const cells = { ...stack, hosts: stack.hostNames?.join(' ') };
    const tags = new Map(Object.entries(stack.tags ?? {}));
    return [...CSV_COLUMNS.map((column) => cells[column]), ...tagKeys.map((key) => tags.get(key))];
  }
  return csvLines([[...CSV_COLUMNS, ...tagKeys.map((key) => `tag:${key}`)], ...stacks.map(rowOf)]);
}

export const report: CommandDefinition<Flags> = {
  usage: 'report',
  description: 'Sum up what was repaired, healed and deleted, what that saves, and what open leaks cost.',
  examples: ['report', 'report --since 7d --cluster prod', 'report --since 2030-01-01 --until 2030-02-01 --csv'],
  flags: {
    cluster: CLUSTER_FLAG,
    since: { usage: '--since <time>', description: 'a duration or a date', default: '30d' },
    until: { usage: '--until <time>', description: 'a duration or a date, which is itself left out (default: now)' },
    teamTag: {
      usage: '--team-tag <keys>',
      description: "the tags that name a stack's team, separated by commas; the first that a stack has counts",
      default: 'team,owner',
    },
    csv: { usage: '--csv', description: 'print the deleted and the open stacks for a spreadsheet' },
  },
  async run(invocation) {
    const { flags } = invocation;
    if (flags.csv && flags.json) throw new UsageError('Pass --csv or --json, not both.');
    const teamTags = flags.teamTag.split(',').map((key) => key.trim());
    const since = parseTimeFlag('--since', flags.since, systemClock.now());
    const until = flags.until === undefined ? undefined : parseTimeFlag('--until', flags.until, systemClock.now());
    if (until !== undefined && until <= since)
      throw new UsageError(`--until is not after --since, which is ${since}; pass an earlier --since.`);
    const journals = await openSelectedJournals(invocation, rangeForReport(since, until));
    const { repaired, healed, deleted, released } = await tally(journals, since, teamTags);
    const leaks = await readOpenLeaks(journals, flags.cluster, teamTags);
    if (flags.csv) return { json: undefined, lines: stacksAsCsv(deleted, leaks) };
    const [monthlySaving, openMonthlyCost] = [monthlyCostOf(deleted), monthlyCostOf(leaks)];
    const statuses = Object.values(repaired).reduce((sum, amount) => sum + amount, 0);
    return {
      json: { since, until, repaired, healed, deleted, released, monthlySaving, leaks, openMonthlyCost },
      lines: [
        until ? `From ${since} until ${until}:` : `Since ${since}:`,
        [['bold', `Repaired ${count(statuses, 'status', 'statuses')}`]],
        ...Object.entries(repaired).map(([cluster, amount]) => `  ${cluster}  ${amount}`),
        [['bold', `Applied ${count(healed.length, 'remedy', 'remedies')}`]],
        ...healed.map((deed) => deedLine(deed, deed.cured ? ', and cured' : '')),
        [['bold', `Deleted ${count(deleted.length, 'stack')}, which saves about ${dollars(monthlySaving)}`]],
        ...deleted.flatMap((deed) => [deedLine(deed, `  (${dollars(deed.monthlyCost)})`), ...ownershipLines(deed)]),
        [['bold', `Removed the finalizer of ${count(released.length, 'object')} with nothing to delete in AWS`]],
        ...released.map((deed) => deedLine(deed)),
        [['bold', `Still open: ${count(leaks.length, 'stack')}, at about ${dollars(openMonthlyCost)}`]],
        ...leaks.flatMap((leak) => [
          `  ${leak.cluster}  ${leak.kind}  ${leak.object}  (${dollars(leak.monthlyCost ?? 0)})`,
          ...ownershipLines(leak),
        ]),
      ],
    };
  },
};
