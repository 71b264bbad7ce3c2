import type { Tags } from './model.js';

/** On any part of a stack, whatever its value, this tag keeps the whole stack. */
export const KEEP_TAG = 'ingress-warden/keep';

export const CLOUDFORMATION_TAG = 'aws:cloudformation:stack-name';

/** Followed by the cluster's name. The value is `owned` or `shared`. */
export const CLUSTER_TAG_PREFIX = 'kubernetes.io/cluster/';

/** On the security group that EKS made for the cluster. */
export const EKS_GROUP_TAG = 'aws:eks:cluster-name';

export const AUTO_MODE_CLUSTER_TAG = 'eks:eks-cluster-name';

export const LBC_CLUSTER_TAG = 'elbv2.k8s.aws/cluster';

/** Version 1 of the AWS Load Balancer Controller set these. The current one adopts such a stack, and keeps them. */
export const V1_CLUSTER_TAG = 'ingress.k8s.aws/cluster';
export const V1_INGRESS_TAG = 'kubernetes.io/ingress-name';

/** The cloud provider sets it to namespace/name. */
export const SERVICE_TAG = 'kubernetes.io/service-name';

export const ingressClusterIn = (tags: Tags): string | undefined => tags[LBC_CLUSTER_TAG] ?? tags[V1_CLUSTER_TAG];

export const belongsToCloudFormation = (tags: Tags): boolean =>
  Object.keys(tags).some((key) => key.startsWith('aws:cloudformation:'));
