import type { Ending, Finding } from '../../../findings/model.js';
import type { Action } from '../../../findings/run-report.js';

import type { LeasedState } from '../../../store/leased-state.js';
import { PausedError } from '../../../store/pauses.js';
import type { Change, Table } from '../../../store/table.js';
import type { Clock } from '../../../util/time.js';
import type { CleanupState } from '../state.js';

/** The right to work through ELB in an account and region. */
export interface ElbTurn {
  /** How long the run waited for it. */
  waited: number;
  /** Whether this run has had a fair share, and another has waited long. */
  isWanted(): Promise<boolean>;
  release(): Promise<void>;
}

/** One cleanup run under its lease, and what it has gathered so far. */
export interface CleanupRun {
  id: string;
  leased: LeasedState<CleanupState>;
  /** Held while the run works through ELB. */
  elbTurn?: ElbTurn;
  table: Table;
  clock: Clock;
  actions: Action[];
  findings: Finding[];
  /** Journal entries that are written when a candidate is finished with, or at the end of the run. */
  unsavedChanges: Change[];
  /** Failures that concern one stack or object. They fail the run, but only at its end. */
  errors: unknown[];
  /** How the findings about each candidate end that the run has deleted from or released, by the candidate's id. */
  endings: Map<string, Ending>;
}

/** Keeps one stack's failure for the end of the run, so that it does not hold up the others. */
export function deferError(run: CleanupRun, error: unknown): void {
  if (run.leased.lease.deadline.caused(error) || error instanceof PausedError) throw error;
  run.errors.push(error);
}
