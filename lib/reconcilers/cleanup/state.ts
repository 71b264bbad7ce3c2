import { isSubset } from '../../util/collections.js';
import { TIMING } from '../../util/deadline.js';
import { type Case, claimKeysOf, resourceIdsOf, type Situation } from './model.js';

/** The grace clock of an ownerless stack. */
export interface Sighting {
  since: number;
  /** Counts up to two. */
  runs: number;
  resources: string[];
}

/** A deletion that has its journal entry and is not finished. */
export interface Deletion {
  startedAt: number;
  resources: string[];
  claims: string[];
  decidedBy: string;
  approved: boolean;
}

/** All by the id of the case. */
export interface CleanupMemory {
  incarnation?: string;
  /** When AWS and the cluster were last read, without a failure. */
  surveyedAt?: number;
  sightings: Record<string, Sighting>;
  deletions: Record<string, Deletion>;
  breakerHeld: string[];
  /** Stacks that are known to count towards the breaker, having no deletion protection. */
  unprotected: string[];
  inspectedAt: Record<string, number>;
}

export const blankMemory = (): CleanupMemory => ({
  sightings: {},
  deletions: {},
  breakerHeld: [],
  unprotected: [],
  inspectedAt: {},
});

/** Whether the last run left nothing to follow up. */
export const isIdle = ({ sightings, deletions, inspectedAt, breakerHeld }: CleanupMemory): boolean =>
  [sightings, deletions, inspectedAt, breakerHeld].every((entries) => Object.keys(entries).length === 0);

/** An owner could have come and gone unseen in a longer gap. */
const LONGEST_GAP = 3 * TIMING.cleanup.interval;

const UNCLAIMED: Situation[] = ['absent', 'cluster-gone', 'superseded', 'unknown'];

export const isOrphan = ({ situation }: Case): boolean => situation === 'absent' || situation === 'cluster-gone';

/** A deletion goes on only for the resources and the claims that it started with. */
export const mayResume = (deletion: Deletion, subject: Case): boolean =>
  isSubset(resourceIdsOf(subject.stack), deletion.resources) &&
  isSubset(claimKeysOf(subject), deletion.claims) &&
  !['live', 'leaving'].includes(subject.situation);

const only = <T>(entries: Record<string, T>, keep: (id: string, entry: T) => boolean): Record<string, T> =>
  Object.fromEntries(Object.entries(entries).filter(([id, entry]) => keep(id, entry)));

/** Moves the clocks on by one survey. */
export function advanceMemory(before: CleanupMemory, cases: Case[], incarnation: string, now: number): CleanupMemory {
  const sameCluster = before.incarnation === incarnation;
  const unbroken = sameCluster && now - (before.surveyedAt ?? 0) <= LONGEST_GAP;
  const byId = new Map(cases.map((subject) => [subject.id, subject]));
  const sightings: Record<string, Sighting> = {};
  for (const { id, stack } of cases.filter(isOrphan)) {
    const seen = unbroken ? before.sightings[id] : undefined;
    const resources = resourceIdsOf(stack);
    // A new resource means that an owner has been at work.
    sightings[id] =
      seen && isSubset(resources, seen.resources) ? { ...seen, runs: 2 } : { since: now, runs: 1, resources };
  }
  const isUnclaimed = (id: string): boolean => UNCLAIMED.some((situation) => situation === byId.get(id)?.situation);
  return {
    incarnation,
    surveyedAt: now,
    sightings,
    deletions: only(before.deletions, (id, deletion) => {
      const subject = byId.get(id);
      return sameCluster && subject !== undefined && mayResume(deletion, subject);
    }),
    breakerHeld: before.breakerHeld.filter(isUnclaimed),
    unprotected: before.unprotected.filter((id) => id in sightings),
    inspectedAt: only(before.inspectedAt, (id) => (byId.get(id)?.situation ?? 'live') !== 'live'),
  };
}
