import type { CloudReader } from '../../aws/model.js';
import { isClassicArn, nameInArn } from '../../aws/model.js';
import { CLUSTER_NAME } from '../../config/schema.js';
import type { ClusterObjects, Resource } from '../../reconcilers/cleanup/model.js';
import { describeClaim } from '../../reconcilers/cleanup/model.js';
import { inventoryOfRegion } from '../../reconcilers/cleanup/observe/inventory.js';
import { eksClusterOf } from '../../reconcilers/cleanup/ownership/cluster-leftovers.js';
import { neighbourClaimFinder } from '../../reconcilers/cleanup/ownership/neighbour-claims.js';
import { recognise, toStacks } from '../../reconcilers/cleanup/ownership/stacks.js';
import type { Discovered } from '../clusters/discover.js';

/** The resources in one VPC under one cluster tag that no EKS cluster there is known to use. */
export interface UnknownTag {
  clusterTag: string;
  vpcId: string;
  resources: Resource[];
  /** Why the tag's cluster may still be alive. Without a doubt, the cluster is assumed to be deleted. */
  doubt?: string;
}

export interface LivingCluster extends Discovered {
  /** Not set if the cluster's objects could not be read. */
  objects?: ClusterObjects;
}

const vpcOf = ({ loadBalancer, targetGroup, securityGroup }: Resource): string =>
  (loadBalancer ?? targetGroup ?? securityGroup)?.vpcId ?? '';

export function clusterTagsIn(resources: Resource[]): Map<Resource, string> {
  const eksGroups = resources.flatMap((resource) => {
    const name = resource.securityGroup && eksClusterOf(resource.securityGroup);
    return name ? [[resource, name] as const] : [];
  });
  return new Map([
    ...eksGroups,
    ...recognise(resources).map(({ resource, clusterTags }) => [resource, clusterTags.join(', ')] as const),
  ]);
}

function doubtFromClusters({ clusterTag, vpcId, resources }: UnknownTag, living: LivingCluster[]): string | undefined {
  if (!CLUSTER_NAME.test(clusterTag)) return 'no EKS cluster can have that name';
  if (living.some(({ config }) => config.name === clusterTag)) return `cluster ${clusterTag} exists, in another VPC`;
  const stacks = toStacks(recognise(resources), { name: clusterTag, clusterTag });
  for (const {
    config: { name },
    clusterTag: ownTag,
    objects,
  } of living.filter((cluster) => (cluster.vpcId ?? vpcId) === vpcId)) {
    if (ownTag.unread || !objects) return `cluster ${name} was not read, and may use this tag`;
    const [claim] = stacks.flatMap(neighbourClaimFinder({ name, sharesClusterTag: false }, objects));
    if (claim) return describeClaim(claim);
  }
  return undefined;
}

/** Healthy targets are the only sign of a self-managed cluster, or of a cluster in another account. */
export async function doubtFromTargets(
  cloud: CloudReader,
  { resources }: Pick<UnknownTag, 'resources'>,
): Promise<string | undefined> {
  for (const { id } of resources.filter(({ id, targetGroup }) => targetGroup || isClassicArn(id))) {
    const targets = (await cloud.targets(id)).filter((target) => !resources.some((own) => own.id === target.id));
    if (targets.some(({ healthy }) => healthy)) return `${nameInArn(id)} has healthy targets`;
  }
  return undefined;
}

export async function findUnknownTags(cloud: CloudReader, living: LivingCluster[]): Promise<UnknownTag[]> {
  const tags = clusterTagsIn((await inventoryOfRegion(cloud)).resources);
  const isKnown = (clusterTag: string, vpcId: string): boolean =>
    living.some(
      ({ config, vpcId: own = vpcId }) =>
        own === vpcId && clusterTag.split(', ').some((tag) => [config.name, config.clusterTag].includes(tag)),
    );
  const found = new Map<string, UnknownTag>();
  for (const [resource, clusterTag] of tags) {
    const vpcId = vpcOf(resource);
    if (isKnown(clusterTag, vpcId)) continue;
    const entry = found.get(`${vpcId} ${clusterTag}`) ?? { clusterTag, vpcId, resources: [] };
    entry.resources.push(resource);
    found.set(`${vpcId} ${clusterTag}`, entry);
  }
  for (const entry of found.values())
    entry.doubt = doubtFromClusters(entry, living) ?? (await doubtFromTargets(cloud, entry));
  return [...found.values()];
}
