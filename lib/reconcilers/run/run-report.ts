import type { ReconcilerName } from '../../config/timing.js';
import type { TrackedFinding } from '../../findings/model.js';
import type { Message } from '../../util/message.js';

export interface Action {
  type:
    | 'repaired-status'
    | 'deleted'
    | 'revoked-rule'
    | 'removed-finalizer'
    | 'deleted-binding'
    | 'evicted-pod'
    | 'restarted-deployment';
  object: string;
  detail: string;
}

export interface RunReport {
  cluster: string;
  reconciler: ReconcilerName | 'dispatch';
  /**
   * `skipped`: another run holds the lease, or `note` gives the reason. `partial`: the deadline or a pause stopped the
   * run, and the next run continues.
   */
  outcome: 'complete' | 'partial' | 'skipped' | 'failed';
  error?: string;
  note?: Message;
  /** The state could not be saved, so no finding records what went wrong. */
  unsaved?: true;
  actions: Action[];
  /** Every finding that is open after the run. */
  findings: TrackedFinding[];
  /** The findings that count towards `NewLeaks` in this run. */
  raised: TrackedFinding[];
}
