import type { StackSummary } from '../../reconcilers/cleanup/report/stack-summary.js';
import { count, listSome } from '../../util/text.js';
import { DAY, formatDuration, HOUR, MINUTE } from '../../util/time.js';
import { dollars } from './findings.js';
import type { Line } from './terminal.js';

function describeTraffic(traffic: StackSummary['loadBalancers'][number]['traffic']): string[] {
  if ('unreadable' in traffic) return [`cannot be read: ${traffic.unreadable}`];
  const { lastDay: day, last15Minutes: recent } = traffic;
  return [
    `last day: ${day.forwarded} forwarded, ${day.answered} answered by the load balancer, ${day.busiestHour} in the busiest hour`,
    `last 15 minutes: ${recent.forwarded} forwarded, ${recent.answered} answered by the load balancer, ${count(recent.longLivedFlows, 'long-lived flow')}`,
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
      "none but the controller's",
    ),
    ...rows('targets', [describeTargets(targets)]),
    ...rows(
      'pointer',
      [...pointers, ...unread.map((what) => `unknown: ${what} was not read`)],
      "none in this account's Route 53 or CloudFront",
    ),
    ...rows('cost', [`about ${dollars(monthlyCost)}`]),
  ];
}

const formatAge = (age: number): string => formatDuration(age - (age % (age > DAY ? HOUR : MINUTE)));
