import pMap from 'p-map';
import type { Finding } from '../../findings/model.js';
import type { Action } from '../../findings/run-report.js';
import { KubeError } from '../../kube/errors.js';
import type { KubeWriter } from '../../kube/model.js';
import { labelOf } from '../../kube/model.js';
import { OutOfTimeError } from '../../util/deadline.js';
import type { Clock } from '../../util/time.js';
import type { EventRecorder } from '../event-recorder.js';
import { describeAddresses, describeRefused } from './findings.js';
import type { Repair } from './model.js';

const CONCURRENT_WRITES = 16;

/** What repairs are written with, and where their results go. */
export interface RepairContext {
  writer: KubeWriter;
  events: EventRecorder;
  clock: Clock;
  actions: Action[];
  findings: Finding[];
  /** The UIDs of the objects whose status was written. */
  repaired: Set<string>;
}

/** One Ingress that fails must not stop the others. Being throttled, refused or out of time concerns them all. */
const stopsAllRepairs = (error: unknown): boolean =>
  !(error instanceof KubeError) || [401, 403, 429].includes(error.status ?? 0);

export const describeRepair = ({ object, addresses }: Repair): string =>
  `${describeAddresses(object.statusAddresses)} → ${describeAddresses(addresses)}`;

/** Writes the repairs and notes each in its drift record. Throws the first error, once every write under way has ended. */
export async function applyRepairs(
  { writer, events, clock, actions, findings, repaired }: RepairContext,
  repairs: Repair[],
): Promise<void> {
  const errors: unknown[] = [];
  const done: Repair[] = [];
  let stopped = false;

  async function write(repair: Repair): Promise<void> {
    const { object, addresses, record } = repair;
    if (stopped) return;
    const startedAt = clock.now();
    try {
      const outcome = await writer.writeStatus(object, addresses);
      record.triedAt = startedAt;
      if (outcome.result === 'refused') findings.push(describeRefused(object, outcome.reason));
      if (outcome.result !== 'done') return;
      record.repairedAt = clock.now();
      done.push(repair);
      repaired.add(object.uid);
    } catch (error) {
      // A write that there was no time to start keeps its place at the front of the next run.
      if (!(error instanceof OutOfTimeError)) record.triedAt = startedAt;
      errors.push(error);
      stopped ||= stopsAllRepairs(error);
    }
  }
  await pMap(repairs, write, { concurrency: CONCURRENT_WRITES });

  for (const repair of done)
    actions.push({ type: 'repaired-status', object: labelOf(repair.object), detail: describeRepair(repair) });
  if (!stopped)
    await events.record(
      writer,
      done.map((repair) => ({
        on: repair.object,
        reason: 'StatusRepaired',
        message: `The controller did not publish the address: ${describeRepair(repair)}`,
      })),
    );
  if (errors.length > 0) throw errors[0];
}
