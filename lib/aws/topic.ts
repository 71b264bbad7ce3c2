import { PublishCommand, SNSClient } from '@aws-sdk/client-sns';
import { connect, type Session } from './client.js';

export interface Notification {
  subject: string;
  /** Indented JSON, for people and programs alike: SNS sends no attributes with a body for each protocol. */
  message: string;
  attributes: Record<string, string[]>;
}

export function connectTopic(session: Session, TopicArn: string): (notification: Notification) => Promise<void> {
  const client = connect(SNSClient, { ...session, region: TopicArn.split(':')[3] ?? session.region });
  return async ({ subject, message, attributes }) => {
    const MessageAttributes = Object.fromEntries(
      Object.entries(attributes).map(([name, values]) => [
        name,
        { DataType: 'String.Array', StringValue: JSON.stringify(values) },
      ]),
    );
    await client.send(new PublishCommand({ TopicArn, Subject: subject, Message: message, MessageAttributes }));
  };
}
