import { uniq } from 'es-toolkit';
import pMap from 'p-map';
import { estimateMonthlyCost } from '../../aws/prices.js';
import { fleetOf } from '../../config/fleet.js';
import type { Home } from '../../config/model.js';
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

/**
 * Returns the region of the warden that may look after a region's clusters, and whose pauses a sweep must honour.
 * `otherRegions` are tried after the caller's region and the clusters' own.
 */
async function findWardenRegion(
  { home, isDeployedIn }: Caller,
  region: string,
  { table }: ScanRequest,
  otherRegions: string[],
): Promise<string | undefined> {
  if (table !== undefined) return home.region;
  const likely = [home.region, region];
  // A failed read in a likely region counts as a warden. Elsewhere it does not, since an SCP often denies a region.
  for (const candidate of uniq([...likely, ...otherRegions]))
    if (await isDeployedIn(candidate).catch(() => likely.includes(candidate))) return candidate;
  return undefined;
}

function toRemains(found: UnknownTag, home: Home, flags: ScanRequest, wardenRegion?: string): ClusterRemains {
  const { clusterTag, vpcId, resources, doubt } = found;
  const { partition, region, account } = home;
  // A warden in another region needs the ARN, which says where the cluster was.
  const cluster =
    (wardenRegion ?? region) === region
      ? clusterTag
      : `arn:${partition}:eks:${region}:${account}:cluster/${clusterTag}`;
  const clusterFlags = [
    ...['--cluster', cluster, '--vpc', vpcId],
    ...callersFlags({ ...flags, region: wardenRegion ?? region }),
    ...(wardenRegion ? [] : ['--standalone']),
  ];
  const sweep = command`ingress-warden sweep ${clusterFlags}`;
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

export async function scanRegion(
  signedIn: Caller,
  region: string,
  flags: ScanRequest,
  otherRegions: string[] = [],
): Promise<RegionScan> {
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
  const wardenRegion = unknown.length > 0 ? await findWardenRegion(signedIn, region, flags, otherRegions) : undefined;
  return {
    clusters,
    remains: unknown.map((found) => toRemains(found, caller.home, flags, wardenRegion)),
    errors: [],
  };
}

/** Scans every enabled region. A region that fails, for example because an SCP denies it, does not hide the others. */
export async function scanAllRegions(caller: Caller, flags: ScanRequest): Promise<RegionScan[]> {
  const regions = (await caller.listRegions()).sort();
  const scanOne = (region: string): Promise<RegionScan> =>
    scanRegion(caller, region, flags, regions).catch((error: unknown) => ({
      clusters: [],
      remains: [],
      errors: [`${region} cannot be scanned: ${messageOf(error)}`],
    }));
  return pMap(regions, scanOne, { concurrency: 4 });
}
