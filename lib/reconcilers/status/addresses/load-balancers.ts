import { chunk } from 'es-toolkit';
import type { CloudReader, LoadBalancer, Tags } from '../../../aws/model.js';
import { ingressClusterIn, SERVICE_TAG } from '../../../aws/tags.js';
import { TIMING } from '../../../config/timing.js';
import { loadBalancerNameFor, typeWantedBy } from '../../../controllers/profiles/cloud-provider.js';
import type { Ingress, Owner, Service } from '../../../kube/model.js';
import { idOf, namesIn } from '../../../kube/model.js';
import { indexBy } from '../../../util/collections.js';
import type { KnownAlb, ScopeState } from './state.js';

/** The working load balancers of a cluster's VPC, by stack. */
export interface LoadBalancerIndex {
  inVpc: LoadBalancer[];
  tags: ReadonlyMap<string, Tags>;
  /** Only those with the cluster's tag. */
  byStack: Map<string, LoadBalancer[]>;
  /** Those of the whole region. */
  allDnsNames: Set<string>;
}

/** The id of the stack of LBC's that tags name, such as `ingress:shop/web`. */
function stackIdIn(tags: Tags = {}): string | undefined {
  const [kind] = ['ingress', 'service'].filter((prefix) => tags[`${prefix}.k8s.aws/stack`]);
  return kind && `${kind}:${tags[`${kind}.k8s.aws/stack`]}`;
}

export function indexLoadBalancers(found: Omit<LoadBalancerIndex, 'byStack'>, clusterTag: string): LoadBalancerIndex {
  const byStack = indexBy(found.inVpc, ({ id }) => {
    const tags = found.tags.get(id) ?? {};
    const stack = stackIdIn(tags);
    return stack && ingressClusterIn(tags) === clusterTag ? [stack] : [];
  });
  return { ...found, byStack };
}

/** The only one or, of several with one stack's tags, the only one that the object publishes. */
function theOneOf(loadBalancers: LoadBalancer[], { statusAddresses }: Owner): LoadBalancer | undefined {
  const published = loadBalancers.filter(({ dnsName }) => namesIn(statusAddresses).includes(dnsName));
  const [one, rival] = loadBalancers.length > 1 ? published : loadBalancers;
  return rival ? undefined : one;
}

/** A stack's ALB, and what its Ingresses publish: that ALB, and then any frontend NLB. */
export function albOf(
  { byStack }: LoadBalancerIndex,
  stack: string,
  ingress: Ingress,
): { alb: LoadBalancer; published: KnownAlb } | undefined {
  const loadBalancers = byStack.get(`ingress:${stack}`) ?? [];
  const alb = theOneOf(
    loadBalancers.filter(({ type }) => type === 'application'),
    ingress,
  );
  if (!alb) return undefined;
  const all = [alb, ...loadBalancers.filter(({ type }) => type === 'network')];
  return { alb, published: { ids: all.map(({ id }) => id), names: all.map(({ dnsName }) => dnsName) } };
}

/** The NLB that LBC or the cloud provider has made for a Service. */
export function nlbOf({ inVpc, tags, byStack }: LoadBalancerIndex, service: Service): LoadBalancer | undefined {
  const isCloudProviders = ({ id, name }: LoadBalancer): boolean =>
    name === loadBalancerNameFor(service) && tags.get(id)?.[SERVICE_TAG] === idOf(service);
  const made = typeWantedBy(service) ? inVpc.filter(isCloudProviders) : byStack.get(`service:${idOf(service)}`);
  return theOneOf(
    (made ?? []).filter(({ type }) => type === 'network'),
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

/** The tags come from the tagging API, which spares ELB's quota. */
export async function readLoadBalancers(
  cloud: CloudReader,
  clusterTag: string,
  vpcId: string,
): Promise<LoadBalancerIndex> {
  const all = await cloud.loadBalancers();
  const inVpc = all.filter((found) => found.vpcId === vpcId && !found.failed && found.dnsName);
  const allDnsNames = new Set(all.map(({ dnsName }) => dnsName));
  return indexLoadBalancers({ inVpc, allDnsNames, tags: await cloud.tagIndex('loadbalancer') }, clusterTag);
}

/** The tagging API lags. So before a write, ELB is asked about these stacks, and about whatever that API did not list. */
export async function confirmTags(
  cloud: CloudReader,
  index: LoadBalancerIndex,
  stackIds: Set<string>,
  clusterTag: string,
): Promise<LoadBalancerIndex> {
  const ids = index.inVpc
    .map(({ id }) => id)
    .filter((id) => !index.tags.has(id) || stackIds.has(stackIdIn(index.tags.get(id)) ?? ''));
  const exact = await cloud.tagsOf(ids);
  const tags = new Map([...index.tags, ...ids.map((id) => [id, exact.get(id) ?? {}] as const)]);
  return indexLoadBalancers({ ...index, tags }, clusterTag);
}
