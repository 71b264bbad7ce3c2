import { once, uniq } from 'es-toolkit';
import pMap from 'p-map';
import { toFailedRead } from '../../../aws/errors.js';
import type { Cluster } from '../../../aws/model.js';
import { clusterKeyOf } from '../../../config/incarnation.js';
import type { ClusterConfig } from '../../../config/model.js';
import { CLUSTER_NAME } from '../../../config/schema.js';
import type { KubeReader } from '../../../kube/model.js';
import { readRecords } from '../../../store/records.js';
import type { Table } from '../../../store/table.js';
import type { Clock } from '../../../util/time.js';
import type { ClusterAccess } from '../../run/platform.js';
import type { Claim, ClusterFacts, NeighbourAnswers, Stack } from '../model.js';
import { loadBalancersOf, targetGroupsOf } from '../model.js';
import type { NeighbourCluster } from '../ownership/neighbour-claims.js';
import { neighbourClaimFinder } from '../ownership/neighbour-claims.js';
import { clusterTagFor } from '../ownership/stacks.js';
import { readObjects } from './objects.js';

/** What the warden knows of its other clusters. Without a table there are no records. */
export interface ClusterRegistry {
  enrolledClusters(): Promise<ClusterConfig[]>;
  clock: Clock;
  table?: Table;
}

type Unasked = NeighbourAnswers['unasked'][number];

interface ReachableNeighbour extends NeighbourCluster {
  kube: KubeReader;
}

const cannotAsk = (neighbour: string, error: unknown): Unasked => ({
  ...toFailedRead(`cluster ${neighbour}`, error),
  neighbour,
});

/** The other EKS clusters in a cluster's VPC. Discovered on first use, since most runs delete nothing. */
export class Neighbours {
  private readonly reachable: ReachableNeighbour[] = [];
  /** A neighbour that fails is not retried in this run, so that it costs one timeout instead of one per stack. */
  private readonly unasked: Unasked[] = [];
  private readonly claimFinders = new Map<string, (stack: Stack) => Claim[]>();
  private readonly findOnce = once(() => this.find());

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

  private async read(neighbour: ReachableNeighbour): Promise<void> {
    const { name } = neighbour;
    if (this.unasked.some((entry) => entry.neighbour === name)) return;
    try {
      const objects = await readObjects(neighbour.kube);
      this.claimFinders.set(name, neighbourClaimFinder(neighbour, objects));
      for (const { why } of objects.unread) this.unasked.push(cannotAsk(name, new Error(why)));
    } catch (error) {
      this.unasked.push(cannotAsk(name, error));
    }
  }

  private async find(): Promise<void> {
    const { config } = this.facts;
    const listOrRecordFailure = <T>(what: string, list: Promise<T[]>, actions?: string[]): Promise<T[]> =>
      list.catch((error: unknown) => {
        this.unasked.push(toFailedRead(what, error, actions));
        return [];
      });
    const listed = await listOrRecordFailure('the list of EKS clusters', this.access.cloud.clusterNames(), [
      'eks:ListClusters',
    ]);
    const enrolled = (
      await listOrRecordFailure('the list of enrolled clusters', this.registry.enrolledClusters())
    ).filter(({ region }) => region === config.region);
    const inAccount = enrolled.filter(({ account }) => account === config.account);
    const names = uniq([...listed, ...inAccount.map(({ name }) => name)]).filter((name) => name !== config.name);
    const findInAccount = (name: string): Promise<void> =>
      this.findInAccount(
        name,
        inAccount.find((other) => other.name === name),
      );
    this.addNamesake();
    await pMap(names, findInAccount, { concurrency: 4 });
    await this.findInOtherAccounts(enrolled.filter(({ account }) => account !== config.account));
  }

  private addNamesake(): void {
    const { config } = this.facts;
    try {
      if (this.namesake) this.add({ name: config.name, sharesClusterTag: false }, config, this.namesake);
    } catch (error) {
      this.unasked.push(cannotAsk(config.name, error));
    }
  }

  private async findInAccount(name: string, enrolled: ClusterConfig | undefined): Promise<void> {
    try {
      const cluster = await this.access.cloud.cluster(name);
      if (cluster?.vpcId !== this.facts.vpcId) return;
      if (!enrolled) throw new Error('it is in the same VPC and has no valid parameter');
      this.add({ name, sharesClusterTag: enrolled.clusterTag === this.facts.config.clusterTag }, enrolled, cluster);
    } catch (error) {
      this.unasked.push(cannotAsk(name, error));
    }
  }

  /**
   * Finds neighbours in a VPC that is shared between accounts. A cluster that cannot be described may be one, unless
   * its record names another VPC.
   */
  private async findInOtherAccounts(enrolled: ClusterConfig[]): Promise<void> {
    const { table, clock } = this.registry;
    const records = table && enrolled.length > 0 ? await readRecords(table, clock.now()) : [];
    for (const config of enrolled) {
      const recordedVpc = records.find((record) => clusterKeyOf(record.config) === config.arn)?.incarnation.vpcId;
      if (recordedVpc && recordedVpc !== this.facts.vpcId) continue;
      const name = `${config.name} of account ${config.account}`;
      try {
        const cluster = await this.access.neighbour(config).cloud.cluster(config.name);
        if (cluster?.vpcId === this.facts.vpcId) this.add({ name, sharesClusterTag: false }, config, cluster);
      } catch (error) {
        this.unasked.push(cannotAsk(name, error));
      }
    }
  }

  private add(neighbour: NeighbourCluster, config: ClusterConfig, cluster: Cluster): void {
    this.reachable.push({ ...neighbour, kube: this.access.neighbour(config).connectKube(cluster).kube });
  }
}
