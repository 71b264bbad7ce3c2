// Decides which links of an entry point are broken, and whether they have been for long enough to page.

import { compact, pick } from 'es-toolkit';
import type { Target } from '../../../aws/model.js';
import { TIMING } from '../../../config/timing.js';
import { MINUTE, SECOND } from '../../../util/time.js';
import type { EntryPointFacts, EntryPointRecord, LinkFailure, ProxyReading, TargetGroupRecord } from './model.js';

/** How long each link must be broken. Two runs can start within seconds of each other, so a loss takes some time too. */
const DOWN_AFTER = {
  loadBalancer: 40 * SECOND,
  replacedLoadBalancer: 10 * MINUTE,
  proxy: 2 * MINUTE,
  targets: 5 * MINUTE,
};

/** Runs are not exactly a minute apart, and the link broke before the first of them saw it. */
const SLACK = 10 * SECOND;

/** After a longer gap between two reads, the link may have worked in between. */
const LONGEST_GAP = 3.5 * TIMING.status.interval;

const MOST_HOSTS = 10;

type Verdict = 'working' | 'broken' | 'unknown';

/** A proxy that the operator has stopped is not broken. */
const PROXY_VERDICTS: Record<ProxyReading['state'], Verdict> = {
  serving: 'working',
  'scaled-to-zero': 'working',
  terminating: 'working',
  'no-ready-pod': 'broken',
  'service-deleted': 'broken',
  unknown: 'unknown',
};

function advanceFailure(
  before: LinkFailure | undefined,
  reading: Verdict,
  { downAfter, hasWorked, now }: { downAfter: number; hasWorked: boolean; now: number },
): LinkFailure | undefined {
  if (reading === 'working') return undefined;
  if (reading === 'unknown' || before?.isDown) return before;
  // A link that never worked cannot be down, so its record need not change in every run.
  if (before && !hasWorked) return before;
  const since = before && now - before.seenAt <= LONGEST_GAP ? before.since : now;
  return { since, seenAt: now, isDown: (hasWorked && now - since >= downAfter - SLACK) || undefined };
}

function advanceLoadBalancer(
  { loadBalancer: reading, before }: EntryPointFacts,
  { mayPage, now }: { mayPage: boolean; now: number },
): Pick<EntryPointRecord, 'loadBalancer' | 'notFound'> {
  const { loadBalancer: known, notFound } = before ?? {};
  if (!reading) return { loadBalancer: known, notFound };
  if (reading.found) return { loadBalancer: pick(reading.found, ['id', 'name', 'type', 'createdAt']) };
  if (!known) return { notFound: { since: notFound?.since ?? now, at: now } };
  const downAfter = reading.hasSuccessor ? DOWN_AFTER.replacedLoadBalancer : DOWN_AFTER.loadBalancer;
  return {
    loadBalancer: {
      ...known,
      failure: advanceFailure(known.failure, 'broken', { downAfter, hasWorked: mayPage, now }),
    },
  };
}

function advanceProxy({ proxy: reading, before }: EntryPointFacts, now: number): EntryPointRecord['proxy'] {
  const known = before?.proxy;
  if (!reading) return known;
  const { service, state, readyPods } = reading;
  const hasServed = state === 'serving' || known?.hasServed;
  const failure = advanceFailure(known?.failure, PROXY_VERDICTS[state], {
    downAfter: DOWN_AFTER.proxy,
    hasWorked: Boolean(hasServed && before?.wasUp),
    now,
  });
  return { service, state, readyPods, hasServed, failure };
}

function advanceTargetGroup(before: TargetGroupRecord, targets: Target[], now: number): TargetGroupRecord {
  const reachable = targets.filter(({ healthy, isHealthUnknown }) => healthy && !isHealthUnknown).length;
  const ifNoneReachable = targets.some(({ isHealthUnknown }) => isHealthUnknown) ? 'unknown' : 'broken';
  const wasReachable = reachable > 0 || before.wasReachable;
  const failure = advanceFailure(before.failure, reachable > 0 ? 'working' : ifNoneReachable, {
    downAfter: DOWN_AFTER.targets,
    hasWorked: wasReachable === true,
    now,
  });
  return { id: before.id, targets: targets.length, reachable, wasReachable, failure };
}

function advanceTargetGroups(facts: EntryPointFacts, now: number): EntryPointRecord['targetGroups'] {
  const { before, proxy, targets, targetGroupIds } = facts;
  const known = before?.targetGroups;
  const groups = targetGroupIds?.map(
    (id) => known?.find((group) => group.id === id) ?? { id, targets: 0, reachable: 0 },
  );
  return (groups ?? known)?.map((group) => {
    const read = targets.get(group.id);
    if (read) return advanceTargetGroup(group, read, now);
    // Targets are judged only while the proxy serves. A page stays open if the proxy then fails as well.
    const isExcused =
      proxy?.state === 'scaled-to-zero' || (proxy && proxy.state !== 'serving' && !group.failure?.isDown);
    return isExcused ? { ...group, failure: undefined } : group;
  });
}

/** Returns what to remember of an entry point after this run's reads. */
export function advanceEntryPoint(facts: EntryPointFacts, now: number): EntryPointRecord {
  const { address, objects, hosts, controller, before, targetGroupIds } = facts;
  const proxy = advanceProxy(facts, now);
  const mayPage = before?.wasUp === true && objects.length > 0 && proxy?.state !== 'terminating';
  const { loadBalancer, notFound } = advanceLoadBalancer(facts, { mayPage, now });
  const isProxyUp = proxy?.state === 'serving';
  const isLoadBalancerUp = facts.loadBalancer?.found !== undefined;
  // A proxy whose pods cannot be seen leaves the load balancer as the only link to judge by.
  const isUp = isProxyUp
    ? !loadBalancer?.failure
    : isLoadBalancerUp && (facts.proxy?.state === 'unknown' || !(proxy || facts.service));
  const ingresses = objects.filter(({ kind }) => kind === 'Ingress').length;
  return {
    address,
    wasUp: isUp || before?.wasUp,
    loadBalancer,
    notFound,
    proxy,
    targetGroups: advanceTargetGroups(facts, now),
    listedAt: targetGroupIds ? now : before?.listedAt,
    controller,
    ingresses,
    gateways: objects.length - ingresses,
    hosts: hosts.slice(0, MOST_HOSTS),
  };
}

export type Link = 'load-balancer' | 'proxy' | 'targets';

/** Returns the link to repair first: one that is down, or else one that has begun to fail. */
export function brokenLinkOf({
  loadBalancer,
  proxy,
  targetGroups = [],
}: EntryPointRecord): ({ link: Link } & LinkFailure) | undefined {
  // The operator chose to delete the Service, which takes the other links with it.
  if (proxy?.state === 'terminating') return undefined;
  const failures = compact([
    loadBalancer?.failure && ({ link: 'load-balancer', ...loadBalancer.failure } as const),
    proxy?.failure && ({ link: 'proxy', ...proxy.failure } as const),
    ...targetGroups.map(({ failure }) => failure && ({ link: 'targets', ...failure } as const)),
  ]);
  return failures.find(({ isDown }) => isDown) ?? failures[0];
}
