import { chunk, compact } from 'es-toolkit';
import type { CloudReader, LoadBalancer, Tags } from '../../../aws/model.js';
import { ingressClusterIn, SERVICE_TAG } from '../../../aws/tags.js';
import { TIMING } from '../../../config/timing.js';
import { loadBalancerNameFor, typeWantedBy } from '../../../controllers/profiles/cloud-provider.js';
import type { Ingress, Owner, Service } from '../../../kube/model.js';
import { idOf, namesIn } from '../../../kube/model.js';
import { indexBy } from '../../../util/collections.js';
import type { ElbIndex, ElbResource } from '../../run/elb-index.js';
import { hasNoTags } from '../../run/elb-index.js';
import type { KnownAlb, ScopeState } from './state.js';

/** The ELB index, arranged for finding an object's load balancer. It has only the ALBs and NLBs that work. */
export interface OwnLoadBalancers {
  /** LBC's load balancers that have the cluster's tag, by the id of their stack. */
  byStack: Map<string, ElbResource[]>;
  /** The cloud provider's load balancers, by the namespace/name of their Service. */
  byService: Map<string, ElbResource[]>;
  /** The DNS names of all the region's load balancers, of any type and in any state. */
  existingNames: Set<string>;
}

/** The id of the stack of LBC's that tags name, such as `ingress:shop/web`. */
function stackIdIn(tags: Tags = {}): string | undefined {
  const [kind] = ['ingress', 'service'].filter((prefix) => tags[`${prefix}.k8s.aws/stack`]);
  return kind && `${kind}:${tags[`${kind}.k8s.aws/stack`]}`;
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

/** The tagging API lags. So before a write, ELB has to confirm these stacks, and whatever that API did not list. */
export const needsConfirming = (resource: ElbResource, stackIds: Set<string>): boolean =>
  isUsable(resource) && (hasNoTags(resource) || stackIds.has(stackIdIn(resource.tags) ?? ''));

const loadBalancersIn = (resources: ElbResource[] = []): LoadBalancer[] =>
  resources.flatMap(({ loadBalancer }) => loadBalancer ?? []);

/** The only one or, of several with one stack's tags, the only one that the object publishes. */
function theOneOf(loadBalancers: LoadBalancer[], { statusAddresses }: Owner): LoadBalancer | undefined {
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
  const alb = theOneOf(
    loadBalancers.filter(({ type }) => type === 'application'),
    ingress,
  );
  if (!alb) return undefined;
  const all = [alb, ...loadBalancers.filter(({ type }) => type === 'network')];
  return { alb, published: { ids: all.map(({ id }) => id), names: all.map(({ dnsName }) => dnsName) } };
}

/** The NLB that LBC or the cloud provider has made for a Service. */
export function nlbOf({ byService, byStack }: OwnLoadBalancers, service: Service): LoadBalancer | undefined {
  const made = typeWantedBy(service)
    ? loadBalancersIn(byService.get(idOf(service))).filter(({ name }) => name === loadBalancerNameFor(service))
    : loadBalancersIn(byStack.get(`service:${idOf(service)}`));
  return theOneOf(
    made.filter(({ type }) => type === 'network'),
    service,
  );
}

/** This many take five ELB calls. In a larger cluster, the load balancers take turns. */
const MOST_CHECKED = 100;

/** Whether the load balancers that an earlier run found are still those of their stacks. One never changes its DNS name. */
export async function areStillThere(
  cloud: CloudReader,
  known: ScopeState['albs'],
  clusterTag: string,
  now: number,
): Promise<boolean> {
  const all = Object.entries(known).flatMap(([stack, { ids }]) => ids.map((id) => ({ id, stack })));
  const turns = chunk(all, MOST_CHECKED);
  const checked = turns[Math.floor(now / TIMING.status.interval) % turns.length] ?? [];
  const tags = await cloud.tagsOf(checked.map(({ id }) => id));
  return checked.every(
    ({ id, stack }) =>
      stackIdIn(tags.get(id)) === `ingress:${stack}` && ingressClusterIn(tags.get(id) ?? {}) === clusterTag,
  );
}
