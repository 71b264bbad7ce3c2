import pMap from 'p-map';
import { estimateMonthlyCost } from '../../aws/prices.js';
import { fleetOf } from '../../config/fleet.js';
import { tablePath } from '../../config/model.js';
import { loadBalancersOf } from '../../reconcilers/cleanup/model.js';
import { jobsOf } from '../../runtime/jobs.js';
import type { Message } from '../../util/message.js';
import { command } from '../../util/message.js';
import { messageOf } from '../../util/text.js';
import type { Caller, WardenFlags } from '../caller.js';
import { callersFlags } from '../caller.js';
import type { Discovered } from '../clusters/discover.js';
import { discoverClusters, withRegion } from '../clusters/discover.js';
import type { ScannedCluster } from './cluster.js';
import { scanCluster } from './cluster.js';
import type { LivingCluster, UnknownTag } from './dead-clusters.js';
import { findUnknownTags } from './dead-clusters.js';

/** What to scan, and the caller's own flags, which a printed command repeats. */
export interface ScanRequest extends WardenFlags {
  cluster?: string;
}

/**
 * The resources under a cluster tag that no EKS cluster in their VPC is known to use. `command` is set if the tag's
 * cluster is assumed to be deleted, and `doubt` otherwise.
 */
export interface ClusterRemains {
  clusterTag: string;
  region: string;
  vpcId: string;
  resources: string[];
  monthlyCost: number;
  command?: Message;
  doubt?: string;
}

export interface RegionScan {
  clusters: ScannedCluster[];
  remains: ClusterRemains[];
  /** Why the region could not be scanned. */
  errors: string[];
}

function toRemains(
  found: UnknownTag,
  region: string,
  flags: ScanRequest,
  where: 'deployed' | 'standalone',
): ClusterRemains {
  const { clusterTag, vpcId, resources, doubt } = found;
  const sweepFlags = [...callersFlags({ ...flags, region }), ...(where === 'standalone' ? ['--standalone'] : [])];
  const sweep = command`ingress-warden sweep --cluster ${clusterTag} --vpc ${vpcId} ${sweepFlags}`;
  const monthlyCost = estimateMonthlyCost(loadBalancersOf(found));
  return {
    clusterTag,
    region,
    vpcId,
    resources: resources.map(({ id }) => id),
    monthlyCost,
    ...(doubt ? { doubt } : { command: sweep }),
  };
}

export async function scanRegion(signedIn: Caller, region: string, flags: ScanRequest): Promise<RegionScan> {
  const caller = { ...signedIn, home: { ...signedIn.home, region } };
  const living: (LivingCluster & Discovered)[] = await discoverClusters(caller, flags);
  const wanted = living.filter(({ config }) => (flags.cluster ?? config.name) === config.name);
  if (flags.cluster !== undefined && wanted.length === 0) return { clusters: [], remains: [], errors: [] };

  const clusters: ScannedCluster[] = [];
  for (const job of jobsOf(fleetOf(living.map(({ config }) => config)), [])) {
    const cluster = wanted.find(({ config }) => config === job.config);
    if (cluster)
      clusters.push(await scanCluster(caller, { ...job, origin: 'operator', isSinglePass: true }, cluster, living));
  }
  const unknown = await withRegion(caller, (cloud) => findUnknownTags(cloud, living));
  const mayBeDeployed = unknown.length > 0 && region === signedIn.home.region;
  // If the parameter cannot be read, assume that a warden is deployed, so that the printed sweep honours its pauses.
  const hasParameter = (): Promise<boolean> => caller.parameters.get(tablePath(flags.prefix)).then(Boolean, () => true);
  const isDeployed = mayBeDeployed && (flags.table !== undefined || (await hasParameter()));
  return {
    clusters,
    remains: unknown.map((found) => toRemains(found, region, flags, isDeployed ? 'deployed' : 'standalone')),
    errors: [],
  };
}

/** Scans every enabled region. A region that fails, for example because an SCP denies it, does not hide the others. */
export async function scanAllRegions(caller: Caller, flags: ScanRequest): Promise<RegionScan[]> {
  const scanOne = (region: string): Promise<RegionScan> =>
    scanRegion(caller, region, flags).catch((error: unknown) => ({
      clusters: [],
      remains: [],
      errors: [`${region} cannot be scanned: ${messageOf(error)}`],
    }));
  return pMap((await caller.listRegions()).sort(), scanOne, { concurrency: 4 });
}
