import type { NetworkInterface, SecurityGroup } from '../../../aws/model.js';
import { AUTO_MODE_CLUSTER_TAG, EKS_GROUP_TAG } from '../../../aws/tags.js';
import type { Stack } from '../model.js';
import { hasKeepTag, hasProtectiveTag, resourceIdsOf } from '../model.js';
import type { GroupRule } from './security-group-rules.js';
import { isNodeGroupOf, rulesReferencing } from './security-group-rules.js';
import type { ClusterNames } from './stacks.js';

// What a deleted cluster leaves in its VPC beside its stacks.

const CNI_CLUSTER_TAG = 'cluster.k8s.amazonaws.com/name';
const AUTO_MODE_RESOURCE_TAGS = ['ingress.eks.amazonaws.com/resource', 'service.eks.amazonaws.com/resource'];

export interface ClusterLeftovers {
  /** These a sweep removes, with the rules that name the groups. */
  interfaces: NetworkInterface[];
  groups: SecurityGroup[];
  rules: GroupRule[];
  /** Whatever else of the cluster holds the VPC, in words. */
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

const isOfCni = ({ description }: NetworkInterface): boolean => description.startsWith('aws-K8S-');

/** `stacks` are the cluster's own. `allInterfaces` and `allGroups` are the VPC's. */
export function clusterLeftoversOf(
  cluster: ClusterNames,
  stacks: Stack[],
  allInterfaces: NetworkInterface[],
  allGroups: SecurityGroup[],
): ClusterLeftovers {
  const { name } = cluster;
  const interfaces = allInterfaces.filter(
    (found) => found.detached && isOfCni(found) && found.tags[CNI_CLUSTER_TAG] === name && !hasProtectiveTag(found),
  );
  const staying = allInterfaces.filter((found) => !interfaces.includes(found));
  const groups = allGroups.filter(
    (group) =>
      eksClusterOf(group) === name &&
      !hasProtectiveTag(group) &&
      !staying.some(({ securityGroups }) => securityGroups.includes(group.id)) &&
      !rulesReferencing(group, allGroups, cluster).some(({ inGroup }) => hasKeepTag(inGroup)),
  );

  const ofStacks = stacks.filter(({ lifetime }) => lifetime !== 'managed').flatMap(resourceIdsOf);
  const otherGroups = allGroups.filter(
    (group) =>
      (eksClusterOf(group) === name || isNodeGroupOf(group, cluster)) &&
      !groups.includes(group) &&
      !ofStacks.includes(group.id),
  );
  // An old CNI set no cluster tag, so such an interface may be any cluster's.
  const otherInterfaces = staying.filter(
    (found) =>
      found.tags[CNI_CLUSTER_TAG] === name ||
      (found.detached && isOfCni(found) && found.tags[CNI_CLUSTER_TAG] === undefined) ||
      found.description === `Amazon EKS ${name}` ||
      otherGroups.some(({ id }) => found.securityGroups.includes(id)),
  );
  const ofAutoMode = stacks.filter(({ lifetime }) => lifetime === 'managed').flatMap(({ resources }) => resources);
  return {
    interfaces,
    groups,
    rules: groups.flatMap((group) => rulesReferencing(group, allGroups, cluster)),
    others: [
      ...otherInterfaces.map(({ id, description }) => `network interface ${id} ("${description}")`),
      ...otherGroups.map((group) => `security group ${group.id} (${group.name})`),
      ...ofAutoMode.filter(({ securityGroup }) => !securityGroup).map(({ id }) => `Auto Mode's ${id}`),
    ],
  };
}
