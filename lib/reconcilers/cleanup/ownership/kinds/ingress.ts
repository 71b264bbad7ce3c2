import { compact } from 'es-toolkit';
import type { Tags } from '../../../../aws/model.js';
import { ingressClusterIn, V1_INGRESS_TAG } from '../../../../aws/tags.js';
import {
  GROUP_ANNOTATION,
  hasMissingIngressClass,
  ingressClassOf,
  ingressFinalizer,
  isBackendOf,
  isGroup,
  isLbcIngress,
  LBC_CONTROLLER,
  RESOURCE_TAG,
  stacksWithFinalizerOn,
} from '../../../../controllers/profiles/lbc/objects.js';
import type { Ingress } from '../../../../kube/model.js';
import { idOf } from '../../../../kube/model.js';
import type { ClusterObjects, Stack } from '../../model.js';
import { generatedFor, lbcStack, owningClusters } from './lbc-tags.js';
import type { OwnerKind, StackTags } from './owner-kind.js';

const PREFIX = 'ingress.k8s.aws';

/** Version 1 of the controller named the Ingress in two tags, and had no groups or finalizers. */
function v1Stack(tags: Tags): StackTags | undefined {
  const { 'kubernetes.io/namespace': namespace, [V1_INGRESS_TAG]: name } = tags;
  const named = ingressClusterIn(tags) ?? tags['kubernetes.io/cluster-name'];
  const clusterTags = named ? [named] : owningClusters(tags);
  return namespace && name && clusterTags.length > 0 ? { name: `${namespace}/${name}`, clusterTags } : undefined;
}

function parametersOf(ingress: Ingress, { classes }: ClusterObjects): string | undefined {
  const ingressClass = ingressClassOf(ingress, classes);
  return ingressClass?.controller === LBC_CONTROLLER ? ingressClass.parameters : undefined;
}

/** Returns both groups: IngressClassParams take precedence over the annotation, but either counts as a claim. */
const groupsNamedBy = (ingress: Ingress, cluster: ClusterObjects): string[] =>
  compact([
    cluster.classGroups.get(parametersOf(ingress, cluster) ?? ''),
    ingress.annotations[GROUP_ANNOTATION] || undefined,
  ]);

/**
 * Returns why an Ingress might be a member of the group. The IngressClass alone can set the group, so if the class is
 * missing, only the group's target groups show who was a member.
 */
function whyMayBeMember(ingress: Ingress, { resources }: Stack, cluster: ClusterObjects): string | undefined {
  const parameters = parametersOf(ingress, cluster);
  if (parameters && !cluster.classGroups.has(parameters)) return `its IngressClassParams ${parameters} are missing`;
  // An Ingress that has an address, a finalizer or a group of its own is known to belong elsewhere.
  const hasUnknownGroup =
    hasMissingIngressClass(ingress, cluster.classes) &&
    stacksWithFinalizerOn(ingress).length + ingress.statusAddresses.length + groupsNamedBy(ingress, cluster).length ===
      0;
  return hasUnknownGroup && resources.some(({ tags }) => isBackendOf(ingress, tags[RESOURCE_TAG]))
    ? `a target group names it, and its IngressClass ${ingress.className} does not exist`
    : undefined;
}

/** An Ingress or a group of the AWS Load Balancer Controller, with its frontend NLB. */
export const ingress: OwnerKind = {
  id: 'ingress',
  objectKind: 'Ingress',
  describeOwner: (name) => (isGroup(name) ? `Ingress group ${name}` : `Ingress ${name}`),
  recognise: ({ tags }) => lbcStack(tags, PREFIX, ingressClusterIn(tags)) ?? v1Stack(tags),
  keysOf: (object, cluster) =>
    object.kind === 'Ingress'
      ? [idOf(object), ...stacksWithFinalizerOn(object), ...groupsNamedBy(object, cluster)]
      : [],
  relation(name, object, { cluster, publishes }) {
    if (object.kind !== 'Ingress') return undefined;
    if (stacksWithFinalizerOn(object).includes(name)) return 'holds';
    if (isGroup(name)) return publishes ? 'owns' : 'names';
    // No tag holds a UID: an Ingress re-created under the same name adopts the stack.
    const adopts = groupsNamedBy(object, cluster).length === 0 && (publishes || isLbcIngress(object, cluster.classes));
    return adopts ? 'owns' : 'namesake';
  },
  stacksWithFinalizerOn: (object) => (object.kind === 'Ingress' ? stacksWithFinalizerOn(object) : []),
  finalizer: ingressFinalizer,
  whyUnknown(stack, cluster) {
    if (!isGroup(stack.name)) return undefined;
    for (const object of cluster.owners) {
      if (object.kind !== 'Ingress' || object.terminatingSince !== undefined) continue;
      const doubt = whyMayBeMember(object, stack, cluster);
      if (doubt) return `Ingress ${idOf(object)} may be a member: ${doubt}`;
    }
    return undefined;
  },
  generated: generatedFor(PREFIX),
};
