// A mistyped name looks like a deleted cluster that left nothing. Another dead cluster's leftovers in the same VPC
// suggest that the sweep was meant for that cluster.

import { compact, uniq } from 'es-toolkit';
import pMap from 'p-map';
import type { ClusterConfig } from '../../config/model.js';
import { CLUSTER_NAME } from '../../config/schema.js';
import { clusterTagOf } from '../../controllers/discovery/class-summary.js';
import { readInstalls } from '../../controllers/discovery/installs.js';
import type { Finding } from '../../findings/catalogue/index.js';
import { findingOf } from '../../findings/catalogue/index.js';
import { recognise } from '../../reconcilers/cleanup/ownership/stacks.js';
import type { CleanupDryRun } from '../../reconcilers/cleanup/reconciler.js';
import type { Platform } from '../../reconcilers/run/platform.js';
import { scrollJournal } from '../../store/journal.js';
import { indexBy } from '../../util/collections.js';
import type { WardenSession } from '../caller.js';
import { withAccess } from '../clusters/access.js';
import { clusterTagsIn, doubtFromTargets } from '../scan/dead-clusters.js';

/** True when EKS does not know the cluster, and nothing in its VPC has its tag. */
export function hasFoundNothing({ input: { cluster, snapshot } }: CleanupDryRun): boolean {
  const { name } = cluster.config;
  const { resources } = snapshot.inventory;
  return (
    cluster.deleted &&
    snapshot.stacks.length === 0 &&
    ![...clusterTagsIn(resources).values()].includes(name) &&
    !resources.some(({ securityGroup, tags }) => securityGroup && Object.hasOwn(tags, `kubernetes.io/cluster/${name}`))
  );
}

/** The config of another cluster in the same account and region. */
const siblingOf = (config: ClusterConfig, name: string): ClusterConfig => ({
  ...config,
  id: name,
  name,
  clusterTag: name,
  arn: config.arn.replace(/[^/]*$/, name),
});

/** Returns the names and cluster tags of the EKS clusters that live in the VPC. */
async function readLivingTags(platform: Platform, { context: { cloud, facts } }: CleanupDryRun): Promise<string[]> {
  const enrolled = await platform.enrolledClusters();
  async function tagsOf(name: string): Promise<string[]> {
    const cluster = await cloud.cluster(name);
    if (cluster?.vpcId !== facts.vpcId) return [];
    const sibling = siblingOf(facts.config, name);
    const config = enrolled.find(({ arn }) => arn === sibling.arn);
    if (config) return [name, config.clusterTag];
    // A cluster that cannot be read explains no tag but its name, so the sweep fails rather than passes.
    const installs = await withAccess(platform, sibling, (access) =>
      readInstalls(access.connectKube(cluster).kube),
    ).catch(() => []);
    return compact([name, clusterTagOf(installs)]);
  }
  return (await pMap(await cloud.clusterNames(), tagsOf, { concurrency: 4 })).flat();
}

/**
 * For a sweep that has found nothing, returns a finding for each other dead cluster with leftovers in the VPC. Returns
 * none if a record or an earlier sweep's journal shows that the name is right.
 */
export async function findLikelyMeant(
  { platform, journalFile, home }: WardenSession,
  dryRun: CleanupDryRun,
): Promise<Finding[]> {
  const { cluster, snapshot } = dryRun.input;
  const { config, vpcId } = cluster;
  if (!cluster.neverSeen || !(await scrollJournal(platform.table, config.arn, { latest: 1 }).next()).done) return [];
  const byTag = indexBy([...clusterTagsIn(snapshot.inventory.resources)], ([, tag]) => [tag]);
  const livingTags = byTag.size > 0 ? await readLivingTags(platform, dryRun) : [];
  const findings: Finding[] = [];
  for (const [tag, entries] of byTag) {
    const resources = entries.map(([resource]) => resource);
    if (!CLUSTER_NAME.test(tag) || livingTags.includes(tag)) continue;
    if (await doubtFromTargets(dryRun.context.cloud, { resources })) continue;
    const dead = siblingOf(config, tag);
    const id = dead.region === home.region && dead.account === home.account ? tag : dead.arn;
    findings.push(
      findingOf('cluster-deleted', {
        cluster: dead,
        vpcId,
        clusterFlags: [
          '--cluster',
          id,
          '--vpc',
          vpcId,
          ...(journalFile ? ['--standalone', '--journal', journalFile] : []),
        ],
        stackCount: uniq(recognise(resources).map(({ stackId }) => stackId)).length,
        resources: resources.map((resource) => resource.id),
      }),
    );
  }
  return findings;
}
