import * as z from 'zod';
import { ParameterStore } from '../aws/parameter-store.js';
import { parseFleet } from '../config/fleet.js';
import type { ClusterConfig } from '../config/model.js';
import type { ReconcilerName } from '../config/timing.js';
import { countsOf, emitMetrics } from '../findings/metrics.js';
import type { Reconciler } from '../reconcilers/platform.js';
import { awsAccess } from './aws-access.js';
import { isStale, messageSchema } from './dispatcher.js';
import type { Deployment } from './lambda.js';

const queueEvent = z.object({ Records: z.array(z.object({ body: z.string() })) });

/** Runs one reconciler for each message of an SQS event. */
export async function handleQueueEvent(
  { services, session, prefix, home }: Deployment,
  reconciler: ReconcilerName,
  reconcile: Reconciler,
  event: unknown,
): Promise<void> {
  const { clock, log } = services;
  const enrolledClusters = async (): Promise<ClusterConfig[]> =>
    parseFleet(await new ParameterStore(session, clock).clusters(prefix), home).clusters;
  const platform = { ...services, access: awsAccess(session, clock), enrolledClusters };
  for (const { body } of queueEvent.parse(event).Records) {
    const message = messageSchema.parse(JSON.parse(body));
    if (isStale(reconciler, message, clock.now())) {
      log.warn('message dropped as too old', { cluster: message.job.config.id, reconciler });
      emitMetrics(prefix, { RunsDropped: 1 }, clock.now());
      continue;
    }
    const report = await reconcile(platform, message.job);
    emitMetrics(prefix, countsOf(report), clock.now());
    // A failure that could not be recorded as a finding has only the dead-letter queue left to show it.
    if (report.unsaved) throw new Error(`the state of ${report.cluster} could not be saved: ${report.error}`);
  }
}
