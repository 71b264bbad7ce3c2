import { chunk } from 'es-toolkit';
import type { CloudReader } from '../../../aws/model.js';
import { ingressClusterIn } from '../../../aws/tags.js';
import { TIMING } from '../../../config/timing.js';
import type { LoadBalancerIndex } from './load-balancers.js';
import { indexLoadBalancers, stackIdIn } from './load-balancers.js';
import type { ScopeState } from './state.js';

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
