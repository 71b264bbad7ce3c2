import { Duration, Names } from 'aws-cdk-lib';
import {
  Alarm,
  ComparisonOperator,
  type CreateAlarmOptions,
  type IMetric,
  MathExpression,
  type Metric,
  type MetricOptions,
  TreatMissingData,
} from 'aws-cdk-lib/aws-cloudwatch';
import { SnsAction } from 'aws-cdk-lib/aws-cloudwatch-actions';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import type { Construct } from 'constructs';
import type { AlarmMetric, FindingKind } from '../findings/kinds.js';
import { ALARM_METRICS, infoOf, KINDS } from '../findings/kinds.js';
import type { MetricName } from '../findings/metric-names.js';

export type MetricOf = (name: MetricName, options?: MetricOptions) => Metric;

const MEANINGS: Record<AlarmMetric, string> = {
  InvalidParameters: 'A cluster parameter is invalid, and its cluster is skipped. Correct the key that is named.',
  FailingClusters:
    'A cluster has had no complete run for too long. Restore the access or the network path that is named.',
  SickControllers: "An ingress controller has no working leader, or can apply nothing. Take the finding's next step.",
  BlockedDeletions: 'A deletion is stuck or blocked. Remove the blocker that is named, or approve the stack.',
  NewLeaks: 'A load balancer has no owner. Let it go, approve it, or tag it ingress-warden/keep.',
  BreakerTrips:
    'Too many stacks lost their owners at once, so none is deleted. Restore the owners, or approve each stack.',
};

const runbook = (...entries: string[]): string =>
  `Runbook: ${entries.map((entry) => `docs/runbook.md#${entry}`).join(' ')}`;

export const alarmNameOf = (scope: Construct, id: string): string =>
  `${Names.uniqueResourceName(scope, { maxLength: 100 })}-${id}`;

export function addAlarms(
  scope: Construct,
  metric: MetricOf,
  topic: ITopic,
  queues: { status: IQueue; cleanup: IQueue; deadLetters: IQueue },
): Alarm[] {
  const minute = { period: Duration.minutes(1) };
  const alarm = (
    id: string,
    source: IMetric,
    alarmDescription: string,
    options: Partial<CreateAlarmOptions> = {},
  ): Alarm => {
    const created = new Alarm(scope, `${id}Alarm`, {
      alarmName: alarmNameOf(scope, id),
      metric: source,
      alarmDescription,
      threshold: 1,
      evaluationPeriods: 1,
      treatMissingData: TreatMissingData.NOT_BREACHING,
      ...options,
    });
    created.addAlarmAction(new SnsAction(topic));
    return created;
  };
  const oldest = new MathExpression({
    expression: 'MAX([status, cleanup / 5])',
    usingMetrics: {
      status: queues.status.metricApproximateAgeOfOldestMessage(),
      cleanup: queues.cleanup.metricApproximateAgeOfOldestMessage(),
    },
    label: 'Age of the oldest message, in seconds for each minute of its interval',
    ...minute,
  });
  return [
    alarm(
      'Silent',
      metric('Ticks', minute),
      `The warden has not run for five minutes. Read the dispatch function's log, and run: ingress-warden doctor. ${runbook('silent')}`,
      {
        comparisonOperator: ComparisonOperator.LESS_THAN_THRESHOLD,
        evaluationPeriods: 5,
        treatMissingData: TreatMissingData.BREACHING,
      },
    ),
    alarm(
      'DeadLetters',
      queues.deadLetters.metricApproximateNumberOfMessagesVisible(minute),
      `Three runs crashed within an hour. Read the status and cleanup functions' logs. ${runbook('dead-letters')}`,
      { threshold: 3 },
    ),
    alarm(
      'Backlog',
      oldest,
      `Runs wait longer than their interval, and are dropped. Raise the concurrency. ${runbook('backlog')}`,
      { threshold: 60, evaluationPeriods: 5 },
    ),
    // These count findings as they are raised, not while they are open, so that an old one cannot hide a new one.
    ...ALARM_METRICS.map((name) => {
      const kinds = (Object.keys(KINDS) as FindingKind[]).filter((kind) => infoOf(kind).alarm === name);
      return alarm(
        name,
        metric(name, minute),
        `${MEANINGS[name]} See which with: ingress-warden status. ${runbook(...kinds)}`,
        { evaluationPeriods: 3, datapointsToAlarm: 1 },
      );
    }),
  ];
}
