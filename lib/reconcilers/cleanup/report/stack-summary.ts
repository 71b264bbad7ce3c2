import { compact, uniq } from 'es-toolkit';
import * as z from 'zod';
import type { Tags, Traffic } from '../../../aws/model.js';
import { estimateMonthlyCost } from '../../../aws/prices.js';
import { DAY, iso } from '../../../util/time.js';
import type { Candidate } from '../model.js';
import { describePointer, loadBalancersOf, terminatingOwnersOf } from '../model.js';
import type { DetailName, GuardEvidence } from '../plan/evidence.js';
import { busiestHourOfAll, mostLongLivedFlows, RECENT, totalSince } from '../plan/traffic.js';

const totals = { forwarded: z.number(), answered: z.number() };

const trafficFiguresSchema = z.object({
  lastDay: z.object({ ...totals, busiestHour: z.number() }),
  last15Minutes: z.object({ ...totals, longLivedFlows: z.number() }),
});

/** Counts of requests or new flows. `answered` counts those that the load balancer answered itself. */
type TrafficFigures = z.infer<typeof trafficFiguresSchema>;

export const stackSummarySchema = z.object({
  /** The host names in the stack's listener rules and in its terminating Ingresses. */
  hostNames: z.array(z.string()),
  loadBalancers: z.array(
    z.object({
      name: z.string(),
      dnsName: z.string(),
      createdAt: z.string().optional(),
      traffic: z.union([trafficFiguresSchema, z.object({ unreadable: z.string() })]),
    }),
  ),
  /** The stack's tags, except those that the controllers and AWS set. */
  tags: z.record(z.string(), z.string()),
  targets: z.array(z.object({ id: z.string(), port: z.number().optional(), healthy: z.boolean() })),
  pointers: z.array(z.string()),
  /** The sources of DNS pointers that could not be read, or were skipped. */
  unread: z.array(z.string()),
  monthlyCost: z.number(),
});

/** What a person needs to know to decide about a stack. Part of the CLI's JSON output. */
export type StackSummary = z.infer<typeof stackSummarySchema>;

/** The details that a summary is made from. */
export const SUMMARY_DETAILS: DetailName[] = ['listeners', 'traffic', 'targets', 'dnsPointers'];

const CONTROLLER_TAG = /^(aws:|eks:|kubernetes\.io\/|KubernetesCluster$|[\w.]*(k8s\.aws|eks\.amazonaws\.com)[\w.]*\/)/;

/** Returns the tags of a stack's resources, except those that the controllers and AWS set. */
export const ownTagsOf = (resources: { tags?: Tags }[]): Tags =>
  Object.fromEntries(
    resources.flatMap(({ tags = {} }) => Object.entries(tags)).filter(([key]) => !CONTROLLER_TAG.test(key)),
  );

function figuresOf(traffic: Traffic, now: number): TrafficFigures {
  const totalsSince = (since: number): { forwarded: number; answered: number } => ({
    forwarded: totalSince(traffic.forwarded, since),
    answered: totalSince(traffic.answered, since),
  });
  return {
    lastDay: { ...totalsSince(now - DAY), busiestHour: busiestHourOfAll(traffic) },
    last15Minutes: { ...totalsSince(now - RECENT), longLivedFlows: mostLongLivedFlows(traffic, now - RECENT) },
  };
}

export function summarize(candidate: Candidate, evidence: GuardEvidence, now: number): StackSummary {
  const { stack } = candidate;
  const { details } = evidence;
  const rules = Object.values(details.listeners ?? {}).flatMap((listeners) => listeners.flatMap(({ rules }) => rules));
  const routes = terminatingOwnersOf(candidate).flatMap((owner) => (owner.kind === 'Ingress' ? owner.routes : []));
  const { found = [], unread = [{ what: 'DNS' }] } = details.dnsPointers ?? {};
  return {
    hostNames: uniq([...rules.flatMap(({ hosts }) => hosts), ...compact(routes.map(({ host }) => host))]).sort(),
    loadBalancers: loadBalancersOf(stack).map(({ id, name, dnsName, createdAt }) => {
      const traffic = details.traffic?.[id];
      const failure = traffic?.unread ?? evidence.unread.traffic;
      return {
        name,
        dnsName,
        createdAt: createdAt === undefined ? undefined : iso(createdAt),
        traffic: traffic?.value ? figuresOf(traffic.value, now) : { unreadable: failure?.why ?? 'it was not read' },
      };
    }),
    tags: ownTagsOf(stack.resources),
    targets: Object.values(details.targets ?? {})
      .flat()
      .map(({ id, port, healthy }) => ({ id, port, healthy })),
    pointers: found.map(describePointer),
    unread: unread.map(({ what }) => what),
    monthlyCost: estimateMonthlyCost(loadBalancersOf(stack)),
  };
}
