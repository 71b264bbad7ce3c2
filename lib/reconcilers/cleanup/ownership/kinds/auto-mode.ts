import { AUTO_MODE_CLUSTER_TAG } from '../../../../aws/tags.js';
import type { OwnerKind } from './owner-kind.js';

/** EKS Auto Mode. Its controller's source is not public, so its stacks are reported and never deleted. */
export const autoMode: OwnerKind = {
  id: 'auto-mode',
  lifetime: 'managed',
  tagsWithEksName: true,
  describeOwner: () => 'EKS Auto Mode',
  recognise({ tags, loadBalancer }) {
    const clusterTag = tags[AUTO_MODE_CLUSTER_TAG];
    const name =
      tags['ingress.eks.amazonaws.com/stack'] ?? tags['service.eks.amazonaws.com/stack'] ?? loadBalancer?.name;
    return clusterTag && name ? { name, clusterTags: [clusterTag] } : undefined;
  },
  keysOf: () => [],
  relation: () => undefined,
  stacksWithFinalizerOn: () => [],
};
