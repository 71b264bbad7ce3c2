import { readFileSync } from 'node:fs';
import { Aws, CfnCondition, Duration, Fn, Names, Stack } from 'aws-cdk-lib';
import {
  Alarm,
  AlarmStatusWidget,
  Dashboard,
  GraphWidget,
  type IAlarm,
  LogQueryWidget,
  TextWidget,
} from 'aws-cdk-lib/aws-cloudwatch';
import { CfnQueryDefinition, type ILogGroup } from 'aws-cdk-lib/aws-logs';
import type { Construct } from 'constructs';
import type { AlarmMetric } from '../findings/catalogue/entry.js';
import type { MetricName } from '../findings/delivery/metrics.js';
import { alarmNameOf, type MetricOf } from './alarms.js';

/** Each run logs these findings while they are open, so a finding's latest line tells whether it still is. */
const stillOpen = (alarm: AlarmMetric): string[] => [
  `filter (message = "finding still open" and alarm = "${alarm}") or message = "finding closed"`,
  'stats latest(message) as lastLine, latest(finding.headline) as what, latest(finding.next) as nextStep, latest(finding.since) as openSince, latest(@timestamp) as lastSeen by cluster, finding.id',
  'filter lastLine = "finding still open"',
  'sort openSince desc',
  'display cluster, what, nextStep, openSince, lastSeen',
];

const QUERIES = {
  'Entry points that are down': stillOpen('EntryPointsDown'),
  'Controllers that are sick': stillOpen('SickControllers'),
  'Open now, and needing a person': [
    'filter message = "page"',
    'stats latest(state) as lastState, latest(page.headline) as what, latest(page.next) as nextStep, earliest(@timestamp) as since by page.id',
    'filter lastState = "open"',
    'sort since desc',
  ],
  'Clusters that need attention': [
    'filter message = "run ended"',
    'stats latest(outcome) as lastOutcome, latest(openFindings) as findings, latest(@timestamp) as lastRun by cluster, reconciler',
    'filter findings > 0 or lastOutcome = "failed"',
    'sort findings desc',
  ],
  'Findings opened': [
    'filter message = "finding opened"',
    'fields @timestamp, cluster, finding.kind, finding.object, finding.next',
    'sort @timestamp desc',
  ],
  'Repairs and deletions': [
    'filter message = "action"',
    'fields @timestamp, cluster, action.type, action.object, action.detail',
    'sort @timestamp desc',
  ],
  Remedies: [
    'filter message = "action" and action.type in ["evicted-pod", "restarted-deployment"]',
    'fields @timestamp, cluster, action.type, action.object, action.detail',
    'sort @timestamp desc',
  ],
  Pauses: [
    'filter message = "finding opened" and finding.subject.type = "pause"',
    'fields @timestamp, finding.object, finding.evidence.0, finding.next',
    'sort @timestamp desc',
  ],
  'Failed runs': [
    'filter message = "run ended" and outcome = "failed"',
    'fields @timestamp, cluster, reconciler, error',
    'sort @timestamp desc',
  ],
};

/** Dashboard names are shared by all regions of an account. */
const dashboardNameOf = (scope: Construct): string =>
  `${Names.uniqueResourceName(scope, { maxLength: 100 })}-${Stack.of(scope).region}`;

const CONSOLE_HOSTS = {
  'aws-cn': 'console.amazonaws.cn',
  'aws-us-gov': 'console.amazonaws-us-gov.com',
  'aws-eusc': 'console.amazonaws-eusc.eu',
};

/** The template chooses, because a stack need not know its partition until it is deployed. */
function consoleHostOf(scope: Construct): string {
  return Object.entries(CONSOLE_HOSTS).reduce((otherwise, [partition, host]) => {
    // The wardens of one stack share the conditions.
    const [stack, id] = [Stack.of(scope), `IngressWarden in ${partition}`];
    const existing = stack.node.tryFindChild(id);
    const isThere =
      existing instanceof CfnCondition
        ? existing
        : new CfnCondition(stack, id, { expression: Fn.conditionEquals(Aws.PARTITION, partition) });
    return Fn.conditionIf(isThere.logicalId, host, otherwise).toString();
  }, 'console.aws.amazon.com');
}

export const dashboardUrlOf = (scope: Construct): string =>
  `https://${consoleHostOf(scope)}/cloudwatch/home?region=${Stack.of(scope).region}#dashboards/dashboard/${dashboardNameOf(scope)}`;

/** Renders the runbook as one widget per section, so that whoever is paged needs nothing but the console. */
function runbookWidgets(): TextWidget[] {
  // This file and the bundle made from it both lie two folders below the package root.
  const runbook = readFileSync(new URL('../../docs/runbook.md', import.meta.url), 'utf8');
  const parts = runbook
    .replace(/\[([^\]]+)\]\(([^)#]+)(?:#[^)]*)?\)/g, '$1 (docs/$2)')
    .split(/^## /m)
    .slice(1);
  return parts.map((part) => new TextWidget({ markdown: `## Runbook: ${part}`, width: 12, height: 10 }));
}

export function addDashboard(
  scope: Construct,
  prefix: string,
  metric: MetricOf,
  alarms: Alarm[],
  logGroups: ILogGroup[],
): Dashboard {
  const logGroupNames = logGroups.map(({ logGroupName }) => logGroupName);
  for (const [title, lines] of Object.entries(QUERIES)) {
    new CfnQueryDefinition(scope, `Query ${title}`, {
      name: `${prefix.slice(1)}/${title}`,
      queryString: lines.join('\n| '),
      logGroupNames,
    });
  }
  const graph = (title: string, period: number, ...names: MetricName[]): GraphWidget =>
    new GraphWidget({ title, width: 8, left: names.map((name) => metric(name, { period: Duration.minutes(period) })) });
  const table = (title: keyof typeof QUERIES, width = 24): LogQueryWidget =>
    new LogQueryWidget({ title, width, logGroupNames, queryLines: QUERIES[title] });

  // By name, not by Fn::GetAtt, which AWS emulators cannot resolve for an alarm.
  const byName = ({ node }: Alarm): IAlarm =>
    Alarm.fromAlarmName(scope, `${node.id}Name`, alarmNameOf(scope, node.id.replace(/Alarm$/, '')));

  return new Dashboard(scope, 'Dashboard', {
    dashboardName: dashboardNameOf(scope),
    widgets: [
      [table('Entry points that are down')],
      [table('Controllers that are sick')],
      [table('Open now, and needing a person')],
      [table('Clusters that need attention')],
      [new AlarmStatusWidget({ title: 'Alarms', width: 24, alarms: alarms.map(byName) })],
      [
        graph('Is the warden alive?', 1, 'Ticks', 'Clusters', 'RunsCompleted', 'RunsFailed', 'RunsDropped'),
        graph('What did it repair and delete?', 5, 'StatusRepairs', 'ResourcesDeleted', 'FinalizersRemoved'),
        // Each cluster reports once in five minutes, so the sum over five minutes is the fleet's.
        graph('What are the leaks costing? (estimated US dollars a month)', 5, 'LeakDollarsPerMonth'),
      ],
      [
        graph('Open status findings', 1, 'OpenStatusFindings'),
        graph('Open cleanup findings', 5, 'OpenCleanupFindings'),
        graph('How often did it restart a controller?', 5, 'Remedies'),
      ],
      [graph('Is it paused? (pauses in force)', 1, 'Pauses'), table('Pauses', 16)],
      [table('Findings opened')],
      [table('Repairs and deletions')],
      [table('Remedies')],
      runbookWidgets(),
    ],
  });
}
