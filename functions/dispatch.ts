import * as z from 'zod';
import type { Session } from '../lib/aws/client.js';
import { connectEventBus } from '../lib/aws/event-bus.js';
import { ParameterStore } from '../lib/aws/parameter-store.js';
import { connectQueue } from '../lib/aws/queue.js';
import { PAGE_EVENT_SOURCE, pageEventTypeOf } from '../lib/findings/delivery/pager-duty.js';
import type { PrintedCheck } from '../lib/operator/doctor/check.js';
import { printCheck } from '../lib/operator/doctor/check.js';
import type { Subscribers } from '../lib/reconcilers/run/platform.js';
import { dispatch } from '../lib/runtime/dispatcher.js';
import { readParameters } from '../lib/runtime/enrolment.js';
import { deploymentFromEnvironment } from '../lib/runtime/lambda.js';
import { emitMetrics, emitPages } from '../lib/runtime/metrics.js';
import { SECOND } from '../lib/util/time.js';

/** The schedule sends `time`. `ingress-warden doctor` sends `check`, the id of a cluster, and for its probes the `step`. */
const request = z.object({
  time: z.iso.datetime().optional(),
  check: z.string().optional(),
  step: z.enum(['send', 'read', 'end']).optional(),
  /** The flags by which doctor's caller reached the warden, for the commands in the results. */
  wardenFlags: z.array(z.string()).default([]),
});
const queueUrls = z.object({ WARDEN_STATUS_QUEUE: z.string(), WARDEN_CLEANUP_QUEUE: z.string() });

const connectPager = (session: Session, prefix: string): Subscribers['page'] =>
  connectEventBus(session, { Source: PAGE_EVENT_SOURCE, DetailType: pageEventTypeOf(prefix) });

export async function handler(event: unknown): Promise<PrintedCheck[] | undefined> {
  const deployment = deploymentFromEnvironment(process.env.WARDEN_PAGER ? connectPager : undefined);
  const { time, check, step, wardenFlags } = request.parse(event);
  if (check !== undefined) {
    // Loaded late, since a tick needs no client of a cluster.
    const results = step
      ? await (await import('../lib/operator/doctor/probes.js')).checkProbes(deployment, check, step)
      : await (await import('../lib/operator/doctor/access.js')).checkCluster(deployment, check);
    return results.map((result) => printCheck(result, wardenFlags));
  }

  const { services, session, prefix, home } = deployment;
  const { clock } = services;
  // What is left of the function's minute is for the report.
  const listingTime = AbortSignal.timeout(40 * SECOND);
  const { WARDEN_STATUS_QUEUE: status, WARDEN_CLEANUP_QUEUE: cleanup } = queueUrls.parse(process.env);
  const { counts, pages } = await dispatch(services, {
    // The schedule's own time: a late start must not skip or repeat a cluster's turn for cleanup.
    at: time ? Date.parse(time) : clock.now(),
    parameters: await readParameters(new ParameterStore(session, clock), prefix, home),
    async listClusters(...args) {
      const { clusterLister } = await import('../lib/aws/cluster-listing.js');
      return clusterLister(session, clock, listingTime)(...args);
    },
    enqueue: (reconciler, messages) =>
      connectQueue(session, { status, cleanup }[reconciler])(messages.map((message) => JSON.stringify(message))),
  });
  emitMetrics(prefix, counts, clock.now());
  emitPages(prefix, pages, clock.now());
  return undefined;
}
