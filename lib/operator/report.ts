import pMap from 'p-map';
import { clusterKeyOf } from '../config/incarnation.js';
import type { TrackedFinding } from '../findings/model.js';
import { jobsOf } from '../runtime/jobs.js';
import { readOpenFindings } from '../store/overview.js';
import { clusterPartition } from '../store/table.js';
import { DAY, iso } from '../util/time.js';
import { isSelectedBy } from './clusters/select.js';
import type { Journals } from './journals.js';
import { entriesOf } from './journals.js';
import { monthlyCostOfBackup } from './restore/template.js';

/** A remedy, deletion or finalizer removal from the journal. */
export interface ReportEntry {
  at: string;
  cluster: string;
  object: string;
  by: string;
  reason?: string;
}

interface Tally {
  repaired: Record<string, number>;
  healed: (ReportEntry & { cured: boolean })[];
  deleted: (ReportEntry & { monthlyCost: number })[];
  released: ReportEntry[];
}

/**
 * How far before `since` to read the journal. A stack's cost is in the backup of its `deleting` entry, which may be
 * older than the report's period.
 */
const MAX_DELETION_DURATION = 7 * DAY;

export async function tally(journals: Journals, since: string, until: string | undefined): Promise<Tally> {
  const found: Tally = { repaired: {}, healed: [], deleted: [], released: [] };
  const costs = new Map<string, number>();
  for await (const entry of entriesOf(journals, { since: iso(Date.parse(since) - MAX_DELETION_DURATION) })) {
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

/** The open findings that cost money, in the named cluster or in all. */
export async function readOpenLeaks(journals: Journals, cluster: string | undefined): Promise<TrackedFinding[]> {
  const jobs = jobsOf(journals.fleet, journals.records).filter(isSelectedBy(cluster, journals.records));
  const open = await pMap(
    jobs,
    ({ config }) => readOpenFindings(journals.table, clusterPartition(clusterKeyOf(config))),
    {
      concurrency: 8,
    },
  );
  return open.flat().filter(({ monthlyCost }) => monthlyCost);
}
