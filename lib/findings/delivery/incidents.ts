// Decides which incidents are open, and which of their events a tick sends. An event can be lost, late or out of order.
// So each occurrence of an incident has a key of its own, and its trigger and its resolve are repeated.

import { sortBy, uniqBy } from 'es-toolkit';
import * as z from 'zod';
import { indexBy } from '../../util/collections.js';
import { listSome } from '../../util/text.js';
import { DAY, MINUTE } from '../../util/time.js';
import type { Snoozes } from '../model.js';
import { rankOfImpact, SEVERAL_CLUSTERS } from './news.js';
import type { Page } from './pages.js';
import { MOST_PAGES, pageSchema } from './pages.js';

/** EventBridge gives up on an event after this long, so no trigger arrives later than that. */
export const MAX_EVENT_AGE = 10 * MINUTE;

/** Half of PagerDuty's 120 requests a minute for each key. */
export const REQUESTS_PER_SECOND = 1;

/** Leaves some of a minute's requests for retries, and for the alarms about the warden itself. */
const MAX_EVENTS_PER_TICK = 50;

/** Just under five ticks, so that a tick which starts a moment early does not put a repeat off. */
const REPEAT_EVERY = 4.5 * MINUTE;

/** Once no trigger can still be on its way, a resolve is repeated only to outlast an outage of the pager. */
const TRIGGERS_END_AFTER = 2 * MAX_EVENT_AGE;
const REPEAT_LATE_RESOLVE_EVERY = 30 * MINUTE;
const REPEAT_RESOLVE_FOR = DAY;

/** Bounds the dispatcher's state while faults flap. The oldest have had their resolve most often. */
const MOST_CLOSED = 300;

/** One kind of fault in more clusters than this is one incident. */
const MOST_SEPARATE_CLUSTERS = 5;

const incidentSchema = pageSchema.extend({
  /** Names this occurrence in the pager. */
  key: z.string(),
  /** For one kind of fault in many clusters: the `incident` of each page that this one stands for. */
  members: z.array(z.string()).optional(),
  /** When EventBridge last accepted the trigger or, once the incident is closed, the resolve. */
  sentAt: z.number().optional(),
  closedAt: z.number().optional(),
});

/** One occurrence. The page never changes, because a pager routes a resolve by the same fields as its trigger. */
export type Incident = z.infer<typeof incidentSchema>;

/** The dispatcher's paging state, kept between ticks. */
export const pagingStateSchema = z.object({
  open: z.array(incidentSchema).default([]),
  closed: z.array(incidentSchema).default([]),
});

export type PagingState = z.infer<typeof pagingStateSchema>;

type Wanted = Page & Pick<Incident, 'members'>;

/** Snoozing one finding silences all of its kind in the incident, such as both classes that share a lock. */
function withoutSnoozed(candidates: Page[], snoozes: Snoozes): Page[] {
  const causeOf = ({ incident, kind }: Page): string => `${incident} ${kind}`;
  const snoozed = new Set(candidates.filter(({ id }) => snoozes.has(id)).map(causeOf));
  return candidates.filter((page) => !snoozed.has(causeOf(page)));
}

/** A finding about a parameter has no account, and each parameter counts as a cluster. */
const clustersOf = (pages: Page[]): Page[] => uniqBy(pages, ({ account, cluster, id }) => (account ? cluster : id));

/** Returns one page for them all, with the account, region and tags that they all have. */
function sharedPageOf(incident: string, pages: [Page, ...Page[]]): Wanted {
  const [first] = pages;
  const shared = (read: (page: Page) => string | undefined): string | undefined =>
    pages.every((page) => read(page) === read(first)) ? read(first) : undefined;
  const clusters = clustersOf(pages).map(({ cluster, account, region }) => ({ cluster, account, region }));
  return {
    ...first,
    incident,
    members: pages.map((page) => page.incident),
    cluster: SEVERAL_CLUSTERS,
    account: shared(({ account }) => account),
    region: shared(({ region }) => region),
    tags: Object.fromEntries(Object.entries(first.tags ?? {}).filter(([name]) => shared(({ tags }) => tags?.[name]))),
    clusters: clusters.slice(0, MOST_PAGES),
    headline: `${first.kind} in ${clusters.length} clusters: ${listSome(clusters.map(({ cluster }) => cluster))}`,
    summary: `In ${first.cluster}, for one: ${first.summary}`,
    notBefore: undefined,
  };
}

/**
 * Joins the pages of each kind that is in too many clusters. When few clusters are left, those stay in the shared
 * incident and so do not page again, but a newcomer gets an incident of its own.
 */
function joinWidespread(open: Incident[], pages: Page[]): Wanted[] {
  const joined = new Set<string>();
  const incidentOf = (kind: string): string => `${SEVERAL_CLUSTERS} ${kind}`;
  const membersOf = (kind: string): string[] =>
    open.find(({ incident }) => incident === incidentOf(kind))?.members ?? [];
  // A cause can have findings of two kinds. The cause joins one incident only, and an open one first.
  const kinds = sortBy([...indexBy(pages, ({ kind }) => [kind])], [([kind]) => -membersOf(kind).length]);
  const shared = kinds.flatMap(([kind, all]) => {
    const ofKind = all.filter(({ incident }) => !joined.has(incident));
    const before = new Set(membersOf(kind));
    const isWidespread = clustersOf(ofKind).length > MOST_SEPARATE_CLUSTERS;
    const [first, ...others] = isWidespread ? ofKind : ofKind.filter((page) => before.has(page.incident));
    if (!first) return [];
    for (const page of [first, ...others]) joined.add(page.incident);
    return [sharedPageOf(incidentOf(kind), [first, ...others])];
  });
  return [...shared, ...pages.filter(({ incident }) => !joined.has(incident))];
}

/** Opens an incident for each cause that has none, and closes the incidents whose cause is gone. */
export function advanceIncidents(before: PagingState, candidates: Page[], snoozes: Snoozes, now: number): PagingState {
  const known = new Map(before.open.map((incident) => [incident.incident, incident]));
  const isDue = ({ incident, notBefore = 0 }: Page): boolean => known.has(incident) || now >= notBefore;
  const wanted = joinWidespread(before.open, withoutSnoozed(candidates, snoozes)).filter(isDue);
  // Among equally grave incidents the open ones stay, so that a full list does not churn.
  const gravestFirst = sortBy(wanted, [({ impact }) => rankOfImpact(impact), ({ incident }) => +!known.has(incident)]);
  const open = uniqBy(gravestFirst, ({ incident }) => incident)
    .slice(0, MOST_PAGES)
    .map((page): Incident => {
      const kept = known.get(page.incident);
      return kept ? { ...kept, members: page.members } : { ...page, key: `${page.id}-${now.toString(36)}` };
    });
  const stillOpen = new Set(open.map(({ incident }) => incident));
  const ended = before.open
    .filter(({ incident }) => !stillOpen.has(incident))
    .map((incident) => ({ ...incident, members: undefined, sentAt: undefined, closedAt: now }));
  const isUnfinished = ({ sentAt = 0, closedAt = 0 }: Incident): boolean => sentAt < closedAt + REPEAT_RESOLVE_FOR;
  return { open, closed: [...before.closed.filter(isUnfinished), ...ended].slice(-MOST_CLOSED) };
}

function nextSendOf({ sentAt, closedAt }: Incident): number {
  if (sentAt === undefined) return 0;
  const isLate = closedAt !== undefined && sentAt >= closedAt + TRIGGERS_END_AFTER;
  return sentAt + (isLate ? REPEAT_LATE_RESOLVE_EVERY : REPEAT_EVERY);
}

/** Returns the incidents whose event this tick sends: first triggers, first resolves, then the most overdue repeats. */
export const incidentsToSend = ({ open, closed }: PagingState, now: number): Incident[] =>
  sortBy([...open, ...closed], [nextSendOf])
    .filter((incident) => nextSendOf(incident) <= now)
    .slice(0, MAX_EVENTS_PER_TICK);

export function markSent({ open, closed }: PagingState, sent: Incident[], now: number): PagingState {
  const mark = (incident: Incident): Incident => (sent.includes(incident) ? { ...incident, sentAt: now } : incident);
  return { open: open.map(mark), closed: closed.map(mark) };
}
