import * as z from 'zod';
import { ALARM_METRICS } from '../findings/catalogue/entry.js';
import { byUrgency } from '../findings/delivery/news.js';
import type { Page, PagePlace } from '../findings/delivery/pages.js';
import { MOST_PAGES, pageOf, pageSchema } from '../findings/delivery/pages.js';
import type { TrackedFinding } from '../findings/model.js';
import { alarmOf, impactOf } from '../findings/model.js';
import { putDocument, readDocuments } from './documents.js';
import type { Change, Key, Table } from './table.js';

// The dispatcher sets the alarms each minute from these small summaries, to avoid reading every cluster's findings.

const summarySchema = z.object({
  partition: z.string(),
  lease: z.string(),
  findings: z.array(z.object({ id: z.string(), alarm: z.enum(ALARM_METRICS) })),
  pages: z.array(pageSchema).default([]),
  /** Set for a test page, which no run closes. */
  until: z.number().optional(),
});

/** The open findings of one lease that hold an alarm, and the pages among them. */
export type AlarmSummary = z.infer<typeof summarySchema>;

const keyOf = (partition: string, lease: string): Key => ({ pk: 'alarms', sk: `open#${partition}#${lease}` });

export function putAlarmSummary(
  partition: string,
  lease: string,
  alarming: TrackedFinding[],
  place: PagePlace,
): Change[] {
  const key = keyOf(partition, lease);
  const findings = alarming.map((finding) => ({ id: finding.id, alarm: alarmOf(finding) }));
  const pages = byUrgency(alarming.filter(impactOf))
    .slice(0, MOST_PAGES)
    .map((finding) => pageOf(finding, place));
  return alarming.length > 0 ? putDocument(key, { partition, lease, findings, pages }) : [{ delete: key }];
}

export const putTestPage = (partition: string, page: Page, until: number): Change[] =>
  putDocument(
    keyOf(partition, page.id),
    { partition, lease: page.id, findings: [], pages: [page], until },
    { expiresAt: until },
  );

export const deleteTestPage = (partition: string, page: Page): Change => ({ delete: keyOf(partition, page.id) });

export const readAlarmSummaries = async (table: Table, now: number): Promise<AlarmSummary[]> =>
  (await readDocuments(table, 'alarms', 'open#', summarySchema)).filter(
    ({ until }) => until === undefined || now < until,
  );
