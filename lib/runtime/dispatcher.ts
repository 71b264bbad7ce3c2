import { createHash } from 'node:crypto';
import pMap from 'p-map';
import type { Fleet } from '../config/fleet.js';
import type { RunReport } from '../findings/run-report.js';
import type { Ending } from '../reconcilers/finish-run.js';
import { conclude } from '../reconcilers/finish-run.js';
import type { Job, Runtime } from '../reconcilers/platform.js';
import { Slot } from '../store/leased-state.js';
import { readRecords } from '../store/records.js';
import type { ReconcilerName } from '../util/deadline.js';
import { Deadline, RECONCILERS, TIMING } from '../util/deadline.js';
import { appliesTo, describeInvalid, jobsOf } from './jobs.js';

export const FLEET_PARTITION = 'fleet';

export interface Message {
  /** When it was dispatched. */
  at: number;
  job: Job;
}

const TICKS_PER_CLEANUP = TIMING.cleanup.interval / TIMING.status.interval;

/** Spreads the cleanups over the ticks of their interval. */
function isDue(reconciler: ReconcilerName, id: string, tickAt: number): boolean {
  if (reconciler === 'status') return true;
  const tick = Math.floor(tickAt / TIMING.status.interval);
  return (tick + createHash('sha256').update(id).digest().readUInt32BE()) % TICKS_PER_CLEANUP === 0;
}

/** The next tick has replaced such a message, and its config may be out of date. */
export const isStale = (reconciler: ReconcilerName, { at }: Message, now: number): boolean =>
  now - at > TIMING[reconciler].interval;

/** One tick: queue the runs that are due, then report on the parameters. */
export async function dispatch(
  runtime: Runtime,
  fleet: Fleet,
  tickAt: number,
  enqueue: (reconciler: ReconcilerName, messages: Message[]) => Promise<void>,
): Promise<RunReport> {
  const { table, clock } = runtime;
  const jobs = jobsOf(fleet, await readRecords(table, clock.now()));
  const queueDue = (reconciler: ReconcilerName): Promise<void> =>
    enqueue(
      reconciler,
      jobs
        .filter((job) => appliesTo(reconciler, job) && isDue(reconciler, job.config.id, tickAt))
        .map((job) => ({ at: clock.now(), job })),
    );
  await pMap(RECONCILERS, queueDue, { stopOnError: false });

  const deadline = new Deadline(clock, TIMING.status);
  const slot = await Slot.open(runtime, {
    pk: FLEET_PARTITION,
    name: 'dispatch',
    runId: runtime.newRunId(),
    deadline,
    blank: {},
  });
  const endings: Ending[] = slot
    ? [{ slot, outcome: 'complete', observations: describeInvalid(fleet), covers: () => true }]
    : [];
  return conclude(runtime, { cluster: '(parameters)', reconciler: 'dispatch' }, endings, []);
}
