import { monthlyCostOf } from '../../findings/model.js';
import { UsageError } from '../../operator/errors.js';
import type { ReportEntry } from '../../operator/report.js';
import { readOpenLeaks, tally } from '../../operator/report.js';
import { count } from '../../util/text.js';
import { systemClock } from '../../util/time.js';
import type { CommandDefinition } from '../command.js';
import { CLUSTER_FLAG } from '../command.js';
import { dollars } from '../output/findings.js';
import type { Line } from '../output/terminal.js';
import { parseTimeFlag } from '../session/flag-values.js';
import { openSelectedJournals } from '../session/journals.js';

const deedLine = ({ at, cluster, object, by, reason }: ReportEntry, more = ''): Line =>
  `  ${at.slice(0, 10)}  ${cluster}  ${object}  by ${by}${reason ? `: ${reason}` : ''}${more}`;

export const report: CommandDefinition<{ cluster?: string; since: string; until?: string }> = {
  usage: 'report',
  description: 'Sum up what was repaired, healed and deleted, what that saves, and what open leaks cost.',
  examples: ['report', 'report --since 7d --cluster prod', 'report --since 2030-01-01 --until 2030-02-01'],
  flags: {
    cluster: CLUSTER_FLAG,
    since: { usage: '--since <time>', description: 'a duration or a date', default: '30d' },
    until: { usage: '--until <time>', description: 'a duration or a date, which is itself left out (default: now)' },
  },
  async run(invocation) {
    const { flags } = invocation;
    const since = parseTimeFlag('--since', flags.since, systemClock.now());
    const until = flags.until === undefined ? undefined : parseTimeFlag('--until', flags.until, systemClock.now());
    if (until !== undefined && until <= since)
      throw new UsageError(`--until is not after --since, which is ${since}; pass an earlier --since.`);
    const journals = await openSelectedJournals(invocation);
    const { repaired, healed, deleted, released } = await tally(journals, since, until);
    const leaks = await readOpenLeaks(journals, flags.cluster);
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
        ...deleted.map((deed) => deedLine(deed, `  (${dollars(deed.monthlyCost)})`)),
        [['bold', `Removed the finalizer of ${count(released.length, 'object')} with nothing to delete in AWS`]],
        ...released.map((deed) => deedLine(deed)),
        [['bold', `Still open: ${count(leaks.length, 'stack')}, at about ${dollars(openMonthlyCost)}`]],
        ...leaks.map(
          ({ cluster, kind, object, monthlyCost = 0 }) => `  ${cluster}  ${kind}  ${object}  (${dollars(monthlyCost)})`,
        ),
      ],
    };
  },
};
