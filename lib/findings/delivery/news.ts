import { sumBy, uniqBy } from 'es-toolkit';
import * as z from 'zod';
import { withFlags } from '../commands.js';
import type { AnnouncedDeletion, ClosedFinding, ReportedFinding, TrackedFinding } from '../model.js';
import type { FindingChanges } from '../tracker.js';

/** The cluster that a run is about. The dispatcher's own has no account or region. */
export const placeSchema = z.object({
  cluster: z.string(),
  account: z.string().optional(),
  region: z.string().optional(),
});
export type Place = z.infer<typeof placeSchema>;

/** What one run has to tell. `omitted` counts what did not fit. */
export interface RunNews extends FindingChanges {
  place: Place;
  omitted: { opened: number; closed: number; deletions: number };
}

/** What one message tells, of one run or of many. */
export interface News {
  places: Place[];
  opened: (TrackedFinding & Place)[];
  closed: (ClosedFinding & Place)[];
  deletions: (AnnouncedDeletion & Place)[];
  omitted: RunNews['omitted'];
}

const SEVERITIES = ['critical', 'warning', 'info'];

export const byUrgency = <F extends Pick<ReportedFinding, 'severity'>>(findings: F[]): F[] =>
  findings.toSorted((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));

export function runNewsOf(place: Place, { opened, closed, deletions }: FindingChanges, most: number): RunNews {
  const beyond = ({ length }: unknown[]): number => Math.max(0, length - most);
  return {
    place,
    opened: byUrgency(opened).slice(0, most),
    closed: closed.slice(0, most),
    deletions: deletions.slice(0, most),
    omitted: { opened: beyond(opened), closed: beyond(closed), deletions: beyond(deletions) },
  };
}

/** `flags` are added to each command in it. */
export function mergeNews(all: RunNews[], flags: string): News {
  const forReader = <F extends TrackedFinding>(finding: F, place: Place): F & Place => ({
    ...finding,
    ...place,
    evidence: finding.evidence.map((line) => withFlags(line, flags)),
    next: withFlags(finding.next, flags),
  });
  const omitted = (list: keyof RunNews['omitted']): number => sumBy(all, (news) => news.omitted[list]);
  return {
    places: uniqBy(
      all.map(({ place }) => place),
      ({ cluster }) => cluster,
    ),
    opened: byUrgency(all.flatMap(({ opened, place }) => opened.map((finding) => forReader(finding, place)))),
    closed: all.flatMap(({ closed, place }) => closed.map((finding) => forReader(finding, place))),
    deletions: all.flatMap(({ deletions, place }) => deletions.map((deletion) => ({ ...deletion, ...place }))),
    omitted: { opened: omitted('opened'), closed: omitted('closed'), deletions: omitted('deletions') },
  };
}
