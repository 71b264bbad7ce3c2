import type { AlarmMetric } from '../catalogue/entry.js';

export const NAMESPACE = 'IngressWarden';

/** The dimension of every metric. The value is the parameter prefix, which distinguishes the wardens in an account. */
export const DIMENSION = 'Warden';

/** Each open page has its own time series of this metric. */
export const PAGES_METRIC = 'Pages';
export const PAGE_DIMENSIONS = { Cluster: 'cluster', Kind: 'kind', Finding: 'id' } as const;

export const ACTIVITY_METRICS = [
  'Ticks',
  'Clusters',
  'RunsCompleted',
  'RunsFailed',
  'RunsDropped',
  'StatusRepairs',
  'Remedies',
  'ResourcesDeleted',
  'FinalizersRemoved',
  'OpenStatusFindings',
  'OpenCleanupFindings',
  'LeakDollarsPerMonth',
  'NotificationFailures',
  'Pauses',
] as const;

/** How many findings of an alarm's class are open and not snoozed. The dispatcher reports it each minute. */
export const openMetricOf = (alarm: AlarmMetric): `Open${AlarmMetric}` => `Open${alarm}`;

export type MetricName = 'NewLeaks' | `Open${AlarmMetric}` | (typeof ACTIVITY_METRICS)[number];
