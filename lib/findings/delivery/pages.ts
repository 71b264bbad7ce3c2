import { pick } from 'es-toolkit';
import * as z from 'zod';
import { messageSchema } from '../../util/message.js';
import { printable } from '../../util/text.js';
import { SECOND } from '../../util/time.js';
import { IMPACTS, SEVERITIES } from '../catalogue/entry.js';
import { entryOf } from '../catalogue/index.js';
import type { TrackedFinding } from '../model.js';
import { headlineOf, impactOf } from '../model.js';
import { subjectKey } from '../subject.js';
import { placeSchema } from './news.js';

/** A Metrics Insights alarm holds no more contributors than this. */
export const MOST_PAGES = 100;

/** PagerDuty takes a summary of 1,024 characters. */
const MAX_TEXT_LENGTH = 1000;

/** As many as the e-mail shows. */
const MAX_EVIDENCE_LINES = 5;

/**
 * Clusters that go out of reach together are reported over three ticks, since their runs start seconds apart. Waiting
 * this long for the last of them lets all share one incident.
 */
const TIME_TO_GATHER = 150 * SECOND;

const pagePlaceSchema = placeSchema.extend({ tags: z.record(z.string(), z.string()).optional() });

/** What a pager can route by: the cluster, with its account, its region and its EKS tags. */
export type PagePlace = z.infer<typeof pagePlaceSchema>;

export const pageSchema = pagePlaceSchema.extend({
  /** The same for all findings that have one cause. */
  incident: z.string(),
  id: z.string(),
  kind: z.string(),
  severity: z.enum(SEVERITIES),
  impact: z.enum(IMPACTS).optional(),
  headline: z.string(),
  summary: z.string(),
  evidence: z.array(messageSchema).default([]),
  next: messageSchema,
  /** Until then the page opens no incident of its own. */
  notBefore: z.number().optional(),
  /** Set when the page stands for one kind of fault in many clusters. */
  clusters: z.array(placeSchema).optional(),
});

/** The part of a finding that is sent to a pager. */
export type Page = z.infer<typeof pageSchema>;

function incidentOf(finding: TrackedFinding): string {
  const { id, cluster, kind, subject } = finding;
  if (subject.type === 'run' || subject.type === 'controller-run') return `${cluster} runs`;
  if (kind === 'shared-lock') return `${cluster} ${kind}`;
  return subject.type === 'controller' ? `${cluster} ${subjectKey(subject)}` : id;
}

const shorten = (text: string): string => text.slice(0, MAX_TEXT_LENGTH);

export function pageOf(finding: TrackedFinding, place: PagePlace): Page {
  const impact = impactOf(finding);
  const { quietFor } = entryOf(finding.kind);
  return {
    ...place,
    ...pick(finding, ['id', 'cluster', 'kind', 'severity']),
    impact,
    incident: incidentOf(finding),
    headline: shorten(printable(`${finding.cluster}: ${headlineOf(finding)}`)),
    summary: shorten(finding.summary),
    evidence: finding.evidence
      .slice(0, MAX_EVIDENCE_LINES)
      .map((line) => (typeof line === 'string' ? shorten(line) : line)),
    next: finding.next,
    notBefore: impact === 'warden' && quietFor ? Date.parse(finding.since) + quietFor + TIME_TO_GATHER : undefined,
  };
}
