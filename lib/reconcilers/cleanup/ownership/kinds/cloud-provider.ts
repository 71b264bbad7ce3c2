import { isClassicArn, isTargetGroupArn, nameInArn } from '../../../../aws/model.js';
import { SERVICE_TAG } from '../../../../aws/tags.js';
import {
  CLOUD_PROVIDER_FINALIZER,
  loadBalancerNameFor,
  typeWantedBy,
} from '../../../../controllers/profiles/cloud-provider.js';
import type { Owner } from '../../../../kube/model.js';
import { idOf } from '../../../../kube/model.js';
import type { Resource, Stack } from '../../model.js';
import { owningClusters } from './lbc-tags.js';
import type { OwnerKind } from './owner-kind.js';

// A stack is named namespace/name@TYPE-LOADBALANCER, where TYPE is classic or nlb. The load balancer's name comes from
// the Service's UID, so it stays the same when the Service changes type. A target group or security group that no load
// balancer uses shows no UID, and its stack is named namespace/name.

const CLASSIC_GROUP = /^Security group for Kubernetes ELB (a[0-9a-f]{31}) \(([^/]+\/[^/]+)\)$/;

function nameOf(resource: Resource, all: Resource[]): string | undefined {
  const service = resource.tags[SERVICE_TAG];
  if (!service?.includes('/')) {
    const [, loadBalancer, owner] = CLASSIC_GROUP.exec(resource.securityGroup?.description ?? '') ?? [];
    return resource.securityGroup?.name === `k8s-elb-${loadBalancer}` ? `${owner}@classic-${loadBalancer}` : undefined;
  }
  if (!resource.securityGroup && !isTargetGroupArn(resource.id))
    return `${service}@${isClassicArn(resource.id) ? 'classic' : 'nlb'}-${nameInArn(resource.id)}`;
  const uses = ({ id, loadBalancer }: Resource): boolean =>
    Boolean(resource.targetGroup?.loadBalancers.includes(id) || loadBalancer?.securityGroups.includes(resource.id));
  const user = all.find((other) => other.tags[SERVICE_TAG] === service && uses(other));
  return user ? nameOf(user, all) : service;
}

const serviceOf = (stackName: string): string => stackName.split('@')[0] ?? stackName;

/** Returns the name of a cloud provider stack's NLB, even after the NLB is deleted. Undefined for any other stack. */
export const providerNlbOf = ({ kind, name }: Stack): string | undefined =>
  kind === cloudProvider.id ? /@nlb-(.+)$/.exec(name)?.[1] : undefined;

const hasFinalizer = (object: Owner): boolean =>
  object.kind === 'Service' && object.finalizers.includes(CLOUD_PROVIDER_FINALIZER);

/** A Service with a Classic load balancer or NLB from the cloud provider: Kubernetes' legacy Service controller. */
export const cloudProvider: OwnerKind = {
  id: 'cloud-provider',
  tagsWithEksName: true,
  objectKind: 'Service',
  describeOwner: (name) => `Service ${serviceOf(name)}`,
  recognise(resource, all) {
    const owning = owningClusters(resource.tags);
    const clusterTags =
      owning.length === 0 && resource.tags.KubernetesCluster ? [resource.tags.KubernetesCluster] : owning;
    const name = clusterTags.length > 0 ? nameOf(resource, all) : undefined;
    return name ? { name, clusterTags } : undefined;
  },
  keysOf: (object) => (object.kind === 'Service' ? [idOf(object)] : []),
  keyOf: serviceOf,
  relation(name, object, { publishes }) {
    if (object.kind !== 'Service') return undefined;
    const [, type, loadBalancer] = /@(classic|nlb)-(.+)$/.exec(name) ?? [];
    if (loadBalancer && loadBalancer !== loadBalancerNameFor(object)) return 'namesake';
    const wanted = typeWantedBy(object);
    const switched = type ? wanted !== type : wanted !== 'nlb';
    if (hasFinalizer(object) && (!switched || object.terminatingSince !== undefined)) return 'holds';
    return publishes || (!switched && object.type === 'LoadBalancer') ? 'owns' : 'namesake';
  },
  stacksWithFinalizerOn: (object) =>
    object.kind === 'Service' && hasFinalizer(object)
      ? [`${idOf(object)}@${typeWantedBy(object) ?? 'classic'}-${loadBalancerNameFor(object)}`]
      : [],
  finalizer: () => CLOUD_PROVIDER_FINALIZER,
};
