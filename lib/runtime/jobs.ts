import { countBy, uniq } from 'es-toolkit';
import type { Fleet } from '../config/fleet.js';
import { cleanupAfterEnrolment } from '../config/fleet-rule.js';
import { clusterKeyOf, pinnedIdOf, splitPinnedId } from '../config/incarnation.js';
import type { ClusterConfig } from '../config/model.js';
import type { ReconcilerName } from '../config/timing.js';
import type { Job } from '../reconcilers/run/platform.js';
import type { ClusterRecord } from '../store/records.js';
import { indexBy } from '../util/collections.js';

/** The records of the clusters that are no longer enrolled, each with the cleanup settings that now hold for it. */
export function recordsOfFormer({ clusters, rules }: Fleet, records: ClusterRecord[]): ClusterRecord[] {
  const configured = new Set(clusters.map(({ arn }) => arn));
  return records
    .filter(({ config }) => !configured.has(clusterKeyOf(config)))
    .map((record) => ({
      ...record,
      config: { ...record.config, cleanup: cleanupAfterEnrolment(rules, record.config) },
    }));
}

/** As `recordsOfFormer`, under the ids that they are reported by: a pinned one wherever the plain id could mean another cluster. */
export function formerClusters(fleet: Fleet, records: ClusterRecord[]): ClusterRecord[] {
  const former = recordsOfFormer(fleet, records);
  const users = countBy([...fleet.clusters, ...former.map(({ config }) => config)], ({ id }) => id);
  return former.map((record) =>
    record.config.hasSuccessor || users[record.config.id] !== 1
      ? { ...record, config: { ...record.config, id: pinnedIdOf(record) } }
      : record,
  );
}

/** A job for every valid parameter, and for every record that has outlived its parameter and has `afterClusterDeletion` set. */
export function jobsOf(fleet: Fleet, records: ClusterRecord[]): Job[] {
  const { clusters, invalid } = fleet;
  const unconfigured = formerClusters(fleet, records).map(({ config }) => config);
  // An invalid parameter is not a removed one: what it now asks for is unknown.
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
    // A cluster that the warden was never told about would use its own name as its tag.
    tagPeers: uniq([config.clusterTag, ...(byTag.get(tagKey(config)) ?? []).map(({ name }) => name)]).filter(
      (name) => name !== config.name,
    ),
  });
  return [...clusters.map((config) => toJob(config, 'parameter')), ...retired.map((config) => toJob(config, 'record'))];
}

export const appliesTo = (reconciler: ReconcilerName, job: Job): boolean =>
  reconciler === 'cleanup' || job.origin === 'parameter';
