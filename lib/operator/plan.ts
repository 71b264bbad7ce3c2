import { difference } from 'es-toolkit';
import pMap from 'p-map';
import { clusterKeyOf } from '../config/incarnation.js';
import type { ClusterConfig } from '../config/model.js';
import type { Finding } from '../findings/catalogue/index.js';
import { describeResources } from '../findings/catalogue/stacks.js';
import type { ReportedFinding } from '../findings/model.js';
import { toReported } from '../findings/model.js';
import { labelOf } from '../kube/model.js';
import { predictFinalizerFailure } from '../reconcilers/cleanup/apply/finalizers.js';
import { terminatingOwnersOf } from '../reconcilers/cleanup/model.js';
import type { CleanupDryRun } from '../reconcilers/cleanup/reconciler.js';
import { dryRunCleanup } from '../reconcilers/cleanup/reconciler.js';
import { withoutDuplicates } from '../reconcilers/cleanup/report/duplicates.js';
import type { Proposal } from '../reconcilers/cleanup/report/proposals.js';
import { proposalsUnder } from '../reconcilers/cleanup/stored-plan.js';
import type { PlannedChange } from '../reconcilers/run/dry-run.js';
import type { ClusterAccess, Job, Platform } from '../reconcilers/run/platform.js';
import { withSharedReads } from '../reconcilers/run/shared-reads.js';
import { SkippedError } from '../reconcilers/run/skipped-clusters.js';
import { isWaiting } from '../reconcilers/status/addresses/report.js';
import { dryRunStatus } from '../reconcilers/status/reconciler.js';
import { appliesTo } from '../runtime/jobs.js';
import { readOpenFindings } from '../store/overview.js';
import { PauseWatch } from '../store/pauses.js';
import { clusterPartition } from '../store/table.js';
import type { WardenSession } from './caller.js';
import { unreadStackFindings, withAccess } from './clusters/access.js';
import {
  ClusterFailure,
  callersFailureFinding,
  describeStoredPlan,
  storedPlanInstead,
} from './clusters/read-failure.js';

export interface ClusterPlan<F extends Finding = Finding> {
  cluster: string;
  changes: PlannedChange[];
  waiting: { object: string; reason: string }[];
  findings: F[];
  failed: boolean;
  /** Set when the caller could not read the cluster, so the plan is the warden's stored plan. */
  storedPlan?: ReturnType<typeof describeStoredPlan>;
}

/** Returns the job with every mode set to enforce. */
export const enforcing = ({ config, ...job }: Job): Job => ({
  ...job,
  config: {
    ...config,
    status: { ...config.status, mode: 'enforce' },
    heal: { ...config.heal, mode: 'enforce' },
    cleanup: { ...config.cleanup, mode: 'enforce' },
  },
});

export function changesOf({ id, why, explanation, deletes, releases }: Proposal): PlannedChange[] {
  const resources = explanation?.resources ?? [];
  const detail = `${[describeResources(resources), ...difference(deletes, resources)].join(', with ')}; by ${why}`;
  return [
    ...(resources.length > 0 && deletes.length > 0 ? [{ type: 'delete' as const, object: id, detail, resources }] : []),
    ...releases.map(({ object, finalizer }) => ({
      type: 'remove-finalizer' as const,
      object: labelOf(object),
      detail: finalizer ?? why,
    })),
  ];
}

const emptyPlan = ({ id }: ClusterConfig): ClusterPlan => ({
  cluster: id,
  changes: [],
  waiting: [],
  findings: [],
  failed: false,
});

function addProposals(plan: ClusterPlan, proposals: Proposal[]): void {
  for (const proposal of proposals) {
    if (proposal.step === 'go') plan.changes.push(...changesOf(proposal));
    if (proposal.step === 'wait') plan.waiting.push({ object: proposal.id, reason: proposal.why });
  }
}

/** Adds the cleanup dry run to the plan. A finalizer removal that would be refused becomes a finding, not a change. */
async function addCleanup(plan: ClusterPlan, dryRun: CleanupDryRun): Promise<void> {
  const refused = new Set<string>();
  for (const { candidate } of dryRun.evaluations.filter(({ decision }) => decision.step === 'go')) {
    for (const object of terminatingOwnersOf(candidate)) {
      const refusal = await predictFinalizerFailure(candidate, object, dryRun);
      if (!refusal) continue;
      plan.findings.push(refusal);
      refused.add(`${candidate.id} ${labelOf(object)}`);
    }
  }
  const withoutRefused = (proposal: Proposal): Proposal => ({
    ...proposal,
    releases: proposal.releases.filter(({ object }) => !refused.has(`${proposal.id} ${labelOf(object)}`)),
  });
  addProposals(plan, dryRun.proposals.map(withoutRefused));
  plan.findings = [...plan.findings, ...unreadStackFindings(dryRun), ...dryRun.findings];
  plan.failed = dryRun.failures.length > 0;
}

async function addStatus(plan: ClusterPlan, platform: Platform, job: Job, access: ClusterAccess): Promise<void> {
  const { plannedChanges, observed, findings } = await dryRunStatus(platform, job, access);
  const reason = 'its controller still has time to write the address (repairAfter)';
  const waiting = (observed?.scopes ?? []).flatMap(({ plan: { outcomes }, input }) =>
    outcomes.filter((outcome) => isWaiting(outcome, input)).map(({ object }) => ({ object: labelOf(object), reason })),
  );
  plan.changes = [...plan.changes, ...plannedChanges];
  plan.waiting = [...plan.waiting, ...waiting];
  plan.findings = [...plan.findings, ...findings];
}

/**
 * Builds a plan from the last cleanup run's decisions. The open findings show what status repair and healing would do.
 */
async function planFromStored(failure: Finding, warden: WardenSession, config: ClusterConfig): Promise<ClusterPlan> {
  const { platform } = warden;
  const stored = await storedPlanInstead(new ClusterFailure(failure), warden, config);
  const findings = await readOpenFindings(platform.table, clusterPartition(clusterKeyOf(config)), platform.clock.now());
  const plan = { ...emptyPlan(config), findings, storedPlan: describeStoredPlan(stored) };
  const { why: whyPaused } = await new PauseWatch(platform, config).refresh();
  addProposals(plan, proposalsUnder(stored, { mode: config.cleanup.mode, whyPaused }));
  return plan;
}

/** What the next runs of both reconcilers would do in one cluster. */
async function planCluster(warden: WardenSession, job: Job): Promise<ClusterPlan<ReportedFinding>> {
  const { platform } = warden;
  const { config } = job;
  let plan = emptyPlan(config);
  warden.progress(`Reading ${config.id}…`);
  try {
    await withAccess(platform, config, async (access) => {
      const cleanup = await dryRunCleanup(platform, job, access);
      if (cleanup) await addCleanup(plan, cleanup);
      if (config.status.mode !== 'off' && appliesTo('status', job) && !cleanup?.input.cluster.deleted)
        await addStatus(plan, platform, job, access);
      plan.findings = withoutDuplicates(plan.findings, plan.findings, cleanup?.input.snapshot.candidates ?? []);
    });
  } catch (error) {
    const failure = callersFailureFinding(error, config);
    if (error instanceof SkippedError) plan.waiting.push({ object: config.id, reason: error.message });
    else
      plan = await planFromStored(failure, warden, config).catch(() => ({
        ...plan,
        failed: true,
        findings: [...plan.findings, failure],
      }));
  }
  return { ...plan, findings: plan.findings.map((finding) => toReported(finding, config.id)) };
}

/** Plans one cluster after another, so that the command keeps to one run's share of ELB's rate limit. */
export function planClusters(warden: WardenSession, jobs: Job[]): Promise<ClusterPlan<ReportedFinding>[]> {
  const platform = { ...warden.platform, ...withSharedReads(warden.platform) };
  return pMap(jobs, (job) => planCluster({ ...warden, platform }, job), { concurrency: 1 });
}
