import type { CloudReader, Listener, LoadBalancer, Tags } from '../../aws/model.js';
import { ingressClusterIn } from '../../aws/tags.js';
import { indexBy } from '../../util/collections.js';
import { type AddressSource, toAddress } from './source.js';

export interface AlbStack {
  source: AddressSource;
  alb: LoadBalancer;
}

const STACK_TAG = 'ingress.k8s.aws/stack';

/** The load balancers of LBC's Ingresses in one VPC, by stack. */
export class Albs {
  private stacks = new Map<string, LoadBalancer[]>();

  private constructor(
    private readonly cloud: CloudReader,
    private readonly clusterTag: string,
    private readonly loadBalancers: LoadBalancer[],
    private readonly tags: Map<string, Tags>,
  ) {
    this.index();
  }

  /** Tags come from the tagging API, which spares the ELB quota while nothing drifts. */
  static async read(cloud: CloudReader, clusterTag: string, vpcId: string): Promise<Albs> {
    const loadBalancers = (await cloud.loadBalancers()).filter(
      (loadBalancer) => loadBalancer.vpcId === vpcId && !loadBalancer.failed && loadBalancer.dnsName,
    );
    return new Albs(cloud, clusterTag, loadBalancers, await cloud.tagIndex());
  }

  /** The tagging API lags. Before a write, ask ELB about these stacks and about whatever it did not list. */
  async confirm(stacks: string[]): Promise<void> {
    const wanted = new Set(stacks);
    const ids = this.loadBalancers
      .map(({ id }) => id)
      .filter((id) => !this.tags.has(id) || wanted.has(this.tags.get(id)?.[STACK_TAG] ?? ''));
    const exact = await this.cloud.tagsOf(ids);
    for (const id of ids) this.tags.set(id, exact.get(id) ?? {});
    this.index();
  }

  /** Undefined unless the stack has exactly one ALB. A frontend NLB is published after it. */
  of(stack: string): AlbStack | undefined {
    const loadBalancers = this.stacks.get(stack) ?? [];
    const [alb, rival] = loadBalancers.filter(({ type }) => type === 'application');
    if (!alb || rival) return undefined;
    const names = [alb, ...loadBalancers.filter(({ type }) => type === 'network')].map(({ dnsName }) => dnsName);
    return { alb, source: { addresses: names.map(toAddress), accepted: [names], nodePorts: [] } };
  }

  listeners({ alb }: AlbStack): Promise<Listener[]> {
    return this.cloud.listeners(alb);
  }

  private index(): void {
    this.stacks = indexBy(this.loadBalancers, ({ id }) => {
      const tags = this.tags.get(id) ?? {};
      const stack = tags[STACK_TAG];
      return stack && ingressClusterIn(tags) === this.clusterTag ? [stack] : [];
    });
  }
}
