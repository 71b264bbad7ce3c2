import { compact } from 'es-toolkit';
import type { CloudReader, Tags } from '../../../aws/model.js';
import type { Resource } from '../model.js';
import type { ElbLists, ExactInventory, IndexedInventory, ListedInventory } from '../ownership/snapshot.js';
import { recognise } from '../ownership/stacks.js';

// An inventory has the load balancers, target groups and security groups in a cluster's VPC, whoever owns them.

const readSecurityGroups = async (cloud: CloudReader, vpcId?: string): Promise<Resource[]> =>
  (await cloud.securityGroups(vpcId)).map((group) => ({ id: group.id, tags: group.tags, securityGroup: group }));

/** Costs no ELB call. */
export async function inventoryFromTaggingApi(cloud: CloudReader, vpcId: string): Promise<IndexedInventory> {
  const indexed = [...(await cloud.tagIndex())].map(([id, tags]) => ({ id, tags }));
  return { source: 'tagging-api', resources: [...indexed, ...(await readSecurityGroups(cloud, vpcId))] };
}

/** Everything in the VPC, or without one in the region, as ELB and EC2 themselves show it. */
export const inventoryFromElb = (cloud: CloudReader, vpcId?: string): Promise<ElbLists> =>
  listInventory(cloud, vpcId, (ids) => cloud.tagsOf(ids));

/** Up to here, ELB gives all the tags in ten calls. */
const CROWDED = 200;

/**
 * As `inventoryFromElb`, but a crowded VPC would take hundreds of calls. There, the tagging API says which stack a
 * resource is in, and ELB is asked about those that it does not list or that are in no stack. See `withConfirmedTags`.
 */
export async function inventoryForCleanup(cloud: CloudReader, vpcId: string): Promise<ExactInventory> {
  const unconfirmed = new Set<string>();
  const inventory = await listInventory(cloud, vpcId, async (ids) => {
    const index = ids.length > CROWDED ? await cloud.tagIndex() : new Map<string, Tags>();
    const indexed = recognise(ids.flatMap((id) => compact([index.get(id)]).map((tags) => ({ id, tags }))));
    for (const { resource } of indexed) unconfirmed.add(resource.id);
    return new Map([
      ...indexed.map(({ resource: { id, tags } }) => [id, tags] as const),
      ...(await cloud.tagsOf(ids.filter((id) => !unconfirmed.has(id)))),
    ]);
  });
  return { ...inventory, source: 'elb', unconfirmed };
}

/** The inventory with ELB's own tags for these resources. One that is gone by now is left out. */
export async function withConfirmedTags(
  inventory: ExactInventory,
  ids: string[],
  cloud: CloudReader,
): Promise<ExactInventory> {
  const [asked, exact] = [new Set(ids), await cloud.tagsOf(ids)];
  const resources = inventory.resources.flatMap((resource) =>
    asked.has(resource.id) ? compact([exact.get(resource.id)]).map((tags) => ({ ...resource, tags })) : resource,
  );
  return {
    ...inventory,
    resources,
    unconfirmed: new Set([...inventory.unconfirmed].filter((id) => !asked.has(id))),
  };
}

/** Costs a few ELB calls, however many resources there are. ELB is asked only for the tags that the tagging API lacks. */
export const inventoryFromLists = async (cloud: CloudReader, vpcId: string): Promise<ListedInventory> => ({
  ...(await listInventory(cloud, vpcId, async (ids) => {
    const index = await cloud.tagIndex();
    return new Map([...index, ...(await cloud.tagsOf(ids.filter((id) => !index.has(id))))]);
  })),
  source: 'lists',
});

async function listInventory(
  cloud: CloudReader,
  vpcId: string | undefined,
  readTags: (ids: string[]) => Promise<ReadonlyMap<string, Tags>>,
): Promise<ElbLists> {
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
