import type { ClassSummary } from '../../controllers/discovery/class-summary.js';
import { summarizeClasses } from '../../controllers/discovery/class-summary.js';
import type { Finding, ReportedFinding } from '../../findings/model.js';
import { objectSubject, subjectKey, toReported } from '../../findings/model.js';
import { hasStatus } from '../../kube/errors.js';
import type { Owner } from '../../kube/model.js';
import { isIgnored, namesIn } from '../../kube/model.js';
import { OUTSIDE_DETAILS } from '../../reconcilers/cleanup/plan/evidence.js';
import { dryRunCleanup } from '../../reconcilers/cleanup/reconciler.js';
import type { Job } from '../../reconcilers/run/platform.js';
import { dryRunStatus } from '../../reconcilers/status/reconciler.js';
import type { Caller } from '../caller.js';
import { unreadStackFindings, withAccess } from '../clusters/access.js';
import type { Discovered } from '../clusters/discover.js';
import { asEnrolled } from '../clusters/discover.js';
import { describeClusterFailure } from '../clusters/read-failure.js';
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
  let findings: Finding[] = [];
  caller.progress(`Scanning ${name}…`);
  await withAccess(connector, config, async (access) => {
    if (cluster.error) throw cluster.error;
    const cleanup = await dryRunCleanup(connector, job, access, {
      details: ({ type }) => (type === 'stack' ? OUTSIDE_DETAILS : []),
    });
    if (!cleanup) return;
    cluster.objects = cleanup.input.snapshot.objects;
    findings = [...unreadStackFindings(cleanup), ...cleanup.findings];
    const { observed, findings: ofStatus } = await dryRunStatus(connector, job, access);
    if (observed) scanned.classes = summarizeClasses(observed.statusReads.clusterReads.map, observed.statusReads.all);
    findings = [...findings, ...ofStatus];
    findings = [...findings, ...describeAddressless(cluster.objects.owners, findings)];
  }).catch((error: unknown) => {
    scanned.failed = true;
    const failure = describeClusterFailure(error, config);
    const next =
      'Scan with a profile that may read this cluster or, with --context, through a kubeconfig context that reaches it.';
    findings.push(
      hasStatus(error, 401, 403) || failure.kind === 'cluster-unreachable' ? { ...failure, next } : failure,
    );
  });
  // A scan uses its caller's permissions, so what it lacks says nothing about the warden's role or ClusterRole.
  const shown = findings.filter(({ kind }) => kind !== 'missing-permission');
  return { ...scanned, findings: shown.map((finding) => toReported(finding, name)) };
}
