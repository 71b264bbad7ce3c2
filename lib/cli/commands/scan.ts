import { describeGatewayClass } from '../../controllers/discovery/gateways.js';
import { describeResources } from '../../findings/catalogue/stacks.js';
import { findingKey, monthlyCostOf } from '../../findings/model.js';
import { UsageError } from '../../operator/errors.js';
import type { ScannedCluster } from '../../operator/scan/cluster.js';
import type { ClusterRemains, RegionScan } from '../../operator/scan/regions.js';
import { scanAllRegions, scanRegion } from '../../operator/scan/regions.js';
import { withSharedReads } from '../../reconcilers/run/shared-reads.js';
import { msg } from '../../util/message.js';
import { count } from '../../util/text.js';
import type { CommandDefinition, CommandResult } from '../command.js';
import { entryPointLine, hasMarkedLink } from '../output/entry-points.js';
import { classLine, dollars, findingLines } from '../output/findings.js';
import type { Line } from '../output/terminal.js';
import { useContext } from '../session/kube-context.js';

interface Flags {
  cluster?: string;
  allRegions?: boolean;
  context?: string;
}

const remainsLines = ({
  clusterTag,
  region,
  vpcId,
  resources,
  monthlyCost,
  command,
  doubt,
}: ClusterRemains): Line[] => [
  [['bold', clusterTag], `: ${command ? 'a cluster that is gone' : 'unverified'}, in ${vpcId} (${region})`],
  `  left: ${describeResources(resources)}  (about ${dollars(monthlyCost)})`,
  command
    ? msg`  Next: ${command}`
    : `  No EKS cluster here is known to have this tag, but ${doubt}. It is not in the total.`,
  '',
];

function resultOf(scans: RegionScan[], region: string, { allRegions }: Flags): CommandResult {
  const all = <Key extends keyof RegionScan>(key: Key): RegionScan[Key][number][] =>
    scans.flatMap((regionScan): RegionScan[Key][number][] => regionScan[key]);
  const [clusters, remains, errors] = [all('clusters'), all('remains'), all('errors')];
  const deadClusters = remains.filter(({ command }) => command);
  const findings = clusters.flatMap((entry) => entry.findings);
  // Clusters that share a cluster tag report the same stack, so deduplicate before adding up the cost.
  const keyedFindings = clusters.flatMap(({ vpcId, clusterTag, findings: found }) =>
    found.map((finding) => [`${vpcId} ${clusterTag} ${findingKey(finding)}`, finding] as const),
  );
  const monthlyCost = monthlyCostOf([...new Map(keyedFindings).values(), ...deadClusters]);
  const clusterLines = (scanned: ScannedCluster): Line[] => [
    [
      ['bold', scanned.cluster],
      allRegions ? ` (${scanned.region})` : '',
      scanned.findings.length === 0 && !scanned.entryPoints.some(hasMarkedLink) ? ': nothing found' : '',
    ],
    ...scanned.classes.map((summary) => `  ${classLine(summary)}`),
    ...scanned.gatewayClasses.map((summary) => `  ${describeGatewayClass(summary)}`),
    ...scanned.entryPoints.map(entryPointLine),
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
            'If a warden that this scan did not find, such as one in another account, looks after one of these clusters, sweep through that warden and without --standalone, so that its pauses hold.',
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
      throw new UsageError('A context reaches one cluster, so leave out --all-regions or --context.');
    const signedIn = await signIn();
    const caller = { ...signedIn, connector: withSharedReads(signedIn.connector) };
    const viaContext = given.context === undefined ? undefined : await useContext(caller, given.context, given.cluster);
    const { name: cluster = given.cluster, region = caller.home.region } = viaContext ?? {};
    const flags = { ...given, cluster };
    const scans = flags.allRegions ? await scanAllRegions(caller, flags) : [await scanRegion(caller, region, flags)];
    if (cluster !== undefined && scans.every(({ clusters, errors }) => clusters.length + errors.length === 0))
      throw new UsageError(
        `EKS knows no cluster ${cluster} in ${flags.allRegions ? 'any region' : region}; check --region, or leave out --cluster to see what deleted clusters left.`,
      );
    return resultOf(scans, region, flags);
  },
};
