import type { ClusterConfig } from '../../config/model.js';
import type { JournalWriter } from '../../store/journal.js';
import type { PauseWatch } from '../../store/pauses.js';
import type { EventRecorder } from '../run/event-recorder.js';
import type { Platform } from '../run/platform.js';
import type { Action } from '../run/run-report.js';
import type { StatusLeases } from './leases.js';

/** One status run under its leases. */
export interface StatusRun {
  platform: Platform;
  config: ClusterConfig;
  leases: StatusLeases;
  pause: PauseWatch;
  journal: JournalWriter;
  events: EventRecorder;
  /** What it has done so far. */
  actions: Action[];
}
