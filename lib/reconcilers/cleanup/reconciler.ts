import { clusterKeyOf, pinnedIdOf } from '../../config/incarnation.js';
import { TIMING } from '../../config/timing.js';
import type { Finding } from '../../findings/catalogue/index.js';
import { readApprovals } from '../../store/approvals.js';
import { JournalWriter } from '../../store/journal.js';
import { LeasedState } from '../../store/leased-state.js';
import { readOpenFindings } from '../../store/overview.js';
import { putRecord } from '../../store/records.js';
import { clusterPartition } from '../../store/table.js';
import { Deadline, OutOfTimeError } from '../../util/deadline.js';
import type { DryRunServices } from '../run/dry-run.js';
import { commandDeadline, dryRunPlatform, withClosedGates } from '../run/dry-run.js';
import { finishRun, runNameOf } from '../run/finish-run.js';
import type { ClusterAccess, Job, Platform } from '../run/platform.js';
import type { RunReport } from '../run/run-report.js';
import { RunApprovals } from './apply/approvals.js';
import type { Inspection } from './apply/candidates.js';
import { planAndApply } from './apply/candidates.js';
import type { ClusterContext } from './observe/cluster.js';
import { openContext } from './observe/context.js';
import { trackDanglingPointers } from './observe/dangling-pointers.js';
import { recordExternalDns } from './observe/external-dns.js';
import { readLeftovers } from './observe/leftovers.js';
import type { PreparedPlan } from './observe/plan-input.js';
import { observe } from './observe/snapshot.js';
import type { Snapshot } from './ownership/snapshot.js';
import { hasElbLists, isExact } from './ownership/snapshot.js';
import type { EvaluatedCandidate } from './plan/model.js';
import { reportCluster } from './report/cluster.js';
import type { Proposal } from './report/proposals.js';
import { resultOf } from './report/run-result.js';
import type { CleanupRun } from './run.js';
import { advanceState, CLEANUP_LEASE, cleanupStateSchema } from './state.js';
import { putStoredPlan } from './stored-plan.js';

/** True when ELB's own lists show no candidate, and every finding is closed and announced. */
function isNothingLeft({ leased, findings, errors }: CleanupRun, latest: Snapshot): boolean {
  const isQuiet = findings.length + errors.length === 0 && leased.findings.isEmpty;
  return isQuiet && hasElbLists(latest) && latest.candidates.length === 0;
}

/** What a run knew when it ended. `prepared` is set if the run had anything to plan. */
interface RunEnd {
  context: ClusterContext;
  latest: Snapshot;
  proposals: Proposal[];
  prepared?: PreparedPlan;
}

/**
 * Runs the phases: observe, plan and apply, report. Returns undefined if cleanup is off, or if the cluster exists but
 * no longer has a parameter. Failures that concern a single stack are collected in `run.errors`.
 */
async function cleanUp(
  run: CleanupRun,
  job: Job,
  { access, platform }: { access: ClusterAccess; platform: Platform },
  inspection?: Inspection,
): Promise<RunEnd | undefined> {
  const { leased, table, clock } = run;
  const key = clusterKeyOf(job.config);
  const startedAt = clock.now();

  // Observe.
  const context = await openContext(run, job, access, platform);
  if (!context) return undefined;
  const approvals = new RunApprovals(table, key, await readApprovals(table, key));
  const maySkipElb = job.origin !== 'operator' && approvals.current.size === 0 && !inspection;
  const { snapshot, snapshotDuration } = await observe(run, context, { maySkipElb });
  if (job.origin === 'parameter' && context.apiServer)
    await recordExternalDns(run, context, await context.externalDns());

  // Plan and apply. `observe` returns an inexact snapshot only when there is nothing to plan.
  const applied = isExact(snapshot)
    ? await planAndApply({ run, context, approvals, inspection }, snapshot, snapshotDuration)
    : { latest: snapshot, proposals: [] };
  const { latest, proposals } = applied;
  if (!isExact(snapshot)) leased.state = advanceState(leased.state, snapshot.candidates, context.facts, clock.now());
  // A command that selects its own candidates does not need the findings about the rest of the cluster.
  if (inspection?.select) return { context, ...applied };

  // Report.
  const now = clock.now();
  const watchedPointers = await trackDanglingPointers(leased.state, latest.inventory, context.dnsAccounts, now);
  const observed = { facts: context.facts, snapshot: latest, leftovers: await readLeftovers(context, latest) };
  const { findings, state } = reportCluster(observed, { ...leased.state, watchedPointers }, now);
  leased.state = state;
  run.findings.push(...findings);
  const { sharesTagWith } = context.facts;
  const plan = {
    at: startedAt,
    proposals,
    pinnedId: pinnedIdOf(context.facts),
    sharesTagWith,
    complete: run.errors.length === 0,
  };
  // A sweep stores no plan, because its decisions rely on the operator's consent, which ends with the sweep.
  if (!job.consent) run.unsavedChanges.push(...putStoredPlan(key, plan));
  // Once a former cluster has no leftovers, it needs no more runs.
  if (job.origin === 'record' && context.record && isNothingLeft(run, latest))
    run.unsavedChanges.push(...putRecord({ ...context.record, isCleared: true }));
  return { context, ...applied };
}

/** Returns undefined when another run holds the lease. */
async function startRun(platform: Platform, { config }: Job, deadline: Deadline): Promise<CleanupRun | undefined> {
  const { table, clock, log, subscribers } = platform;
  const id = platform.newRunId();
  const request = { pk: clusterPartition(clusterKeyOf(config)), name: CLEANUP_LEASE, runId: id, deadline };
  const leased = await LeasedState.acquire(platform, { ...request, schema: cleanupStateSchema });
  const emptyResults = {
    actions: [],
    findings: [],
    unsavedChanges: [],
    errors: [],
    outcomes: new Map(),
    endings: new Map(),
  };
  return (
    leased && {
      id,
      leased,
      journal: new JournalWriter(config, id, clock),
      table,
      clock,
      log,
      subscribers,
      ...emptyResults,
    }
  );
}

/** The cluster's open findings, so that the run repeats none of them. A failed read costs only a duplicate. */
async function readFindingsToCompareWith({ table, findings, errors }: CleanupRun, { config }: Job): Promise<Finding[]> {
  if (findings.length + errors.length === 0) return [];
  return readOpenFindings(table, clusterPartition(clusterKeyOf(config))).catch(() => []);
}

/** Runs cleanup once for one cluster: lease, observe, plan, apply, report. */
export async function reconcileCleanup(
  platform: Platform,
  job: Job,
): Promise<RunReport & Pick<CleanupRun, 'outcomes'>> {
  const name = runNameOf(job.config, 'cleanup');
  const deadline = new Deadline(platform.clock, TIMING.cleanup, platform.interrupt);
  const run = await startRun(platform, job, deadline);
  if (!run) return { ...(await finishRun(platform, name, [], [])), outcomes: new Map() };

  const access = platform.access(job.config, deadline);
  const end = await cleanUp(run, job, { access, platform })
    .catch((error: unknown) => void run.errors.push(error))
    .finally(() => access.close());
  await run.elbSlot?.release();

  const result = resultOf(run, job.config, end?.latest, await readFindingsToCompareWith(run, job));
  return {
    ...(await finishRun(platform, { ...name, tags: run.clusterTags }, [result], run.actions)),
    outcomes: run.outcomes,
  };
}

/** What a dry run of cleanup read and decided. */
export interface CleanupDryRun extends Pick<PreparedPlan, 'input' | 'reader' | 'clock'> {
  context: ClusterContext;
  evaluations: EvaluatedCandidate[];
  proposals: Proposal[];
  findings: Finding[];
  /** The candidates that could not be evaluated, because a read failed. */
  failures: { id: string; error: unknown }[];
}

export type DryRunOptions = Pick<Inspection, 'select' | 'details'>;

/** Runs cleanup with its write gates closed. Returns undefined if a real run would have nothing to clean. */
export async function dryRunCleanup(
  services: DryRunServices,
  job: Job,
  access: ClusterAccess,
  options: DryRunOptions = {},
): Promise<CleanupDryRun | undefined> {
  const platform = dryRunPlatform(services);
  const run = await startRun(platform, job, commandDeadline(services));
  if (!run) return undefined;
  const seen: Pick<CleanupDryRun, 'evaluations' | 'failures'> = { evaluations: [], failures: [] };
  const end = await cleanUp(
    run,
    job,
    { access: withClosedGates(access), platform },
    {
      ...options,
      onEvaluated: (evaluation) => seen.evaluations.push(evaluation),
      onFailed: ({ id }, error) => seen.failures.push({ id, error }),
    },
  );
  if (run.errors.some((error) => error instanceof OutOfTimeError)) throw new OutOfTimeError();
  return (
    end?.prepared && {
      ...end.prepared,
      ...seen,
      context: end.context,
      proposals: end.proposals,
      findings: run.findings,
    }
  );
}
