import type { OwnerKind } from '../../model.js';

/** EKS Auto Mode. Its controller is closed, so nothing is known well enough to delete by. */
export const autoMode: OwnerKind = {
  id: 'auto-mode',
  lifetime: 'managed',
  recognise({ tags, loadBalancer }) {
    const clusterTag = tags['eks:eks-cluster-name'];
    const name =
      tags['ingress.eks.amazonaws.com/stack'] ?? tags['service.eks.amazonaws.com/stack'] ?? loadBalancer?.name;
    return clusterTag && name ? { name, clusterTags: [clusterTag] } : undefined;
  },
  keysOf: () => [],
  tie: () => undefined,
  heldBy: () => [],
};
