import { fromTemporaryCredentials } from '@aws-sdk/credential-providers';
import { NodeHttpHandler } from '@smithy/node-http-handler';
import {
  type AwsCredentialIdentityProvider,
  type DeserializeMiddleware,
  type FinalizeRequestMiddleware,
  type HandlerExecutionContext,
  type InitializeMiddleware,
  type MiddlewareStack,
  type Pluggable,
  SMITHY_CONTEXT_KEY,
} from '@smithy/types';
import type { ClusterConfig } from '../config/model.js';
import { collect } from '../util/collections.js';
import type { WithTimeout } from '../util/deadline.js';
import { HOME_CALL_TIMEOUT, timeoutOf } from '../util/deadline.js';
import { formatDuration, SECOND } from '../util/time.js';
import { isTransient } from './errors.js';
import type { Tags } from './model.js';

/** Who calls AWS, and in which region. */
export interface Session {
  region: string;
  credentials: AwsCredentialIdentityProvider;
}

const MAX_ATTEMPTS = 5;

/**
 * Clients live for one run; their connections outlive them. The timeout is short enough that a connection that is
 * never accepted leaves time for another attempt.
 */
const handler = new NodeHttpHandler({ connectionTimeout: 2 * SECOND });

/** The SDK retries, with its own backoff, any error that has this trait. */
const markTransient: DeserializeMiddleware<object, object> = (next) => (args) =>
  next(args).catch((error: Error) => {
    throw isTransient(error) ? Object.assign(error, { $retryable: {} }) : error;
  });

/** One call under way. The middlewares find it by the context that the SDK gives them all. */
interface Call {
  signal: AbortSignal;
  duration: number;
  attemptSignal?: AbortSignal;
  lastError?: Error;
}

/** "Request aborted" would hide both the call and the throttling that used up its time. */
function namedError(
  error: Error,
  { commandName = '' }: HandlerExecutionContext,
  { signal, duration, lastError }: Call,
): Error {
  const name = commandName.replace(/Command$/, '');
  if (!signal.aborted) return Object.assign(error, { message: `${name}: ${error.message}` });
  const last = lastError ? `; its last error was ${lastError.name}: ${lastError.message}` : '';
  return Object.assign(new Error(`${name} did not succeed within ${formatDuration(duration)}${last}`), {
    name: 'TimeoutError',
  });
}

/**
 * Gives every call one timeout that covers its retries, and each attempt half of that. The SDK takes an abort signal
 * only from the caller of `send`, and paginators would share that one among all their pages. So middlewares make them.
 */
function timeoutPlugin(withTimeout: WithTimeout): Pluggable<object, object> {
  const calls = new WeakMap<HandlerExecutionContext, Call>();
  const startTimeout: InitializeMiddleware<object, object> = (next, context) => (args) =>
    withTimeout((signal, duration) => {
      const call = { signal, duration };
      calls.set(context, call);
      // The SDK's retry loop looks for the signal here.
      context[SMITHY_CONTEXT_KEY] = { ...context[SMITHY_CONTEXT_KEY], abortSignal: signal };
      return next(args).catch((error: Error) => {
        throw namedError(error, context, call);
      });
    });
  const startAttempt: FinalizeRequestMiddleware<object, object> = (next, context) => (args) => {
    const call = required(calls.get(context), 'its call');
    return timeoutOf(
      call.duration / 2,
      call.signal,
    )((signal) => {
      call.attemptSignal = signal;
      return next(args).catch((error: Error) => {
        if (call.signal.aborted) throw error;
        // The SDK tries again after an error of this name.
        call.lastError = signal.aborted ? Object.assign(new Error('no answer came'), { name: 'TimeoutError' }) : error;
        throw call.lastError;
      });
    });
  };
  const sendWithSignal: DeserializeMiddleware<object, object> = (_next, context) => (args) =>
    handler.handle(args.request as Parameters<NodeHttpHandler['handle']>[0], {
      abortSignal: calls.get(context)?.attemptSignal,
    });
  return {
    // `override`, because the AssumeRole provider applies its plugins again at each refresh.
    applyToStack(stack) {
      stack.add(startTimeout, { name: 'startTimeout', step: 'initialize', override: true });
      stack.add(startAttempt, { name: 'startAttempt', step: 'finalizeRequest', priority: 'low', override: true });
      stack.add(markTransient, { name: 'markTransient', step: 'deserialize', priority: 'high', override: true });
      stack.add(sendWithSignal, { name: 'sendWithSignal', step: 'deserialize', priority: 'low', override: true });
    },
  };
}

/** An SDK client whose calls each have a timeout. The default suits the warden's own services. */
export function connect<Client extends { middlewareStack: object }>(
  Type: new (options: Session & { maxAttempts: number }) => Client,
  session: Session,
  withTimeout: WithTimeout = timeoutOf(HOME_CALL_TIMEOUT),
): Client {
  const client = new Type({ ...session, maxAttempts: MAX_ATTEMPTS });
  (client.middlewareStack as MiddlewareStack<object, object>).use(timeoutPlugin(withTimeout));
  return client;
}

/** A session in a cluster's account and region. Its role, if any, is assumed on first use and again before it expires. */
export function sessionFor(
  home: Session,
  { region, roleArn, externalId }: Pick<ClusterConfig, 'region' | 'roleArn' | 'externalId'>,
): Session {
  if (!roleArn) return { ...home, region };
  const credentials = fromTemporaryCredentials({
    masterCredentials: home.credentials,
    params: { RoleArn: roleArn, ExternalId: externalId, RoleSessionName: 'ingress-warden', DurationSeconds: 900 },
    // Our own account may not have enabled the cluster's region, if that is an opt-in one.
    clientConfig: { region: home.region, maxAttempts: MAX_ATTEMPTS },
    clientPlugins: [timeoutPlugin(timeoutOf(HOME_CALL_TIMEOUT))],
  });
  return { region, credentials };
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
