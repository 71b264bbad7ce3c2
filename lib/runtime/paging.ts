import { differenceBy } from 'es-toolkit';
import { clusterKeyOf } from '../config/incarnation.js';
import type { AlarmMetric } from '../findings/catalogue/entry.js';
import { LASTING_ALARMS } from '../findings/catalogue/entry.js';
import type { PagingState } from '../findings/delivery/incidents.js';
import { incidentsToSend, markSent } from '../findings/delivery/incidents.js';
import { openMetricOf } from '../findings/delivery/metrics.js';
import { pageEventOf } from '../findings/delivery/page-event.js';
import type { Page } from '../findings/delivery/pages.js';
import type { Snoozes } from '../findings/model.js';
import { CLEANUP_LEASE } from '../reconcilers/cleanup/state.js';
import type { Job, WardenServices } from '../reconcilers/run/platform.js';
import type { AlarmSummary } from '../store/alarm-summaries.js';
import { readAlarmSummaries } from '../store/alarm-summaries.js';
import { snoozesFor } from '../store/snoozes.js';
import { clusterPartition } from '../store/table.js';
import { print } from '../util/message.js';
import { messageOf } from '../util/text.js';
import { FLEET_PARTITION } from './enrolment.js';
import type { Counts } from './metrics.js';

/** Returns the alarm counts and candidate pages of the clusters that still have scheduled runs. */
export async function readAlarming(
  { table, clock }: WardenServices,
  jobs: Job[],
): Promise<{ counts: Counts; candidates: Page[]; snoozes: Snoozes }> {
  const now = clock.now();
  const jobsByPartition = new Map(jobs.map((job) => [clusterPartition(clusterKeyOf(job.config)), job]));
  function isStillScheduled({ partition, lease }: AlarmSummary): boolean {
    const job = jobsByPartition.get(partition);
    return job ? job.origin === 'parameter' || lease === CLEANUP_LEASE : partition === FLEET_PARTITION;
  }
  const mayPage = ({ partition }: AlarmSummary): boolean => jobsByPartition.get(partition)?.config.page !== false;
  const summaries = (await readAlarmSummaries(table, now)).filter(isStillScheduled);
  const open = summaries.flatMap(({ partition, findings }) =>
    findings.map((finding) => ({ ...finding, cluster: jobsByPartition.get(partition)?.config.id })),
  );
  const snoozes = await snoozesFor(table, open, now);
  const countOf = (name: AlarmMetric): number =>
    open.filter(({ id, alarm }) => alarm === name && !snoozes.has(id)).length;
  return {
    snoozes,
    counts: Object.fromEntries(LASTING_ALARMS.map((name) => [openMetricOf(name), countOf(name)])),
    candidates: summaries.filter(mayPage).flatMap(({ pages }) => pages),
  };
}

/** Logs the pages for the dashboard. */
export function logPages({ log }: WardenServices, before: PagingState, { open }: PagingState): void {
  const logAs = (state: string, { id, cluster, kind, severity, headline, summary, next }: Page): void =>
    log.info('page', { state, page: { id, cluster, kind, severity, headline, summary, next: print(next) } });
  for (const page of differenceBy(before.open, open, ({ id }) => id)) logAs('resolved', page);
  for (const page of open) logAs('open', page);
}

/** Sends the triggers and resolves that are due. After a failure they stay due, so the next tick sends them. */
export async function sendPages(
  { log, clock, subscribers }: WardenServices,
  state: PagingState,
): Promise<{ state: PagingState; failed: boolean }> {
  const now = clock.now();
  const due = incidentsToSend(state, now);
  if (!subscribers?.pager) return { state, failed: false };
  const { place, pager } = subscribers;
  try {
    await pager.send(due.map((incident) => pageEventOf(incident, place, pager.runbookUrl)));
    return { state: markSent(state, due, now), failed: false };
  } catch (error) {
    log.warn('paging failed; the next tick tries again', { error: messageOf(error) });
    return { state, failed: true };
  }
}
