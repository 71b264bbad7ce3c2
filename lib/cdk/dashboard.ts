import { Duration, Names, Stack } from 'aws-cdk-lib';
import {
  Alarm,
  AlarmStatusWidget,
  Dashboard,
  GraphWidget,
  type IAlarm,
  LogQueryWidget,
} from 'aws-cdk-lib/aws-cloudwatch';
import { CfnQueryDefinition, type ILogGroup } from 'aws-cdk-lib/aws-logs';
import type { Construct } from 'constructs';
import type { MetricName } from '../findings/metric-names.js';
import { alarmNameOf, type MetricOf } from './alarms.js';

const QUERIES = {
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
  'Failed runs': [
    'filter message = "run ended" and outcome = "failed"',
    'fields @timestamp, cluster, reconciler, error',
    'sort @timestamp desc',
  ],
};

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
  const table = (title: keyof typeof QUERIES): LogQueryWidget =>
    new LogQueryWidget({ title, width: 24, logGroupNames, queryLines: QUERIES[title] });

  // By name, not by Fn::GetAtt, which AWS emulators cannot resolve for an alarm.
  const byName = ({ node }: Alarm): IAlarm =>
    Alarm.fromAlarmName(scope, `${node.id}Name`, alarmNameOf(scope, node.id.replace(/Alarm$/, '')));

  return new Dashboard(scope, 'Dashboard', {
    // Dashboard names are shared by all regions of an account.
    dashboardName: `${Names.uniqueResourceName(scope, { maxLength: 100 })}-${Stack.of(scope).region}`,
    widgets: [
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
      [table('Clusters that need attention')],
      [table('Findings opened')],
      [table('Repairs and deletions')],
      [table('Remedies')],
    ],
  });
}
