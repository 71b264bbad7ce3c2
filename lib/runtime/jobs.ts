import { countBy, uniq } from 'es-toolkit';
import type { Fleet } from '../config/fleet.js';
import { cleanupAfterEnrolment } from '../config/fleet-rule.js';
import { clusterKeyOf, pinnedIdOf, splitPinnedId } from '../config/incarnation.js';
import type { ClusterConfig } from '../config/model.js';
import type { ReconcilerName } from '../config/timing.js';
import type { Job } from '../reconcilers/run/platform.js';
import type { ClusterRecord } from '../store/records.js';
import { indexBy } from '../util/collections.js';

/** Returns the records of clusters that are no longer enrolled, each with the cleanup settings that now apply. */
export function recordsOfFormer({ clusters, rules }: Fleet, records: ClusterRecord[]): ClusterRecord[] {
  const configured = new Set(clusters.map(({ arn }) => arn));
  return records
    .filter(({ config }) => !configured.has(clusterKeyOf(config)))
    .map((record) => ({
      ...record,
      config: { ...record.config, cleanup: cleanupAfterEnrolment(rules, record.config) },
    }));
}

/** Like `recordsOfFormer`, but with a pinned id wherever the plain id could also mean another cluster. */
export function formerClusters(fleet: Fleet, records: ClusterRecord[]): ClusterRecord[] {
  const former = recordsOfFormer(fleet, records);
  const clustersPerId = countBy([...fleet.clusters, ...former.map(({ config }) => config)], ({ id }) => id);
  return former.map((record) =>
    record.config.hasSuccessor || clustersPerId[record.config.id] !== 1
      ? { ...record, config: { ...record.config, id: pinnedIdOf(record) } }
      : record,
  );
}

/**
 * Returns a job for every enrolled cluster, and for every record that has outlived its parameter and has
 * `afterClusterDeletion` set.
 */
export function jobsOf(fleet: Fleet, records: ClusterRecord[]): Job[] {
  const { clusters, invalid } = fleet;
  const unconfigured = formerClusters(fleet, records).map(({ config }) => config);
  // Do not treat an invalid parameter as removed: it may have been edited to turn cleanup off.
  const hasInvalidParameter = (config: ClusterConfig): boolean =>
    invalid.some(({ id, clusterName }) =>
      clusterName ? id === splitPinnedId(config.id).id || clusterName === config.name : id === config.fleet,
    );
  const retired = unconfigured.filter((config) => config.cleanup.afterClusterDeletion && !hasInvalidParameter(config));

  const tagKey = ({ account, region, clusterTag }: ClusterConfig): string => `${account} ${region} ${clusterTag}`;
  const byTag = indexBy([...clusters, ...unconfigured], (config) => [tagKey(config)]);
  const toJob = (config: ClusterConfig, origin: Job['origin']): Job => ({
    config,
    origin,
    // Include the tag itself, because an unenrolled cluster of that name would use it by default.
    tagPeers: uniq([config.clusterTag, ...(byTag.get(tagKey(config)) ?? []).map(({ name }) => name)]).filter(
      (name) => name !== config.name,
    ),
  });
  return [...clusters.map((config) => toJob(config, 'parameter')), ...retired.map((config) => toJob(config, 'record'))];
}

export const appliesTo = (reconciler: ReconcilerName, job: Job): boolean =>
  reconciler === 'cleanup' || job.origin === 'parameter';
