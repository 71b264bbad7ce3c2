import type { CloudReader } from '../../../aws/model.js';
import type { ElbIndex } from '../../run/elb-index.js';
import { hasNoTags, listElb, withCachedTags, withConfirmedTags } from '../../run/elb-index.js';
import type { Resource } from '../model.js';
import type { ElbLists, ExactInventory, ListedInventory, TaggingApiInventory } from '../ownership/snapshot.js';
import { recognise } from '../ownership/stacks.js';

const readSecurityGroups = async (cloud: CloudReader, vpcId?: string): Promise<Resource[]> =>
  (await cloud.securityGroups(vpcId)).map((group) => ({ id: group.id, tags: group.tags, securityGroup: group }));

/** Reads the inventory from the tagging API and EC2, without any ELB call. */
export async function inventoryFromTaggingApi(cloud: CloudReader, vpcId: string): Promise<TaggingApiInventory> {
  const indexed = [...(await cloud.tagIndex())].map(([id, tags]) => ({ id, tags }));
  return { source: 'tagging-api', resources: [...indexed, ...(await readSecurityGroups(cloud, vpcId))] };
}

const withSecurityGroups = async (index: ElbIndex, cloud: CloudReader, vpcId?: string): Promise<ElbLists> => ({
  ...index,
  resources: [...index.resources, ...(await readSecurityGroups(cloud, vpcId))],
});

/** Reads the whole region directly from ELB and EC2. */
export async function inventoryOfRegion(cloud: CloudReader): Promise<ElbLists> {
  const index = await listElb(cloud, { withTargetGroups: true });
  return withSecurityGroups(await withConfirmedTags(index, cloud), cloud);
}

/**
 * Reads the inventory in a few ELB calls, however many resources there are. ELB is asked only for the tags that the
 * tagging API lacks.
 */
export async function inventoryFromLists(cloud: CloudReader, vpcId: string): Promise<ListedInventory> {
  const index = withCachedTags(await listElb(cloud, { vpcId, withTargetGroups: true }), await cloud.tagIndex());
  return {
    ...(await withSecurityGroups(await withConfirmedTags(index, cloud, hasNoTags), cloud, vpcId)),
    source: 'lists',
  };
}

/** Up to this many resources, ELB returns all tags in ten calls. */
const CROWDED_VPC_THRESHOLD = 200;

/**
 * Reads the inventory that deletions rely on. In a crowded VPC, confirming every tag with ELB would take hundreds of
 * calls. There, a resource that the tagging API assigns to a stack stays unconfirmed, unless `takeSnapshot` finds that
 * the stack is neither live nor managed.
 */
export async function inventoryForCleanup(cloud: CloudReader, vpcId: string): Promise<ExactInventory> {
  const listed = await listElb(cloud, { vpcId, withTargetGroups: true });
  const index =
    listed.resources.length > CROWDED_VPC_THRESHOLD ? withCachedTags(listed, await cloud.tagIndex()) : listed;
  const inStacks = new Set(
    recognise(index.resources.map(({ id, tags }) => ({ id, tags }))).map(({ resource }) => resource.id),
  );
  const confirmed = await withConfirmedTags(index, cloud, ({ id }) => !inStacks.has(id));
  return { ...(await withSecurityGroups(confirmed, cloud, vpcId)), source: 'elb' };
}
