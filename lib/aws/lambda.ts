import { GetAccountSettingsCommand, InvokeCommand, LambdaClient } from '@aws-sdk/client-lambda';
import type { WithTimeout } from '../util/deadline.js';
import type { Session } from './client.js';
import { connect, required } from './client.js';

/** Invokes a Lambda function and returns its response. Throws if the function threw. */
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

/** Returns the concurrency that Lambda functions without reserved concurrency share in this account and region. */
export async function unreservedConcurrency(session: Session): Promise<number> {
  const { AccountLimit } = await connect(LambdaClient, session).send(new GetAccountSettingsCommand({}));
  return required(AccountLimit?.UnreservedConcurrentExecutions, 'UnreservedConcurrentExecutions');
}
