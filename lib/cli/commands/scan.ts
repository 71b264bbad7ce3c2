import { EKSClient, paginateListClusters } from '@aws-sdk/client-eks';
import { connect } from '../../aws/client.js';
import type { Cloud } from '../../aws/model.js';
import type { ClusterConfig } from '../../config/model.js';
import { parseCluster } from '../../config/parse.js';
import { CLUSTER_NAME } from '../../config/schema.js';
import type { Discovery } from '../../controllers/discovery.js';
import { discover, readWorkloads } from '../../controllers/discovery.js';
import { describeFailure } from '../../findings/failure.js';
import type { Finding } from '../../findings/kinds.js';
import { monthlyCostOf } from '../../findings/kinds.js';
import { estimateMonthlyCost } from '../../findings/prices.js';
import { kubeOver } from '../../kube/client.js';
import { hasStatus } from '../../kube/errors.js';
import { isIgnored, labelOf, namesIn } from '../../kube/model.js';
import { describeLeftUndone, describeStuckBindings } from '../../reconcilers/cleanup/findings/plan.js';
import { noticesOf } from '../../reconcilers/cleanup/findings/snapshot.js';
import { recognise } from '../../reconcilers/cleanup/ownership/stacks.js';
import { describeUnrepaired } from '../../reconcilers/status/findings.js';
import type { AwsAccess } from '../../runtime/aws-access.js';
import { collect } from '../../util/collections.js';
import { count, shell } from '../../util/text.js';
import type { Caller } from '../context.js';
import { identify } from '../context.js';
import { jobFromNothing } from '../lookup.js';
import type { Call } from '../options.js';
import { previewCleanup, previewStatus, withAccess } from '../preview.js';
import { dollars, findingLines } from '../render.js';
import type { Line, Result } from '../terminal.js';
import { CliError, progress, WRONG_CALL } from '../terminal.js';

interface Scanned {
  cluster: string;
  clusterTag: string;
  vpcId?: string;
  failed: boolean;
  findings: Finding[];
}

interface Unverified {
  arn: string;
  dnsName: string;
  clusterTag: string;
  monthlyCost: number;
}

/** The parameter that `cluster add` would propose. One look cannot wait for drift to last, so it does not wait. */
async function configure(
  caller: Caller,
  access: AwsAccess,
  bare: ClusterConfig,
  scanned: Scanned,
): Promise<ClusterConfig> {
  const cluster = await access.cloud.cluster(bare.name);
  if (!cluster) return bare;
  scanned.vpcId = cluster.vpcId;
  const http = await access.http(cluster);
  const kube = kubeOver(http);
  const workloads = await readWorkloads(http).catch((error: unknown) =>
    hasStatus(error, 403) ? [] : Promise.reject(error),
  );
  const { classes, clusterTag }: Discovery = discover(
    workloads,
    await kube.ingressClasses(),
    await collect(kube.services(), (page) => page),
  );
  return parseCluster(
    bare.id,
    JSON.stringify({
      clusterTag,
      status: { mode: 'observe', repairAfter: '0s', classes },
      cleanup: { maxOrphans: Number.MAX_SAFE_INTEGER },
    }),
    caller.home,
  );
}

async function scanCluster(caller: Caller, name: string): Promise<Scanned> {
  const { reader } = caller;
  const job = jobFromNothing(name, caller.home);
  const scanned: Scanned = { cluster: name, clusterTag: name, failed: false, findings: [] };
  const { findings } = scanned;
  progress(`Scanning ${name}…`);
  await withAccess(reader, job.config, async (access) => {
    const config = await configure(caller, access, job.config, scanned);
    scanned.clusterTag = config.clusterTag;
    const review = await previewCleanup(reader, { ...job, config }, access);
    if (!review) return;
    const now = reader.clock.now();
    for (const subject of review.agenda) {
      const next = `Deploy the warden, then run: ${shell`ingress-warden approve ${subject.id} --cluster ${name}`}`;
      const judgement = await review.judge(subject);
      for (const found of await describeLeftUndone(judgement, review, now)) {
        // A scan has no clocks running and no mode to change.
        findings.push(
          found.kind === 'leak' || found.kind === 'deletion-stuck'
            ? { ...found, evidence: found.evidence.filter((line) => line !== judgement.decision.why), next }
            : found,
        );
      }
    }
    findings.push(...describeStuckBindings(review.survey, review, now), ...noticesOf(review.survey, review.site, now));
    for (const { repairs, observations } of await previewStatus(reader, config, access)) {
      for (const { ingress, addresses } of repairs)
        findings.push({ ...describeUnrepaired(ingress, addresses), next: 'A deployed warden writes it.' });
      for (const observation of observations) findings.push(observation);
    }
    const reported = new Set(findings.map(({ object }) => object));
    for (const object of review.survey.objects.owners) {
      if (
        object.kind !== 'Ingress' ||
        object.deletedAt ||
        isIgnored(object) ||
        namesIn(object.published).length > 0 ||
        reported.has(labelOf(object))
      )
        continue;
      findings.push({
        kind: 'status-drift',
        object: labelOf(object),
        summary: 'It has no address, and no source for one was found.',
        evidence: [],
        next: 'Check that a controller serves its class.',
      });
    }
  }).catch((error: unknown) => {
    scanned.failed = true;
    const failure = describeFailure(error, job.config, name);
    findings.push(
      hasStatus(error, 401, 403) ? { ...failure, next: 'Scan with a profile that may read this cluster.' } : failure,
    );
  });
  return scanned;
}

/** A self-managed cluster, another account's, or a different --cluster-name all look the same from here. */
async function findUnverified(cloud: Cloud, knownTags: string[]): Promise<Unverified[]> {
  const loadBalancers = [...(await cloud.loadBalancers()), ...(await cloud.classicLoadBalancers())];
  const tags = await cloud.tagsOf(loadBalancers.map(({ id }) => id));
  return recognise(
    loadBalancers.map((loadBalancer) => ({ id: loadBalancer.id, loadBalancer, tags: tags.get(loadBalancer.id) ?? {} })),
  ).flatMap(({ part: { loadBalancer }, clusterTags }) =>
    loadBalancer && !clusterTags.some((tag) => knownTags.includes(tag))
      ? [
          {
            arn: loadBalancer.id,
            dnsName: loadBalancer.dnsName,
            clusterTag: clusterTags.join(', '),
            monthlyCost: estimateMonthlyCost([loadBalancer]),
          },
        ]
      : [],
  );
}

export async function scan(call: Call): Promise<Result> {
  const caller = await identify(call);
  const { region } = caller.home;
  const all = await collect(
    paginateListClusters({ client: connect(EKSClient, caller.session) }, {}),
    (page) => page.clusters,
  );
  const wanted = call.options.cluster;
  if (wanted !== undefined && !(CLUSTER_NAME.test(wanted) && all.includes(wanted)))
    throw new CliError(
      `EKS knows no cluster ${wanted} in ${region}; check --region, or leave out --cluster.`,
      WRONG_CALL,
    );

  const clusters: Scanned[] = [];
  for (const name of wanted ? [wanted] : all) clusters.push(await scanCluster(caller, name));
  const knownTags = [...all, ...clusters.map(({ clusterTag }) => clusterTag)];
  const unverified = await withAccess(caller.reader, jobFromNothing('any', caller.home).config, ({ cloud }) =>
    findUnverified(cloud, knownTags),
  );
  const findings = clusters.flatMap((entry) => entry.findings);
  const monthlyCost = monthlyCostOf(findings);
  const lines: Line[] = [
    ...clusters.flatMap((entry): Line[] => [
      [['bold', entry.cluster], entry.findings.length === 0 ? ': nothing found' : ''],
      ...entry.findings.flatMap(findingLines),
      '',
    ]),
    ...(unverified.length > 0
      ? ['Unverified: the cluster tag of these names no EKS cluster in this account and region.']
      : []),
    ...unverified.map(
      (entry) => `  ${entry.dnsName}  cluster tag ${entry.clusterTag}  (about ${dollars(entry.monthlyCost)})`,
    ),
    ...(unverified.length > 0 ? [''] : []),
    `${count(findings.length, 'finding')} in ${count(clusters.length, 'cluster')}. The load balancers named cost an estimated ${dollars(monthlyCost)}. Nothing was changed.`,
  ];
  return {
    json: { region, clusters, unverified, monthlyCost },
    lines,
    exitCode: clusters.some(({ failed }) => failed) ? 1 : 0,
  };
}
