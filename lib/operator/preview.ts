import { clusterKeyOf } from '../config/identity.js';
import type { Finding } from '../findings/model.js';
import { stackSubject } from '../findings/model.js';
import type { ClusterContext } from '../reconcilers/cleanup/observe/cluster.js';
import { openCluster } from '../reconcilers/cleanup/observe/cluster.js';
import { evaluate } from '../reconcilers/cleanup/observe/evidence.js';
import type { ClusterRegistry } from '../reconcilers/cleanup/observe/neighbours.js';
import type { Preparation } from '../reconcilers/cleanup/observe/plan-input.js';
import { prepare } from '../reconcilers/cleanup/observe/plan-input.js';
import { takeSnapshot } from '../reconcilers/cleanup/observe/snapshot.js';
import type { DetailName } from '../reconcilers/cleanup/plan/evidence.js';
import type { Evaluation } from '../reconcilers/cleanup/plan/model.js';
import { CLEANUP_LEASE, cleanupStateSchema, withCandidate } from '../reconcilers/cleanup/state.js';
import type { ClusterAccess, Job } from '../reconcilers/run/platform.js';
import type { Approval } from '../store/approvals.js';
import { readApprovals } from '../store/approvals.js';
import { readState, stateKey } from '../store/leased-state.js';
import { readRecord } from '../store/records.js';
import { clusterPartition } from '../store/table.js';
import { OutOfTimeError } from '../util/deadline.js';
import { messageOf } from '../util/text.js';

/** What a cleanup run would start from, for the commands. */
export interface CleanupPreview extends Preparation {
  context: ClusterContext;
}

/**
 * Takes no lease and writes nothing. Without a table it starts as a first run would.
 * Returns undefined for a cluster that lives on without a parameter.
 */
export async function previewCleanup(
  job: Job,
  access: ClusterAccess,
  registry: ClusterRegistry,
): Promise<CleanupPreview | undefined> {
  const { clock, table } = registry;
  const { config } = job;
  const key = clusterKeyOf(config);
  const record = table && (await readRecord(table, config, clock.now()));
  const context = await openCluster(
    job,
    access,
    { record, cluster: await access.cloud.cluster(config.name) },
    registry,
  );
  if (!context) return undefined;
  const state = await readState(table, stateKey(clusterPartition(key), CLEANUP_LEASE), cleanupStateSchema);
  const approvals = table ? await readApprovals(table, key) : new Map<string, Approval>();
  const prepared = await prepare(context, { snapshot: await takeSnapshot(context, state), state, approvals }, clock);
  // Without the circuit breaker's verdict, a run would leave these alone.
  const heldState = prepared.awaitingVerdict.reduce(
    (held, { id }) => withCandidate(held, id, { isHeldByBreaker: true }),
    prepared.input.state,
  );
  return {
    ...prepared,
    input: { ...prepared.input, state: heldState },
    candidates: [...prepared.candidates, ...prepared.awaitingVerdict],
    context,
  };
}

/** Evaluates each candidate in turn. One whose reads fail becomes a finding, and does not hold up the others. */
export async function* evaluateEach(
  preview: CleanupPreview,
  failures: Finding[],
  shown: DetailName[] = [],
): AsyncGenerator<Evaluation> {
  const { input, candidates } = preview;
  for (const candidate of candidates) {
    const evaluation = await evaluate(input, candidate, preview, candidate.type === 'stack' ? shown : []).catch(
      (error: unknown) => {
        if (error instanceof OutOfTimeError) throw error;
        const summary = 'It could not be read, so nothing is decided about it.';
        failures.push({
          kind: 'run-failed',
          subject: stackSubject(candidate.id),
          summary,
          evidence: [messageOf(error)],
          next: 'Run the command again.',
        });
      },
    );
    if (evaluation) yield evaluation;
  }
}
