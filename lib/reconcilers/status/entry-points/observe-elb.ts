// Reads the load balancers and targets of the entry points. ELB's rate limit is shared with the controllers, so a quiet
// run makes one call for 20 load balancers, and one for each target group of a proxy.

import { clamp, compact, sortBy } from 'es-toolkit';
import { isElbName, loadBalancerNamesFor } from '../../../aws/dns-names.js';
import type { CloudReader } from '../../../aws/model.js';
import { isClassicArn } from '../../../aws/model.js';
import { SERVICE_TAG } from '../../../aws/tags.js';
import { TIMING } from '../../../config/timing.js';
import { stacksWithFinalizerOn } from '../../../controllers/profiles/lbc/objects.js';
import { idOf, namesIn } from '../../../kube/model.js';
import type { FailedRead } from '../../../util/read.js';
import { HOUR, MINUTE, SECOND } from '../../../util/time.js';
import type { ElbIndex } from '../../run/elb-index.js';
import type { StatusReads } from '../addresses/observe.js';
import { tryElb } from '../elb-reads.js';
import type { EntryPointFacts } from './model.js';

/** A load balancer that was not found is looked for again after as long as it has been missed, within these limits. */
const LOOK_AGAIN = { least: 30 * SECOND, most: HOUR };

/** One call of DescribeTags. */
const MOST_SUCCESSORS = 20;

/** How long a controller may take to replace the target groups after their Service has changed. */
const RECONCILE_TIME = 5 * MINUTE;

/** About as many proxies as one run has time for. */
const ROTATION_STEP = 19;

function isLookupDue({ address, before }: EntryPointFacts, now: number): boolean {
  if (!isElbName(address) || before?.loadBalancer) return false;
  const { since = 0, at = 0 } = before?.notFound ?? {};
  return now - at >= clamp(at - since, LOOK_AGAIN.least, LOOK_AGAIN.most);
}

/**
 * True when a newer load balancer has the owner of a lost one. A change of scheme or of group deletes the old load
 * balancer some minutes before the objects get the new address.
 */
async function hasSuccessor(cloud: CloudReader, index: ElbIndex, facts: EntryPointFacts): Promise<boolean> {
  const { objects, before } = facts;
  const owners = new Set([
    ...compact([before?.proxy?.service]),
    ...objects.flatMap((object) => [idOf(object), ...(object.kind === 'Ingress' ? stacksWithFinalizerOn(object) : [])]),
  ]);
  // An ALB's frontend NLB has the same owner, and is published beside it.
  const siblings = namesIn(objects[0]?.statusAddresses ?? []);
  const newer = compact(index.resources.map(({ loadBalancer }) => loadBalancer)).filter(
    ({ createdAt = 0, dnsName }) => createdAt >= (before?.loadBalancer?.createdAt ?? 0) && !siblings.includes(dnsName),
  );
  const newest = sortBy(newer, [({ createdAt = 0 }) => -createdAt]).slice(0, MOST_SUCCESSORS);
  const tags = await cloud.tagsOf(newest.map(({ id }) => id));
  return [...tags.values()]
    .flatMap(Object.entries<string>)
    .some(([key, value]) => (key.endsWith('/stack') || key === SERVICE_TAG) && owners.has(value));
}

/** Sets the `loadBalancer` reading of each entry point. Lists the region only to find a new one or to confirm a loss. */
async function readLoadBalancers(
  { elb, cloud, clusterReads }: StatusReads,
  all: EntryPointFacts[],
): Promise<FailedRead | undefined> {
  const { value: tags, unread } = await tryElb(elb.recheck(), 'DescribeTags');
  if (unread) return unread;
  const toList = all.filter((facts) => {
    const known = facts.before?.loadBalancer;
    if (!known) return isLookupDue(facts, clusterReads.clock.now());
    if (tags.get(known.id)) facts.loadBalancer = { found: known };
    // Only the lists can end a loss, so they are read for as long as it lasts.
    return known.failure !== undefined || (tags.has(known.id) && !facts.loadBalancer);
  });
  if (toList.length === 0) return undefined;

  const index = await tryElb(elb.list(), 'DescribeLoadBalancers');
  if (index.unread) return index.unread;
  const byName = new Map(index.value.regionLoadBalancers.map((loadBalancer) => [loadBalancer.dnsName, loadBalancer]));
  for (const facts of toList) {
    const [found] = compact(loadBalancerNamesFor(facts.address).map((name) => byName.get(name)));
    const successor =
      !found && facts.before?.loadBalancer && !facts.before.loadBalancer.failure?.isDown
        ? await tryElb(hasSuccessor(cloud, index.value, facts), 'DescribeTags')
        : { value: false };
    if (successor.unread) return successor.unread;
    facts.loadBalancer = found ? { found } : { hasSuccessor: successor.value };
  }
  return undefined;
}

/** A group that fails may only have been replaced, and a deleted group reads as one with no targets. */
const areGroupsInDoubt = ({ before, proxy }: EntryPointFacts): boolean =>
  !before?.targetGroups?.length ||
  before.targetGroups.some(({ failure, wasReachable }) => failure && wasReachable) ||
  (before.listedAt ?? 0) < (proxy?.object?.changedAt ?? 0) + RECONCILE_TIME;

/** Sets the `targets` of one proxy's entry point. */
async function readTargets(
  cloud: CloudReader,
  facts: EntryPointFacts,
  loadBalancerId: string,
): Promise<FailedRead | undefined> {
  const isClassic = isClassicArn(loadBalancerId);
  if (isClassic) facts.targetGroupIds = facts.before?.targetGroups ? undefined : [loadBalancerId];
  else if (areGroupsInDoubt(facts)) {
    const groups = await tryElb(cloud.targetGroups(loadBalancerId), 'DescribeTargetGroups');
    if (groups.unread) return groups.unread;
    facts.targetGroupIds = groups.value.map(({ id }) => id).sort();
  }
  for (const id of facts.targetGroupIds ?? facts.before?.targetGroups?.map((group) => group.id) ?? []) {
    const targets = await tryElb(cloud.targets(id), isClassic ? 'DescribeInstanceHealth' : 'DescribeTargetHealth');
    if (targets.unread) return targets.unread;
    facts.targets.set(id, targets.value);
  }
  return undefined;
}

/**
 * Adds ELB's readings to the facts, and returns the failure that stopped it. Targets are read for a quarter of the
 * run's time, the failing ones first and the others in rotation.
 */
export async function readElb(reads: StatusReads, all: EntryPointFacts[]): Promise<FailedRead | undefined> {
  const { clock } = reads.clusterReads;
  const stopAt = clock.now() + reads.runTime / 4;
  const failure = await readLoadBalancers(reads, all);
  if (failure) return failure;

  const serving = all.filter(({ proxy, objects }) => proxy?.state === 'serving' && objects.length > 0);
  const start = (Math.floor(clock.now() / TIMING.status.interval) * ROTATION_STEP) % (serving.length || 1);
  const isWell = ({ before }: EntryPointFacts): boolean =>
    !before?.targetGroups?.some((group) => group.failure && group.wasReachable);
  for (const facts of sortBy([...serving.slice(start), ...serving.slice(0, start)], [(one) => Number(isWell(one))])) {
    const found = facts.loadBalancer?.found;
    const unread = found && clock.now() < stopAt ? await readTargets(reads.cloud, facts, found.id) : undefined;
    if (unread) return unread;
  }
  return undefined;
}
