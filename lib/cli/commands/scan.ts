import pMap from 'p-map';
import type { CloudReader } from '../../aws/model.js';
import type { ClusterConfig, Home } from '../../config/model.js';
import { parseCluster } from '../../config/parse.js';
import { clusterTagOf } from '../../controllers/discovery.js';
import { readInstalls } from '../../controllers/installs.js';
import type { Finding, ReportedFinding } from '../../findings/model.js';
import { findingKey, monthlyCostOf, objectSubject, subjectKey, toReported } from '../../findings/model.js';
import { estimateMonthlyCost } from '../../findings/prices.js';
import { hasStatus, unlessStatus } from '../../kube/errors.js';
import type { KubeReader, Owner } from '../../kube/model.js';
import { isIgnored, namesIn } from '../../kube/model.js';
import { findingsInSnapshot } from '../../reconcilers/cleanup/findings/snapshot.js';
import { OUTSIDE_DETAILS } from '../../reconcilers/cleanup/observe/stack-details.js';
import { recognise } from '../../reconcilers/cleanup/ownership/stacks.js';
import type { CleanupPreview } from '../../reconcilers/cleanup/preview.js';
import { previewCleanup } from '../../reconcilers/cleanup/preview.js';
import type { Job } from '../../reconcilers/platform.js';
import { describeUnrepaired } from '../../reconcilers/status/findings.js';
import { previewStatus } from '../../reconcilers/status/preview.js';
import { jobsOf } from '../../runtime/jobs.js';
import { count, shell } from '../../util/text.js';
import type { CommandDefinition } from '../command.js';
import { describeClusterFailure, withAccess } from '../lookup.js';
import { dollars, findingLines } from '../render.js';
import { defaultConfigFor } from '../select.js';
import type { Caller } from '../sign-in.js';
import type { Line } from '../terminal.js';
import { CliError, progress, WRONG_CALL } from '../terminal.js';

interface ScannedCluster {
  cluster: string;
  clusterTag: string;
  vpcId?: string;
  failed: boolean;
  findings: ReportedFinding[];
}

/** A load balancer whose cluster tag names no EKS cluster in this account and region. */
interface Unverified {
  arn: string;
  dnsName: string;
  clusterTag: string;
  monthlyCost: number;
}

/** A scan looks once, so it does not wait for drift to last. It blames a controller only by the objects' own times. */
async function discoverConfig(kube: KubeReader, id: string, home: Home): Promise<ClusterConfig> {
  const clusterTag = clusterTagOf((await unlessStatus(readInstalls(kube), 403)) ?? []);
  const status = { mode: 'observe', repairAfter: '0s', stallAfter: '5m', discover: true };
  return parseCluster(
    id,
    JSON.stringify({ clusterTag, status, heal: { mode: 'off' }, cleanup: { maxOrphans: Number.MAX_SAFE_INTEGER } }),
    home,
  );
}

async function* cleanupFindings(preview: CleanupPreview, now: number): AsyncGenerator<Finding> {
  const { snapshot, cluster } = preview.input;
  for await (const item of preview.plan({ shown: OUTSIDE_DETAILS })) {
    for (const finding of await preview.findingsFor(item)) {
      if ('binding' in item || item.type === 'hold') {
        yield finding;
        continue;
      }
      // A scan has no timers running and no mode to change.
      const next = `Deploy the warden, then run: ${shell`ingress-warden approve ${item.candidate.id} --cluster ${cluster.config.id}`}`;
      yield { ...finding, evidence: finding.evidence.filter((line) => line !== item.decision.why), next };
    }
  }
  yield* findingsInSnapshot(snapshot, cluster, now);
}

/** Ingresses with no address that nothing else was said about. */
function describeAddressless(objects: Owner[], findings: Finding[]): Finding[] {
  const reported = new Set(findings.map(({ subject }) => subjectKey(subject)));
  return objects
    .filter((object) => object.kind === 'Ingress' && !object.terminatingSince && !isIgnored(object))
    .filter(
      (object) => namesIn(object.statusAddresses).length === 0 && !reported.has(subjectKey(objectSubject(object))),
    )
    .map((object) => ({
      kind: 'status-drift',
      subject: objectSubject(object),
      summary: 'It has no address, and no source for one was found.',
      evidence: [],
      next: 'Check that a controller serves its class.',
    }));
}

/** An EKS cluster with the config that its workloads suggest, or the defaults and why they could not be read. */
interface Discovered {
  config: ClusterConfig;
  vpcId?: string;
  error?: unknown;
}

/** `vpcId` spares reading the clusters of other VPCs. */
async function discoverCluster({ connector, home }: Caller, name: string, vpcId?: string): Promise<Discovered> {
  const found: Discovered = { config: defaultConfigFor(name, home) };
  await withAccess(connector, found.config, async (access) => {
    const cluster = await access.cloud.cluster(name);
    found.vpcId = cluster?.vpcId;
    if (cluster && (!vpcId || cluster.vpcId === vpcId))
      found.config = await discoverConfig(access.connectKube(cluster).kube, name, home);
  }).catch((error: unknown) => {
    found.error = error;
  });
  return found;
}

/** Even a scan of one cluster needs its neighbours: they may use its load balancers, or its cluster tag. */
async function discoverClusters(caller: Caller, names: string[], wanted: string | undefined): Promise<Discovered[]> {
  const first = wanted === undefined ? undefined : await discoverCluster(caller, wanted);
  const discoverOne = (name: string): Promise<Discovered> | Discovered =>
    first && name === wanted ? first : discoverCluster(caller, name, first?.vpcId);
  return pMap(names, discoverOne, { concurrency: 4 });
}

async function scanCluster(caller: Caller, job: Job, all: Discovered[]): Promise<ScannedCluster> {
  const { config } = job;
  const { name, clusterTag } = config;
  const { vpcId, error: unreadable } = all.find((entry) => entry.config === config) ?? {};
  // A scan asks every cluster that the caller can read, with or without a parameter.
  const connector = { ...caller.connector, enrolledClusters: async () => all.map((entry) => entry.config) };
  const scanned: Omit<ScannedCluster, 'findings'> = { cluster: name, clusterTag, vpcId, failed: false };
  const findings: Finding[] = [];
  progress(`Scanning ${name}…`);
  await withAccess(connector, config, async (access) => {
    if (unreadable) throw unreadable;
    const preview = await previewCleanup(job, access, connector);
    if (!preview) return;
    for await (const finding of cleanupFindings(preview, connector.clock.now())) findings.push(finding);
    const status = await previewStatus(config, access, connector);
    for (const repair of status.repairs)
      findings.push({ ...describeUnrepaired(repair), next: 'A deployed warden writes it.' });
    // A scan uses the caller's rights, not the ClusterRole.
    for (const finding of status.findings) if (finding.kind !== 'outdated-role') findings.push(finding);
    for (const finding of describeAddressless(preview.input.snapshot.objects.owners, findings)) findings.push(finding);
  }).catch((error: unknown) => {
    scanned.failed = true;
    const failure = describeClusterFailure(error, config);
    findings.push(
      hasStatus(error, 401, 403) ? { ...failure, next: 'Scan with a profile that may read this cluster.' } : failure,
    );
  });
  return { ...scanned, findings: findings.map((finding) => toReported(finding, name)) };
}

/** A self-managed cluster, another account's, or a cluster tag that is not its name all look the same from here. */
async function findUnverified(cloud: CloudReader, knownTags: string[]): Promise<Unverified[]> {
  const loadBalancers = [...(await cloud.loadBalancers()), ...(await cloud.classicLoadBalancers())];
  const tags = await cloud.tagsOf(loadBalancers.map(({ id }) => id));
  const resources = loadBalancers.map((loadBalancer) => ({
    id: loadBalancer.id,
    loadBalancer,
    tags: tags.get(loadBalancer.id) ?? {},
  }));
  return recognise(resources).flatMap(({ resource: { loadBalancer }, clusterTags }) => {
    if (!loadBalancer || clusterTags.some((tag) => knownTags.includes(tag))) return [];
    const { id: arn, dnsName } = loadBalancer;
    return [{ arn, dnsName, clusterTag: clusterTags.join(', '), monthlyCost: estimateMonthlyCost([loadBalancer]) }];
  });
}

const clusterLines = ({ cluster, findings }: ScannedCluster): Line[] => [
  [['bold', cluster], findings.length === 0 ? ': nothing found' : ''],
  ...findings.flatMap(findingLines),
  '',
];

const unverifiedLines = (unverified: Unverified[]): Line[] => [
  'Unverified: the cluster tag of these names no EKS cluster in this account and region.',
  ...unverified.map(
    (entry) => `  ${entry.dnsName}  cluster tag ${entry.clusterTag}  (about ${dollars(entry.monthlyCost)})`,
  ),
  '',
];

export const scan: CommandDefinition<{ cluster?: string }> = {
  usage: 'scan',
  description:
    'Find leaks, stuck deletions, missing addresses and sick leaders. Needs no deployment and changes nothing.',
  examples: ['scan', 'scan --cluster prod --region eu-west-1'],
  flags: { cluster: { usage: '--cluster <name>', description: 'one EKS cluster (default: all in the region)' } },
  async run({ flags: { cluster: wanted }, signIn }) {
    const caller = await signIn();
    const { region } = caller.home;
    const all = await caller.listClusterNames();
    if (wanted !== undefined && !all.includes(wanted))
      throw new CliError(
        `EKS knows no cluster ${wanted} in ${region}; check --region, or leave out --cluster.`,
        WRONG_CALL,
      );

    const clusters: ScannedCluster[] = [];
    const discovered = await discoverClusters(caller, all, wanted);
    const configs = discovered.map(({ config }) => config);
    for (const job of jobsOf({ clusters: configs, invalid: [] }, [])) {
      if (!wanted || job.config.name === wanted)
        clusters.push(await scanCluster(caller, { ...job, origin: 'operator' }, discovered));
    }
    const knownTags = [...all, ...configs.map(({ clusterTag }) => clusterTag)];
    const unverified = await withAccess(caller.connector, defaultConfigFor('any', caller.home), ({ cloud }) =>
      findUnverified(cloud, knownTags),
    );
    const findings = clusters.flatMap((entry) => entry.findings);
    // Two clusters with one cluster tag both report the same stack.
    const once = clusters.flatMap(({ vpcId, clusterTag, findings: found }) =>
      found.map((finding) => [`${vpcId} ${clusterTag} ${findingKey(finding)}`, finding] as const),
    );
    const monthlyCost = monthlyCostOf([...new Map(once).values()]);
    return {
      json: { region, clusters, unverified, monthlyCost },
      lines: [
        ...clusters.flatMap(clusterLines),
        ...(unverified.length > 0 ? unverifiedLines(unverified) : []),
        `${count(findings.length, 'finding')} in ${count(clusters.length, 'cluster')}. The load balancers named cost an estimated ${dollars(monthlyCost)}. Nothing was changed.`,
      ],
      exitCode: clusters.some(({ failed }) => failed) ? 1 : 0,
    };
  },
};
