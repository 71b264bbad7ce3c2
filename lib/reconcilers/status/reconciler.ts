import { compact } from 'es-toolkit';
import pMap from 'p-map';
import type { Cluster } from '../../aws/model.js';
import { TIMING } from '../../config/timing.js';
import { LBC_SCOPE } from '../../controllers/discovery/scope.js';
import type { Finding } from '../../findings/catalogue/index.js';
import { JournalWriter } from '../../store/journal.js';
import { PauseWatch } from '../../store/pauses.js';
import { readRecord } from '../../store/records.js';
import { Deadline } from '../../util/deadline.js';
import type { DryRunServices } from '../run/dry-run.js';
import { commandDeadline, dryRunPlatform, withClosedGates } from '../run/dry-run.js';
import { EventRecorder } from '../run/event-recorder.js';
import type { RunResult } from '../run/finish-run.js';
import { finishRun, runNameOf } from '../run/finish-run.js';
import type { ClusterAccess, Job, Platform } from '../run/platform.js';
import type { RunReport } from '../run/run-report.js';
import { classifyAccessError, notFoundError, requireMatched, requireNoTransition } from '../run/skipped-clusters.js';
import { listIngresses } from './addresses/observe.js';
import { journalRepairs, repairScope } from './addresses/repair-scope.js';
import { checkAndHeal, removeAllProbes } from './check-and-heal.js';
import { openClusterReads } from './cluster-reads.js';
import { openElbReads } from './elb-reads.js';
import { loadBalancersByAddress, openEntryPoints } from './entry-points/stored.js';
import { withoutSymptoms } from './health/check.js';
import type { HealthState } from './health/state.js';
import { readHealthState, remembersProbes } from './health/state.js';
import { StatusLeases } from './leases.js';
import type { StatusRun } from './run.js';
import { failedResults, resetAll, resetScope } from './run.js';

/** Runs every phase against a cluster that exists. Returns a result for each lease. */
async function repairAndHeal(run: StatusRun, cluster: Cluster, access: ClusterAccess): Promise<RunResult[]> {
  const { config, leases, platform } = run;
  const { health } = leases;
  const apiServer = access.connectKube(cluster);

  // Discover the controllers, and acquire the leases of their scopes.
  const before = health?.state ?? (await readHealthState(platform.table, config.arn));
  const clusterReads = await openClusterReads(
    {
      config,
      vpcId: cluster.vpcId,
      eventTtl: cluster.eventTtl,
      kube: apiServer.kube,
      table: platform.table,
      clock: platform.clock,
      isSinglePass: run.job.isSinglePass === true,
    },
    before,
    { isDryRun: apiServer.kubeGate.isClosed },
  );
  if (health) health.state = { ...health.state, installs: clusterReads.installs };
  await leases.acquireScopes(clusterReads.map.scopes);
  leases.noteClasses([...clusterReads.map.classes.keys()]);

  // Observe, plan and apply, each scope by itself.
  const { cloud } = access;
  const entryPoints = await openEntryPoints(platform.table, config.arn, cluster);
  const elb = openElbReads(
    cloud,
    { vpcId: cluster.vpcId, now: platform.clock.now() },
    {
      byAddress: loadBalancersByAddress(entryPoints.records),
      ofStacks: Object.values(leases.scopes.get(LBC_SCOPE)?.state.albs ?? {}).flatMap(({ ids }) => ids),
    },
  );
  const statusReads = await listIngresses(clusterReads, { cloud, elb, runTime: leases.deadline.limits.runTime });
  const scopes = await pMap(leases.scopes, async ([scope, leased]) =>
    clusterReads.map.scopes.includes(scope)
      ? repairScope(run, statusReads, apiServer, [scope, leased])
      : { result: resetScope(leased), planned: undefined },
  );
  const results = scopes.map(({ result }) => result);
  run.observed = { statusReads, scopes: compact(scopes.map(({ planned }) => planned)) };
  if (!health) return results;

  // Check the entry points. Diagnose the controllers from those outcomes, heal them, and probe them.
  health.state = { ...health.state, outage: clusterReads.outage };
  const healthResult = await checkAndHeal(run, apiServer, health, { ...run.observed, entryPoints });
  return [
    ...results.map((result) => ({ ...result, findings: withoutSymptoms(result.findings, healthResult) })),
    healthResult,
  ];
}

async function findClusterAndRun(run: StatusRun, access: ClusterAccess): Promise<RunResult[]> {
  const { config, leases, platform } = run;
  const isOff = config.status.mode === 'off';
  const hasProbes = leases.health && remembersProbes(leases.health.state);
  if ((isOff && !hasProbes) || leases.all.length === 0) return resetAll(run);
  const cluster = await access.cloud.cluster(config.name);
  if (isOff) {
    if (cluster && leases.health) await removeAllProbes(run, access.connectKube(cluster), leases.health);
    return resetAll(run);
  }
  if (!cluster) {
    const record = await readRecord(platform.table, config, platform.clock.now());
    if (record && config.cleanup.afterClusterDeletion) return resetAll(run);
    throw notFoundError(config, record);
  }
  requireMatched(config, cluster);
  if (run.job.origin !== 'operator') requireNoTransition(cluster);
  leases.forgetIfRecreated(cluster);
  return repairAndHeal(run, cluster, access).catch((error: unknown) => {
    // A dry run uses the caller's credentials, so "permission denied" says nothing about the warden's grant.
    if (access.cloudGate.isClosed) throw error;
    const completedAt = Math.max(...leases.all.map(({ lease }) => lease.completedAt));
    throw classifyAccessError(error, { config, createdAt: cluster.createdAt, completedAt, now: platform.clock.now() });
  });
}

async function startRun(platform: Platform, job: Job, deadline: Deadline): Promise<StatusRun> {
  const { config } = job;
  const leases = new StatusLeases(platform, config, deadline);
  await leases.acquireKnown();
  return {
    platform,
    job,
    config,
    leases,
    pause: new PauseWatch(platform, config),
    journal: new JournalWriter(config, leases.runId, platform.clock),
    events: new EventRecorder(platform.clock),
    actions: [],
    plannedChanges: [],
  };
}

/** Runs status for one cluster: acquires the leases, repairs the statuses, heals the controllers, and reports. */
export async function reconcileStatus(platform: Platform, job: Job): Promise<RunReport> {
  const deadline = new Deadline(platform.clock, TIMING.status, platform.interrupt);
  const run = await startRun(platform, job, deadline);
  const access = platform.access(job.config, deadline);
  const results = await findClusterAndRun(run, access)
    .catch((error: unknown) => failedResults(run, error))
    .finally(() => access.close());

  // The run has one journal entry for all its repairs, which is saved under the first lease.
  if (results[0]) results[0].changes = [...(results[0].changes ?? []), ...journalRepairs(run)];
  return finishRun(platform, runNameOf(job.config, 'status', run.leases.health?.state.tags), results, run.actions);
}

/** Dry run of `reconcileStatus`, with the write gates closed. Throws where the real run would report a failure. */
export async function dryRunStatus(
  services: DryRunServices,
  job: Job,
  access: ClusterAccess,
): Promise<
  Pick<StatusRun, 'plannedChanges' | 'observed' | 'checkedEntryPoints'> &
    Pick<HealthState, 'gatewayClasses'> & { findings: Finding[] }
> {
  const run = await startRun(dryRunPlatform(services), job, commandDeadline(services));
  // Mark the cached installs as stale, so that the dry run shows a change that the operator has just made.
  const installs = run.leases.health?.state.installs;
  if (installs) installs.readAt = 0;
  const results = await findClusterAndRun(run, withClosedGates(access));
  const failed = results.find(({ outcome }) => outcome === 'failed');
  if (failed) throw failed.error;
  return {
    ...run,
    gatewayClasses: run.leases.health?.state.gatewayClasses,
    findings: results.flatMap(({ findings }) => findings),
  };
}
