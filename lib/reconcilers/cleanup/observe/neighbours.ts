import { once, partition, uniq } from 'es-toolkit';
import pMap from 'p-map';
import { toFailedRead } from '../../../aws/errors.js';
import type { Cluster } from '../../../aws/model.js';
import { clusterKeyOf } from '../../../config/incarnation.js';
import type { ClusterConfig } from '../../../config/model.js';
import { CLUSTER_NAME } from '../../../config/schema.js';
import type { KubeReader } from '../../../kube/clients.js';
import { readRecords } from '../../../store/records.js';
import type { Table } from '../../../store/table.js';
import type { Clock } from '../../../util/time.js';
import type { AskableCluster, ClusterAccess } from '../../run/platform.js';
import type { Claim, ClusterFacts, NeighbourAnswers, Stack, UnaskedNeighbour } from '../model.js';
import { loadBalancersOf, targetGroupsOf } from '../model.js';
import type { NeighbourCluster } from '../ownership/neighbour-claims.js';
import { neighbourClaimFinder } from '../ownership/neighbour-claims.js';
import { clusterTagFor } from '../ownership/stacks.js';
import { readObjects } from './objects.js';

/** What the warden knows of its other clusters. Without a table there are no records. */
export interface ClusterRegistry {
  enrolledClusters(): Promise<AskableCluster[]>;
  clock: Clock;
  table?: Table;
}

interface ReachableNeighbour extends NeighbourCluster {
  arn: string;
  kube: KubeReader;
  isAnswerOwed: boolean;
  /** A neighbour that fails is not retried in this run, so that it costs one timeout instead of one per stack. */
  hasFailed?: boolean;
}

const cannotAsk = (
  { name, isAnswerOwed }: Pick<ReachableNeighbour, 'name' | 'isAnswerOwed'>,
  error: unknown,
): UnaskedNeighbour => ({ ...toFailedRead(`cluster ${name}`, error), neighbour: name, isAnswerOwed });

async function readClaims(
  neighbour: ReachableNeighbour,
): Promise<{ claimsOn(stack: Stack): Claim[]; unread: { why: string }[] }> {
  const objects = await readObjects(neighbour.kube);
  return { claimsOn: neighbourClaimFinder(neighbour, objects), unread: objects.unread };
}

/** The other EKS clusters in a cluster's VPC. Discovered on first use, since most runs delete nothing. */
export class Neighbours {
  private readonly reachable: ReachableNeighbour[] = [];
  private readonly unasked: UnaskedNeighbour[] = [];
  private readonly claimFinders = new Map<string, (stack: Stack) => Claim[]>();
  private readonly findOnce = once(() => this.find());
  private readonly records = once(async () => {
    const { table, clock } = this.registry;
    return table ? this.share('records', () => readRecords(table, clock.now())) : [];
  });

  constructor(
    private readonly facts: ClusterFacts,
    private readonly access: ClusterAccess,
    private readonly registry: ClusterRegistry,
    /** A cluster in another VPC with the deleted cluster's name. Its controller could be configured for this VPC. */
    private readonly namesake?: Cluster,
  ) {}

  /** Returns the neighbours' claims on a stack. Each neighbour's objects are read once and cached. */
  async ask(stack: Stack): Promise<NeighbourAnswers> {
    if (loadBalancersOf(stack).length + targetGroupsOf(stack).length === 0) return { claims: [], unasked: [] };
    await this.findOnce();
    for (const neighbour of this.reachable) if (!this.claimFinders.has(neighbour.name)) await this.read(neighbour);
    return {
      claims: [...this.claimFinders.values()].flatMap((claimsOn) => claimsOn(stack)),
      unasked: [...this.unasked],
    };
  }

  /** Like `ask`, but reads the neighbours' objects again. */
  askAgain(stack: Stack): Promise<NeighbourAnswers> {
    this.claimFinders.clear();
    return this.ask(stack);
  }

  /** True when another existing cluster in this VPC would put this cluster tag on a stack with this id. */
  async usesTag(stackId: string, tag: string): Promise<boolean> {
    const { config, vpcId } = this.facts;
    const enrolled = (await this.registry.enrolledClusters()).filter(({ region }) => region === config.region);
    for (const other of enrolled.filter((entry) => entry.arn !== config.arn && clusterTagFor(stackId, entry) === tag))
      if ((await this.access.neighbour(other).cloud.cluster(other.name))?.vpcId === vpcId) return true;
    // Assume that a cluster without a parameter uses its name as its cluster tag.
    const isKnown = [config, ...enrolled].some(({ name, account }) => name === tag && account === config.account);
    return !isKnown && CLUSTER_NAME.test(tag) && (await this.access.cloud.cluster(tag))?.vpcId === vpcId;
  }

  private share<T>(key: string, read: () => Promise<T>): Promise<T> {
    return this.access.shareRead?.(key, read) ?? read();
  }

  private async read(neighbour: ReachableNeighbour): Promise<void> {
    if (neighbour.hasFailed) return;
    const recordFailure = (error: unknown): void => {
      neighbour.hasFailed = true;
      this.unasked.push(cannotAsk(neighbour, error));
    };
    try {
      // A neighbour with our cluster tag may own a stack that is newer than the shared read of its objects.
      const { claimsOn, unread } = await (neighbour.sharesClusterTag
        ? readClaims(neighbour)
        : this.share(`claims of ${neighbour.arn} as ${neighbour.name}`, () => readClaims(neighbour)));
      this.claimFinders.set(neighbour.name, claimsOn);
      for (const { why } of unread) recordFailure(new Error(why));
    } catch (error) {
      recordFailure(error);
    }
  }

  private async find(): Promise<void> {
    const { config } = this.facts;
    const listed = await this.access.cloud.clusterNames().catch((error: unknown) => {
      this.unasked.push(toFailedRead('the list of EKS clusters', error, ['eks:ListClusters']));
      return [];
    });
    const inAnyRegion = await this.registry.enrolledClusters().catch((error: unknown) => {
      this.unasked.push({ ...toFailedRead('the list of enrolled clusters', error), isAnswerOwed: true });
      return [];
    });
    const enrolled = inAnyRegion.filter(({ region }) => region === config.region);
    const [inAccount, inOtherAccounts] = partition(enrolled, ({ account }) => account === config.account);
    const names = uniq([...listed, ...inAccount.map(({ name }) => name)]).filter((name) => name !== config.name);
    const findInAccount = (name: string): Promise<void> =>
      this.findInAccount(
        name,
        inAccount.find((other) => other.name === name),
      );
    this.addNamesake();
    await pMap(names, findInAccount, { concurrency: 4 });
    for (const other of inOtherAccounts) await this.findInOtherAccount(other);
  }

  private addNamesake(): void {
    const { config } = this.facts;
    const neighbour = { name: config.name, sharesClusterTag: false, isAnswerOwed: false };
    try {
      if (this.namesake) this.add(neighbour, config, this.namesake);
    } catch (error) {
      this.unasked.push(cannotAsk(neighbour, error));
    }
  }

  private async findInAccount(name: string, enrolled: AskableCluster | undefined): Promise<void> {
    const { config, vpcId } = this.facts;
    const hasParameter = enrolled !== undefined && !enrolled.discoveredTag;
    let cluster: Cluster | undefined;
    try {
      cluster = await this.access.cloud.cluster(name);
      if (cluster?.vpcId !== vpcId) return;
      if (!enrolled) throw new Error('it is in the same VPC and has no valid parameter');
      const unreadTag = enrolled.discoveredTag?.unread;
      const sharesClusterTag = unreadTag !== undefined || enrolled.clusterTag === config.clusterTag;
      this.add({ name, sharesClusterTag, isAnswerOwed: hasParameter }, enrolled, cluster);
      if (unreadTag) this.unasked.push({ ...unreadTag, what: `the cluster tag of ${name}`, neighbour: name });
    } catch (error) {
      const isAnswerOwed = hasParameter && (cluster?.vpcId ?? (await this.recordedVpcOf(enrolled))) === vpcId;
      this.unasked.push(cannotAsk({ name, isAnswerOwed }, error));
    }
  }

  /**
   * Looks for a neighbour in a VPC that is shared between accounts. A cluster that cannot be described may be one,
   * unless its record names another VPC.
   */
  private async findInOtherAccount(config: ClusterConfig): Promise<void> {
    const recordedVpc = await this.recordedVpcOf(config);
    if (recordedVpc && recordedVpc !== this.facts.vpcId) return;
    const name = `${config.name} of account ${config.account}`;
    try {
      const cluster = await this.access.neighbour(config).cloud.cluster(config.name);
      if (cluster?.vpcId === this.facts.vpcId)
        this.add({ name, sharesClusterTag: false, isAnswerOwed: true }, config, cluster);
    } catch (error) {
      this.unasked.push(cannotAsk({ name, isAnswerOwed: recordedVpc !== undefined }, error));
    }
  }

  private async recordedVpcOf({ arn }: ClusterConfig): Promise<string | undefined> {
    return (await this.records()).find(({ config }) => clusterKeyOf(config) === arn)?.incarnation.vpcId;
  }

  private add(neighbour: Omit<ReachableNeighbour, 'arn' | 'kube'>, config: ClusterConfig, cluster: Cluster): void {
    this.reachable.push({
      ...neighbour,
      arn: config.arn,
      kube: this.access.neighbour(config).connectKube(cluster).kube,
    });
  }
}
