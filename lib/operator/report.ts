import pMap from 'p-map';
import type { ResourceBackup } from '../aws/backup.js';
import { hostNamesInBackup } from '../aws/backup.js';
import type { Tags } from '../aws/model.js';
import { clusterKeyOf } from '../config/incarnation.js';
import type { ClusterConfig } from '../config/model.js';
import { CLUSTER_ARN } from '../config/schema.js';
import type { TrackedFinding } from '../findings/model.js';
import { namespaceOf, stackSubject } from '../findings/subject.js';
import { ownTagsOf } from '../reconcilers/cleanup/report/stack-summary.js';
import { readStoredPlan } from '../reconcilers/cleanup/stored-plan.js';
import { jobsOf } from '../runtime/jobs.js';
import type { JournalRange } from '../store/journal.js';
import { readOpenFindings } from '../store/overview.js';
import type { Table } from '../store/table.js';
import { clusterPartition } from '../store/table.js';
import { DAY, iso } from '../util/time.js';
import { isSelectedBy } from './clusters/select.js';
import type { Journals } from './journals.js';
import { entriesOf } from './journals.js';
import { monthlyCostOfBackup } from './restore/template.js';

/** The account and region of a cluster. */
interface Place {
  account?: string;
  region?: string;
}

/** A remedy, deletion or finalizer removal from the journal. */
export interface ReportEntry extends Place {
  at: string;
  cluster: string;
  object: string;
  by: string;
  reason?: string;
}

/** Whose a stack is. `hostNames` and `tags` are not set where no backup or stored plan has them. */
export interface StackOwnership extends Place {
  namespace?: string;
  team?: string;
  hostNames?: string[];
  /** The resources' tags, except those that the controllers and AWS set. */
  tags?: Tags;
}

export type DeletedStack = ReportEntry & StackOwnership & { monthlyCost: number };
export type OpenLeak = TrackedFinding & StackOwnership;

interface Tally {
  repaired: Record<string, number>;
  healed: (ReportEntry & { cured: boolean })[];
  deleted: DeletedStack[];
  released: ReportEntry[];
}

/** A stack's cost, hosts and tags are in the backup of its `deleting` entry, which may be older than the period. */
const MAX_DELETION_DURATION = 7 * DAY;

/** Returns the entries that a report of this period needs. */
export const rangeForReport = (since: string, until: string | undefined): JournalRange => ({
  since: iso(Date.parse(since) - MAX_DELETION_DURATION),
  until,
});

function placeOf(clusterArn: string): Place {
  const [, , region, account] = CLUSTER_ARN.exec(clusterArn) ?? [];
  return { account, region };
}

/** Returns the value of the first of `teamTags` that the stack has, in upper or lower case. */
function teamIn(tags: Tags, teamTags: string[]): string | undefined {
  const values = new Map(Object.entries(tags).map(([key, value]) => [key.toLowerCase(), value]));
  return teamTags.map((key) => values.get(key.toLowerCase())).find(Boolean);
}

function describeBackup(resources: ResourceBackup[], teamTags: string[]): StackOwnership & { monthlyCost: number } {
  const tags = ownTagsOf(resources);
  return {
    team: teamIn(tags, teamTags),
    hostNames: hostNamesInBackup(resources),
    tags,
    monthlyCost: monthlyCostOfBackup(resources),
  };
}

export async function tally(journals: Journals, since: string, teamTags: string[]): Promise<Tally> {
  const found: Tally = { repaired: {}, healed: [], deleted: [], released: [] };
  const backups = new Map<string, ReturnType<typeof describeBackup>>();
  for await (const { arn, entry } of entriesOf(journals)) {
    const { at, cluster, event, subject, decidedBy: by, reason, resources } = entry;
    const object = subject.name;
    const key = `${arn} ${object}`;
    if (event === 'deleting' && entry.backup) backups.set(key, describeBackup(entry.backup.resources, teamTags));
    if (at < since) continue;
    const deed = { at, cluster, ...placeOf(arn), object, by, reason };
    const remedy =
      subject.type === 'workload' &&
      found.healed.findLast((other) => other.cluster === cluster && other.object === object);
    if (event === 'repaired') found.repaired[cluster] = (found.repaired[cluster] ?? 0) + (entry.count ?? 0);
    if (event === 'healing') found.healed.push({ ...deed, cured: false });
    if (event === 'healed' && remedy) remedy.cured = true;
    if (event === 'cancelled' && remedy) found.healed.splice(found.healed.indexOf(remedy), 1);
    if (event === 'deleted' && resources.length > 0)
      found.deleted.push({
        ...deed,
        namespace: namespaceOf(stackSubject(object)),
        monthlyCost: 0,
        ...backups.get(key),
      });
    else if (event === 'deleted' || event === 'releasing') found.released.push(deed);
  }
  return found;
}

/** The findings that cost money, with the hosts and tags that the last cleanup run saw. */
async function readLeaksOf(table: Table, config: ClusterConfig, teamTags: string[]): Promise<OpenLeak[]> {
  const key = clusterKeyOf(config);
  const leaks = (await readOpenFindings(table, clusterPartition(key))).filter(({ monthlyCost }) => monthlyCost);
  const plan = leaks.length > 0 ? await readStoredPlan(table, key) : undefined;
  const explanations = new Map(plan?.proposals.map(({ id, explanation }) => [id, explanation]));
  return leaks.map((leak) => {
    const { hostNames, tags } = explanations.get(leak.subject.name) ?? {};
    return { ...leak, ...placeOf(config.arn), team: teamIn(tags ?? {}, teamTags), hostNames, tags };
  });
}

/** Returns the open leaks of the named cluster, or of all clusters. */
export async function readOpenLeaks(
  { table, fleet, records }: Journals,
  cluster: string | undefined,
  teamTags: string[],
): Promise<OpenLeak[]> {
  const jobs = jobsOf(fleet, records).filter(isSelectedBy(cluster, records));
  return (await pMap(jobs, ({ config }) => readLeaksOf(table, config, teamTags), { concurrency: 8 })).flat();
}
