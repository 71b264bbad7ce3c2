import pMap from 'p-map';
import type { CloudReader } from '../../aws/model.js';
import type { ClusterConfig } from '../../config/model.js';
import { parseCluster } from '../../config/parse.js';
import { clusterTagOf } from '../../controllers/discovery/class-summary.js';
import { readInstalls } from '../../controllers/discovery/installs.js';
import { unlessStatus } from '../../kube/errors.js';
import type { ClusterConnector } from '../../reconcilers/run/platform.js';
import type { Caller } from '../caller.js';
import { withAccess } from './access.js';
import { defaultConfigFor } from './select.js';

// The clusters of a region as the caller's own credentials show them, for the commands that need no deployment.

/** An EKS cluster with the config that its workloads suggest, or the defaults. */
export interface Discovered {
  config: ClusterConfig;
  vpcId?: string;
  /** Its workloads were read, so its cluster tag is known. */
  isRead: boolean;
  error?: unknown;
}

/** A command looks once, so it does not wait for drift to last. It blames a controller only by the objects' own times. */
const LOOKING_ONCE = {
  status: { mode: 'observe', repairAfter: '0s', stallAfter: '5m', discover: true },
  heal: { mode: 'off' },
  cleanup: { orphanGrace: '0s', maxOrphans: Number.MAX_SAFE_INTEGER },
};

/** `onlyInVpc` spares reading the clusters of other VPCs. */
async function discoverCluster({ connector, home }: Caller, name: string, onlyInVpc?: string): Promise<Discovered> {
  const found: Discovered = { config: defaultConfigFor(name, home), isRead: false };
  await withAccess(connector, found.config, async (access) => {
    const cluster = await access.cloud.cluster(name);
    found.vpcId = cluster?.vpcId;
    if (!cluster || (onlyInVpc && cluster.vpcId !== onlyInVpc)) return;
    const installs = await unlessStatus(readInstalls(access.connectKube(cluster).kube), 403);
    found.config = parseCluster(
      name,
      JSON.stringify({ clusterTag: clusterTagOf(installs ?? []), ...LOOKING_ONCE }),
      home,
    );
    found.isRead = installs !== undefined;
  }).catch((error: unknown) => {
    found.error = error;
  });
  return found;
}

/** All of the region's. Even one cluster needs its neighbours read: they may use its load balancers, or its cluster tag. */
export async function discoverClusters(
  caller: Caller,
  wanted: { cluster?: string; vpc?: string },
): Promise<Discovered[]> {
  const names = await withRegion(caller, (cloud) => cloud.clusterNames());
  const name = names.find((other) => other === wanted.cluster);
  const first = name === undefined ? undefined : await discoverCluster(caller, name);
  const discoverOne = (other: string): Promise<Discovered> | Discovered =>
    first && other === name ? first : discoverCluster(caller, other, first?.vpcId ?? wanted.vpc);
  return pMap(names, discoverOne, { concurrency: 4 });
}

/** Reads the caller's account and region, apart from any cluster. */
export const withRegion = <T>({ connector, home }: Caller, use: (cloud: CloudReader) => Promise<T>): Promise<T> =>
  withAccess(connector, defaultConfigFor('any', home), ({ cloud }) => use(cloud));

/** With these, every cluster that the caller can read is asked for its claims, with or without a parameter. */
export const asEnrolled = (all: Discovered[]): Pick<ClusterConnector, 'enrolledClusters'> => ({
  enrolledClusters: async () => all.map(({ config }) => config),
});
