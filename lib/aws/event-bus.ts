import { EventBridgeClient, PutEventsCommand } from '@aws-sdk/client-eventbridge';
import { chunk } from 'es-toolkit';
import type { Session } from './client.js';
import { connect } from './client.js';
/** Returns a function that puts events on the default bus, and throws if any was refused. */
export function connectEventBus(
  session: Session,
  envelope: { Source: string; DetailType: string },
): (details: object[]) => Promise<void> {
  const client = connect(EventBridgeClient, session);
  return async (details) => {
    for (const batch of chunk(details, 10)) {
      const sent = batch.map((detail) => ({ ...envelope, Detail: JSON.stringify(detail) }));
      const { Entries = [] } = await client.send(new PutEventsCommand({ Entries: sent }));
      const refused = Entries.find(({ ErrorCode }) => ErrorCode);
      if (refused) throw new Error(`EventBridge refused an event: ${refused.ErrorCode}`);
    }
  };
}
