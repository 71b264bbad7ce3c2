import { pick, uniqBy } from 'es-toolkit';
import * as z from 'zod';
import { messageSchema } from '../../util/message.js';
import { printable } from '../../util/text.js';
import { SEVERITIES } from '../catalogue/entry.js';
import type { Snoozes, TrackedFinding } from '../model.js';
import { headlineOf } from '../model.js';
import { subjectKey } from '../subject.js';
import { byUrgency } from './news.js';

// Groups the findings that page into incidents.

/** A Metrics Insights alarm holds no more contributors than this. */
export const MOST_PAGES = 100;

/** PagerDuty takes a summary of 1,024 characters. */
const MAX_TEXT_LENGTH = 1000;

export const pageSchema = z.object({
  /** The same for all findings that have one cause. */
  incident: z.string(),
  id: z.string(),
  cluster: z.string(),
  kind: z.string(),
  severity: z.enum(SEVERITIES),
  headline: z.string(),
  summary: z.string(),
  next: messageSchema,
});

/** The part of a finding that is sent to a pager. */
export type Page = z.infer<typeof pageSchema>;

function incidentOf(finding: TrackedFinding): string {
  const { id, cluster, kind, reason, subject } = finding;
  if (subject.type === 'run' || subject.type === 'controller-run') return `${cluster} runs`;
  if (reason === 'breaker' || kind === 'shared-lock') return `${cluster} ${reason ?? kind}`;
  return subject.type === 'controller' ? `${cluster} ${subjectKey(subject)}` : id;
}

export const pageOf = (finding: TrackedFinding): Page => ({
  ...pick(finding, ['id', 'cluster', 'kind', 'severity']),
  incident: incidentOf(finding),
  headline: printable(`${finding.cluster}: ${headlineOf(finding)}`).slice(0, MAX_TEXT_LENGTH),
  summary: finding.summary.slice(0, MAX_TEXT_LENGTH),
  next: finding.next,
});

/**
 * Returns one page per incident. An open page keeps the finding that opened it, so the incident does not page again.
 */
export function advancePages(open: Page[], candidates: Page[], snoozes: Snoozes): Page[] {
  // Snoozing one finding silences all of its kind in the incident, such as every stack that the breaker holds.
  const causeOf = ({ incident, kind }: Page): string => `${incident} ${kind}`;
  const snoozed = new Set(candidates.filter(({ id }) => snoozes.has(id)).map(causeOf));
  const current = byUrgency(candidates.filter((page) => !snoozed.has(causeOf(page))));
  const incidents = new Set(current.map(({ incident }) => incident));
  const kept = open.filter(({ incident }) => incidents.has(incident));
  return uniqBy([...kept, ...current], ({ incident }) => incident).slice(0, MOST_PAGES);
}

/** The dispatcher's paging state, kept between ticks. */
export const pagingStateSchema = z.object({
  open: z.array(pageSchema).default([]),
  /** The pages that may have been triggered in PagerDuty and have not been resolved there yet. */
  sent: z.array(pageSchema.extend({ isUnconfirmed: z.literal(true).optional() })).default([]),
});

export type PagingState = z.infer<typeof pagingStateSchema>;
