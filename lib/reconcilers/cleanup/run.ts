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
 * How far a run got with a candidate. `withheld`: it is held, waiting or only observed. `under-way`: it may go, and
 * something of it is left. `finished`: nothing of it is left, in AWS or as a finalizer.
 */
type CandidateOutcome = 'not-reached' | 'failed' | 'withheld' | 'under-way' | 'finished';

/** One cleanup run under its lease, and what it has gathered so far. */
export interface CleanupRun extends Pick<WardenServices, 'table' | 'clock' | 'log' | 'subscribers'> {
  id: string;
  leased: LeasedState<CleanupState>;
  journal: JournalWriter;
  /** Held while the run works through ELB. */
  elbSlot?: Lease;
  /** Set once the run is past the steps that a status run takes too: assuming the role, and asking EKS. */
  hasOpenedCluster?: true;
  actions: Action[];
  findings: Finding[];
  /** Journal entries that are written when a candidate is finished, or at the end of the run. */
  unsavedChanges: Change[];
  /** Failures that concern one stack or object. They fail the run, but only at its end. */
  errors: unknown[];
  /** By id, for each candidate that needs a decision. */
  outcomes: Map<string, CandidateOutcome>;
  /** By id, for each candidate that the run has deleted from or released: how its findings end. */
  endings: Map<string, Ending>;
}

/** Keeps one stack's failure for the end of the run, so that it does not hold up the others. */
export function deferError(run: CleanupRun, error: unknown): void {
  if (run.leased.lease.deadline.caused(error) || error instanceof PausedError) throw error;
  run.errors.push(error);
}
