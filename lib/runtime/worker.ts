import * as z from 'zod';
import type { ClusterConfig } from '../config/model.js';
import type { ReconcilerName } from '../config/timing.js';
import type { Reconciler } from '../reconcilers/run/platform.js';
import { awsAccess } from './aws-access.js';
import { isStale, queueMessageSchema } from './dispatcher.js';
import type { Deployment } from './lambda.js';
import { readEnrolled } from './lambda.js';
import { countsOf, emitMetrics } from './metrics.js';

const queueEvent = z.object({
  Records: z.array(
    z.object({
      body: z.string(),
      attributes: z.object({ ApproximateReceiveCount: z.coerce.number() }).partial().optional(),
    }),
  ),
});

/** Runs one reconciler for each message of an SQS event. */
export async function handleQueueEvent(
  deployment: Deployment,
  reconciler: ReconcilerName,
  reconcile: Reconciler,
  event: unknown,
): Promise<void> {
  const { services, session, prefix } = deployment;
  const { clock, log } = services;
  const enrolledClusters = async (): Promise<ClusterConfig[]> => (await readEnrolled(deployment)).clusters;
  const platform = { ...services, access: awsAccess(session, clock), enrolledClusters };
  for (const { body, attributes } of queueEvent.parse(event).Records) {
    const sent: unknown = JSON.parse(body);
    // During an upgrade the queue may hold a message of another release. The next tick replaces it.
    if (!queueMessageSchema.pick({ format: true }).safeParse(sent).success) continue;
    const message = queueMessageSchema.parse(sent);
    if (isStale(reconciler, message, clock.now())) {
      // More than one receive means that an earlier attempt was throttled or crashed.
      log.warn('message dropped as too old', {
        cluster: message.job.config.id,
        reconciler,
        receives: attributes?.ApproximateReceiveCount,
      });
      emitMetrics(prefix, { RunsDropped: 1 }, clock.now());
      continue;
    }
    const report = await reconcile(platform, message.job);
    emitMetrics(prefix, countsOf(report), clock.now());
    // The failure could not be recorded as a finding, so throw to make it show in Lambda's Errors metric.
    if (report.unsaved) throw new Error(`the state of ${report.cluster} could not be saved: ${report.error}`);
  }
}
