import { clusterKeyOf } from '../../config/identity.js';
import { TIMING } from '../../config/timing.js';
import { readApprovals } from '../../store/approvals.js';
import { JournalWriter } from '../../store/journal.js';
import { LeasedState } from '../../store/leased-state.js';
import { putRecord } from '../../store/records.js';
import { clusterPartition } from '../../store/table.js';
import { Deadline } from '../../util/deadline.js';
import { finishRun, runNameOf } from '../run/finish-run.js';
import type { ClusterAccess, Job, Platform } from '../run/platform.js';
import type { RunReport } from '../run/run-report.js';
import { RunApprovals } from './apply/approvals.js';
import { planAndApply } from './apply/candidates.js';
import { openAndRecordCluster } from './observe/cluster-record.js';
import { observe } from './observe/snapshot.js';
import type { Snapshot } from './ownership/snapshot.js';
import { hasElbLists, isExact } from './ownership/snapshot.js';
import { reportCluster } from './report/cluster.js';
import { resultOf } from './report/run-result.js';
import { putStoredPlan } from './report/stored-plan.js';
import type { CleanupRun } from './run.js';
import { advanceState, CLEANUP_LEASE, cleanupStateSchema } from './state.js';

/** True when ELB's own lists show no candidate, and every finding is closed and announced. */
function isNothingLeft({ leased, findings, errors }: CleanupRun, latest: Snapshot): boolean {
  const isQuiet = findings.length + errors.length === 0 && leased.findings.isEmpty;
  return isQuiet && hasElbLists(latest) && latest.candidates.length === 0;
}

/**
 * Returns the last snapshot, or nothing if cleanup is off or a living cluster has lost its parameter.
 * Failures that concern one stack are left in `run.errors`.
 */
async function cleanUp(
  run: CleanupRun,
  job: Job,
  access: ClusterAccess,
  platform: Platform,
): Promise<Snapshot | undefined> {
  const { leased, table, clock } = run;
  const key = clusterKeyOf(job.config);
  const startedAt = clock.now();

  // Observe.
  const context = await openAndRecordCluster(run, job, access, platform);
  if (!context) return undefined;
  const approvals = new RunApprovals(table, key, await readApprovals(table, key));
  const maySkipElb = job.origin !== 'operator' && approvals.current.size === 0;
  const { snapshot, snapshotDuration } = await observe(run, context, { maySkipElb });

  // Plan and apply. A snapshot that is not exact has shown that there is nothing to do.
  const { latest, proposals } = isExact(snapshot)
    ? await planAndApply({ run, context, approvals }, snapshot, snapshotDuration)
    : { latest: snapshot, proposals: [] };
  if (!isExact(snapshot)) leased.state = advanceState(leased.state, snapshot.candidates, context.facts, clock.now());

  // Report.
  const { findings, state } = await reportCluster(context, latest, leased.state, clock.now());
  leased.state = state;
  run.findings.push(...findings);
  const { pinnedId, sharesTagWith } = context.facts;
  const plan = { at: startedAt, proposals, pinnedId, sharesTagWith, complete: run.errors.length === 0 };
  // A sweep stores no plan, since its decisions rest on a consent that ends with it.
  if (!job.consent) run.unsavedChanges.push(...putStoredPlan(key, plan));
  // A former cluster of which nothing is left needs no more runs.
  if (job.origin === 'record' && context.record && isNothingLeft(run, latest))
    run.unsavedChanges.push(...putRecord({ ...context.record, isCleared: true }));
  return latest;
}

/** One cleanup run for one cluster: lease, observe, plan, apply, report. */
export async function reconcileCleanup(
  platform: Platform,
  job: Job,
): Promise<RunReport & Pick<CleanupRun, 'outcomes'>> {
  const { table, clock, log, subscribers, interrupt } = platform;
  const { config } = job;
  const name = runNameOf(config, 'cleanup');
  const id = platform.newRunId();
  const deadline = new Deadline(clock, TIMING.cleanup, interrupt);
  const request = { pk: clusterPartition(clusterKeyOf(config)), name: CLEANUP_LEASE, runId: id, deadline };
  const leased = await LeasedState.acquire(platform, { ...request, schema: cleanupStateSchema });
  const outcomes: CleanupRun['outcomes'] = new Map();
  if (!leased) return { ...(await finishRun(platform, name, [], [])), outcomes };

  const journal = new JournalWriter(config, id, clock);
  const gathered = { actions: [], findings: [], unsavedChanges: [], errors: [], outcomes, endings: new Map() };
  const run: CleanupRun = { id, leased, journal, table, clock, log, subscribers, ...gathered };
  const access = platform.access(config, deadline);
  const latest = await cleanUp(run, job, access, platform)
    .catch((error: unknown) => void run.errors.push(error))
    .finally(() => access.close());
  await run.elbTurn?.release();
  const result = await resultOf(run, config, latest);
  return { ...(await finishRun(platform, name, [result], run.actions)), outcomes };
}
