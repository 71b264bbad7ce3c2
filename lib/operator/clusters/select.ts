import { uniq } from 'es-toolkit';
import type { Fleet } from '../../config/fleet.js';
import { clusterKeyOf, pinOf, splitPinnedId } from '../../config/incarnation.js';
import type { ClusterConfig, Home } from '../../config/model.js';
import { ConfigError, clustersPath, describeProblem } from '../../config/model.js';
import { parseCluster } from '../../config/parse.js';
import { CLUSTER_ARN } from '../../config/schema.js';
import type { ReportedFinding } from '../../findings/model.js';
import { toReported } from '../../findings/model.js';
import type { ClusterFacts } from '../../reconcilers/cleanup/model.js';
import { clusterFlagsOf } from '../../reconcilers/cleanup/report/candidates.js';
import type { Job } from '../../reconcilers/run/platform.js';
import { invalidParameterFinding, PARAMETERS } from '../../runtime/fleet-findings.js';
import { formerClusters, jobsOf } from '../../runtime/jobs.js';
import type { ClusterRecord } from '../../store/records.js';
import type { Message } from '../../util/message.js';
import { msg, wardenCommand } from '../../util/message.js';
import { listSome } from '../../util/text.js';
import type { WardenSession } from '../caller.js';
import { CommandError, UsageError } from '../errors.js';

// Which clusters a command is about.

/** The warden's parameter prefix, and the id of the cluster if the caller named one. */
export type ClusterFlags = { prefix: string; cluster?: string };
export type KnownClusters = Pick<WardenSession, 'fleet' | 'records'>;

export function unknownCluster({ prefix }: ClusterFlags, { clusters }: Fleet, id: string): UsageError {
  const known =
    clusters.length > 0
      ? `use one of ${listSome(clusters.map((config) => config.id))}.`
      : msg`add it with: ${wardenCommand`cluster add ${id}`}`;
  return new UsageError(msg`There is no parameter ${clustersPath(prefix)}/${id}; ${known}`);
}

/** The record of the incarnation that a pinned id names. */
export const pinnedRecord = (text: string, records: ClusterRecord[]): ClusterRecord | undefined =>
  records.find((record) => pinOf(record) === splitPinnedId(text).pin);

/** Returns a filter for the jobs that `--cluster` selects, by a plain or a pinned id. */
export function isSelectedBy(id: string | undefined, records: ClusterRecord[]): (job: Job) => boolean {
  const pinned = id === undefined ? undefined : pinnedRecord(id, records);
  return ({ config }) =>
    pinned ? clusterKeyOf(config) === clusterKeyOf(pinned.config) : (id ?? config.id) === config.id;
}

/** The jobs and invalid parameters that `--cluster` selects: all of them without it. */
export function selectJobs(
  flags: ClusterFlags,
  { fleet, records }: KnownClusters,
): { jobs: Job[]; invalid: Fleet['invalid'] } {
  const id = flags.cluster;
  const running = records.filter(({ isCleared }) => !isCleared || id !== undefined);
  const jobs = jobsOf(fleet, running).filter(isSelectedBy(id, records));
  const invalid = fleet.invalid.filter((entry) => id === undefined || entry.id === id);
  if (id !== undefined && jobs.length + invalid.length === 0) throw unknownCluster(flags, fleet, id);
  return { jobs, invalid };
}

/** Returns the id of the only cluster, as the default for `--cluster`. Throws if there are none or several. */
export function onlyCluster({ fleet, records }: KnownClusters): string {
  const former = formerClusters(fleet, records).filter(({ isCleared }) => !isCleared || fleet.clusters.length === 0);
  const sorted = uniq(
    [...fleet.clusters, ...fleet.invalid, ...former.map(({ config }) => config)].map(({ id }) => id),
  ).sort();
  const [id, second] = sorted;
  if (id === undefined)
    throw new UsageError(msg`There is no cluster; add one with: ${wardenCommand`cluster add NAME`}`);
  if (second === undefined) return id;
  throw new UsageError(`There are several clusters; pass --cluster with one of ${listSome(sorted)}.`);
}

export function selectJob(flags: ClusterFlags, known: KnownClusters): Job {
  const { jobs, invalid } = selectJobs({ ...flags, cluster: flags.cluster ?? onlyCluster(known) }, known);
  if (jobs[0]) return jobs[0];
  throw new CommandError(
    `The parameter ${invalid[0]?.name} is invalid: ${invalid[0]?.problems.map(describeProblem).join('; ')}.`,
  );
}

/** The findings about the parameters that `--cluster` selects. */
export function parameterFindings(flags: ClusterFlags, warden: KnownClusters): ReportedFinding[] {
  const seen = warden.records.map(({ config }) => config);
  const unlisted = flags.cluster === undefined ? (warden.fleet.unlisted ?? []) : [];
  return [
    ...selectJobs(flags, warden).invalid.map((invalid) => invalidParameterFinding(invalid, seen)),
    ...unlisted.map((finding) => toReported(finding, PARAMETERS)),
  ];
}

/** The default settings, for a cluster that is known only by its name or ARN. */
export function defaultConfigFor(name: string, home: Home): ClusterConfig {
  const [, partition = home.partition, , account = home.account, id = name] = CLUSTER_ARN.exec(name) ?? [];
  try {
    return parseCluster(id, JSON.stringify({ name }), { ...home, partition, account });
  } catch (error) {
    throw error instanceof ConfigError
      ? new UsageError(msg`"${name}" is not a cluster name; see: ${wardenCommand`cluster list`}`)
      : error;
  }
}

/**
 * Says what will carry out an allowed deletion: the next cleanup run, or `sweep` if no scheduled run covers the
 * cluster.
 */
export function describeNextRun(cluster: ClusterFacts, { clusters }: Fleet): Message {
  const { config, deleted, neverSeen } = cluster;
  const isScheduled = deleted
    ? config.cleanup.afterClusterDeletion && !neverSeen
    : clusters.some(({ arn }) => arn === clusterKeyOf(config));
  return isScheduled
    ? 'Cleanup runs every five minutes, and its next run will start the deletion.'
    : msg`No scheduled run cleans this cluster, so run: ${wardenCommand`sweep ${clusterFlagsOf(cluster)}`}`;
}
