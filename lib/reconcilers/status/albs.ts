import type { CloudReader, LoadBalancer, Tags } from '../../aws/model.js';
import { ingressClusterIn, SERVICE_TAG } from '../../aws/tags.js';
import { TIMING } from '../../config/timing.js';
import { loadBalancerNameFor, typeWantedBy } from '../../controllers/cloud-provider.js';
import type { Service } from '../../kube/model.js';
import { idOf } from '../../kube/model.js';
import { chunks, indexBy, memoize } from '../../util/collections.js';
import { type AddressSource, toAddress } from './source.js';
import type { KnownAlb, KnownAlbs } from './state.js';

export interface AlbStack {
  alb: LoadBalancer;
  /** The ALB, and then any frontend NLB. */
  published: KnownAlb;
}

export function sourceOfAlb({ names }: KnownAlb): AddressSource {
  return { addresses: names.map(toAddress), accepted: [names], nodePorts: [] };
}

/** The id of the stack of LBC's that tags name, as cleanup calls it. */
function stackIdIn(tags: Tags = {}): string | undefined {
  const [kind] = ['ingress', 'service'].filter((prefix) => tags[`${prefix}.k8s.aws/stack`]);
  return kind && `${kind}:${tags[`${kind}.k8s.aws/stack`]}`;
}

/** Five ELB calls. In a larger cluster, the load balancers take turns. */
const MOST_CHECKED = 100;

/** Whether the load balancers that an earlier run found are still those of their stacks. One never changes its DNS name. */
export async function areStillThere(
  known: KnownAlbs,
  cloud: CloudReader,
  clusterTag: string,
  now: number,
): Promise<boolean> {
  const all = Object.entries(known).flatMap(([stack, { ids }]) => ids.map((id) => ({ id, stack })));
  const turns = chunks(all, MOST_CHECKED);
  const checked = turns[Math.floor(now / TIMING.status.interval) % turns.length] ?? [];
  const tags = await cloud.tagsOf(checked.map(({ id }) => id));
  return checked.every(
    ({ id, stack }) =>
      stackIdIn(tags.get(id)) === `ingress:${stack}` && ingressClusterIn(tags.get(id) ?? {}) === clusterTag,
  );
}

/** The load balancers of LBC's Ingresses and Services in one VPC, by stack. */
export class Albs {
  private stacks = new Map<string, LoadBalancer[]>();

  private constructor(
    private readonly cloud: CloudReader,
    private readonly clusterTag: string,
    private readonly loadBalancers: LoadBalancer[],
    private readonly tags: Map<string, Tags>,
    /** Those of the whole region. */
    private readonly allDnsNames: Set<string>,
  ) {
    this.index();
  }

  /** Tags come from the tagging API, which spares the ELB quota. */
  static async read(cloud: CloudReader, clusterTag: string, vpcId: string): Promise<Albs> {
    const all = await cloud.loadBalancers();
    const loadBalancers = all.filter(
      (loadBalancer) => loadBalancer.vpcId === vpcId && !loadBalancer.failed && loadBalancer.dnsName,
    );
    return new Albs(
      cloud,
      clusterTag,
      loadBalancers,
      new Map(await cloud.tagIndex('loadbalancer')),
      new Set(all.map(({ dnsName }) => dnsName)),
    );
  }

  /** The tagging API lags. Before a write, ask ELB about these stacks and about whatever it did not list. */
  async confirm(stackIds: string[]): Promise<void> {
    const wanted = new Set(stackIds);
    const ids = this.loadBalancers
      .map(({ id }) => id)
      .filter((id) => !this.tags.has(id) || wanted.has(stackIdIn(this.tags.get(id)) ?? ''));
    const exact = await this.cloud.tagsOf(ids);
    for (const id of ids) this.tags.set(id, exact.get(id) ?? {});
    this.index();
  }

  /** Undefined unless the stack has exactly one ALB. A frontend NLB is published after it. */
  of(stack: string): AlbStack | undefined {
    const loadBalancers = this.stacks.get(`ingress:${stack}`) ?? [];
    const [alb, rival] = loadBalancers.filter(({ type }) => type === 'application');
    if (!alb || rival) return undefined;
    const all = [alb, ...loadBalancers.filter(({ type }) => type === 'network')];
    return { alb, published: { ids: all.map(({ id }) => id), names: all.map(({ dnsName }) => dnsName) } };
  }

  /** The one NLB that LBC or the cloud provider has made for a Service. */
  nlbOf(service: Service): LoadBalancer | undefined {
    const isCloudProviders = ({ id, name }: LoadBalancer): boolean =>
      name === loadBalancerNameFor(service) && this.tags.get(id)?.[SERVICE_TAG] === idOf(service);
    const made = typeWantedBy(service)
      ? this.loadBalancers.filter(isCloudProviders)
      : this.stacks.get(`service:${idOf(service)}`);
    const [nlb, rival] = (made ?? []).filter(({ type }) => type === 'network');
    return rival ? undefined : nlb;
  }

  exists(dnsName: string): boolean {
    return this.allDnsNames.has(dnsName);
  }

  readonly listeners = memoize(
    ({ id }: LoadBalancer) => id,
    (loadBalancer) => this.cloud.listeners(loadBalancer),
  );

  private index(): void {
    this.stacks = indexBy(this.loadBalancers, ({ id }) => {
      const tags = this.tags.get(id) ?? {};
      const stack = stackIdIn(tags);
      return stack && ingressClusterIn(tags) === this.clusterTag ? [stack] : [];
    });
  }
}
