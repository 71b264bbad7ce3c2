import { Metrics } from '@aws-lambda-powertools/metrics';
import { mapValues } from 'es-toolkit';
import type { MetricName } from '../findings/delivery/metrics.js';
import { DIMENSION, NAMESPACE, PAGE_DIMENSIONS, PAGES_METRIC } from '../findings/delivery/metrics.js';
import type { Page } from '../findings/delivery/pages.js';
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

/** Prints one line of CloudWatch's embedded metric format. */
function emit(dimensions: Record<string, string>, values: Record<string, number>, now: number): void {
  const metrics = new Metrics({ namespace: NAMESPACE, serviceName: 'ingress-warden' });
  // Powertools adds a `service` dimension of its own.
  metrics.clearDefaultDimensions();
  for (const [name, value] of Object.entries(dimensions)) metrics.addDimension(name, value);
  metrics.setTimestamp(new Date(now));
  for (const [name, value] of Object.entries(values)) metrics.addMetric(name, 'Count', value);
  metrics.publishStoredMetrics();
}

export function emitMetrics(prefix: string, counts: Counts, now: number): void {
  if (Object.keys(counts).length > 0) emit({ [DIMENSION]: prefix }, counts, now);
}

export function emitPages(prefix: string, pages: Page[], now: number): void {
  for (const page of pages)
    emit({ [DIMENSION]: prefix, ...mapValues(PAGE_DIMENSIONS, (field) => page[field]) }, { [PAGES_METRIC]: 1 }, now);
}
