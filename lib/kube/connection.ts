import { Agent } from 'node:https';
import { createSecureContext } from 'node:tls';
import {
  type ApiConstructor,
  ApiException,
  type ApiType,
  type ConfigurationOptions,
  FetchError,
  KubeConfig,
  type KubernetesObject,
  Observable,
  type ObservableMiddleware,
  type V1Status,
} from '@kubernetes/client-node';
import { collect } from '../util/collections.js';
import type { Deadline } from '../util/deadline.js';
import { allowSlowConnections } from '../util/sockets.js';
import type { Clock } from '../util/time.js';
import { SECOND } from '../util/time.js';
import type { CallOptions } from './clients.js';
import { isBudgetRefusal, KubeError, unlessStatus } from './errors.js';
import type { KubeContext } from './kubeconfig.js';
import { FIELD_MANAGER } from './model.js';

/** The first page is small, and shows how large the objects are. `nextPageSize` sizes the later pages. */
const PAGE_SIZES = { first: 50, least: 10, most: 500 };
const PAGE_BYTES = 4_000_000;
const MAX_ATTEMPTS = 4;

/** An EKS endpoint. `token` is called before every request. */
interface EksEndpoint {
  server: string;
  certificate: string;
  token(): Promise<string>;
}

export type ConnectionOptions = (EksEndpoint | KubeContext) & { deadline: Deadline; clock: Clock };

function kubeConfigFor({ server, token }: EksEndpoint): KubeConfig {
  const kubeConfig = new KubeConfig();
  kubeConfig.loadFromClusterAndUser({ name: 'eks', server, skipTLSVerify: false }, { name: 'iam' });
  kubeConfig.addAuthenticator({
    isAuthProvider: () => true,
    async applyAuthentication(_user, request) {
      request.headers = { Authorization: `Bearer ${await token()}` };
    },
  });
  return kubeConfig;
}

/** A call to a typed API class. The call must pass `options` on, since they carry the agent and the abort signal. */
export type ApiCall<T> = (options: ConfigurationOptions) => Promise<T>;

/** The destination, credentials and abort signal for one attempt of `callDirectly`. */
export interface DirectCall {
  host: string;
  port: string;
  agent?: Agent;
  token: string;
  signal: AbortSignal;
}

/** The typed classes rename `continue`; CustomObjectsApi returns the JSON as it is. */
interface Page<T> {
  items: T[];
  metadata?: { _continue?: string; continue?: string };
}

export type ListCall<T> = (
  page: { limit: number; _continue?: string },
  options: ConfigurationOptions,
) => Promise<Page<T>>;

/**
 * Returns a page size that bounds memory use, since parsing a page takes several times its size. Annotations are what
 * makes an object large, so only they are measured.
 */
function nextPageSize(items: unknown[]): number {
  const values = (items as KubernetesObject[]).flatMap(({ metadata }) => Object.values(metadata?.annotations ?? {}));
  const bytes = values.reduce((sum, { length }) => sum + length, 1);
  return Math.max(
    PAGE_SIZES.least,
    Math.min(PAGE_SIZES.most, Math.floor((PAGE_BYTES * Math.max(items.length, 1)) / bytes)),
  );
}

/**
 * Returns the message of an API error. An overloaded API server, or a proxy in front of it, responds in plain text. The
 * client drops the body of a 401, hence the default.
 */
function reasonIn({ body = 'Unauthorized' }: ApiException<string | undefined>): string {
  try {
    const { message = body, details } = JSON.parse(body) as V1Status;
    // Only this cause names the PodDisruptionBudget that refused an eviction.
    const budgets = (details?.causes ?? []).filter(({ reason }) => reason === 'DisruptionBudget');
    return [message, ...budgets.map((cause) => cause.message)].join(' ').slice(0, 1000);
  } catch {
    return body.trim().slice(0, 200);
  }
}

/** Calls one API server over keep-alive connections, with a timeout on each call. Failures become KubeErrors. */
export class KubeConnection {
  private readonly kubeConfig: KubeConfig;
  /** Not set for a kubeconfig context, whose certificates and proxy the client library has to apply itself. */
  private readonly agent?: Agent;
  private url?: URL;

  constructor(private readonly options: ConnectionOptions) {
    allowSlowConnections();
    this.kubeConfig = 'kubeConfig' in options ? options.kubeConfig : kubeConfigFor(options);
    // Given as `ca`, the certificate would be parsed for every connection and compared for every request.
    if ('certificate' in options)
      this.agent = new Agent({ keepAlive: true, secureContext: createSecureContext({ ca: options.certificate }) });
  }

  api<Api extends ApiType>(Type: ApiConstructor<Api>): Api {
    return this.kubeConfig.makeApiClient(Type);
  }

  /** `operation` names the call in errors, in RBAC's words: "patch ingresses/status". */
  call<T>(operation: string, apiCall: ApiCall<T>, options?: CallOptions): Promise<T> {
    return this.attempt(operation, (signal) => this.send(operation, apiCall, signal), options);
  }

  /** Like `call`, for a request made with node:https. `send` throws an ApiException on an error response. */
  callDirectly(operation: string, send: (call: DirectCall) => Promise<void>): Promise<void> {
    const { options, agent } = this;
    if (!('token' in options)) throw new Error(`${operation} cannot be sent through a kubeconfig context`);
    this.url ??= new URL(options.server);
    const { hostname: host, port } = this.url;
    return this.attempt(operation, async (signal) => send({ host, port, agent, token: await options.token(), signal }));
  }

  private async attempt<T>(
    operation: string,
    send: (signal: AbortSignal) => Promise<T>,
    { timeout }: CallOptions = {},
  ): Promise<T> {
    const { deadline, clock } = this.options;
    const { waitWhenThrottled, callTime } = deadline.limits;
    const withTimeout = timeout ? deadline.withTimeoutUpTo(timeout) : deadline.withTimeout;
    for (let attempt = 1; ; attempt++) {
      try {
        return await withTimeout((signal) =>
          send(signal).catch((error: unknown) => {
            throw signal.aborted ? new KubeError(operation, undefined, `timed out on ${this.options.server}`) : error;
          }),
        );
      } catch (error) {
        if (!(error instanceof ApiException)) throw error;
        const wait = (Number(error.headers['retry-after']) || 1) * SECOND;
        const isThrottled = error.code === 429 && !isBudgetRefusal(reasonIn(error));
        const shouldRetry = isThrottled && waitWhenThrottled && attempt < MAX_ATTEMPTS && wait <= callTime;
        if (!shouldRetry) throw new KubeError(operation, error.code, reasonIn(error));
        await clock.sleep(wait);
      }
    }
  }

  /** Lists a resource page by page. Sends no resourceVersion, so the pages form one current snapshot. */
  async *pages<Raw, T>(resource: string, listCall: ListCall<Raw>, decode: (raw: Raw) => T): AsyncGenerator<T[]> {
    let _continue: string | undefined;
    let limit = PAGE_SIZES.first;
    do {
      const page = await this.call(`list ${resource}`, (options) => listCall({ limit, _continue }, options));
      // A malformed response must throw: treated as an empty list, it would mean "no owners".
      if (!Array.isArray(page.items)) throw new Error(`list ${resource}: the reply is not a list`);
      limit = nextPageSize(page.items);
      yield page.items.map(decode);
      _continue = page.metadata?._continue || page.metadata?.continue;
    } while (_continue);
  }

  list<Raw, T>(resource: string, listCall: ListCall<Raw>, decode: (raw: Raw) => T): Promise<T[]> {
    return collect(this.pages(resource, listCall, decode), (page) => page);
  }

  /** Undefined if there is no such object. */
  get<Raw, T>(resource: string, apiCall: ApiCall<Raw>, decode: (raw: Raw) => T): Promise<T | undefined> {
    return unlessStatus(this.call(`get ${resource}`, apiCall).then(decode), 404);
  }

  close(): void {
    this.agent?.destroy();
  }

  private async send<T>(operation: string, apiCall: ApiCall<T>, signal: AbortSignal): Promise<T> {
    // By default, the client sets no timeout and opens a new TLS connection for every request.
    const useAgentAndSignal: ObservableMiddleware = {
      pre: (request) => {
        if (this.agent) request.setAgent(this.agent);
        request.setSignal(signal);
        request.setHeaderParam('User-Agent', FIELD_MANAGER);
        return new Observable(Promise.resolve(request));
      },
      post: (response) => new Observable(Promise.resolve(response)),
    };
    try {
      return await apiCall({ middleware: [useAgentAndSignal] });
    } catch (error) {
      throw error instanceof FetchError ? new KubeError(operation, undefined, error.message) : error;
    }
  }
}
