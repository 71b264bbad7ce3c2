import { Aws, Duration } from 'aws-cdk-lib';
import { PolicyStatement, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { type ITopic, Topic } from 'aws-cdk-lib/aws-sns';
import { EmailSubscription } from 'aws-cdk-lib/aws-sns-subscriptions';
import { type IQueue, Queue, QueueEncryption, type QueueProps } from 'aws-cdk-lib/aws-sqs';
import type { Construct } from 'constructs';
import type { ReconcilerName } from '../config/timing.js';
import { leaseLength } from '../config/timing.js';
import { acknowledge } from './permissions.js';
import type { IngressWardenProps } from './props.js';

const securedBy = ({ encryptionKey }: IngressWardenProps): QueueProps => ({
  enforceSSL: true,
  encryption: encryptionKey ? QueueEncryption.KMS : QueueEncryption.SQS_MANAGED,
  encryptionMasterKey: encryptionKey,
});

/** The queue in which EventBridge leaves each page that it could not deliver, with the reason. */
export function addUndeliveredPagesQueue(scope: Construct, props: IngressWardenProps): IQueue {
  const queue = new Queue(scope, 'UndeliveredPages', { ...securedBy(props), retentionPeriod: Duration.days(14) });
  acknowledge(queue, 'SQS3', 'This is a dead-letter queue.');
  props.encryptionKey?.addToResourcePolicy(
    new PolicyStatement({
      principals: [new ServicePrincipal('events.amazonaws.com')],
      actions: ['kms:Decrypt', 'kms:GenerateDataKey*'],
      resources: ['*'],
      conditions: { StringEquals: { 'aws:SourceAccount': Aws.ACCOUNT_ID } },
    }),
  );
  return queue;
}

export function addQueues(scope: Construct, props: IngressWardenProps): Record<ReconcilerName, IQueue> {
  function queue(id: string, reconciler: ReconcilerName): Queue {
    const created = new Queue(scope, id, {
      ...securedBy(props),
      // Six times the function's timeout, as Lambda recommends, so that it can retry a throttled run. A redelivered
      // message is too old to run, and is logged.
      visibilityTimeout: Duration.millis(6 * leaseLength(reconciler)),
      retentionPeriod: Duration.hours(1),
    });
    acknowledge(created, 'SQS3', 'The next tick replaces a message whose run failed, so none is worth keeping.');
    return created;
  }
  return { status: queue('StatusQueue', 'status'), cleanup: queue('CleanupQueue', 'cleanup') };
}

function newTopic(scope: Construct, id: string, { encryptionKey }: IngressWardenProps): Topic {
  const topic = new Topic(scope, id, {
    displayName: 'ingress-warden',
    enforceSSL: true,
    masterKey: encryptionKey,
  });
  // A topic policy replaces the default policy, which allowed alarms to publish. So allow that again.
  const alarms = {
    principals: [new ServicePrincipal('cloudwatch.amazonaws.com')],
    conditions: { StringEquals: { 'aws:SourceAccount': Aws.ACCOUNT_ID } },
  };
  topic.addToResourcePolicy(new PolicyStatement({ ...alarms, actions: ['sns:Publish'], resources: [topic.topicArn] }));
  encryptionKey?.addToResourcePolicy(
    new PolicyStatement({ ...alarms, actions: ['kms:Decrypt', 'kms:GenerateDataKey*'], resources: ['*'] }),
  );
  if (!encryptionKey)
    acknowledge(
      topic,
      'SNS2',
      'CloudWatch cannot publish to a topic under the AWS managed key. Set encryptionKey to encrypt it.',
    );
  return topic;
}

export interface Topics {
  topic: ITopic;
  peopleTopic: ITopic;
  pagesTopic: ITopic;
}

export function addTopics(scope: Construct, props: IngressWardenProps): Topics {
  const topic = props.topic ?? newTopic(scope, 'Topic', props);
  const peopleTopic = newTopic(scope, 'PeopleTopic', props);
  for (const email of props.emails ?? []) topic.addSubscription(new EmailSubscription(email));
  for (const email of props.peopleEmails ?? []) peopleTopic.addSubscription(new EmailSubscription(email));
  return { topic, peopleTopic, pagesTopic: newTopic(scope, 'PagesTopic', props) };
}
