import type { Finding } from '../../findings/catalogue/index.js';
import type { Ending } from '../../findings/model.js';
import type { JournalWriter } from '../../store/journal.js';
import type { Lease } from '../../store/lease.js';
import type { LeasedState } from '../../store/leased-state.js';
import { PausedError } from '../../store/pauses.js';
import type { Change } from '../../store/table.js';
import type { WardenServices } from '../run/platform.js';
import type { Action } from '../run/run-report.js';
import type { CleanupState } from './state.js';

/**
 * How far a run got with a candidate.
 * - `withheld`: held, waiting or only observed.
 * - `under-way`: allowed to be deleted or released, but not finished.
 * - `finished`: no AWS resource and no finalizer is left.
 */
type CandidateOutcome = 'not-reached' | 'failed' | 'withheld' | 'under-way' | 'finished';

/** A cleanup run under its lease, and what it has gathered so far. */
export interface CleanupRun extends Pick<WardenServices, 'table' | 'clock' | 'log' | 'subscribers'> {
  id: string;
  leased: LeasedState<CleanupState>;
  journal: JournalWriter;
  /** The lease that limits concurrent runs against the ELB API. Held from the exact snapshot to the end of the run. */
  elbSlot?: Lease;
  /** Set once the run has passed the steps that it shares with a status run: assuming the role and calling EKS. */
  hasOpenedCluster?: true;
  /** The EKS cluster's tags, for a page about this run. */
  clusterTags?: Record<string, string>;
  actions: Action[];
  findings: Finding[];
  /** Table writes, such as journal entries, that are saved when a candidate is finished or at the end of the run. */
  unsavedChanges: Change[];
  /** Failures that concern a single stack or object. The run continues, and fails at its end. */
  errors: unknown[];
  /** The outcome of each candidate that needs a decision, by candidate id. */
  outcomes: Map<string, CandidateOutcome>;
  /** How to close the findings of each candidate that this run deleted from or released, by candidate id. */
  endings: Map<string, Ending>;
}

/**
 * Defers one stack's failure to the end of the run, so that other stacks proceed. Rethrows a run timeout or a pause.
 */
export function deferError(run: CleanupRun, error: unknown): void {
  if (run.leased.lease.deadline.caused(error) || error instanceof PausedError) throw error;
  run.errors.push(error);
}
