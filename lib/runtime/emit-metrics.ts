import { Metrics } from '@aws-lambda-powertools/metrics';
import { DIMENSION, NAMESPACE } from '../findings/metric-names.js';
import type { Counts } from '../findings/metrics.js';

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
