import { GetAccountSettingsCommand, InvokeCommand, LambdaClient } from '@aws-sdk/client-lambda';
import type { WithTimeout } from '../util/deadline.js';
import type { Session } from './client.js';
import { connect, required } from './client.js';

/** Invokes a function and returns its reply. Throws if the function did. */
export async function invokeFunction(
  session: Session,
  FunctionName: string,
  event: unknown,
  withTimeout: WithTimeout,
): Promise<unknown> {
  const { Payload, FunctionError } = await connect(LambdaClient, session, withTimeout).send(
    new InvokeCommand({ FunctionName, Payload: JSON.stringify(event) }),
  );
  const text = Payload?.transformToString() ?? '';
  if (FunctionError) throw new Error(text.slice(0, 300));
  return JSON.parse(text);
}

/** How many runs at a time the functions without a reservation may have, in this account and region. */
export async function unreservedConcurrency(session: Session): Promise<number> {
  const { AccountLimit } = await connect(LambdaClient, session).send(new GetAccountSettingsCommand({}));
  return required(AccountLimit?.UnreservedConcurrentExecutions, 'UnreservedConcurrentExecutions');
}
