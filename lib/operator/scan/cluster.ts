import type { ClassSummary } from '../../controllers/discovery/class-summary.js';
import { summarizeClasses } from '../../controllers/discovery/class-summary.js';
import type { GatewayClassSummary } from '../../controllers/discovery/gateways.js';
import { forScan } from '../../findings/catalogue/access.js';
import type { Finding } from '../../findings/catalogue/index.js';
import { findingOf } from '../../findings/catalogue/index.js';
import type { ReportedFinding } from '../../findings/model.js';
import { toReported } from '../../findings/model.js';
import { objectSubject, subjectKey } from '../../findings/subject.js';
import type { Owner } from '../../kube/model.js';
import { isIgnored, namesIn } from '../../kube/model.js';
import { OUTSIDE_DETAILS } from '../../reconcilers/cleanup/plan/evidence.js';
import { dryRunCleanup } from '../../reconcilers/cleanup/reconciler.js';
import type { Job } from '../../reconcilers/run/platform.js';
import type { EntryPointSummary } from '../../reconcilers/status/entry-points/report.js';
import { summarizeEntryPoints } from '../../reconcilers/status/entry-points/report.js';
import { dryRunStatus } from '../../reconcilers/status/reconciler.js';
import type { Caller } from '../caller.js';
import { unreadStackFindings, withAccess } from '../clusters/access.js';
import type { Discovered } from '../clusters/discover.js';
import { asEnrolled } from '../clusters/discover.js';
import { callersFailureFinding } from '../clusters/read-failure.js';
import type { LivingCluster } from './dead-clusters.js';

export interface ScannedCluster {
  cluster: string;
  region: string;
  clusterTag: string;
  vpcId?: string;
  failed: boolean;
  classes: ClassSummary[];
  gatewayClasses: GatewayClassSummary[];
  entryPoints: EntryPointSummary[];
  findings: ReportedFinding[];
}

/** The Ingresses with no address that no other finding is about. */
function addresslessFindings(objects: Owner[], findings: Finding[]): Finding[] {
  const reported = new Set(findings.map(({ subject }) => subjectKey(subject)));
  return objects
    .filter((object) => object.kind === 'Ingress')
    .filter((object) => !object.terminatingSince && !isIgnored(object) && namesIn(object.statusAddresses).length === 0)
    .filter((object) => !reported.has(subjectKey(objectSubject(object))))
    .map((object) => findingOf('status-drift', { object }));
}

/** Scans one discovered cluster. Also sets `cluster.objects`, which `findUnknownTags` reads afterwards. */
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
    gatewayClasses: [] as GatewayClassSummary[],
    entryPoints: [] as EntryPointSummary[],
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
    const {
      observed,
      checkedEntryPoints = [],
      gatewayClasses = [],
      findings: statusFindings,
    } = await dryRunStatus(connector, job, access);
    if (observed) scanned.classes = summarizeClasses(observed.statusReads.clusterReads.map, observed.statusReads.all);
    scanned.gatewayClasses = gatewayClasses;
    scanned.entryPoints = summarizeEntryPoints(checkedEntryPoints.map(({ record }) => record));
    findings = [...findings, ...statusFindings];
    findings = [...findings, ...addresslessFindings(cluster.objects.owners, findings)];
  }).catch((error: unknown) => {
    scanned.failed = true;
    findings.push(forScan(callersFailureFinding(error, config)));
  });
  // A scan uses its caller's permissions, so what it lacks says nothing about the warden's role or ClusterRole.
  const shown = findings.filter(({ kind }) => kind !== 'missing-permission');
  return { ...scanned, findings: shown.map((finding) => toReported(finding, name)) };
}
