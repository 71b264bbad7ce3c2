import { pick, uniqBy } from 'es-toolkit';
import * as z from 'zod';
import { messageSchema } from '../../util/message.js';
import { printable } from '../../util/text.js';
import { SEVERITIES } from '../catalogue/entry.js';
import type { Snoozes, TrackedFinding } from '../model.js';
import { headlineOf } from '../model.js';
import { subjectKey } from '../subject.js';
import { byUrgency } from './news.js';

// Which findings page, and which of them are one incident.

/** A Metrics Insights alarm holds no more contributors than this. */
export const MOST_PAGES = 100;

/** PagerDuty takes a summary of 1,024 characters. */
const LONGEST_TEXT = 1000;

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

/** What a pager is told about a finding. */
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
  headline: printable(`${finding.cluster}: ${headlineOf(finding)}`).slice(0, LONGEST_TEXT),
  summary: finding.summary.slice(0, LONGEST_TEXT),
  next: finding.next,
});

/** One page for each incident. An open page keeps the finding that opened it, so that it does not page again. */
export function advancePages(open: Page[], candidates: Page[], snoozes: Snoozes): Page[] {
  // One snooze of the breaker, say, is meant for all the stacks that it holds.
  const causeOf = ({ incident, kind }: Page): string => `${incident} ${kind}`;
  const snoozed = new Set(candidates.filter(({ id }) => snoozes.has(id)).map(causeOf));
  const current = byUrgency(candidates.filter((page) => !snoozed.has(causeOf(page))));
  const incidents = new Set(current.map(({ incident }) => incident));
  const kept = open.filter(({ incident }) => incidents.has(incident));
  return uniqBy([...kept, ...current], ({ incident }) => incident).slice(0, MOST_PAGES);
}

/** What the dispatcher remembers of pages. */
export const pagingStateSchema = z.object({
  open: z.array(pageSchema).default([]),
  /** Those that the pager may have been told of, and not yet that they are over. */
  sent: z.array(pageSchema.extend({ isUnconfirmed: z.literal(true).optional() })).default([]),
});

export type PagingState = z.infer<typeof pagingStateSchema>;
