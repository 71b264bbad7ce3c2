import { PublishCommand, paginateListSubscriptionsByTopic, SNSClient } from '@aws-sdk/client-sns';
import { parse as parseArn } from '@aws-sdk/util-arn-parser';
import { collectPages, connect, type Session } from './client.js';

export interface Notification {
  subject: string;
  message: string;
  /** A separate body for e-mail subscribers. When this is set, SNS sends no message attributes. */
  email?: string;
  attributes?: Record<string, string[]>;
}

export function connectTopic(session: Session, TopicArn: string): (notification: Notification) => Promise<void> {
  const client = connect(SNSClient, { ...session, region: parseArn(TopicArn).region });
  return async ({ subject, message, email, attributes = {} }) => {
    const MessageAttributes = Object.fromEntries(
      Object.entries(attributes).map(([name, values]) => [
        name,
        { DataType: 'String.Array', StringValue: JSON.stringify(values) },
      ]),
    );
    const body =
      email === undefined
        ? { Message: message, MessageAttributes }
        : { Message: JSON.stringify({ default: message, email }), MessageStructure: 'json' };
    await client.send(new PublishCommand({ TopicArn, Subject: subject, ...body }));
  };
}

/** Counts a topic's subscriptions. A subscription that SNS has suspended counts as pending. */
export async function countSubscriptions(
  session: Session,
  TopicArn: string,
): Promise<{ confirmed: number; pending: number }> {
  const client = connect(SNSClient, { ...session, region: parseArn(TopicArn).region });
  const all = await collectPages(paginateListSubscriptionsByTopic({ client }, { TopicArn }), 'Subscriptions');
  const confirmed = all.filter(({ SubscriptionArn }) => SubscriptionArn?.startsWith('arn:')).length;
  return { confirmed, pending: all.length - confirmed };
}
