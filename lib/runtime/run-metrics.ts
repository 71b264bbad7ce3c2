import type { MetricName } from '../findings/delivery/metrics.js';
import { monthlyCostOf } from '../findings/model.js';
import type { Action, RunReport } from '../reconcilers/run/run-report.js';

export type Counts = Partial<Record<MetricName, number>>;

export function countsOf({ reconciler, outcome, actions, findings, raised }: RunReport): Counts {
  const done = (type: Action['type']): number => actions.filter((action) => action.type === type).length;
  const counts: Counts = raised.length > 0 ? { NewLeaks: raised.length } : {};
  if (reconciler === 'dispatch' || outcome === 'skipped') return counts;
  const runs = { ...counts, RunsCompleted: Number(outcome === 'complete'), RunsFailed: Number(outcome === 'failed') };
  if (reconciler === 'status') {
    const Remedies = done('evicted-pod') + done('restarted-deployment');
    return { ...runs, StatusRepairs: done('repaired-status'), Remedies, OpenStatusFindings: findings.length };
  }
  return {
    ...runs,
    ResourcesDeleted: done('deleted'),
    FinalizersRemoved: done('removed-finalizer'),
    OpenCleanupFindings: findings.length,
    LeakDollarsPerMonth: monthlyCostOf(findings),
  };
}
