// The load balancers and target groups in a VPC, for both reconcilers and the CLI. ELB's DescribeTags takes only 20
// resources per call, and its rate limit is shared with the controllers. So an index starts without tags, takes them
// from the Resource Groups Tagging API where stale tags are harmless, and has ELB confirm the tags that a write depends
// on.

import { compact } from 'es-toolkit';
import type { CloudReader, LoadBalancer, Tags, TargetGroup } from '../../aws/model.js';

/** A load balancer of any type, or a target group. */
export interface ElbResource {
  /** The ARN. */
  id: string;
  tags: Tags;
  loadBalancer?: LoadBalancer;
  targetGroup?: TargetGroup;
}

export interface ElbIndex {
  /** The resources in the VPC. */
  resources: ElbResource[];
  /** The ids of the resources whose tags did not come from ELB itself. */
  unconfirmed: ReadonlySet<string>;
  /** The load balancers of every VPC in the region, Classic ones included. */
  regionLoadBalancers: LoadBalancer[];
  regionTargetGroups: TargetGroup[];
}

/** Without `vpcId`, the index is of the whole region. */
export async function listElb(
  cloud: CloudReader,
  { vpcId, withTargetGroups }: { vpcId?: string; withTargetGroups: boolean },
): Promise<ElbIndex> {
  const isInVpc = (resource: { vpcId?: string }): boolean => vpcId === undefined || resource.vpcId === vpcId;
  const regionLoadBalancers = [...(await cloud.loadBalancers()), ...(await cloud.classicLoadBalancers())];
  const regionTargetGroups = withTargetGroups ? await cloud.targetGroups() : [];
  const resources = [
    ...regionLoadBalancers.filter(isInVpc).map((loadBalancer) => ({ id: loadBalancer.id, tags: {}, loadBalancer })),
    ...regionTargetGroups.filter(isInVpc).map((targetGroup) => ({ id: targetGroup.id, tags: {}, targetGroup })),
  ];
  return { resources, unconfirmed: new Set(resources.map(({ id }) => id)), regionLoadBalancers, regionTargetGroups };
}

/** Fills in the tags from the tagging API. They stay unconfirmed, because that API is eventually consistent. */
export const withCachedTags = (index: ElbIndex, cached: ReadonlyMap<string, Tags>): ElbIndex => ({
  ...index,
  resources: index.resources.map((resource) => ({ ...resource, tags: cached.get(resource.id) ?? {} })),
});

export const hasNoTags = ({ tags }: ElbResource): boolean => Object.keys(tags).length === 0;

/**
 * Reads from ELB the tags of the unconfirmed resources that `isWanted` picks. Drops a resource that no longer exists.
 */
export async function withConfirmedTags<Index extends ElbIndex>(
  index: Index,
  cloud: CloudReader,
  isWanted: (resource: ElbResource) => boolean = () => true,
): Promise<Index> {
  const ids = index.resources
    .filter((resource) => index.unconfirmed.has(resource.id) && isWanted(resource))
    .map(({ id }) => id);
  const [asked, confirmedTags] = [new Set(ids), await cloud.tagsOf(ids)];
  const resources = index.resources.flatMap((resource) =>
    asked.has(resource.id)
      ? compact([confirmedTags.get(resource.id)]).map((tags) => ({ ...resource, tags }))
      : resource,
  );
  return { ...index, resources, unconfirmed: new Set([...index.unconfirmed].filter((id) => !asked.has(id))) };
}
