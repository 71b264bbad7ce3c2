import { SendMessageBatchCommand, SQSClient } from '@aws-sdk/client-sqs';
import { chunk } from 'es-toolkit';
import pMap from 'p-map';
import { connect, type Session } from './client.js';

/** Returns a function that sends as many messages as it can, and then throws if SQS refused any. */
export function connectQueue(session: Session, QueueUrl: string): (bodies: string[]) => Promise<void> {
  const client = connect(SQSClient, session);
  const sendBatch = async (batch: string[]): Promise<void> => {
    const Entries = batch.map((MessageBody, index) => ({ Id: String(index), MessageBody }));
    const { Failed = [] } = await client.send(new SendMessageBatchCommand({ QueueUrl, Entries }));
    if (Failed[0]) throw new Error(`SQS refused ${Failed.length} of ${batch.length} messages: ${Failed[0].Code}`);
  };
  return async (bodies) => {
    await pMap(chunk(bodies, 10), sendBatch, { concurrency: 8, stopOnError: false });
  };
}
