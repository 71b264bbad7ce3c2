import type { AlarmMetric } from './kinds.js';

export const NAMESPACE = 'IngressWarden';

/** The only dimension. Its value is the parameter prefix, which tells the wardens of an account apart. */
export const DIMENSION = 'Warden';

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
] as const;

export type MetricName = AlarmMetric | (typeof ACTIVITY_METRICS)[number];
