import type { CloudReader, LoadBalancer, TargetGroup } from '../../../aws/model.js';
import type { Resource } from '../model.js';

/** The load balancers, target groups and security groups in a cluster's VPC, whoever owns them. */
export interface Inventory {
  resources: Resource[];
  /** Of every VPC in the region. Not set when the inventory came from the tagging API alone. */
  regionLoadBalancers?: LoadBalancer[];
  regionTargetGroups?: TargetGroup[];
}

const readSecurityGroups = async (cloud: CloudReader, vpcId?: string): Promise<Resource[]> =>
  (await cloud.securityGroups(vpcId)).map((group) => ({ id: group.id, tags: group.tags, securityGroup: group }));

/** Costs no ELB call, but may be out of date and includes other VPCs. Use it only to skip a run, never to delete. */
export async function inventoryFromTaggingApi(cloud: CloudReader, vpcId: string): Promise<Inventory> {
  const indexed = [...(await cloud.tagIndex())].map(([id, tags]) => ({ id, tags }));
  return { resources: [...indexed, ...(await readSecurityGroups(cloud, vpcId))] };
}

/** Everything in the VPC, or without one in the region, as ELB and EC2 themselves show it. */
export const inventoryFromElb = (cloud: CloudReader, vpcId?: string): Promise<Inventory> =>
  listInventory(cloud, vpcId, (ids) => cloud.tagsOf(ids));

/** ELB's lists with the tagging API's tags: a few ELB calls, however many resources. Use it only to report, never to delete. */
export const inventoryFromLists = (cloud: CloudReader, vpcId: string): Promise<Inventory> =>
  listInventory(cloud, vpcId, () => cloud.tagIndex());

async function listInventory(
  cloud: CloudReader,
  vpcId: string | undefined,
  readTags: CloudReader['tagsOf'],
): Promise<Inventory> {
  const isInVpc = (resource: { vpcId?: string }): boolean => vpcId === undefined || resource.vpcId === vpcId;
  const regionLoadBalancers = [...(await cloud.loadBalancers()), ...(await cloud.classicLoadBalancers())];
  const regionTargetGroups = await cloud.targetGroups();
  const untagged: Omit<Resource, 'tags'>[] = [
    ...regionLoadBalancers.filter(isInVpc).map((loadBalancer) => ({ id: loadBalancer.id, loadBalancer })),
    ...regionTargetGroups.filter(isInVpc).map((targetGroup) => ({ id: targetGroup.id, targetGroup })),
  ];
  const tagsById = await readTags(untagged.map(({ id }) => id));
  const tagged = untagged.flatMap((resource) => {
    const tags = tagsById.get(resource.id);
    return tags ? [{ ...resource, tags }] : [];
  });
  return {
    resources: [...tagged, ...(await readSecurityGroups(cloud, vpcId))],
    regionLoadBalancers,
    regionTargetGroups,
  };
}
