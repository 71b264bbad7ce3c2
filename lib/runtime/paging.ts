import { differenceBy } from 'es-toolkit';
import { clusterKeyOf } from '../config/incarnation.js';
import type { AlarmMetric } from '../findings/catalogue/entry.js';
import { LASTING_ALARMS } from '../findings/catalogue/entry.js';
import { openMetricOf } from '../findings/delivery/metrics.js';
import { pagerDutyRequest } from '../findings/delivery/pager-duty.js';
import type { Page, PagingState } from '../findings/delivery/pages.js';
import type { Snoozes } from '../findings/model.js';
import { CLEANUP_LEASE } from '../reconcilers/cleanup/state.js';
import type { Job, WardenServices } from '../reconcilers/run/platform.js';
import type { AlarmSummary } from '../store/alarm-summaries.js';
import { readAlarmSummaries } from '../store/alarm-summaries.js';
import type { Pause } from '../store/pauses.js';
import { covers, isInForce } from '../store/pauses.js';
import { snoozesFor } from '../store/snoozes.js';
import { clusterPartition } from '../store/table.js';
import { printAll } from '../util/message.js';
import { messageOf } from '../util/text.js';
import { FLEET_PARTITION } from './enrolment.js';
import type { Counts } from './metrics.js';

/** Returns the alarm counts and candidate pages of the clusters that still have scheduled runs. */
export async function readAlarming(
  { table, clock }: WardenServices,
  jobs: Job[],
  pauses: Pause[],
): Promise<{ counts: Counts; candidates: Page[]; snoozes: Snoozes }> {
  const now = clock.now();
  const jobsByPartition = new Map(jobs.map((job) => [clusterPartition(clusterKeyOf(job.config)), job]));
  function isStillScheduled({ partition, lease }: AlarmSummary): boolean {
    const job = jobsByPartition.get(partition);
    return job ? job.origin === 'parameter' || lease === CLEANUP_LEASE : partition === FLEET_PARTITION;
  }
  function mayPage({ partition }: AlarmSummary): boolean {
    const config = jobsByPartition.get(partition)?.config;
    return !config || (config.page && !pauses.some((pause) => isInForce(pause, now) && covers(pause, config)));
  }
  const summaries = (await readAlarmSummaries(table)).filter(isStillScheduled);
  const open = summaries.flatMap(({ findings }) => findings);
  const snoozes = await snoozesFor(table, open, now);
  const countOf = (name: AlarmMetric): number =>
    open.filter(({ id, alarm }) => alarm === name && !snoozes.has(id)).length;
  return {
    snoozes,
    counts: Object.fromEntries(LASTING_ALARMS.map((name) => [openMetricOf(name), countOf(name)])),
    candidates: summaries.filter(mayPage).flatMap(({ pages }) => pages),
  };
}

/** Logs the pages for the dashboard, and triggers and resolves them in PagerDuty. The next tick retries a failure. */
export async function reportPages(
  { log, subscribers }: WardenServices,
  before: PagingState,
  open: Page[],
): Promise<{ state: PagingState; failed: boolean }> {
  const without = (pages: Page[], others: Page[]): Page[] => differenceBy(pages, others, ({ id }) => id);
  for (const page of open) log.info('page', { state: 'open', page: printAll(page) });
  for (const page of without(before.open, open)) log.info('page', { state: 'resolved', page: printAll(page) });
  if (!subscribers?.page) return { state: { open, sent: [] }, failed: false };

  const { place } = subscribers;
  const toTrigger = without(
    open,
    before.sent.filter(({ isUnconfirmed }) => !isUnconfirmed),
  );
  const requests = [
    ...toTrigger.map((page) => pagerDutyRequest('trigger', page, place)),
    ...without(before.sent, open).map((page) => pagerDutyRequest('resolve', page, place)),
  ];
  try {
    await subscribers.page(requests);
    return { state: { open, sent: open }, failed: false };
  } catch (error) {
    log.warn('paging failed; the next tick tries again', { error: messageOf(error) });
    const unconfirmed = without(toTrigger, before.sent).map((page) => ({ ...page, isUnconfirmed: true as const }));
    return { state: { open, sent: [...before.sent, ...unconfirmed] }, failed: true };
  }
}
