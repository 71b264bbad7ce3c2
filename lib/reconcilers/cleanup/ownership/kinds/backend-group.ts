import { LBC_CLUSTER_TAG } from '../../../../aws/tags.js';
import type { OwnerKind } from './owner-kind.js';

/**
 * The backend security group that all of LBC's load balancers share. A running controller caches the group's id, so the
 * group is deleted only after the cluster.
 */
export const backendGroup: OwnerKind = {
  id: 'backend',
  lifetime: 'cluster',
  describeOwner: () => 'the AWS Load Balancer Controller',
  recognise({ tags, securityGroup }) {
    const clusterTag = tags[LBC_CLUSTER_TAG];
    return securityGroup && clusterTag && tags['elbv2.k8s.aws/resource'] === 'backend-sg'
      ? { name: 'shared', clusterTags: [clusterTag] }
      : undefined;
  },
  keysOf: () => [],
  relation: () => undefined,
  stacksWithFinalizerOn: () => [],
};
