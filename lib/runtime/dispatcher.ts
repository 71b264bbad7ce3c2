import { createHash } from 'node:crypto';
import pMap from 'p-map';
import * as z from 'zod';
import type { Fleet } from '../config/fleet.js';
import { storedConfigSchema } from '../config/stored.js';
import type { ReconcilerName } from '../config/timing.js';
import { RECONCILER_NAMES, TIMING } from '../config/timing.js';
import type { RunReport } from '../findings/run-report.js';
import { completeResult, finishRun } from '../reconcilers/finish-run.js';
import type { HomeServices, Job } from '../reconcilers/platform.js';
import type { StateFormat } from '../store/leased-state.js';
import { LeasedState } from '../store/leased-state.js';
import { readRecords } from '../store/records.js';
import { Deadline } from '../util/deadline.js';
import { appliesTo, describeInvalid, jobsOf, PARAMETERS } from './jobs.js';

export const FLEET_PARTITION = 'fleet';

/** One cluster on a reconciler's queue. During an upgrade it may come from the release before. */
export const messageSchema = z.object({
  /** When it was dispatched. */
  at: z.number(),
  job: z.object({ config: storedConfigSchema, tagPeers: z.array(z.string()), origin: z.enum(['parameter', 'record']) }),
});

export interface Message {
  at: number;
  job: Job;
}

/** The dispatcher keeps only findings from tick to tick. */
const NO_STATE: StateFormat<unknown> = { schema: z.object({}), toStored: () => ({}) };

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
  services: HomeServices,
  fleet: Fleet,
  tickAt: number,
  enqueue: (reconciler: ReconcilerName, messages: Message[]) => Promise<void>,
): Promise<RunReport> {
  const { table, clock } = services;
  const jobs = jobsOf(fleet, await readRecords(table, clock.now()));
  const queueDue = (reconciler: ReconcilerName): Promise<void> =>
    enqueue(
      reconciler,
      jobs
        .filter((job) => appliesTo(reconciler, job) && isDue(reconciler, job.config.id, tickAt))
        .map((job) => ({ at: clock.now(), job })),
    );
  await pMap(RECONCILER_NAMES, queueDue, { stopOnError: false });

  const deadline = new Deadline(clock, TIMING.status);
  const leased = await LeasedState.acquire(services, {
    pk: FLEET_PARTITION,
    name: 'dispatch',
    runId: services.newRunId(),
    deadline,
    format: NO_STATE,
  });
  const results = leased ? [completeResult(leased, fleet.invalid.map(describeInvalid))] : [];
  return finishRun(services, { cluster: PARAMETERS, reconciler: 'dispatch' }, results, []);
}
