import { Duration, Names } from 'aws-cdk-lib';
import {
  Alarm,
  type CfnAlarm,
  ComparisonOperator,
  type CreateAlarmOptions,
  type IMetric,
  MathExpression,
  Metric,
  type MetricOptions,
  TreatMissingData,
} from 'aws-cdk-lib/aws-cloudwatch';
import { SnsAction } from 'aws-cdk-lib/aws-cloudwatch-actions';
import type { IRule } from 'aws-cdk-lib/aws-events';
import type { IFunction } from 'aws-cdk-lib/aws-lambda';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import type { Construct } from 'constructs';
import type { ReconcilerName } from '../config/timing.js';
import type { AlarmMetric } from '../findings/catalogue/entry.js';
import { ALARM_METRICS } from '../findings/catalogue/entry.js';
import type { FindingKind } from '../findings/catalogue/index.js';
import { CATALOGUE, entryOf } from '../findings/catalogue/index.js';
import type { MetricName } from '../findings/delivery/metrics.js';
import { DIMENSION, NAMESPACE, openMetricOf, PAGE_DIMENSIONS, PAGES_METRIC } from '../findings/delivery/metrics.js';
import type { Topics } from './messaging.js';

export type MetricOf = (name: MetricName, options?: MetricOptions) => Metric;

/** What the alarms watch, and the topics that they notify. */
export interface Watched {
  metric: MetricOf;
  prefix: string;
  topics: Topics;
  functions: Record<ReconcilerName | 'dispatch', IFunction>;
  runbookUrl: string;
}

interface AlarmDefinition extends Partial<CreateAlarmOptions> {
  metric: IMetric;
  meaning: string;
  /** The runbook entries that the alarm's description points to. */
  entries: string[];
}

const MEANINGS: Record<AlarmMetric, string> = {
  EntryPointsDown:
    'A load balancer or proxy that Ingresses or Gateways publish is down. Repair the link that the finding names.',
  InvalidParameters: 'A parameter is invalid, and its clusters are skipped. Correct the key that the finding names.',
  FailingClusters:
    'A cluster has had no complete run for too long. Restore the access or the network path that the finding names.',
  SickControllers:
    "An ingress controller has no working leader, or cannot apply any change. Take the finding's next step.",
  BlockedDeletions: 'A deletion is stuck or blocked. Remove the blocker that the finding names, or approve the stack.',
  NewLeaks: 'A load balancer has no owner. Wait for cleanup, approve its deletion, or tag it ingress-warden/keep.',
  BreakerTrips:
    'Too many stacks lost their owners at once, so none is deleted. Restore the owners, or approve each stack.',
};

const minute = { period: Duration.minutes(1) };

/** Long enough for a first deployment to finish and the schedule to fire once. */
const WARM_UP_MINUTES = 15;

export const alarmNameOf = (scope: Construct, id: string): string =>
  `${Names.uniqueResourceName(scope, { maxLength: 100 })}-${id}`;

function alarmsOnTheWarden({ metric, functions }: Watched): Record<string, AlarmDefinition> {
  const { status, cleanup, dispatch } = functions;
  return {
    Silent: {
      // CloudWatch looks further back for real data points before it counts a gap, so fill the gaps.
      metric: new MathExpression({
        expression: 'FILL(ticks, 0)',
        usingMetrics: { ticks: metric('Ticks') },
        label: 'Ticks',
        ...minute,
      }),
      meaning:
        "The warden has not run for five minutes. Read the dispatch function's log, and run: ingress-warden doctor.",
      entries: ['silent'],
      comparisonOperator: ComparisonOperator.LESS_THAN_THRESHOLD,
      evaluationPeriods: 5,
      treatMissingData: TreatMissingData.BREACHING,
    },
    DeadLetters: {
      metric: new MathExpression({
        expression: 'SUM([status, cleanup])',
        usingMetrics: { status: status.metricErrors(), cleanup: cleanup.metricErrors() },
        label: 'Runs that crashed',
        period: Duration.hours(1),
      }),
      meaning: "Three runs crashed within an hour. Read the status and cleanup functions' logs.",
      entries: ['dead-letters'],
      threshold: 3,
    },
    Backlog: {
      // A message is dropped as soon as it is too old, so the queue's age metric would never show a backlog.
      metric: metric('RunsDropped', minute),
      meaning: 'Runs wait longer than their interval, and are dropped. Raise the concurrency.',
      entries: ['backlog'],
      evaluationPeriods: 10,
      datapointsToAlarm: 5,
    },
    Throttled: {
      metric: new MathExpression({
        expression: 'SUM([dispatch, status, cleanup])',
        usingMetrics: {
          dispatch: dispatch.metricThrottles(),
          status: status.metricThrottles(),
          cleanup: cleanup.metricThrottles(),
        },
        label: 'Throttled runs',
        ...minute,
      }),
      meaning: "Lambda throttles the warden's functions. Raise the account's limit; ingress-warden doctor checks it.",
      entries: ['throttled'],
      evaluationPeriods: 10,
      datapointsToAlarm: 3,
    },
    FailingNotifications: {
      metric: metric('NotificationFailures', { period: Duration.minutes(5) }),
      meaning:
        "Findings cannot be published, so nobody is notified. Check the topics' policies, their KMS key and the route to EventBridge.",
      entries: ['failing-notifications'],
      evaluationPeriods: 3,
      datapointsToAlarm: 2,
    },
  };
}

function alarmOnFindings(name: AlarmMetric, metric: MetricOf): AlarmDefinition {
  const about = {
    meaning: `${MEANINGS[name]} For details, run: ingress-warden status.`,
    entries:
      name === 'BreakerTrips'
        ? ['leak-held']
        : (Object.keys(CATALOGUE) as FindingKind[]).filter((kind) => entryOf(kind).alarm === name),
  };
  if (name === 'NewLeaks')
    return { ...about, metric: metric(name, minute), evaluationPeriods: 3, datapointsToAlarm: 1 };
  // Missing data only means that the schedule did not run, so the alarm keeps its state.
  return {
    ...about,
    metric: metric(openMetricOf(name), { ...minute, statistic: 'Maximum' }),
    treatMissingData: TreatMissingData.IGNORE,
  };
}

/** Each page is a separate CloudWatch contributor, which alarms and clears independently of the others. */
function alarmOnPages(prefix: string): AlarmDefinition {
  const keys = Object.keys(PAGE_DIMENSIONS)
    .map((name) => `"${name}"`)
    .join(', ');
  const series = `SCHEMA("${NAMESPACE}", "${DIMENSION}", ${keys}) WHERE "${DIMENSION}" = '${prefix}'`;
  return {
    metric: new MathExpression({
      expression: `SELECT MAX("${PAGES_METRIC}") FROM ${series} GROUP BY ${keys} ORDER BY MAX() DESC`,
      ...minute,
    }),
    meaning: 'A finding pages. The contributor names its cluster and kind. See it with: ingress-warden status.',
    entries: ['the entry of that kind'],
    // Three periods, so that one late run of the schedule does not resolve every page and reopen it.
    evaluationPeriods: 3,
    datapointsToAlarm: 1,
  };
}

function addAlarm(
  scope: Construct,
  id: string,
  { meaning, entries, ...options }: AlarmDefinition,
  { runbookUrl, topics }: { runbookUrl: string; topics: ITopic[] },
): Alarm {
  const alarm = new Alarm(scope, `${id}Alarm`, {
    alarmName: alarmNameOf(scope, id),
    alarmDescription: `${meaning} Runbook: ${runbookUrl} (see ${entries.join(', ')})`,
    threshold: 1,
    evaluationPeriods: 1,
    treatMissingData: TreatMissingData.NOT_BREACHING,
    ...options,
  });
  const actions = topics.map((target) => new SnsAction(target));
  alarm.addAlarmAction(...actions);
  alarm.addOkAction(...actions);
  return alarm;
}

/** Goes to every topic, and not to PagerDuty, which is what cannot be reached. */
export function addUndeliveredPagesAlarm(scope: Construct, rules: IRule[], { topics, runbookUrl }: Watched): Alarm {
  const failures = rules.map(
    ({ ruleName: RuleName }, index) =>
      [
        `rule${index}`,
        new Metric({
          namespace: 'AWS/Events',
          metricName: 'FailedInvocations',
          dimensionsMap: { RuleName },
          statistic: 'Sum',
        }),
      ] as const,
  );
  const definition = {
    metric: new MathExpression({
      expression: `SUM([${failures.map(([id]) => id).join(', ')}])`,
      usingMetrics: Object.fromEntries(failures),
      label: 'Pages that were not delivered',
      period: Duration.minutes(5),
    }),
    meaning:
      'PagerDuty refused a page or did not answer, so nobody may have been paged. For what is open, run: ingress-warden status.',
    entries: ['undelivered-pages'],
    // Longer than the time between two repeats of a resolve, so that a wrong key does not make the alarm flap.
    evaluationPeriods: 8,
    datapointsToAlarm: 1,
  };
  return addAlarm(scope, 'UndeliveredPages', definition, {
    runbookUrl,
    topics: [topics.topic, topics.peopleTopic, topics.pagesTopic],
  });
}

/** The alarms on findings do not notify the people topic, because each finding already sends its own message there. */
export function addAlarms(scope: Construct, watched: Watched): { all: Alarm[]; onTheWarden: Alarm[] } {
  const { topic, peopleTopic, pagesTopic } = watched.topics;
  function add(id: string, definition: AlarmDefinition, topics: ITopic[]): Alarm {
    const alarm = addAlarm(scope, id, definition, { runbookUrl: watched.runbookUrl, topics });
    if (id === 'Silent')
      (alarm.node.defaultChild as CfnAlarm).warmUpConfiguration = {
        warmUpPeriodDurationInMinutes: WARM_UP_MINUTES,
        // The filled gaps count as data, which would end the warm-up at once.
        onlyStartEvaluatingAfterWarmUpPeriodEnds: true,
      };
    return alarm;
  }
  const onTheWarden = Object.entries(alarmsOnTheWarden(watched)).map(([id, definition]) =>
    add(id, definition, [topic, peopleTopic, pagesTopic]),
  );
  const onFindings = ALARM_METRICS.map((name) => add(name, alarmOnFindings(name, watched.metric), [topic]));
  return {
    onTheWarden,
    all: [...onTheWarden, ...onFindings, add('Pages', alarmOnPages(watched.prefix), [pagesTopic])],
  };
}
