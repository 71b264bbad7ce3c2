import type { Fleet } from '../../config/fleet.js';
import type { ClusterConfig } from '../../config/model.js';
import type { Deployment } from '../../runtime/lambda.js';
import { readEnrolled } from '../../runtime/lambda.js';
import { MINUTE } from '../../util/time.js';

/** The caller chooses a run's id, and must not be able to keep old settings in force by repeating it. */
const MAX_AGE = 5 * MINUTE;

/** Lambda reuses a process, so this outlives an invocation. */
let lastRead: { doctorRun: string; at: number; fleet: Fleet } | undefined;

/**
 * Returns an enrolled cluster's config, which depends on all the parameters. `doctor` invokes the function at least
 * once for each cluster, so the invocations of one `doctorRun` share a read of them.
 */
export async function findEnrolled(
  deployment: Deployment,
  id: string,
  doctorRun: string,
): Promise<ClusterConfig | undefined> {
  const now = deployment.services.clock.now();
  if (lastRead?.doctorRun !== doctorRun || now - lastRead.at >= MAX_AGE)
    lastRead = { doctorRun, at: now, fleet: await readEnrolled(deployment) };
  return lastRead.fleet.clusters.find((config) => config.id === id);
}
