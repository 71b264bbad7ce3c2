import { compact } from 'es-toolkit';
import { AUTO_MODE_CLUSTER_TAG } from '../../../../aws/tags.js';
import { GROUP_ANNOTATION } from '../../../../controllers/profiles/lbc/objects.js';
import type { Owner } from '../../../../kube/model.js';
import { idOf } from '../../../../kube/model.js';
import type { OwnerKind } from './owner-kind.js';

/** EKS Auto Mode. The source code of its controller is not public, so the warden never deletes its stacks. */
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

const GROUP_FINALIZER = 'group.ingress.eks.amazonaws.com/';

/** The names that an object's stack could have. */
export const autoModeStacksNamedBy = (object: Owner): string[] => [
  idOf(object),
  ...compact([object.annotations[GROUP_ANNOTATION]]),
  ...object.finalizers
    .filter((name) => name.startsWith(GROUP_FINALIZER))
    .map((name) => name.slice(GROUP_FINALIZER.length)),
];
