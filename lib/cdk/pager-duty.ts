import { Duration } from 'aws-cdk-lib';
import type { EventPattern } from 'aws-cdk-lib/aws-events';
import {
  ApiDestination,
  Authorization,
  Connection,
  EventField,
  HttpParameter,
  Rule,
  RuleTargetInput,
} from 'aws-cdk-lib/aws-events';
import { ApiDestination as DestinationTarget } from 'aws-cdk-lib/aws-events-targets';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import type { Construct } from 'constructs';
import { MAX_EVENT_AGE, REQUESTS_PER_SECOND } from '../findings/delivery/incidents.js';
import { PAGE_EVENT_SOURCE, pageEventTypeOf } from '../findings/delivery/page-event.js';
import type { PagerDutyProps } from './props.js';

interface Delivery {
  prefix: string;
  /** The names of the alarms about the warden itself. */
  alarmNames: string[];
  deadLetterQueue: IQueue;
}

/** Nothing repeats an alarm's event, so EventBridge tries it for longer than a finding's. */
const MAX_ALARM_EVENT_AGE = Duration.hours(1);

/**
 * Adds the rules that call PagerDuty, and returns them. EventBridge delivers, retries and holds the integration key.
 * The warden's functions never see the key.
 */
export function addPagerDuty(
  scope: Construct,
  { secret, url = 'https://events.pagerduty.com/v2/enqueue' }: PagerDutyProps,
  { prefix, alarmNames, deadLetterQueue }: Delivery,
): Rule[] {
  const connection = new Connection(scope, 'PagerDutyConnection', {
    // EventBridge requires an authorization on a connection, although PagerDuty reads the key from the body.
    authorization: Authorization.apiKey('x-routing-key', secret.secretValue),
    bodyParameters: { routing_key: HttpParameter.fromSecret(secret.secretValue) },
  });
  const destination = new ApiDestination(scope, 'PagerDuty', {
    connection,
    endpoint: url,
    rateLimitPerSecond: REQUESTS_PER_SECOND,
  });
  const send = (id: string, eventPattern: EventPattern, maxEventAge: Duration, ...inputs: RuleTargetInput[]): Rule =>
    new Rule(scope, id, {
      eventPattern,
      targets: inputs.map((event) => new DestinationTarget(destination, { event, maxEventAge, deadLetterQueue })),
    });

  // Alarm events come from CloudWatch, so they page even when the warden itself is down.
  const alarms = (detail: object): EventPattern => ({
    source: ['aws.cloudwatch'],
    detailType: ['CloudWatch Alarm State Change'],
    detail: { alarmName: alarmNames, ...detail },
  });
  const name = EventField.fromPath('$.detail.alarmName');
  const alarmKey = `${EventField.account}/${EventField.region}/${name}`;
  const occurrenceKey = (state: string): string => `${alarmKey}/${EventField.fromPath(`$.detail.${state}.timestamp`)}`;
  const payload = {
    summary: `ingress-warden itself needs attention: ${name}`,
    source: `${EventField.account}/${EventField.region}`,
    severity: 'critical',
    custom_details: {
      next: EventField.fromPath('$.detail.configuration.description'),
      impact: 'warden',
      account: EventField.account,
      region: EventField.region,
    },
  };
  const request = (event_action: string, dedup_key: string): RuleTargetInput =>
    RuleTargetInput.fromObject({ event_action, dedup_key, client: 'ingress-warden', payload });

  return [
    send(
      'PageFindings',
      { source: [PAGE_EVENT_SOURCE], detailType: [pageEventTypeOf(prefix)] },
      Duration.millis(MAX_EVENT_AGE),
      RuleTargetInput.fromEventPath('$.detail'),
    ),
    send(
      'PageAlarms',
      alarms({ state: { value: ['ALARM'] } }),
      MAX_ALARM_EVENT_AGE,
      request('trigger', occurrenceKey('state')),
    ),
    send(
      'ResolveAlarms',
      alarms({ previousState: { value: ['ALARM'] } }),
      MAX_ALARM_EVENT_AGE,
      request('resolve', occurrenceKey('previousState')),
      // An incident that release 0.2.0 opened has the alarm's name as its key.
      request('resolve', alarmKey),
    ),
  ];
}
