import * as z from 'zod';
import { countsOf, emitMetrics } from '../findings/metrics.js';
import type { RunReport } from '../findings/run-report.js';
import type { Job, Platform } from '../reconcilers/platform.js';
import type { ReconcilerName } from '../util/deadline.js';
import { awsAccess } from './aws-access.js';
import type { Message } from './dispatcher.js';
import { isStale } from './dispatcher.js';
import type { Deployment } from './lambda.js';

const queueEvent = z.object({ Records: z.array(z.object({ body: z.string() })) });

/** The dispatcher has validated the config. Nobody else is granted the queues, or may invoke these functions. */
const message = z.object({
  at: z.number(),
  job: z.custom<Job>((job) => typeof (job as Job | undefined)?.config?.arn === 'string'),
});

/** Runs one reconciler for each message of an SQS event. */
export async function work(
  { runtime, session, prefix }: Deployment,
  reconciler: ReconcilerName,
  reconcile: (platform: Platform, job: Job) => Promise<RunReport>,
  event: unknown,
): Promise<void> {
  const { clock, log } = runtime;
  const platform = { ...runtime, access: awsAccess(session, clock) };
  for (const { body } of queueEvent.parse(event).Records) {
    const received: Message = message.parse(JSON.parse(body));
    if (isStale(reconciler, received, clock.now())) {
      log.warn('message dropped as too old', { cluster: received.job.config.id, reconciler });
      emitMetrics(prefix, { RunsDropped: 1 }, clock.now());
      continue;
    }
    const report = await reconcile(platform, received.job);
    emitMetrics(prefix, countsOf(report), clock.now());
    // A failure that could not be recorded as a finding has only the dead-letter queue left to show it.
    if (report.unsaved) throw new Error(`the state of ${report.cluster} could not be saved: ${report.error}`);
  }
}
