import type { Cloud, TargetGroup } from '../../../aws/model.js';
import type { Kube } from '../../../kube/model.js';
import { collect } from '../../../util/collections.js';
import type { ClusterObjects, Part } from '../model.js';

export interface Inventory {
  parts: Part[];
  /** Of every VPC in the region. Absent in a glance. */
  targetGroups?: TargetGroup[];
}

const securityGroupParts = async (cloud: Cloud, vpcId: string): Promise<Part[]> =>
  (await cloud.securityGroups(vpcId)).map((group) => ({ id: group.id, tags: group.tags, securityGroup: group }));

/** Costs no ELB call, but may be out of date and knows no VPCs. It can show that all is well, and nothing else. */
export async function glance(cloud: Cloud, vpcId: string): Promise<Inventory> {
  const indexed = [...(await cloud.tagIndex())].map(([id, tags]) => ({ id, tags }));
  return { parts: [...indexed, ...(await securityGroupParts(cloud, vpcId))] };
}

/** Everything in the VPC, as ELB and EC2 themselves show it. */
export async function takeInventory(cloud: Cloud, vpcId: string): Promise<Inventory> {
  const loadBalancers = [...(await cloud.loadBalancers()), ...(await cloud.classicLoadBalancers())];
  const targetGroups = await cloud.targetGroups();
  const untagged: Omit<Part, 'tags'>[] = [
    ...loadBalancers
      .filter((loadBalancer) => loadBalancer.vpcId === vpcId)
      .map((loadBalancer) => ({ id: loadBalancer.id, loadBalancer })),
    ...targetGroups
      .filter((targetGroup) => targetGroup.vpcId === vpcId)
      .map((targetGroup) => ({ id: targetGroup.id, targetGroup })),
  ];
  const tagsById = await cloud.tagsOf(untagged.map(({ id }) => id));
  const tagged = untagged.flatMap((part) => {
    const tags = tagsById.get(part.id);
    return tags ? [{ ...part, tags }] : [];
  });
  return { parts: [...tagged, ...(await securityGroupParts(cloud, vpcId))], targetGroups };
}

/** A cluster that no longer exists. */
export const NO_OBJECTS: ClusterObjects = {
  owners: [],
  bindings: [],
  classes: [],
  classGroups: new Map(),
  gatewaysRead: true,
};

/** Throws if any list fails, since a partial list would make live stacks look abandoned. */
export async function readObjects(kube: Kube): Promise<ClusterObjects> {
  const classes = await kube.ingressClasses();
  const classGroups = await kube.classGroups();
  const bindings = await kube.bindings();
  const gateways = await kube.gateways();
  const services = await collect(kube.services(), (page) => page);
  const ingresses = await collect(kube.ingresses(), (page) => page);
  return {
    owners: [...ingresses, ...services, ...(gateways ?? [])],
    bindings,
    classes,
    classGroups,
    gatewaysRead: gateways !== undefined,
  };
}
