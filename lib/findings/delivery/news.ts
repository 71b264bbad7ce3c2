import { sortBy, sumBy, uniqBy } from 'es-toolkit';
import * as z from 'zod';
import { DEFAULT_PREFIX } from '../../config/model.js';
import type { Impact } from '../catalogue/entry.js';
import { IMPACTS, SEVERITIES } from '../catalogue/entry.js';
import type { AnnouncedDeletion, ClosedFinding, ReportedFinding, TrackedFinding } from '../model.js';
import { impactOf, isNotice } from '../model.js';
import type { FindingChanges } from '../tracker.js';

/** The cluster that a run is about. The dispatcher's own run has no account or region. */
export const placeSchema = z.object({
  cluster: z.string(),
  account: z.string().optional(),
  region: z.string().optional(),
});
export type Place = z.infer<typeof placeSchema>;

/** Where a warden is deployed. */
export interface WardenPlace {
  account: string;
  region: string;
  prefix: string;
}

/** Returns the CLI flags that reach this warden, whatever the reader's default region and account. */
export const flagsFor = ({ account, region, prefix }: WardenPlace): string[] => [
  '--region',
  region,
  '--account',
  account,
  ...(prefix === DEFAULT_PREFIX ? [] : ['--prefix', prefix]),
];

/** The changes that one run has to announce. `omitted` counts the changes that did not fit. */
export interface RunNews extends FindingChanges {
  place: Place;
  omitted: { opened: number; closed: number; deletions: number };
}

/** The content of one notification, merged from one or more runs. */
export interface News {
  places: Place[];
  opened: (TrackedFinding & Place)[];
  closed: (ClosedFinding & Place)[];
  deletions: (AnnouncedDeletion & Place)[];
  omitted: RunNews['omitted'];
}

/** Takes the place of the cluster id in a message or a page about several clusters. */
export const SEVERAL_CLUSTERS = '(fleet)';

/** Lower is graver. */
export const rankOfImpact = (impact: Impact | undefined): number => (impact ? IMPACTS.indexOf(impact) : IMPACTS.length);

/** Sorts the gravest findings first, so that they stay where a limit cuts the list. */
export const byUrgency = <F extends ReportedFinding>(findings: F[]): F[] =>
  sortBy(findings, [({ severity }) => SEVERITIES.indexOf(severity), (finding) => rankOfImpact(impactOf(finding))]);

/** Returns every notice of deletion and the first `limit` other findings, in their order. */
export function withAllNotices<F extends TrackedFinding>(opened: F[], limit: number): F[] {
  const others = new Set(opened.filter((finding) => !isNotice(finding)).slice(0, limit));
  return opened.filter((finding) => isNotice(finding) || others.has(finding));
}

export function runNewsOf(place: Place, { opened, closed, deletions }: FindingChanges, limit: number): RunNews {
  const countOverLimit = ({ length }: unknown[]): number => Math.max(0, length - limit);
  const kept = withAllNotices(byUrgency(opened), limit);
  return {
    place,
    opened: kept,
    closed: byUrgency(closed).slice(0, limit),
    deletions: deletions.slice(0, limit),
    omitted: {
      opened: opened.length - kept.length,
      closed: countOverLimit(closed),
      deletions: countOverLimit(deletions),
    },
  };
}

export function mergeNews(all: RunNews[]): News {
  const omitted = (list: keyof RunNews['omitted']): number => sumBy(all, (news) => news.omitted[list]);
  return {
    places: uniqBy(
      all.map(({ place }) => place),
      ({ cluster }) => cluster,
    ),
    opened: byUrgency(all.flatMap(({ opened, place }) => opened.map((finding) => ({ ...finding, ...place })))),
    closed: byUrgency(all.flatMap(({ closed, place }) => closed.map((finding) => ({ ...finding, ...place })))),
    deletions: all.flatMap(({ deletions, place }) => deletions.map((deletion) => ({ ...deletion, ...place }))),
    omitted: { opened: omitted('opened'), closed: omitted('closed'), deletions: omitted('deletions') },
  };
}

/**
 * Splits news whose notices of deletion do not fit one message. The notices of each part weigh at most `capacity`, and
 * the first part has all the other news too.
 */
export function splitNews(news: News, capacity: number, weightOf: (notice: TrackedFinding) => number): News[] {
  const batches: News['opened'][] = [];
  let room = 0;
  for (const notice of news.opened.filter(isNotice)) {
    const weight = weightOf(notice);
    if (weight > room) {
      batches.push([]);
      room = capacity;
    }
    batches.at(-1)?.push(notice);
    room -= weight;
  }
  const later = batches.slice(1);
  const moved = new Set(later.flat());
  return [
    { ...news, opened: news.opened.filter((finding) => !moved.has(finding)) },
    ...later.map((opened) => ({
      places: news.places.filter((place) => opened.some(({ cluster }) => cluster === place.cluster)),
      opened,
      closed: [],
      deletions: [],
      omitted: { opened: 0, closed: 0, deletions: 0 },
    })),
  ];
}
