import { isClassicArn, isTargetGroupArn, nameInArn } from '../../../../aws/model.js';
import { SERVICE_TAG } from '../../../../aws/tags.js';
import type { Owner, Service } from '../../../../kube/model.js';
import { idOf } from '../../../../kube/model.js';
import type { OwnerKind, Part } from '../../model.js';
import { owningClusters } from './lbc-tags.js';
import { asksForLbc, TYPE_ANNOTATION } from './service.js';

// Stacks are named namespace/name@type-balancer. A Service that changes from Classic to NLB keeps its UID, and so
// the loadBalancer's name. Target groups and security groups that no loadBalancer uses carry no UID: they are namespace/name.

const FINALIZER = 'service.kubernetes.io/load-balancer-cleanup';
const CLASSIC_GROUP = /^Security group for Kubernetes ELB (a[0-9a-f]{31}) \(([^/]+\/[^/]+)\)$/;

export const loadBalancerNameFor = ({ uid }: Owner): string => `a${uid.replaceAll('-', '')}`.slice(0, 32);

function flavourWantedBy(service: Service): 'classic' | 'nlb' | undefined {
  if (service.loadBalancerClass || asksForLbc(service)) return undefined;
  return service.annotations[TYPE_ANNOTATION] === 'nlb' ? 'nlb' : 'classic';
}

function nameOf(part: Part, all: Part[]): string | undefined {
  const service = part.tags[SERVICE_TAG];
  if (!service?.includes('/')) {
    const [, loadBalancer, owner] = CLASSIC_GROUP.exec(part.securityGroup?.description ?? '') ?? [];
    return part.securityGroup?.name === `k8s-elb-${loadBalancer}` ? `${owner}@classic-${loadBalancer}` : undefined;
  }
  if (!part.securityGroup && !isTargetGroupArn(part.id))
    return `${service}@${isClassicArn(part.id) ? 'classic' : 'nlb'}-${nameInArn(part.id)}`;
  const uses = ({ id, loadBalancer }: Part): boolean =>
    Boolean(part.targetGroup?.loadBalancers.includes(id) || loadBalancer?.securityGroups.includes(part.id));
  const user = all.find((other) => other.tags[SERVICE_TAG] === service && uses(other));
  return user ? nameOf(user, all) : service;
}

const holds = (object: Owner): boolean => object.kind === 'Service' && object.finalizers.includes(FINALIZER);

/** A Service that has its Classic load balancer or NLB from the Kubernetes cloud provider. */
export const cloudProvider: OwnerKind = {
  id: 'cloud-provider',
  recognise(part, all) {
    const owning = owningClusters(part.tags);
    const clusterTags = owning.length === 0 && part.tags.KubernetesCluster ? [part.tags.KubernetesCluster] : owning;
    const name = clusterTags.length > 0 ? nameOf(part, all) : undefined;
    return name ? { name, clusterTags } : undefined;
  },
  keysOf: (object) => (object.kind === 'Service' ? [idOf(object)] : []),
  keyOf: (name) => name.split('@')[0] ?? name,
  tie(name, object, { publishes }) {
    if (object.kind !== 'Service') return undefined;
    const [, type, loadBalancer] = /@(classic|nlb)-(.+)$/.exec(name) ?? [];
    if (loadBalancer && loadBalancer !== loadBalancerNameFor(object)) return 'namesake';
    const wanted = flavourWantedBy(object);
    const switched = type ? wanted !== type : wanted !== 'nlb';
    if (holds(object) && (!switched || object.deletedAt !== undefined)) return 'holds';
    return publishes || (!switched && object.type === 'LoadBalancer') ? 'owns' : 'namesake';
  },
  heldBy: (object) =>
    object.kind === 'Service' && holds(object)
      ? [`${idOf(object)}@${flavourWantedBy(object) ?? 'classic'}-${loadBalancerNameFor(object)}`]
      : [],
  finalizer: () => FINALIZER,
};
