import type { NetworkInterface, SecurityGroup } from '../../../aws/model.js';
import { AUTO_MODE_CLUSTER_TAG, EKS_GROUP_TAG } from '../../../aws/tags.js';
import type { Stack } from '../model.js';
import { hasKeepTag, hasProtectiveTag, resourceIdsOf } from '../model.js';
import type { GroupRule } from './security-group-rules.js';
import { isNodeGroupOf, rulesReferencing } from './security-group-rules.js';
import type { ClusterNames } from './stacks.js';

// What a deleted cluster leaves in its VPC, other than its stacks.

const CNI_CLUSTER_TAG = 'cluster.k8s.amazonaws.com/name';
const AUTO_MODE_RESOURCE_TAGS = ['ingress.eks.amazonaws.com/resource', 'service.eks.amazonaws.com/resource'];

export interface ClusterLeftovers {
  /** A sweep removes `interfaces` and `groups`, and revokes the `rules` that reference those groups. */
  interfaces: NetworkInterface[];
  groups: SecurityGroup[];
  rules: GroupRule[];
  /** Descriptions of the cluster's other resources that block the deletion of the VPC. */
  others: string[];
}

export const NO_LEFTOVERS: ClusterLeftovers = { interfaces: [], groups: [], rules: [], others: [] };

export const leftoverIdsOf = ({ interfaces, groups }: ClusterLeftovers): string[] =>
  [...interfaces, ...groups].map(({ id }) => id);

/** The name of the cluster for which EKS itself, or Auto Mode, made a security group. */
export function eksClusterOf({ name, tags }: SecurityGroup): string | undefined {
  if (name.startsWith(`eks-cluster-sg-${tags[EKS_GROUP_TAG]}-`)) return tags[EKS_GROUP_TAG];
  return AUTO_MODE_RESOURCE_TAGS.some((key) => Object.hasOwn(tags, key)) ? tags[AUTO_MODE_CLUSTER_TAG] : undefined;
}

const isCniInterface = ({ description }: NetworkInterface): boolean => description.startsWith('aws-K8S-');

/** `stacks` are the cluster's own. `allInterfaces` and `allGroups` are the VPC's. */
export function clusterLeftoversOf(
  cluster: ClusterNames,
  stacks: Stack[],
  allInterfaces: NetworkInterface[],
  allGroups: SecurityGroup[],
): ClusterLeftovers {
  const { name } = cluster;
  const interfaces = allInterfaces.filter(
    (found) =>
      found.detached && isCniInterface(found) && found.tags[CNI_CLUSTER_TAG] === name && !hasProtectiveTag(found),
  );
  const staying = allInterfaces.filter((found) => !interfaces.includes(found));
  const groups = allGroups.filter(
    (group) =>
      eksClusterOf(group) === name &&
      !hasProtectiveTag(group) &&
      !staying.some(({ securityGroups }) => securityGroups.includes(group.id)) &&
      !rulesReferencing(group, allGroups, cluster).some(({ inGroup }) => hasKeepTag(inGroup)),
  );

  const stackResourceIds = stacks.filter(({ lifetime }) => lifetime !== 'managed').flatMap(resourceIdsOf);
  const otherGroups = allGroups.filter(
    (group) =>
      (eksClusterOf(group) === name || isNodeGroupOf(group, cluster)) &&
      !groups.includes(group) &&
      !stackResourceIds.includes(group.id),
  );
  // Old versions of the VPC CNI set no cluster tag, so an untagged CNI interface may belong to any cluster.
  const otherInterfaces = staying.filter(
    (found) =>
      found.tags[CNI_CLUSTER_TAG] === name ||
      (found.detached && isCniInterface(found) && found.tags[CNI_CLUSTER_TAG] === undefined) ||
      found.description === `Amazon EKS ${name}` ||
      otherGroups.some(({ id }) => found.securityGroups.includes(id)),
  );
  const autoModeResources = stacks
    .filter(({ lifetime }) => lifetime === 'managed')
    .flatMap(({ resources }) => resources);
  return {
    interfaces,
    groups,
    rules: groups.flatMap((group) => rulesReferencing(group, allGroups, cluster)),
    others: [
      ...otherInterfaces.map(({ id, description }) => `network interface ${id} ("${description}")`),
      ...otherGroups.map((group) => `security group ${group.id} (${group.name})`),
      ...autoModeResources.filter(({ securityGroup }) => !securityGroup).map(({ id }) => `Auto Mode's ${id}`),
    ],
  };
}
