import { Metrics } from '@aws-lambda-powertools/metrics';
import { ALARM_METRICS, infoOf } from './kinds.js';
import { DIMENSION, type MetricName, NAMESPACE } from './metric-names.js';
import { monthlyCostOf } from './model.js';
import type { Action, RunReport } from './run-report.js';

export type Counts = Partial<Record<MetricName, number>>;

export function countsOf({ reconciler, outcome, actions, findings, raised }: RunReport): Counts {
  const done = (type: Action['type']): number => actions.filter((action) => action.type === type).length;
  const counts: Counts = {};
  for (const metric of ALARM_METRICS) {
    const amount = raised.filter(({ kind }) => infoOf(kind).alarm === metric).length;
    if (amount > 0) counts[metric] = amount;
  }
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

/** Prints one line of CloudWatch's embedded metric format. */
export function emitMetrics(prefix: string, counts: Counts, now: number): void {
  if (Object.keys(counts).length === 0) return;
  const metrics = new Metrics({ namespace: NAMESPACE, serviceName: 'ingress-warden' });
  // Powertools adds a `service` dimension of its own.
  metrics.clearDefaultDimensions();
  metrics.addDimension(DIMENSION, prefix);
  metrics.setTimestamp(new Date(now));
  for (const [name, value] of Object.entries(counts)) metrics.addMetric(name, 'Count', value);
  metrics.publishStoredMetrics();
}
