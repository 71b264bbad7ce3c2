// When cleanup finishes a deletion that a stalled leader had left, the object no longer waits for that leader. Only the
// journal tells this from a deletion that the leader finished itself.

import { TIMING } from '../../../config/timing.js';
import { labelOf } from '../../../kube/model.js';
import { scrollJournal } from '../../../store/journal.js';
import { iso } from '../../../util/time.js';
import type { ClusterReads } from '../cluster-reads.js';
import type { ControllerHistory, Unanswered } from './history.js';
import type { ServedObject } from './model.js';

/** Returns the deletions that waited in the last run, and that cleanup began after they had waited for `stallAfter`. */
export async function readTakenOver(
  { table, config }: Pick<ClusterReads, 'table' | 'config'>,
  { waitingDeletions }: ControllerHistory,
  objects: ServedObject[],
): Promise<Unanswered[]> {
  const stillWaiting = new Set(objects.filter(({ work }) => work?.deletesStack).map(labelOf));
  const ended = waitingDeletions?.objects.filter(({ label }) => !stillWaiting.has(label)) ?? [];
  if (!waitingDeletions || ended.length === 0) return [];

  // The entry comes before the deletion, by up to one cleanup run.
  const since = iso(waitingDeletions.seenAt - TIMING.cleanup.interval);
  const begunAt = new Map<string, number>();
  for await (const { event, subject, at } of scrollJournal(table, config.arn, { since }))
    if (event === 'deleting' || event === 'releasing') begunAt.set(subject.name.split('#')[0] ?? '', Date.parse(at));
  return ended.filter(({ stack, since: askedAt }) => (begunAt.get(stack) ?? 0) - askedAt >= config.status.stallAfter);
}
