import pMap from 'p-map';
import { clusterKeyOf } from '../../config/identity.js';
import { monthlyCostOf } from '../../findings/model.js';
import { isSelectedBy } from '../../operator/clusters/select.js';
import { WrongCall } from '../../operator/errors.js';
import type { Journals } from '../../operator/journals.js';
import { entriesOf, selectJournals } from '../../operator/journals.js';
import { monthlyCostOfBackup } from '../../operator/restore/template.js';
import { jobsOf } from '../../runtime/jobs.js';
import { readOpenFindings } from '../../store/overview.js';
import { clusterPartition } from '../../store/table.js';
import { count } from '../../util/text.js';
import { DAY, iso, systemClock } from '../../util/time.js';
import type { CommandDefinition } from '../command.js';
import { CLUSTER_FLAG } from '../command.js';
import { dollars } from '../output/findings.js';
import type { Line } from '../output/terminal.js';
import { timeIn } from '../session/flag-values.js';

/** One thing that was done, or a run's repairs. */
interface Deed {
  at: string;
  cluster: string;
  object: string;
  by: string;
  reason?: string;
}

interface Tally {
  repaired: Record<string, number>;
  healed: (Deed & { cured: boolean })[];
  deleted: (Deed & { monthlyCost: number })[];
  released: Deed[];
}

/** A deletion's cost is in the backup of its first entry, which may be older than the report. */
const LONGEST_DELETION = 7 * DAY;

async function tally(journals: Journals, since: string, until: string | undefined): Promise<Tally> {
  const found: Tally = { repaired: {}, healed: [], deleted: [], released: [] };
  const costs = new Map<string, number>();
  for await (const entry of entriesOf(journals, { since: iso(Date.parse(since) - LONGEST_DELETION) })) {
    const { at, cluster, event, subject, decidedBy: by, reason, resources } = entry;
    if (until !== undefined && at >= until) break;
    const object = subject.name;
    const key = `${cluster} ${object}`;
    if (event === 'deleting') costs.set(key, monthlyCostOfBackup(entry.backup?.resources ?? []));
    if (at < since) continue;
    const deed = { at, cluster, object, by, reason };
    const remedy =
      subject.type === 'workload' &&
      found.healed.findLast((other) => other.cluster === cluster && other.object === object);
    if (event === 'repaired') found.repaired[cluster] = (found.repaired[cluster] ?? 0) + (entry.count ?? 0);
    if (event === 'healing') found.healed.push({ ...deed, cured: false });
    if (event === 'healed' && remedy) remedy.cured = true;
    if (event === 'cancelled' && remedy) found.healed.splice(found.healed.indexOf(remedy), 1);
    if (event === 'deleted' && resources.length > 0) found.deleted.push({ ...deed, monthlyCost: costs.get(key) ?? 0 });
    else if (event === 'deleted' || event === 'releasing') found.released.push(deed);
  }
  return found;
}

const deedLine = ({ at, cluster, object, by, reason }: Deed, more = ''): Line =>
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
    const since = timeIn('--since', flags.since, systemClock.now());
    const until = flags.until === undefined ? undefined : timeIn('--until', flags.until, systemClock.now());
    if (until !== undefined && until <= since)
      throw new WrongCall(`--until is not after --since, which is ${since}; pass an earlier --since.`);
    const journals = await selectJournals(invocation);
    const { repaired, healed, deleted, released } = await tally(journals, since, until);
    const jobs = jobsOf(journals.fleet, journals.records).filter(isSelectedBy(flags.cluster, journals.records));
    const open = await pMap(
      jobs,
      ({ config }) => readOpenFindings(journals.table, clusterPartition(clusterKeyOf(config))),
      {
        concurrency: 8,
      },
    );
    const leaks = open.flat().filter(({ monthlyCost }) => monthlyCost);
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
