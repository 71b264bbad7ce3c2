import type { Tags } from './model.js';

/** Protects a whole stack from deletion when it is on any of the stack's resources, whatever its value. */
export const KEEP_TAG = 'ingress-warden/keep';

export const CLOUDFORMATION_TAG = 'aws:cloudformation:stack-name';

/** The cluster's name follows this prefix in the tag key. The tag's value is `owned` or `shared`. */
export const CLUSTER_TAG_PREFIX = 'kubernetes.io/cluster/';

/** Marks the cluster security group that EKS created. */
export const EKS_GROUP_TAG = 'aws:eks:cluster-name';

export const AUTO_MODE_CLUSTER_TAG = 'eks:eks-cluster-name';

export const LBC_CLUSTER_TAG = 'elbv2.k8s.aws/cluster';

/**
 * Version 1 of the AWS Load Balancer Controller set the next two tags. The current version adopts such a stack and
 * keeps the tags.
 */
export const V1_CLUSTER_TAG = 'ingress.k8s.aws/cluster';
export const V1_INGRESS_TAG = 'kubernetes.io/ingress-name';

/** The cloud provider sets this tag to the Service's namespace/name. */
export const SERVICE_TAG = 'kubernetes.io/service-name';

export const ingressClusterIn = (tags: Tags): string | undefined => tags[LBC_CLUSTER_TAG] ?? tags[V1_CLUSTER_TAG];

export const belongsToCloudFormation = (tags: Tags): boolean =>
  Object.keys(tags).some((key) => key.startsWith('aws:cloudformation:'));
