import { fromTemporaryCredentials } from '@aws-sdk/credential-providers';
import { NodeHttpHandler } from '@smithy/node-http-handler';
import type { AwsCredentialIdentityProvider, HttpHandlerOptions, MiddlewareStack } from '@smithy/types';
import pTimeout from 'p-timeout';
import type { ClusterConfig } from '../config/model.js';
import { collect } from '../util/collections.js';
import type { WithTimeout } from '../util/deadline.js';
import { OWN_SERVICE_TIMEOUT, withTimeoutOf } from '../util/deadline.js';
import { allowSlowConnections } from '../util/sockets.js';
import { formatDuration, SECOND } from '../util/time.js';
import { isTransient } from './errors.js';
import type { Tags } from './model.js';

/** The credentials and region for AWS calls. */
export interface Session {
  region: string;
  credentials: AwsCredentialIdentityProvider;
}

allowSlowConnections();

const MAX_ATTEMPTS = 5;

/**
 * Shared, so that connections are reused although clients live for only one run. The timeouts are short enough to leave
 * time for a retry when a connection is never accepted or never answered.
 */
const requestHandler = new NodeHttpHandler({
  connectionTimeout: 2 * SECOND,
  requestTimeout: OWN_SERVICE_TIMEOUT / 2,
  throwOnRequestTimeout: true,
});

const CLIENT_OPTIONS = { maxAttempts: MAX_ATTEMPTS, requestHandler };

interface Command {
  middlewareStack: MiddlewareStack<object, object>;
}

type Send = (command: Command, options?: HttpHandlerOptions) => Promise<unknown>;

/** Sends one command. A thrown error names the API call and, after a timeout, the last error that was retried. */
async function sendWithTimeout(
  send: Send,
  command: Command,
  abortSignal: AbortSignal,
  duration: number,
): Promise<unknown> {
  let name = '';
  let lastError: Error | undefined;
  command.middlewareStack.add(
    (next, { commandName = '' }) => {
      name = commandName.replace(/Command$/, '');
      return (args) =>
        next(args).catch((error: Error) => {
          if (!abortSignal.aborted) lastError = error;
          // The SDK retries, with its own backoff, any error that has this trait.
          throw isTransient(error) ? Object.assign(error, { $retryable: {} }) : error;
        });
    },
    { step: 'deserialize', priority: 'high' },
  );
  return send(command, { abortSignal, requestTimeout: duration / 2 }).catch((error: Error) => {
    if (!abortSignal.aborted) throw Object.assign(error, { message: `${name}: ${error.message}` });
    const last = lastError ? `; its last error was ${lastError.name}: ${lastError.message}` : '';
    throw Object.assign(new Error(`${name} did not succeed within ${formatDuration(duration)}${last}`), {
      name: 'TimeoutError',
    });
  });
}

/**
 * Gives each call of a client one timeout that covers its retries, and each attempt half of that. This wraps `send`
 * because a paginator would share one abort signal among all its pages.
 */
export function withTimeouts<Client extends { send: unknown }>(
  client: Client,
  withTimeout: WithTimeout = withTimeoutOf(OWN_SERVICE_TIMEOUT),
): Client {
  const send = (client.send as Send).bind(client);
  const timed: Send = (command) => withTimeout((signal, duration) => sendWithTimeout(send, command, signal, duration));
  return Object.assign(client, { send: timed });
}

/** Returns an SDK client with a timeout on each call. The default timeout suits the warden's own AWS services. */
export const connect = <Client extends { send: unknown }>(
  Type: new (options: Session & typeof CLIENT_OPTIONS) => Client,
  session: Session,
  withTimeout?: WithTimeout,
): Client => withTimeouts(new Type({ ...session, ...CLIENT_OPTIONS }), withTimeout);

/**
 * Returns a session in a cluster's account and region. The cluster's role, if any, is assumed on first use and again
 * before the credentials expire.
 */
export function sessionFor(
  home: Session,
  { region, roleArn, externalId }: Pick<ClusterConfig, 'region' | 'roleArn' | 'externalId'>,
): Session {
  if (!roleArn) return { ...home, region };
  const assumeRole = fromTemporaryCredentials({
    masterCredentials: home.credentials,
    params: { RoleArn: roleArn, ExternalId: externalId, RoleSessionName: 'ingress-warden', DurationSeconds: 900 },
    // Our own account may not have enabled the cluster's region, if that is an opt-in one.
    clientConfig: { region: home.region, ...CLIENT_OPTIONS },
  });
  const limit = {
    milliseconds: OWN_SERVICE_TIMEOUT,
    message: `AssumeRole did not succeed within ${formatDuration(OWN_SERVICE_TIMEOUT)}`,
  };
  return { region, credentials: (properties) => pTimeout(assumeRole(properties), limit) };
}

export const toTags = (tags: { Key?: string; Value?: string }[] = []): Tags =>
  Object.fromEntries(tags.map(({ Key = '', Value = '' }) => [Key, Value]));

/**
 * Throws if a response lacks a field that we depend on. The SDK types every field as optional, and a missing field must
 * not be mistaken for an empty value.
 */
export function required<T>(value: T | undefined, field: string): T {
  if (value === undefined) throw new Error(`AWS sent a reply without ${field}`);
  return value;
}

/**
 * Collects the items of every page. Throws if a page lacks its list: the SDK accepts any HTTP 200 as a response, and a
 * malformed response must not be read as "no resources".
 */
export const collectPages = <Field extends string, Page extends { [Name in Field]?: unknown[] }>(
  pages: AsyncIterable<Page>,
  field: Field,
): Promise<NonNullable<Page[Field]>[number][]> => collect(pages, (page) => required(page[field], field));
