import { Agent } from 'node:https';
import type { AwsCredentialIdentityProvider } from '@smithy/types';
import { collect } from '../util/collections.js';
import type { Limit } from '../util/deadline.js';
import { HOME_CALL_TIMEOUT, limitTo } from '../util/deadline.js';
import { SECOND } from '../util/time.js';
import { isTransient } from './errors.js';
import type { Tags } from './model.js';

export interface Session {
  region: string;
  credentials: AwsCredentialIdentityProvider;
}

/** Clients live for one run; their connections outlive them. */
const httpsAgent = new Agent({ keepAlive: true });

/** Short enough that a connection that is never accepted leaves time for another attempt. */
const connectionTimeout = 2 * SECOND;

type Handler<Input, Output> = (input: Input) => Promise<Output>;

/** The SDK retries, with its own backoff, any error that has this trait. */
const markTransient =
  <Input, Output>(next: Handler<Input, Output>): Handler<Input, Output> =>
  (input) =>
    next(input).catch((error: Error) => {
      throw isTransient(error) ? Object.assign(error, { $retryable: {} }) : error;
    });

interface Sender {
  middlewareStack: { add(middleware: typeof markTransient, options: { step: 'deserialize'; priority: 'high' }): void };
  send(command: never, options?: { abortSignal: AbortSignal }): Promise<unknown>;
}

interface ClientOptions extends Session {
  maxAttempts: number;
  requestHandler: { httpsAgent: Agent; connectionTimeout: number };
}

/**
 * Gives every call a deadline that covers its retries.
 * It is set on `send`, because paginators would share one signal among all their pages.
 */
export function limited<Client extends Sender>(client: Client, limit: Limit = limitTo(HOME_CALL_TIMEOUT)): Client {
  const send = client.send.bind(client);
  return Object.assign(client, { send: (command: never) => limit((abortSignal) => send(command, { abortSignal })) });
}

export function connect<Client extends Sender>(
  Type: new (options: ClientOptions) => Client,
  session: Session,
  limit?: Limit,
): Client {
  const client = new Type({ ...session, maxAttempts: 5, requestHandler: { httpsAgent, connectionTimeout } });
  client.middlewareStack.add(markTransient, { step: 'deserialize', priority: 'high' });
  return limited(client, limit);
}

export const toTags = (tags: { Key?: string; Value?: string }[] = []): Tags =>
  Object.fromEntries(tags.map(({ Key = '', Value = '' }) => [Key, Value]));

/** The SDK types every field as optional. A reply without one that we depend on must not pass for an empty value. */
export function required<T>(value: T | undefined, field: string): T {
  if (value === undefined) throw new Error(`AWS sent a reply without ${field}`);
  return value;
}

/** Every page's items. The SDK takes any 200 for a reply, and one without its list must not read as "nothing there". */
export const listed = <Field extends string, Page extends { [Name in Field]?: unknown[] }>(
  pages: AsyncIterable<Page>,
  field: Field,
): Promise<NonNullable<Page[Field]>[number][]> => collect(pages, (page) => required(page[field], field));
