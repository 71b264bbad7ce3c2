import { Aws } from 'aws-cdk-lib';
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
import type { IRole } from 'aws-cdk-lib/aws-iam';
import { PolicyStatement } from 'aws-cdk-lib/aws-iam';
import type { Construct } from 'constructs';
import { PAGE_EVENT_SOURCE, pageEventTypeOf } from '../findings/delivery/pager-duty.js';
import type { PagerDutyProps } from './props.js';

/** What sends events to PagerDuty: the warden's role for findings, and CloudWatch for alarms. */
interface Sources {
  prefix: string;
  role: IRole;
  /** The names of the alarms about the warden itself. */
  alarmNames: string[];
}

/** EventBridge delivers, retries and holds the integration key. The warden's functions never see the key. */
export function addPagerDuty(
  scope: Construct,
  { secret, url = 'https://events.pagerduty.com/v2/enqueue' }: PagerDutyProps,
  { prefix, role, alarmNames }: Sources,
): void {
  const connection = new Connection(scope, 'PagerDutyConnection', {
    // EventBridge requires an authorization on a connection, although PagerDuty reads the key from the body.
    authorization: Authorization.apiKey('x-routing-key', secret.secretValue),
    bodyParameters: { routing_key: HttpParameter.fromSecret(secret.secretValue) },
  });
  const destination = new ApiDestination(scope, 'PagerDuty', { connection, endpoint: url, rateLimitPerSecond: 2 });
  const send = (id: string, eventPattern: EventPattern, event: RuleTargetInput): Rule =>
    new Rule(scope, id, { eventPattern, targets: [new DestinationTarget(destination, { event })] });

  send(
    'PageFindings',
    { source: [PAGE_EVENT_SOURCE], detailType: [pageEventTypeOf(prefix)] },
    RuleTargetInput.fromEventPath('$.detail'),
  );
  role.addToPrincipalPolicy(
    new PolicyStatement({
      actions: ['events:PutEvents'],
      resources: [`arn:${Aws.PARTITION}:events:${Aws.REGION}:${Aws.ACCOUNT_ID}:event-bus/default`],
      conditions: { 'ForAllValues:StringEquals': { 'events:source': PAGE_EVENT_SOURCE } },
    }),
  );

  // Alarm events come from CloudWatch, so they page even when the warden itself is down.
  const alarms = (detail: object): EventPattern => ({
    source: ['aws.cloudwatch'],
    detailType: ['CloudWatch Alarm State Change'],
    detail: { alarmName: alarmNames, ...detail },
  });
  const name = EventField.fromPath('$.detail.alarmName');
  const dedup_key = `${EventField.account}/${EventField.region}/${name}`;
  const payload = {
    summary: `ingress-warden itself needs attention: ${name}`,
    source: `${EventField.account}/${EventField.region}`,
    severity: 'critical',
    custom_details: { next: EventField.fromPath('$.detail.configuration.description') },
  };
  send(
    'PageAlarms',
    alarms({ state: { value: ['ALARM'] } }),
    RuleTargetInput.fromObject({ event_action: 'trigger', dedup_key, client: 'ingress-warden', payload }),
  );
  send(
    'ResolveAlarms',
    alarms({ state: { value: ['OK'] } }),
    RuleTargetInput.fromObject({ event_action: 'resolve', dedup_key }),
  );
}
