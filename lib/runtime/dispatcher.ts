import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { uniq } from 'es-toolkit';
import pMap from 'p-map';
import * as z from 'zod';
import type { Fleet } from '../config/fleet.js';
import { enrol, withGivenIds } from '../config/fleet.js';
import type { ClusterLister } from '../config/fleet-rule.js';
import { clusterKeyOf } from '../config/incarnation.js';
import { storedConfigSchema } from '../config/stored.js';
import type { ReconcilerName } from '../config/timing.js';
import { RECONCILER_NAMES, TIMING } from '../config/timing.js';
import type { Finding } from '../findings/catalogue/index.js';
import { advanceIncidents } from '../findings/delivery/incidents.js';
import type { Page } from '../findings/delivery/pages.js';
import type { Snoozes } from '../findings/model.js';
import { sendOutbox } from '../reconcilers/run/announce.js';
import { completeResult, finishRun } from '../reconcilers/run/finish-run.js';
import type { Job, WardenServices } from '../reconcilers/run/platform.js';
import { LeasedState } from '../store/leased-state.js';
import { FORMAT_MARK } from '../store/migrations/index.js';
import type { OutboxEntry } from '../store/outbox.js';
import { readOutbox } from '../store/outbox.js';
import type { Pause } from '../store/pauses.js';
import { isInForce, readPauses } from '../store/pauses.js';
import type { ClusterRecord } from '../store/records.js';
import { putRecord, readRecords } from '../store/records.js';
import type { Change } from '../store/table.js';
import { FORMAT } from '../store/table.js';
import { Deadline } from '../util/deadline.js';
import { messageOf } from '../util/text.js';
import { MINUTE } from '../util/time.js';
import { DISPATCH_LEASE, dispatchStateSchema, FLEET_PARTITION, readFleetMemory, refreshListings } from './enrolment.js';
import { invalidParameterFinding, PARAMETERS, pauseFindings, unlistedFleetFindings } from './fleet-findings.js';
import { appliesTo, jobsOf, recordsOfFormer } from './jobs.js';
import type { Counts } from './metrics.js';
import { logPages, readAlarming, sendPages } from './paging.js';

/** An SQS message that asks a reconciler to run for one cluster. */
export const queueMessageSchema = z.object({
  format: z.literal(FORMAT),
  /** When the message was dispatched. */
  at: z.number(),
  job: z.object({ config: storedConfigSchema, tagPeers: z.array(z.string()), origin: z.enum(['parameter', 'record']) }),
});

export interface QueueMessage {
  format: typeof FORMAT;
  at: number;
  job: Job;
}

/** How often fleets are listed. Allowing for one more tick, a new cluster is enrolled within five minutes. */
const LIST_EVERY = 3 * MINUTE;

const TICKS_PER_CLEANUP = TIMING.cleanup.interval / TIMING.status.interval;

/** Spreads the cleanups over the ticks of their interval. */
function isDue(reconciler: ReconcilerName, id: string, tickAt: number): boolean {
  if (reconciler === 'status') return true;
  const tick = Math.floor(tickAt / TIMING.status.interval);
  return (tick + createHash('sha256').update(id).digest().readUInt32BE()) % TICKS_PER_CLEANUP === 0;
}

/** True when a message is older than its interval. A later tick has replaced it, and its config may be out of date. */
export const isStale = (reconciler: ReconcilerName, { at }: QueueMessage, now: number): boolean =>
  now - at > TIMING[reconciler].interval;

/** Where a tick gets its clusters from, and where it sends their runs. */
export interface Tick {
  at: number;
  /** The parsed parameters, before `enrol` adds the fleets' clusters. */
  parameters: Fleet;
  listClusters: ClusterLister;
  enqueue(reconciler: ReconcilerName, messages: QueueMessage[]): Promise<void>;
}

/** Stays well within the 100 items of a DynamoDB transaction. */
const MAX_RECORDS_PER_TICK = 50;

/**
 * Copies a fleet's current cleanup settings into its former clusters' records, so that they outlast the fleet
 * parameter.
 */
function updateRecords(fleet: Fleet, records: ClusterRecord[]): Change[] {
  const stored = new Map(records.map(({ config }) => [clusterKeyOf(config), config.cleanup]));
  return recordsOfFormer(fleet, records)
    .filter(({ config }) => !isDeepStrictEqual(config.cleanup, stored.get(clusterKeyOf(config))))
    .slice(0, MAX_RECORDS_PER_TICK)
    .flatMap(putRecord);
}

type Leased = LeasedState<z.infer<typeof dispatchStateSchema>>;

/**
 * Refreshes the listings that are due. Returns the updated fleet, and the dispatcher's own findings and table changes.
 */
async function refreshFleet(
  leased: Leased,
  { parameters, listClusters }: Tick,
  { records, pauses, now }: { records: ClusterRecord[]; pauses: Pause[]; now: number },
): Promise<{ fleet: Fleet; findings: Finding[]; changes: Change[] }> {
  const before = leased.state;
  const listings = await refreshListings(parameters.rules, before.listings, listClusters, {
    now,
    dueBefore: now - LIST_EVERY,
  });
  const fleet = enrol(parameters, { ...before, listings });
  const unrecorded = uniq([
    ...fleet.clusters.filter(({ cleanup }) => cleanup.mode === 'off').map((config) => config.fleet ?? config.id),
    ...before.unrecorded.filter((id) => fleet.invalid.some((invalid) => invalid.id === id)),
  ]).sort();
  const seen = [...records.map(({ config }) => config), ...unrecorded.map((id) => ({ id }))];
  leased.state = { ...before, listings, unrecorded, givenIds: withGivenIds(before, fleet, now), markedFormat: FORMAT };
  return {
    fleet,
    findings: [
      ...fleet.invalid.map((invalid) => invalidParameterFinding(invalid, seen)),
      ...unlistedFleetFindings(fleet.rules, listings),
      ...pauseFindings(pauses, now),
    ],
    changes: [...(before.markedFormat === FORMAT ? [] : [FORMAT_MARK]), ...updateRecords(fleet, records)],
  };
}

/** Publishes the runs' news, and opens and resolves pages. Returns whether any of that failed. */
async function notify(
  services: WardenServices,
  leased: Leased,
  { outbox, candidates, snoozes }: { outbox: OutboxEntry[]; candidates: Page[]; snoozes: Snoozes },
): Promise<boolean> {
  const { pages: before } = leased.state;
  const pages = advanceIncidents(before, candidates, snoozes, services.clock.now());
  // Save before sending. An incident that is triggered under a key which is then lost could never be resolved.
  leased.state = { ...leased.state, pages };
  await leased.save();
  logPages(services, before, pages);
  const paged = await sendPages(services, pages);
  const published = services.subscribers && (await sendOutbox(services, services.subscribers, outbox));
  leased.state = { ...leased.state, pages: paged.state };
  // Save now, because a slow listing could use up the time that is left for saving.
  await leased.save(published?.changes);
  return paged.failed || published?.failed === true;
}

/**
 * Runs one tick: queues the due runs, sends notifications, enrols new clusters and reports on the fleet. Returns the
 * metrics and the open pages.
 */
export async function dispatch(services: WardenServices, tick: Tick): Promise<{ counts: Counts; pages: Page[] }> {
  const { table, clock } = services;
  const { at, parameters, enqueue } = tick;
  const records = (await readRecords(table, clock.now())).filter(({ isCleared }) => !isCleared);
  async function queue(jobs: Job[], isWanted: (reconciler: ReconcilerName, id: string) => boolean): Promise<void> {
    const messagesFor = (reconciler: ReconcilerName): QueueMessage[] =>
      jobs
        .filter((job) => appliesTo(reconciler, job) && isWanted(reconciler, job.config.id))
        .map((job) => ({ format: FORMAT, at: clock.now(), job }));
    await pMap(RECONCILER_NAMES, (reconciler) => enqueue(reconciler, messagesFor(reconciler)), { stopOnError: false });
  }
  const known = enrol(parameters, await readFleetMemory(table, parameters));
  // The outbox is read before this tick's runs begin, so that one minute's news is not split between two messages.
  const outbox = await readOutbox(table).catch(
    (error: unknown) => void services.log.warn('the outbox cannot be read', { error: messageOf(error) }),
  );
  // Queue the known clusters first, so that neither SNS nor a slow listing delays their runs.
  await queue(jobsOf(known, records), (reconciler, id) => isDue(reconciler, id, at));

  const pauses = await readPauses(table);
  const request = {
    pk: FLEET_PARTITION,
    name: DISPATCH_LEASE,
    runId: services.newRunId(),
    schema: dispatchStateSchema,
  };
  const leased = await LeasedState.acquire(services, { ...request, deadline: new Deadline(clock, TIMING.status) });
  async function notifyAndReport(): Promise<{ fleet: Fleet; counts: Counts }> {
    const { counts, candidates, snoozes } = await readAlarming(services, jobsOf(known, records));
    const hasFailed =
      leased && ((await notify(services, leased, { outbox: outbox ?? [], candidates, snoozes })) || !outbox);
    const refreshed = leased && (await refreshFleet(leased, tick, { records, pauses, now: clock.now() }));
    const { fleet = known, findings = [], changes } = refreshed ?? {};
    const results = leased ? [{ ...completeResult(leased, findings, ['fleet']), changes }] : [];
    const { outcome } = await finishRun(services, { cluster: PARAMETERS, reconciler: 'dispatch' }, results, []);
    return {
      fleet,
      counts: { ...counts, NotificationFailures: Number(hasFailed === true), Ticks: Number(outcome !== 'failed') },
    };
  }
  const { fleet, counts } = await notifyAndReport().catch(async (error: unknown) => {
    await leased?.lease.release();
    throw error;
  });

  // Run new clusters at once: a cluster may live for only minutes, and its first cleanup run records its VPC.
  const isNew = ({ config, origin }: Job): boolean =>
    origin === 'parameter' && known.clusters.every(({ arn }) => arn !== config.arn);
  await queue(fleet.rules.length > 0 ? jobsOf(fleet, records).filter(isNew) : [], () => true);
  return {
    pages: leased?.state.pages.open ?? [],
    counts: {
      ...counts,
      // Emit zeros, because a CloudWatch alarm on a metric with gaps looks further back for data, and so clears late.
      NewLeaks: 0,
      RunsDropped: 0,
      Clusters: fleet.clusters.length,
      Pauses: pauses.filter((pause) => isInForce(pause, clock.now())).length,
    },
  };
}
