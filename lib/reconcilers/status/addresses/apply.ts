import pMap from 'p-map';
import type { Finding } from '../../../findings/catalogue/index.js';
import { findingOf } from '../../../findings/catalogue/index.js';
import { KubeError, unlessForbidden } from '../../../kube/errors.js';
import type { KubeWriter } from '../../../kube/model.js';
import { labelOf } from '../../../kube/model.js';
import { OutOfTimeError } from '../../../util/deadline.js';
import type { Clock } from '../../../util/time.js';
import type { EventRecorder, UntimedEvent } from '../../run/event-recorder.js';
import type { Action } from '../../run/run-report.js';
import type { Repair, StatusPlan } from './model.js';
import { describeRepair } from './report.js';
import type { DriftRecord, ScopeState } from './state.js';

const CONCURRENT_WRITES = 16;

/** What repairs are written with. */
export interface RepairContext {
  writer: KubeWriter;
  events: EventRecorder;
  clock: Clock;
  /** Where to note that RBAC refuses to write a Service's status. */
  forbidden: Set<string>;
}

export interface AppliedRepairs {
  /** The plan's state, with each attempt noted. */
  state: ScopeState;
  done: Repair[];
  /** About the writes that admission refused. */
  findings: Finding[];
  errors: unknown[];
}

/** One object that fails must not stop the others. Being throttled, refused or out of time concerns them all. */
const stopsAllRepairs = (error: unknown): boolean =>
  !(error instanceof KubeError) || [401, 403, 429].includes(error.status ?? 0);

export const actionOf = (repair: Repair): Action => ({
  type: 'repaired-status',
  object: labelOf(repair.object),
  detail: describeRepair(repair),
});

/** Writes a plan's repairs. It does not throw, so that what was written before an error is still recorded. */
export async function applyRepairs(
  { writer, events, clock, forbidden }: RepairContext,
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
      const outcome = await (object.kind === 'Service' ? unlessForbidden(forbidden, writing) : writing);
      drift[object.uid] = tried;
      if (outcome?.result === 'done') {
        tried.repairedAt = clock.now();
        applied.done.push(repair);
      }
      if (outcome?.result === 'refused')
        applied.findings.push(findingOf('status-refused', { object, refusal: outcome.reason }));
    } catch (error) {
      // A write that there was no time to start keeps its place at the front of the next run.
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
