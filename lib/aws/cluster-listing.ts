import { EKSClient } from '@aws-sdk/client-eks';
import { compact } from 'es-toolkit';
import pMap from 'p-map';
import type { ClusterLister, ListedCluster } from '../config/fleet-rule.js';
import { OWN_SERVICE_TIMEOUT, withTimeoutOf } from '../util/deadline.js';
import type { Clock } from '../util/time.js';
import type { Session } from './client.js';
import { connect, sessionFor } from './client.js';
import { describeCluster, listClusterNames } from './eks.js';

/**
 * The most clusters described per listing, since EKS allows ten DescribeCluster calls a second. New and inactive
 * clusters come first, then the least recently described.
 */
const MAX_DESCRIBED = 100;

/** Lists the clusters of one account and region, for the fleets that cover that account and region. */
export const clusterLister =
  (home: Session, clock: Clock, interrupt?: AbortSignal): ClusterLister =>
  async (target, before) => {
    const session = sessionFor(home, target);
    const withTimeout = withTimeoutOf(OWN_SERVICE_TIMEOUT, interrupt);
    const client = connect(EKSClient, session, withTimeout);
    const known = new Map(before.map((cluster) => [cluster.name, cluster]));
    const describedAt = (name: string): number =>
      (known.get(name)?.active ? known.get(name)?.describedAt : undefined) ?? 0;
    const names = (await listClusterNames(session, withTimeout))
      .filter(target.mayMatch)
      .sort((a, b) => describedAt(a) - describedAt(b));
    async function describe(name: string, index: number): Promise<ListedCluster | undefined> {
      if (index >= MAX_DESCRIBED) return known.get(name);
      const cluster = await describeCluster(client, name);
      if (!cluster) return undefined;
      const { createdAt, status, tags = {} } = cluster;
      return { name, createdAt, tags, active: status === 'ACTIVE' || status === 'UPDATING', describedAt: clock.now() };
    }
    return compact(await pMap(names, describe, { concurrency: 4 }));
  };
