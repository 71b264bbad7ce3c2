import { progress } from '../../cli/output/terminal.js';
import type { ClassSummary } from '../../controllers/discovery/class-summary.js';
import type { Finding, ReportedFinding } from '../../findings/model.js';
import { objectSubject, subjectKey, toReported } from '../../findings/model.js';
import { hasStatus } from '../../kube/errors.js';
import type { Owner } from '../../kube/model.js';
import { isIgnored, namesIn } from '../../kube/model.js';
import type { Job } from '../../reconcilers/run/platform.js';
import { describeUnrepaired } from '../../reconcilers/status/addresses/report.js';
import { previewStatus } from '../../reconcilers/status/preview.js';
import type { Caller } from '../caller.js';
import type { Discovered } from '../clusters/discover.js';
import { asEnrolled } from '../clusters/discover.js';
import { describeClusterFailure } from '../clusters/read-failure.js';
import { scanFindings } from '../live-plan.js';
import { withAccess } from '../lookup.js';
import { previewCleanup } from '../preview.js';
import type { LivingCluster } from './dead-clusters.js';

export interface ScannedCluster {
  cluster: string;
  region: string;
  clusterTag: string;
  vpcId?: string;
  failed: boolean;
  classes: ClassSummary[];
  findings: ReportedFinding[];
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

/** Scans one of the clusters that were discovered, and notes its objects in its entry. */
export async function scanCluster(
  caller: Caller,
  job: Job,
  cluster: LivingCluster & Discovered,
  all: Discovered[],
): Promise<ScannedCluster> {
  const { config } = job;
  const { name, region, clusterTag } = config;
  const connector = { ...caller.connector, ...asEnrolled(all) };
  const scanned = {
    cluster: name,
    region,
    clusterTag,
    vpcId: cluster.vpcId,
    failed: false,
    classes: [] as ClassSummary[],
  };
  const findings: Finding[] = [];
  progress(`Scanning ${name}…`);
  await withAccess(connector, config, async (access) => {
    if (cluster.error) throw cluster.error;
    const preview = await previewCleanup(job, access, connector);
    if (!preview) return;
    cluster.objects = preview.input.snapshot.objects;
    for (const finding of await scanFindings(preview)) findings.push(finding);
    const status = await previewStatus(config, access, connector);
    scanned.classes = status.classes;
    for (const repair of status.repairs)
      findings.push({ ...describeUnrepaired(repair), next: 'A deployed warden writes it.' });
    // A scan uses the caller's rights, not the ClusterRole.
    for (const finding of status.findings) if (finding.subject.type !== 'cluster-role') findings.push(finding);
    for (const finding of describeAddressless(cluster.objects.owners, findings)) findings.push(finding);
  }).catch((error: unknown) => {
    scanned.failed = true;
    const failure = describeClusterFailure(error, config);
    const next =
      'Scan with a profile that may read this cluster or, with --context, through a kubeconfig context that reaches it.';
    findings.push(
      hasStatus(error, 401, 403) || failure.kind === 'cluster-unreachable' ? { ...failure, next } : failure,
    );
  });
  return { ...scanned, findings: findings.map((finding) => toReported(finding, name)) };
}
