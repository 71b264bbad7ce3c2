import * as z from 'zod';
import { ParameterStore } from '../lib/aws/parameter-store.js';
import { connectQueue } from '../lib/aws/queue.js';
import { parseFleet } from '../lib/config/fleet.js';
import { countsOf, emitMetrics } from '../lib/findings/metrics.js';
import type { Check } from '../lib/runtime/check.js';
import { dispatch } from '../lib/runtime/dispatcher.js';
import { deploymentFromEnvironment } from '../lib/runtime/lambda.js';

/** The schedule sends `time`. `ingress-warden doctor` sends `check`, the id of a parameter. */
const request = z.object({ time: z.iso.datetime().optional(), check: z.string().optional() });
const queueUrls = z.object({ WARDEN_STATUS_QUEUE: z.string(), WARDEN_CLEANUP_QUEUE: z.string() });

export async function handler(event: unknown): Promise<Check[] | undefined> {
  const deployment = deploymentFromEnvironment();
  const { time, check } = request.parse(event);
  // Loaded late, since a tick needs no client of a cluster.
  if (check !== undefined) return (await import('../lib/runtime/access-check.js')).checkCluster(deployment, check);

  const { services, session, prefix, home } = deployment;
  const { clock } = services;
  const { WARDEN_STATUS_QUEUE: status, WARDEN_CLEANUP_QUEUE: cleanup } = queueUrls.parse(process.env);
  const fleet = parseFleet(await new ParameterStore(session, clock).clusters(prefix), home);
  // The schedule's own time: a late start must not skip or repeat a cluster's turn for cleanup.
  const report = await dispatch(services, fleet, time ? Date.parse(time) : clock.now(), (reconciler, messages) =>
    connectQueue(session, { status, cleanup }[reconciler])(messages.map((message) => JSON.stringify(message))),
  );
  emitMetrics(
    prefix,
    { ...countsOf(report), Ticks: Number(report.outcome !== 'failed'), Clusters: fleet.clusters.length },
    clock.now(),
  );
  return undefined;
}
