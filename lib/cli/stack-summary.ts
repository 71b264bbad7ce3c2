import type { Tags, Traffic } from '../aws/model.js';
import { estimateMonthlyCost } from '../findings/prices.js';
import type { Candidate } from '../reconcilers/cleanup/model.js';
import { describePointer, loadBalancersOf, terminatingOwnersOf } from '../reconcilers/cleanup/model.js';
import type { DetailName, Evidence } from '../reconcilers/cleanup/observe/stack-details.js';
import { busiestHourOfAll, mostLongLivedFlows, RECENT, totalSince } from '../reconcilers/cleanup/plan/traffic.js';
import type { CleanupPreview } from '../reconcilers/cleanup/preview.js';
import { present, unique } from '../util/collections.js';
import { count, listSome } from '../util/text.js';
import { DAY, formatDuration, HOUR, iso, MINUTE } from '../util/time.js';
import { dollars } from './render.js';
import type { Line } from './terminal.js';

/** What a person needs to know to decide about a stack. It is part of the commands' JSON. */
export interface StackSummary {
  /** The hosts that its rules, or the Ingresses that wait for it, name. */
  hostNames: string[];
  loadBalancers: {
    name: string;
    dnsName: string;
    createdAt?: string;
    traffic: TrafficFigures | { unreadable: string };
  }[];
  /** Without those of the controllers and AWS. */
  tags: Tags;
  targets: { id: string; port?: number; healthy: boolean }[];
  pointers: string[];
  /** Where pointers could not be looked for. */
  unread: string[];
  monthlyCost: number;
}

/** Requests or new flows. `answered` are those that the load balancer answered itself. */
interface TrafficFigures {
  lastDay: { forwarded: number; answered: number; busiestHour: number };
  last15Minutes: { forwarded: number; answered: number; longLivedFlows: number };
}

/** The details that a summary is made from. */
const SUMMARY_DETAILS: DetailName[] = ['listeners', 'traffic', 'targets', 'dnsPointers'];

const CONTROLLER_TAG = /^(aws:|eks:|kubernetes\.io\/|KubernetesCluster$|[\w.]*(k8s\.aws|eks\.amazonaws\.com)[\w.]*\/)/;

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

export function summarize(candidate: Candidate, { details, denied }: Evidence, now: number): StackSummary {
  const { stack } = candidate;
  const rules = Object.values(details.listeners ?? {}).flatMap((listeners) => listeners.flatMap(({ rules }) => rules));
  const routes = terminatingOwnersOf(candidate).flatMap((owner) => (owner.kind === 'Ingress' ? owner.routes : []));
  const { found = [], unread = [] } = details.dnsPointers ?? {};
  return {
    hostNames: unique([...rules.flatMap(({ hosts }) => hosts), ...present(routes.map(({ host }) => host))]).sort(),
    loadBalancers: loadBalancersOf(stack).map(({ id, name, dnsName, createdAt }) => {
      const traffic = details.traffic?.[id] ?? { unreadable: denied.traffic ?? 'it was not read' };
      return {
        name,
        dnsName,
        createdAt: createdAt === undefined ? undefined : iso(createdAt),
        traffic: 'unreadable' in traffic ? traffic : figuresOf(traffic, now),
      };
    }),
    tags: Object.fromEntries(
      stack.resources.flatMap(({ tags }) => Object.entries(tags)).filter(([key]) => !CONTROLLER_TAG.test(key)),
    ),
    targets: Object.values(details.targets ?? {})
      .flat()
      .map(({ id, port, healthy }) => ({ id, port, healthy })),
    pointers: found.map(describePointer),
    unread: unread.map(({ what }) => what),
    monthlyCost: estimateMonthlyCost(loadBalancersOf(stack)),
  };
}

/** For a candidate whose guards did not read all that a summary shows. */
export async function readSummary(
  { reader }: CleanupPreview,
  candidate: Candidate,
  now: number,
): Promise<StackSummary> {
  return summarize(candidate, await reader.read(candidate.stack, SUMMARY_DETAILS), now);
}

function describeTraffic(traffic: StackSummary['loadBalancers'][number]['traffic']): string[] {
  if ('unreadable' in traffic) return [`cannot be read: ${traffic.unreadable}`];
  const { lastDay: day, last15Minutes: recent } = traffic;
  return [
    `last day: ${day.forwarded} forwarded, ${day.answered} answered by itself, ${day.busiestHour} in the busiest hour`,
    `last 15 minutes: ${recent.forwarded} forwarded, ${recent.answered} answered by itself, ${count(recent.longLivedFlows, 'long-lived flow')}`,
  ];
}

function describeTargets(targets: StackSummary['targets']): string {
  const healthy = targets.filter((target) => target.healthy).length;
  const names = targets.map(({ id, port }) => (port === undefined ? id : `${id}:${port}`));
  return targets.length > 0 ? `${healthy} of ${targets.length} healthy: ${listSome(names)}` : 'none';
}

export function summaryLines(summary: StackSummary, now: number): Line[] {
  const { hostNames, loadBalancers, tags, targets, pointers, unread, monthlyCost } = summary;
  const rows = (label: string, values: string[], ifNone = 'none'): Line[] =>
    (values.length > 0 ? values : [ifNone]).map((value) => `  ${label.padEnd(10)}${value}`);
  return [
    ...rows('hosts', hostNames.length > 0 ? [listSome(hostNames)] : []),
    ...loadBalancers.flatMap(({ dnsName, createdAt, traffic }) => [
      ...rows('address', [dnsName]),
      ...rows('age', createdAt ? [`${formatAge(now - Date.parse(createdAt))}, since ${createdAt}`] : [], 'unknown'),
      ...rows('traffic', describeTraffic(traffic)),
    ]),
    ...rows(
      'tag',
      Object.entries(tags).map(([key, value]) => `${key}=${value}`),
    ),
    ...rows('targets', [describeTargets(targets)]),
    ...rows(
      'pointer',
      [...pointers, ...unread.map((what) => `unknown: ${what} cannot be read`)],
      "none in this account's Route 53 or CloudFront",
    ),
    ...rows('cost', [`about ${dollars(monthlyCost)}`]),
  ];
}

const formatAge = (age: number): string => formatDuration(age - (age % (age > DAY ? HOUR : MINUTE)));
