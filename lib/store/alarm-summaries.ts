import * as z from 'zod';
import { ALARM_METRICS } from '../findings/kinds.js';
import { putDocument, readDocuments } from './documents.js';
import type { Change, Table } from './table.js';

// The dispatcher sets the alarms each minute. It reads these small documents, and not every cluster's findings.

const summarySchema = z.object({
  partition: z.string(),
  lease: z.string(),
  findings: z.array(z.object({ id: z.string(), alarm: z.enum(ALARM_METRICS) })),
});

/** The open findings of one lease that keep an alarm red. */
export type AlarmSummary = z.infer<typeof summarySchema>;

export function putAlarmSummary(summary: AlarmSummary): Change[] {
  const key = { pk: 'alarms', sk: `open#${summary.partition}#${summary.lease}` };
  return summary.findings.length > 0 ? putDocument(key, summary) : [{ delete: key }];
}

export const readAlarmSummaries = (table: Table): Promise<AlarmSummary[]> =>
  readDocuments(table, { pk: 'alarms', skPrefix: 'open#' }, summarySchema);
