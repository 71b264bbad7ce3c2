import { Metrics } from '@aws-lambda-powertools/metrics';
import { mapValues } from 'es-toolkit';
import { DIMENSION, NAMESPACE, PAGE_DIMENSIONS, PAGES_METRIC } from '../findings/delivery/metrics.js';
import type { Page } from '../findings/delivery/pages.js';
import type { Counts } from './run-metrics.js';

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
