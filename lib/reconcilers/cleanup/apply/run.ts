import type { Finding } from '../../../findings/kinds.js';
import type { Action } from '../../../findings/run-report.js';
import type { Slot } from '../../../store/leased-state.js';
import type { Change, Table } from '../../../store/table.js';
import type { Clock } from '../../../util/time.js';
import type { CleanupMemory } from '../state.js';

/** One cleanup run under its lease, and what it has gathered so far. */
export interface Run {
  id: string;
  slot: Slot<CleanupMemory>;
  table: Table;
  clock: Clock;
  actions: Action[];
  observations: Finding[];
  /** Saved with the next state. */
  changes: Change[];
  /** Failures that concern one stack or object. They fail the run, but only at its end. */
  errors: unknown[];
}

/** More than this points at AWS or the cluster, not at a stack, and going on would only add load. */
const MOST_ERRORS = 3;

/** Keeps one stack's failure from holding up the others. */
export async function isolate<T>(run: Run, work: Promise<T>): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    if (run.slot.lease.deadline.explains(error)) throw error;
    run.errors.push(error);
    if (run.errors.length > MOST_ERRORS) throw error;
    return undefined;
  }
}
