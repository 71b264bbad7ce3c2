import type { Finding } from '../../findings/model.js';
import type { Approval } from '../../store/approvals.js';
import { readApprovals } from '../../store/approvals.js';
import { readState, stateKey } from '../../store/leased-state.js';
import { readRecord } from '../../store/records.js';
import type { Table } from '../../store/table.js';
import { clusterPartition } from '../../store/table.js';
import type { ClusterAccess, Job } from '../platform.js';
import { reportLeftovers } from './findings/leftovers.js';
import { findingsForItem } from './findings/plan.js';
import { findingsInSnapshot } from './findings/snapshot.js';
import type { Candidate } from './model.js';
import type { ClusterContext } from './observe/cluster.js';
import { openCluster } from './observe/cluster.js';
import type { ClusterRegistry } from './observe/neighbours.js';
import { takeSnapshot } from './observe/snapshot.js';
import type { DetailName, EvidenceReader } from './observe/stack-details.js';
import { COSTLY_DETAILS, evidenceReader } from './observe/stack-details.js';
import { checkCircuitBreaker } from './plan/circuit-breaker.js';
import type { BindingItem, CandidateItem, PlanInput } from './plan/model.js';
import { planCleanup } from './plan/planner.js';
import type { CleanupState } from './state.js';
import { advanceState, CLEANUP_FORMAT, CLEANUP_LEASE } from './state.js';

/** What a cleanup run would see and plan, for the commands. It takes no lease and writes nothing. */
export interface CleanupPreview {
  context: ClusterContext;
  input: PlanInput;
  /** The plan for these candidates, or for all that need a decision. Throws if one cannot be read. */
  plan(options?: { candidates?: Candidate[]; shown?: DetailName[] }): AsyncIterable<CandidateItem | BindingItem>;
  findingsFor(item: CandidateItem | BindingItem): Promise<Finding[]>;
  /** The findings that belong to no plan item. */
  otherFindings(): Promise<Finding[]>;
  reader: EvidenceReader;
}

export const readCleanupState = (table: Table | undefined, arn: string): Promise<CleanupState> =>
  readState(table, stateKey(clusterPartition(arn), CLEANUP_LEASE), CLEANUP_FORMAT);

/** Without a table it starts as a first run would. Returns undefined for a cluster that lives on without a parameter. */
export async function previewCleanup(
  job: Job,
  access: ClusterAccess,
  registry: ClusterRegistry,
): Promise<CleanupPreview | undefined> {
  const { clock, table } = registry;
  const { arn } = job.config;
  const context = await openCluster(job, access, table && (await readRecord(table, arn, clock.now())), registry);
  if (!context) return undefined;
  const stored = await readCleanupState(table, arn);
  const approvals = table ? await readApprovals(table, arn) : new Map<string, Approval>();
  const snapshot = await takeSnapshot(context, stored);
  const reader = evidenceReader(context, snapshot, clock);

  const cluster = context.facts;
  let state = advanceState(stored, snapshot.candidates, { ...cluster, pauseEndsAt: context.pause.endsAt }, clock.now());
  for await (const next of checkCircuitBreaker({ cluster, snapshot, state }, reader)) state = next;
  const input = { cluster, snapshot, state, approvals };
  return {
    context,
    input,
    reader,
    async *plan({ candidates, shown } = {}) {
      for await (const item of planCleanup({ ...input, shown }, reader, clock, candidates)) {
        if (item.type === 'failed') throw item.error;
        yield item;
      }
    },
    otherFindings: async () => [
      ...findingsInSnapshot(snapshot, cluster, clock.now()),
      ...(await reportLeftovers(context, snapshot, state, clock.now())).findings,
    ],
    findingsFor: (item) => findingsForItem(item, input, reader, clock.now()),
  };
}

/** The plan items of these candidates alone, with every guard checked: for a person to decide on. */
export async function evaluate(preview: CleanupPreview, candidates?: Candidate[]): Promise<CandidateItem[]> {
  const items: CandidateItem[] = [];
  for await (const item of preview.plan({ candidates, shown: COSTLY_DETAILS }))
    if ('candidate' in item) items.push(item);
  return items;
}
