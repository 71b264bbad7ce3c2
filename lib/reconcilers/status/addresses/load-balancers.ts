import { compact } from 'es-toolkit';
import type { LoadBalancer, Tags } from '../../../aws/model.js';
import { ingressClusterIn, SERVICE_TAG } from '../../../aws/tags.js';
import { loadBalancerNameFor, typeWantedBy } from '../../../controllers/profiles/cloud-provider.js';
import { isLbcGateway } from '../../../controllers/profiles/lbc/objects.js';
import type { Gateway, Ingress, Owner, Service } from '../../../kube/model.js';
import { idOf, namesIn } from '../../../kube/model.js';
import { indexBy } from '../../../util/collections.js';
import type { ElbIndex, ElbResource } from '../../run/elb-index.js';
import { hasNoTags } from '../../run/elb-index.js';
import type { KnownAlb, ScopeState } from './state.js';

/** The ELB index, arranged for finding an object's load balancer. The two maps hold only usable ALBs and NLBs. */
export interface OwnLoadBalancers {
  /** LBC's load balancers that have the cluster's tag, by the id of their stack. */
  byStack: Map<string, ElbResource[]>;
  /** The cloud provider's load balancers, by the namespace/name of their Service. */
  byService: Map<string, ElbResource[]>;
  /** The DNS names of all the region's load balancers, of any type and in any state. */
  existingNames: Set<string>;
}

const STACK_TAGS = [
  'ingress.k8s.aws/stack',
  'service.k8s.aws/stack',
  'gateway.k8s.aws.alb/stack',
  'gateway.k8s.aws.nlb/stack',
];

/** Returns the id of the LBC stack that the tags name, such as `ingress:shop/web`. */
function stackIdIn(tags: Tags = {}): string | undefined {
  const key = STACK_TAGS.find((name) => tags[name]);
  return key && `${key.split('.')[0]}:${tags[key]}`;
}

const isUsable = ({ loadBalancer }: ElbResource): boolean =>
  loadBalancer !== undefined && loadBalancer.type !== 'classic' && !loadBalancer.failed && loadBalancer.dnsName !== '';

export function ownLoadBalancersIn({ resources, regionLoadBalancers }: ElbIndex, clusterTag: string): OwnLoadBalancers {
  const usable = resources.filter(isUsable);
  return {
    byStack: indexBy(usable, ({ tags }) => (ingressClusterIn(tags) === clusterTag ? compact([stackIdIn(tags)]) : [])),
    byService: indexBy(usable, ({ tags }) => compact([tags[SERVICE_TAG]])),
    existingNames: new Set(regionLoadBalancers.map(({ dnsName }) => dnsName)),
  };
}

/**
 * True when a resource's tags must be reread from ELB before a write, because the tagging API lags. Applies to the
 * given stacks, and to any resource that the tagging API did not list.
 */
export const needsConfirming = (resource: ElbResource, stackIds: Set<string>): boolean =>
  isUsable(resource) && (hasNoTags(resource) || stackIds.has(stackIdIn(resource.tags) ?? ''));

const loadBalancersIn = (resources: ElbResource[] = []): LoadBalancer[] =>
  resources.flatMap(({ loadBalancer }) => loadBalancer ?? []);

/** Returns the only load balancer or, if several have the same stack's tags, the only one in the object's status. */
function unambiguousLoadBalancer(loadBalancers: LoadBalancer[], { statusAddresses }: Owner): LoadBalancer | undefined {
  const published = loadBalancers.filter(({ dnsName }) => namesIn(statusAddresses).includes(dnsName));
  const [one, rival] = loadBalancers.length > 1 ? published : loadBalancers;
  return rival ? undefined : one;
}

/** A stack's ALB, and what its Ingresses publish: that ALB, and then any frontend NLB. */
export function albOf(
  { byStack }: OwnLoadBalancers,
  stack: string,
  ingress: Ingress,
): { alb: LoadBalancer; published: KnownAlb } | undefined {
  const loadBalancers = loadBalancersIn(byStack.get(`ingress:${stack}`));
  const alb = unambiguousLoadBalancer(
    loadBalancers.filter(({ type }) => type === 'application'),
    ingress,
  );
  if (!alb) return undefined;
  const all = [alb, ...loadBalancers.filter(({ type }) => type === 'network')];
  return { alb, published: { ids: all.map(({ id }) => id), names: all.map(({ dnsName }) => dnsName) } };
}

/** The ALB or NLB that LBC has made for a Gateway. */
export const loadBalancerOfGateway = ({ byStack }: OwnLoadBalancers, gateway: Gateway): LoadBalancer | undefined =>
  isLbcGateway(gateway)
    ? unambiguousLoadBalancer(loadBalancersIn(byStack.get(`gateway:${idOf(gateway)}`)), gateway)
    : undefined;

/** The NLB that LBC or the cloud provider has made for a Service. */
export function nlbOf({ byService, byStack }: OwnLoadBalancers, service: Service): LoadBalancer | undefined {
  const made = typeWantedBy(service)
    ? loadBalancersIn(byService.get(idOf(service))).filter(({ name }) => name === loadBalancerNameFor(service))
    : loadBalancersIn(byStack.get(`service:${idOf(service)}`));
  return unambiguousLoadBalancer(
    made.filter(({ type }) => type === 'network'),
    service,
  );
}

/** True when the load balancers that an earlier run found still belong to their stacks, as far as they were rechecked. */
export const areStillThere = (
  rechecked: ReadonlyMap<string, Tags | undefined>,
  known: ScopeState['albs'],
  clusterTag: string,
): boolean =>
  Object.entries(known).every(([stack, { ids }]) =>
    ids
      .filter((id) => rechecked.has(id))
      .map((id) => rechecked.get(id) ?? {})
      .every((tags) => stackIdIn(tags) === `ingress:${stack}` && ingressClusterIn(tags) === clusterTag),
  );
