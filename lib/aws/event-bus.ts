import { EventBridgeClient, PutEventsCommand } from '@aws-sdk/client-eventbridge';
import { batchesOf } from '../util/collections.js';
import type { Session } from './client.js';
import { connect } from './client.js';
/** Returns a function that puts events on the default bus, and throws if any was refused. */
export function connectEventBus(
  session: Session,
  envelope: { Source: string; DetailType: string },
): (details: object[]) => Promise<void> {
  const client = connect(EventBridgeClient, session);
  return async (details) => {
    const entries = details.map((detail) => ({ ...envelope, Detail: JSON.stringify(detail) }));
    for (const sent of batchesOf(entries, { items: 10, bytes: 256_000 })) {
      const { Entries = [] } = await client.send(new PutEventsCommand({ Entries: sent }));
      const refused = Entries.find(({ ErrorCode }) => ErrorCode);
      if (refused) throw new Error(`EventBridge refused an event: ${refused.ErrorCode}`);
    }
  };
}
