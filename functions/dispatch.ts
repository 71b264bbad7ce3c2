import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import type { Session } from '../lib/aws/client.js';
import { connectEventBus } from '../lib/aws/event-bus.js';
import { ParameterStore } from '../lib/aws/parameter-store.js';
import { connectQueue } from '../lib/aws/queue.js';
import { PAGE_EVENT_SOURCE, pageEventTypeOf } from '../lib/findings/delivery/page-event.js';
import type { PrintedCheck } from '../lib/operator/doctor/check.js';
import { printCheck } from '../lib/operator/doctor/check.js';
import { findEnrolled } from '../lib/operator/doctor/enrolled.js';
import type { Subscribers } from '../lib/reconcilers/run/platform.js';
import { dispatch } from '../lib/runtime/dispatcher.js';
import { readParameters } from '../lib/runtime/enrolment.js';
import { deploymentFromEnvironment } from '../lib/runtime/lambda.js';
import { emitMetrics, emitPages } from '../lib/runtime/metrics.js';
import { indexOlderEntries } from '../lib/store/journal-index.js';
import { messageOf } from '../lib/util/text.js';
import { SECOND } from '../lib/util/time.js';

/** The schedule sends `time`. `ingress-warden doctor` sends a cluster's id as `check`, and adds `step` for probes. */
const request = z.object({
  time: z.iso.datetime().optional(),
  check: z.string().optional(),
  step: z.enum(['send', 'read', 'end']).optional(),
  /** The same in every invocation by one `doctor` command. */
  doctorRun: z.string().default(randomUUID),
  /** The caller's --region, --profile and so on, which are added to the commands in doctor's results. */
  wardenFlags: z.array(z.string()).default([]),
});
const environment = z.object({
  WARDEN_RUNBOOK: z.string(),
  WARDEN_STATUS_QUEUE: z.string(),
  WARDEN_CLEANUP_QUEUE: z.string(),
});

const connectPager = (session: Session, prefix: string): Subscribers['pager'] => ({
  send: connectEventBus(session, { Source: PAGE_EVENT_SOURCE, DetailType: pageEventTypeOf(prefix) }),
  runbookUrl: environment.parse(process.env).WARDEN_RUNBOOK,
});

export async function handler(event: unknown): Promise<PrintedCheck[] | undefined> {
  const deployment = deploymentFromEnvironment(connectPager);
  const { time, check, step, doctorRun, wardenFlags } = request.parse(event);
  if (check !== undefined) {
    const config = await findEnrolled(deployment, check, doctorRun);
    // Imported lazily, because a scheduled tick needs no Kubernetes client.
    const results = step
      ? await (await import('../lib/operator/doctor/probes.js')).checkProbes(deployment, config, step)
      : await (await import('../lib/operator/doctor/access.js')).checkCluster(deployment, check, config);
    return results.map((result) => printCheck(result, wardenFlags));
  }

  const { services, session, prefix, home } = deployment;
  const { clock, table, log } = services;
  const startedAt = clock.now();
  // The function times out after one minute. Listing clusters stops earlier, to leave time for saving and reporting.
  const listingTimeout = AbortSignal.timeout(40 * SECOND);
  const { WARDEN_STATUS_QUEUE: status, WARDEN_CLEANUP_QUEUE: cleanup } = environment.parse(process.env);
  const { counts, pages } = await dispatch(services, {
    // Use the scheduled time, so that a late start does not skip or repeat a cluster's cleanup run.
    at: time ? Date.parse(time) : clock.now(),
    parameters: await readParameters(new ParameterStore(session, clock), prefix, home),
    async listClusters(...args) {
      const { clusterLister } = await import('../lib/aws/cluster-listing.js');
      return clusterLister(session, clock, listingTimeout)(...args);
    },
    enqueue: (reconciler, messages) =>
      connectQueue(session, { status, cleanup }[reconciler])(messages.map((message) => JSON.stringify(message))),
  });
  emitMetrics(prefix, counts, clock.now());
  emitPages(prefix, pages, clock.now());
  // Commands find every entry without the index, only more slowly, so a failure here does not fail the tick.
  await indexOlderEntries(table, clock, startedAt + 30 * SECOND).catch((error: unknown) =>
    log.warn('older journal entries cannot be indexed', { error: messageOf(error) }),
  );
  return undefined;
}
