import { Agent } from 'node:https';
// The package's index pulls in every generated API and its kubeconfig plugins, which would multiply the bundle size.
import { HttpMethod, IsomorphicFetchHttpLibrary, RequestContext } from '@kubernetes/client-node/dist/gen/http/http.js';
import type { Deadline } from '../util/deadline.js';
import { messageOf } from '../util/text.js';
import type { Clock } from '../util/time.js';
import { SECOND } from '../util/time.js';
import { KubeError } from './errors.js';

const PAGE_SIZE = '500';

export interface Connection {
  endpoint: string;
  certificate: string;
  token: string;
  deadline: Deadline;
  clock: Clock;
  /** Whether to wait out a short Retry-After. Otherwise the next run is the retry. */
  waitWhenThrottled: boolean;
}

export interface Resource {
  apiVersion: string;
  plural: string;
  namespace?: string;
  name?: string;
  subresource?: string;
}

interface Call {
  verb: 'get' | 'list' | 'patch' | 'create' | 'delete';
  resource: Resource;
  query?: Record<string, string>;
  body?: unknown;
}

const METHODS = {
  get: HttpMethod.GET,
  list: HttpMethod.GET,
  patch: HttpMethod.PATCH,
  create: HttpMethod.POST,
  delete: HttpMethod.DELETE,
};

function pathOf({ apiVersion, plural, namespace, name, subresource }: Resource): string {
  const segments = [...(namespace ? ['namespaces', namespace] : []), plural, name, subresource];
  return `/${apiVersion === 'v1' ? 'api' : 'apis'}/${apiVersion}/${segments.flatMap((segment) => (segment ? [encodeURIComponent(segment)] : [])).join('/')}`;
}

const operationOf = ({ verb, resource: { plural, subresource } }: Call): string =>
  `${verb} ${plural}${subresource ? `/${subresource}` : ''}`;

/** An overloaded API server, or a proxy before it, answers in plain text. */
function reasonIn(body: string): string {
  try {
    return String((JSON.parse(body) as { message?: string }).message ?? body).slice(0, 1000);
  } catch {
    return body.trim().slice(0, 200);
  }
}

/** Requests to one API server, on kept-alive connections and each with a deadline. */
export class KubeHttp {
  private readonly agent: Agent;
  private readonly transport = new IsomorphicFetchHttpLibrary();

  constructor(private readonly connection: Connection) {
    this.agent = new Agent({ keepAlive: true, ca: connection.certificate });
  }

  async call<T>(call: Call): Promise<T> {
    return JSON.parse(await this.request(call)) as T;
  }

  /** Returns the reply unparsed, which spares a write the cost of reading back its whole object. */
  async request(call: Call): Promise<string> {
    const { deadline, clock, waitWhenThrottled } = this.connection;
    for (let attempt = 1; ; attempt++) {
      const { status, retryAfter, text } = await deadline.limit((signal) => this.send(call, signal));
      if (status >= 200 && status < 300) return text;
      const wait = (Number(retryAfter) || 1) * SECOND;
      const worthWaiting = status === 429 && waitWhenThrottled && attempt < 4 && wait <= deadline.timing.callTime;
      if (!worthWaiting) throw new KubeError(operationOf(call), status, reasonIn(text));
      await clock.sleep(wait);
    }
  }

  /** Sends no resourceVersion, so the pages are one current snapshot. */
  async *pages<T>(resource: Resource, selectors: Record<string, string> = {}): AsyncGenerator<T[]> {
    let next: string | undefined;
    do {
      const query = { ...selectors, limit: PAGE_SIZE, ...(next && { continue: next }) };
      const page = await this.call<{ items?: T[]; metadata?: { continue?: string } }>({
        verb: 'list',
        resource,
        query,
      });
      // Anything else would read as "no owners".
      if (!Array.isArray(page.items)) throw new Error(`list ${resource.plural}: the reply is not a list`);
      yield page.items;
      next = page.metadata?.continue;
    } while (next);
  }

  close(): void {
    this.agent.destroy();
  }

  private async send(call: Call, signal: AbortSignal): Promise<{ status: number; retryAfter?: string; text: string }> {
    const { endpoint, token } = this.connection;
    const request = new RequestContext(`${endpoint}${pathOf(call.resource)}`, METHODS[call.verb]);
    for (const [name, value] of Object.entries(call.query ?? {})) request.setQueryParam(name, value);
    request.setHeaderParam('Authorization', `Bearer ${token}`);
    request.setHeaderParam('Accept', 'application/json');
    request.setHeaderParam('User-Agent', 'ingress-warden');
    if (call.body !== undefined) {
      request.setHeaderParam(
        'Content-Type',
        call.verb === 'patch' ? 'application/merge-patch+json' : 'application/json',
      );
      request.setBody(JSON.stringify(call.body));
    }
    request.setAgent(this.agent);
    request.setSignal(signal);
    try {
      const response = await this.transport.send(request).toPromise();
      return {
        status: response.httpStatusCode,
        retryAfter: response.headers['retry-after'],
        text: await response.body.text(),
      };
    } catch (error) {
      throw new KubeError(operationOf(call), undefined, signal.aborted ? `timed out on ${endpoint}` : messageOf(error));
    }
  }
}
