import pMap from 'p-map';
import type { CloudReader } from '../../aws/model.js';
import type { ClusterConfig } from '../../config/model.js';
import { parseCluster } from '../../config/parse.js';
import { clusterTagOf } from '../../controllers/discovery/class-summary.js';
import { readInstalls } from '../../controllers/discovery/installs.js';
import { unlessForbidden } from '../../kube/errors.js';
import type { ClusterConnector } from '../../reconcilers/run/platform.js';
import type { Read } from '../../util/read.js';
import type { Caller } from '../caller.js';
import { withAccess } from './access.js';
import { defaultConfigFor } from './select.js';

// Discovers a region's clusters with the caller's credentials, for the commands that need no deployment.

/** An EKS cluster with the config that its workloads suggest, or the defaults. */
export interface Discovered {
  config: ClusterConfig;
  vpcId?: string;
  /** The cluster tag that the workloads show. While it is unread, the config has the cluster's name in its place. */
  clusterTag: Read<string>;
  error?: unknown;
}

/**
 * Settings for a single pass, which cannot wait to see whether drift lasts. A controller counts as stalled only by the
 * timestamps on the objects themselves.
 */
const SINGLE_PASS_SETTINGS = {
  status: { mode: 'observe', repairAfter: '0s', stallAfter: '5m', discover: true },
  heal: { mode: 'off' },
  cleanup: { orphanGrace: '0s', maxOrphans: Number.MAX_SAFE_INTEGER },
};

/** With `onlyInVpc`, the workloads of a cluster in another VPC are not read. */
async function discoverCluster({ connector, home }: Caller, name: string, onlyInVpc?: string): Promise<Discovered> {
  const unread = { what: 'workloads', why: 'its workloads were not read', deniedActions: [] };
  const found: Discovered = { config: defaultConfigFor(name, home), clusterTag: { unread } };
  await withAccess(connector, found.config, async (access) => {
    const cluster = await access.cloud.cluster(name);
    found.vpcId = cluster?.vpcId;
    if (!cluster || (onlyInVpc && cluster.vpcId !== onlyInVpc)) return;
    const installs = await unlessForbidden(readInstalls(access.connectKube(cluster).kube));
    found.config = parseCluster(
      name,
      JSON.stringify({ clusterTag: clusterTagOf(installs ?? []), ...SINGLE_PASS_SETTINGS }),
      home,
    );
    if (installs) found.clusterTag = { value: found.config.clusterTag };
  }).catch((error: unknown) => {
    found.error = error;
  });
  return found;
}

/**
 * Returns every cluster in the region. Even a command about one cluster needs its neighbours, which may use its load
 * balancers or its cluster tag.
 */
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

/** Calls `use` with an AWS reader for the caller's account and region, independent of any cluster. */
export const withRegion = <T>({ connector, home }: Caller, use: (cloud: CloudReader) => Promise<T>): Promise<T> =>
  withAccess(connector, defaultConfigFor('any', home), ({ cloud }) => use(cloud));

/** Treats the discovered clusters as enrolled, so that each is asked for its claims even without a parameter. */
export const asEnrolled = (all: Discovered[]): Pick<ClusterConnector, 'enrolledClusters'> => ({
  enrolledClusters: async () => all.map(({ config, clusterTag }) => ({ ...config, discoveredTag: clusterTag })),
});
