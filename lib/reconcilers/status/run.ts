import { compact } from 'es-toolkit';
import type { ClusterConfig } from '../../config/model.js';
import { LBC_SCOPE } from '../../controllers/discovery/scope.js';
import type { JournalWriter } from '../../store/journal.js';
import type { LeasedState } from '../../store/leased-state.js';
import type { PauseWatch } from '../../store/pauses.js';
import type { PlannedChange } from '../run/dry-run.js';
import type { EventRecorder } from '../run/event-recorder.js';
import type { RunResult } from '../run/finish-run.js';
import { unfinishedResult, unwatchedResult } from '../run/finish-run.js';
import type { Job, Platform } from '../run/platform.js';
import type { Action } from '../run/run-report.js';
import { SkippedError } from '../run/skipped-clusters.js';
import type { PlannedScope } from './addresses/model.js';
import type { StatusReads } from './addresses/observe.js';
import type { ScopeState } from './addresses/state.js';
import { scopeStateSchema } from './addresses/state.js';
import type { CheckedEntryPoint } from './entry-points/report.js';
import type { StatusLeases } from './leases.js';
import { outageAfterFailure } from './outage.js';

/** The context of one status run, including the leases that it holds. */
export interface StatusRun {
  platform: Platform;
  job: Job;
  config: ClusterConfig;
  leases: StatusLeases;
  pause: PauseWatch;
  journal: JournalWriter;
  events: EventRecorder;
  /** The changes that the run has made so far. */
  actions: Action[];
  /** What a dry run would have done. */
  plannedChanges: PlannedChange[];
  /** What the run has read and planned, once it has got that far. */
  observed?: { statusReads: StatusReads; scopes: PlannedScope[] };
  checkedEntryPoints?: CheckedEntryPoint[];
}

// The results of a status run that planned nothing: status is off, a class is gone, or the cluster cannot be read.

/** For a scope that is no longer served: forgets its state and closes its findings. */
export function resetScope(leased: LeasedState<ScopeState>): RunResult {
  leased.state = scopeStateSchema.parse({});
  return unwatchedResult(leased);
}

export function resetAll({ leases }: StatusRun): RunResult[] {
  const { scopes, health } = leases;
  leases.noteClasses([]);
  // Keep the healing records, so that switching status off and on does not reset the limits on remedies, and the
  // incarnation, so that a cluster that is re-created in between does not inherit them.
  if (health) {
    const { classes, healing, incarnation } = health.state;
    health.state = { controllers: {}, classes, healing, incarnation };
  }
  return [...compact([health && unwatchedResult(health)]), ...[...scopes.values()].map(resetScope)];
}

/** Returns the results of a run that failed as a whole: a single finding for the cluster, not one for each class. */
export function failedResults({ config, leases, platform }: StatusRun, error: unknown): RunResult[] {
  const { health, scopes } = leases;
  const failed = (leased: RunResult['leased']): RunResult =>
    unfinishedResult(error, { leased, config, subject: { type: 'run', name: 'status' }, findings: [] });
  if (error instanceof SkippedError) return leases.all.map(failed);

  if (health) health.state.outage = outageAfterFailure(health.state.outage, error, platform.clock.now());
  const { classes, discover } = config.status;
  leases.noteClasses(Object.keys(classes));
  const scopeResults = [...scopes].map(([scope, leased]) => {
    const isServed = scope === LBC_SCOPE || discover || Object.hasOwn(classes, scope);
    return isServed ? { ...failed(leased), findings: [], covers: () => false } : resetScope(leased);
  });
  return [...compact([health && failed(health)]), ...scopeResults];
}
