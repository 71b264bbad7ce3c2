import pMap from 'p-map';
import type { Finding } from '../../../findings/catalogue/index.js';
import { findingOf } from '../../../findings/catalogue/index.js';
import type { KubeWriter } from '../../../kube/clients.js';
import { hasStatus, isAccessRefused, KubeError } from '../../../kube/errors.js';
import type { FailedCalls } from '../../../kube/failed-calls.js';
import { labelOf } from '../../../kube/model.js';
import { OutOfTimeError } from '../../../util/deadline.js';
import type { Clock } from '../../../util/time.js';
import type { EventRecorder, UntimedEvent } from '../../run/event-recorder.js';
import type { Action } from '../../run/run-report.js';
import type { Repair, StatusPlan } from './model.js';
import { describeRepair } from './report.js';
import type { DriftRecord, ScopeState } from './state.js';

const CONCURRENT_WRITES = 16;

/** The dependencies of `applyRepairs`. */
export interface RepairContext {
  writer: KubeWriter;
  events: EventRecorder;
  clock: Clock;
  /** Collects the RBAC denials of writes to the status of a Service or Gateway. */
  failedCalls: FailedCalls;
}

export interface AppliedRepairs {
  /** The plan's state, with each attempt noted. */
  state: ScopeState;
  done: Repair[];
  /** Findings about the writes that admission refused. */
  findings: Finding[];
  errors: unknown[];
}

/**
 * A failure on one object must not stop the others. Throttling, permission denied or the run's deadline stops them all.
 */
const stopsAllRepairs = (error: unknown): boolean =>
  !(error instanceof KubeError) || isAccessRefused(error) || hasStatus(error, 429);

export const actionOf = (repair: Repair): Action => ({
  type: 'repaired-status',
  object: labelOf(repair.object),
  detail: describeRepair(repair),
});

/**
 * Writes a plan's repairs. Returns errors instead of throwing, so that the writes before an error are still recorded.
 */
export async function applyRepairs(
  { writer, events, clock, failedCalls }: RepairContext,
  plan: StatusPlan,
): Promise<AppliedRepairs> {
  const drift = { ...plan.state.drift };
  const applied: AppliedRepairs = { state: { ...plan.state, drift }, done: [], findings: [], errors: [] };
  let stopped = false;

  async function write(repair: Repair): Promise<void> {
    const { object, addresses } = repair;
    if (stopped) return;
    const tried: DriftRecord = { ...drift[object.uid], triedAt: clock.now() };
    try {
      const writing = writer.writeStatus(object, addresses);
      const outcome = await (object.kind === 'Ingress' ? writing : failedCalls.unlessForbidden(writing));
      drift[object.uid] = tried;
      if (outcome?.result === 'done') {
        tried.repairedAt = clock.now();
        applied.done.push(repair);
      }
      if (outcome?.result === 'refused')
        applied.findings.push(findingOf('status-refused', { object, refusal: outcome.reason }));
    } catch (error) {
      // A write that the deadline kept from starting stays at the front of the queue for the next run.
      if (!(error instanceof OutOfTimeError)) drift[object.uid] = tried;
      applied.errors.push(error);
      stopped ||= stopsAllRepairs(error);
    }
  }
  await pMap(plan.repairs, write, { concurrency: CONCURRENT_WRITES });

  const toEvent = (repair: Repair): UntimedEvent => ({
    on: repair.object,
    reason: 'StatusRepaired',
    message: `The controller did not publish the address: ${describeRepair(repair)}`,
  });
  if (!stopped) await events.record(writer, applied.done.map(toEvent));
  return applied;
}
