import pMap from 'p-map';
import { estimateMonthlyCost } from '../../aws/prices.js';
import { fleetOf } from '../../config/fleet.js';
import { tablePath } from '../../config/model.js';
import { findingKey, monthlyCostOf } from '../../findings/model.js';
import type { Caller } from '../../operator/caller.js';
import type { Discovered } from '../../operator/clusters/discover.js';
import { discoverClusters, withRegion } from '../../operator/clusters/discover.js';
import { WrongCall } from '../../operator/errors.js';
import type { ScannedCluster } from '../../operator/scan/cluster.js';
import { scanCluster } from '../../operator/scan/cluster.js';
import type { LivingCluster, UnknownTag } from '../../operator/scan/dead-clusters.js';
import { findUnknownTags } from '../../operator/scan/dead-clusters.js';
import { loadBalancersOf } from '../../reconcilers/cleanup/model.js';
import { describeResources } from '../../reconcilers/cleanup/report/candidates.js';
import { jobsOf } from '../../runtime/jobs.js';
import { count, messageOf, shell } from '../../util/text.js';
import type { CommandDefinition, CommandResult } from '../command.js';
import { classLine, dollars, findingLines } from '../output/findings.js';
import type { Line } from '../output/terminal.js';
import { callersFlags } from '../session/callers-flags.js';
import type { CommonFlags } from '../session/common-flags.js';
import { useContext } from '../session/kube-context.js';

interface Flags {
  cluster?: string;
  allRegions?: boolean;
  context?: string;
}

/** What is left under a cluster tag that no EKS cluster of its VPC is known to use. It has a `command` if its cluster is taken to be dead, and otherwise a `doubt`. */
interface Remains {
  clusterTag: string;
  region: string;
  vpcId: string;
  resources: string[];
  monthlyCost: number;
  command?: string;
  doubt?: string;
}

interface RegionScan {
  clusters: ScannedCluster[];
  remains: Remains[];
  /** Why the region could not be scanned. */
  errors: string[];
}

function toRemains(found: UnknownTag, region: string, flags: CommonFlags, where: 'deployed' | 'standalone'): Remains {
  const { clusterTag, vpcId, resources, doubt } = found;
  const sweep = shell`ingress-warden sweep --cluster ${clusterTag} --vpc ${vpcId}`;
  const command = `${sweep} ${callersFlags({ ...flags, region })}${where === 'standalone' ? ' --standalone' : ''}`;
  const monthlyCost = estimateMonthlyCost(loadBalancersOf(found));
  return {
    clusterTag,
    region,
    vpcId,
    resources: resources.map(({ id }) => id),
    monthlyCost,
    ...(doubt ? { doubt } : { command }),
  };
}

async function scanRegion(signedIn: Caller, region: string, flags: CommonFlags & Flags): Promise<RegionScan> {
  const caller = { ...signedIn, home: { ...signedIn.home, region } };
  const living: (LivingCluster & Discovered)[] = await discoverClusters(caller, flags);
  const wanted = living.filter(({ config }) => (flags.cluster ?? config.name) === config.name);
  if (flags.cluster !== undefined && wanted.length === 0) return { clusters: [], remains: [], errors: [] };

  const clusters: ScannedCluster[] = [];
  for (const job of jobsOf(fleetOf(living.map(({ config }) => config)), [])) {
    const cluster = wanted.find(({ config }) => config === job.config);
    if (cluster) clusters.push(await scanCluster(caller, { ...job, origin: 'operator' }, cluster, living));
  }
  const unknown = await withRegion(caller, (cloud) => findUnknownTags(cloud, living));
  const mayBeDeployed = unknown.length > 0 && region === signedIn.home.region;
  // If the parameter cannot be read, a warden may be there.
  const hasParameter = (): Promise<boolean> => caller.parameters.get(tablePath(flags.prefix)).then(Boolean, () => true);
  const isDeployed = mayBeDeployed && (flags.table !== undefined || (await hasParameter()));
  return {
    clusters,
    remains: unknown.map((found) => toRemains(found, region, flags, isDeployed ? 'deployed' : 'standalone')),
    errors: [],
  };
}

/** One region that refuses, as an SCP may make it, does not hide the others. */
async function scanAllRegions(caller: Caller, flags: CommonFlags & Flags): Promise<RegionScan[]> {
  const scanOne = (region: string): Promise<RegionScan> =>
    scanRegion(caller, region, flags).catch((error: unknown) => ({
      clusters: [],
      remains: [],
      errors: [`${region} cannot be scanned: ${messageOf(error)}`],
    }));
  return pMap((await caller.listRegions()).sort(), scanOne, { concurrency: 4 });
}

const remainsLines = ({ clusterTag, region, vpcId, resources, monthlyCost, command, doubt }: Remains): Line[] => [
  [['bold', clusterTag], `: ${command ? 'a cluster that is gone' : 'unverified'}, in ${vpcId} (${region})`],
  `  left: ${describeResources(resources)}  (about ${dollars(monthlyCost)})`,
  command
    ? `  Next: ${command}`
    : `  No EKS cluster here is known to have this tag, but ${doubt}. It is not in the total.`,
  '',
];

function resultOf(scans: RegionScan[], region: string, { allRegions }: Flags): CommandResult {
  const all = <Key extends keyof RegionScan>(key: Key): RegionScan[Key][number][] =>
    scans.flatMap((one): RegionScan[Key][number][] => one[key]);
  const [clusters, remains, errors] = [all('clusters'), all('remains'), all('errors')];
  const deadClusters = remains.filter(({ command }) => command);
  const findings = clusters.flatMap((entry) => entry.findings);
  // Two clusters with one cluster tag both report the same stack.
  const once = clusters.flatMap(({ vpcId, clusterTag, findings: found }) =>
    found.map((finding) => [`${vpcId} ${clusterTag} ${findingKey(finding)}`, finding] as const),
  );
  const monthlyCost = monthlyCostOf([...new Map(once).values(), ...deadClusters]);
  const clusterLines = (scanned: ScannedCluster): Line[] => [
    [
      ['bold', scanned.cluster],
      allRegions ? ` (${scanned.region})` : '',
      scanned.findings.length === 0 ? ': nothing found' : '',
    ],
    ...scanned.classes.map((summary) => `  ${classLine(summary)}`),
    ...scanned.findings.flatMap(findingLines),
    '',
  ];
  const dead = deadClusters.length > 0 ? `, and the remains of ${count(deadClusters.length, 'other')}` : '';
  return {
    json: {
      region,
      clusters,
      deadClusters,
      doubtful: remains.filter(({ doubt }) => doubt),
      errors,
      monthlyCost,
    },
    lines: [
      ...clusters.flatMap(clusterLines),
      ...remains.flatMap(remainsLines),
      ...(deadClusters.length > 0
        ? [
            'If a warden in another account or region looks after one of these clusters, sweep through that warden and without --standalone, so that its pauses hold.',
          ]
        : []),
      ...errors,
      `${count(findings.length, 'finding')} in ${count(clusters.length, 'cluster')}${dead}. The load balancers named cost an estimated ${dollars(monthlyCost)}. Nothing was changed.`,
    ],
    exitCode: errors.length > 0 || clusters.some(({ failed }) => failed) ? 1 : 0,
  };
}

export const scan: CommandDefinition<Flags> = {
  usage: 'scan',
  description:
    'Find leaks, stuck deletions, missing addresses and sick leaders. Needs no deployment and changes nothing.',
  examples: ['scan', 'scan --all-regions', 'scan --cluster prod --context prod-through-bastion'],
  flags: {
    cluster: { usage: '--cluster <name>', description: 'one EKS cluster (default: all in the region)' },
    allRegions: { usage: '--all-regions', description: 'every region that is enabled for the account' },
    context: {
      usage: '--context <name>',
      description: 'scan one cluster, and reach it through this kubeconfig context',
    },
  },
  async run({ flags: given, signIn }) {
    if (given.allRegions && given.context !== undefined)
      throw new WrongCall('A context reaches one cluster, so leave out --all-regions or --context.');
    const caller = await signIn();
    const viaContext = given.context === undefined ? undefined : await useContext(caller, given.context, given.cluster);
    const { name: cluster = given.cluster, region = caller.home.region } = viaContext ?? {};
    const flags = { ...given, cluster };
    const scans = flags.allRegions ? await scanAllRegions(caller, flags) : [await scanRegion(caller, region, flags)];
    if (cluster !== undefined && scans.every(({ clusters, errors }) => clusters.length + errors.length === 0))
      throw new WrongCall(
        `EKS knows no cluster ${cluster} in ${flags.allRegions ? 'any region' : region}; check --region, or leave out --cluster to see what deleted clusters left.`,
      );
    return resultOf(scans, region, flags);
  },
};
