import * as z from 'zod';
import { ALARM_METRICS } from '../findings/catalogue/entry.js';
import { byUrgency } from '../findings/delivery/news.js';
import { MOST_PAGES, pageOf, pageSchema } from '../findings/delivery/pages.js';
import type { TrackedFinding } from '../findings/model.js';
import { alarmOf, impactOf } from '../findings/model.js';
import { putDocument, readDocuments } from './documents.js';
import type { Change, Table } from './table.js';

// The dispatcher sets the alarms each minute from these small summaries, to avoid reading every cluster's findings.

const summarySchema = z.object({
  partition: z.string(),
  lease: z.string(),
  findings: z.array(z.object({ id: z.string(), alarm: z.enum(ALARM_METRICS) })),
  pages: z.array(pageSchema).default([]),
});

/** The open findings of one lease that need a person. */
export type AlarmSummary = z.infer<typeof summarySchema>;

export function putAlarmSummary(partition: string, lease: string, alarming: TrackedFinding[]): Change[] {
  const key = { pk: 'alarms', sk: `open#${partition}#${lease}` };
  const findings = alarming.map((finding) => ({ id: finding.id, alarm: alarmOf(finding) }));
  const pages = byUrgency(alarming.filter(impactOf)).slice(0, MOST_PAGES).map(pageOf);
  return alarming.length > 0 ? putDocument(key, { partition, lease, findings, pages }) : [{ delete: key }];
}

export const readAlarmSummaries = (table: Table): Promise<AlarmSummary[]> =>
  readDocuments(table, 'alarms', 'open#', summarySchema);
