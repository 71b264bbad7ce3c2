import type { ReconcilerName } from '../config/timing.js';
import { RECONCILER_NAMES } from '../config/timing.js';
import { forCaller } from '../findings/catalogue/access.js';
import { reconcileCleanup } from '../reconcilers/cleanup/reconciler.js';
import type { Job, Platform, Reconciler } from '../reconcilers/run/platform.js';
import type { RunReport } from '../reconcilers/run/run-report.js';
import { reconcileStatus } from '../reconcilers/status/reconciler.js';
import { appliesTo } from '../runtime/jobs.js';
import { messageOf } from '../util/text.js';

/**
 * Both reconcilers, by name. The Lambda handlers do not use this: each imports only its own, to keep its bundle small.
 */
export const RECONCILERS: Record<ReconcilerName, Reconciler> = { status: reconcileStatus, cleanup: reconcileCleanup };

export async function runCluster(platform: Platform, job: Job): Promise<RunReport[]> {
  const reports: RunReport[] = [];
  for (const reconciler of RECONCILER_NAMES.filter((name) => appliesTo(name, job))) {
    if (platform.interrupt?.aborted) break;
    const failed = (error: unknown): RunReport => ({
      cluster: job.config.id,
      reconciler,
      outcome: 'failed',
      error: messageOf(error),
      actions: [],
      findings: [],
      raised: [],
    });
    const report = await RECONCILERS[reconciler](platform, job).catch(failed);
    reports.push({ ...report, findings: report.findings.map(forCaller) });
  }
  return reports;
}
