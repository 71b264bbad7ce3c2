import type { CleanupConfig } from '../../../config/model.js';
import { TIMING } from '../../../config/timing.js';
import { MINUTE } from '../../../util/time.js';
import type { Candidate, ClusterFacts } from '../model.js';
import { terminatingOwnersOf } from '../model.js';

// A deletion that nobody approved is announced before it happens, with its time.

const { interval } = TIMING.cleanup;

/** True when the controller has had a whole cleanup interval to finish the deletion, or no object is terminating. */
export const isPastRoutineDeletion = (candidate: Candidate, now: number): boolean =>
  terminatingOwnersOf(candidate).every(({ terminatingSince = now }) => now - terminatingSince >= interval);

/**
 * Returns when the notice period ends. The period matters if `stuckAfter` or `orphanGrace` ran out before notice was
 * given, as when cleanup is first enforced or a hold ends: the deletion then happens one run later. If the configured
 * wait is one interval or less, there is no period, and the deletion waits only for `hasHadNotice`.
 */
export function noticeEndsAt(candidate: Candidate, config: CleanupConfig, givenAt: number): number {
  const wait = terminatingOwnersOf(candidate).length > 0 ? config.stuckAfter : config.orphanGrace;
  return givenAt + (wait > interval ? interval - MINUTE : 0);
}

/**
 * The time that subscribers get to react, however late a notice was published. A notice that goes out on the tick after
 * its run is older than this by the next run.
 */
const TIME_TO_REACT = 3 * MINUTE;

/** True when subscribers have been told that the candidate is deleted at `dueAt`, and have had time to react. */
export function hasHadNotice(
  { candidate, publishedNotices, now }: { candidate: Candidate; now: number } & Pick<ClusterFacts, 'publishedNotices'>,
  dueAt: number,
): boolean {
  if (!publishedNotices) return true;
  const notice = publishedNotices.get(candidate.id);
  return notice?.deletesAt === Math.trunc(dueAt) && now - notice.at >= TIME_TO_REACT;
}
