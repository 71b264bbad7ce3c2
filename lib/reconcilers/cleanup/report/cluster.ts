import type { Finding } from '../../../findings/catalogue/index.js';
import { findingOf } from '../../../findings/catalogue/index.js';
import { indexBy } from '../../../util/collections.js';
import { describePointer } from '../model.js';
import type { CleanupState, WatchedPointer } from '../state.js';
import type { ObservedCluster } from './leftovers.js';
import { reportLeftovers } from './leftovers.js';
import { findingsInSnapshot } from './snapshot.js';

/** Returns a finding for each deleted stack that a DNS record or a CloudFront origin still points at. */
function danglingPointerFindings(watched: WatchedPointer[]): Finding[] {
  const dangling = watched.filter(({ danglingSince }) => danglingSince !== undefined);
  return [...indexBy(dangling, ({ stack }) => [stack])].map(([stack, entries]) =>
    findingOf('dns-dangling', {
      stack,
      pointers: entries.map(({ pointer }) => ({ pointer: describePointer(pointer), target: pointer.target })),
    }),
  );
}

/** Returns the findings that do not depend on a decision, and the state with their timers updated. */
export function reportCluster(
  observed: ObservedCluster,
  before: CleanupState,
  now: number,
): { findings: Finding[]; state: CleanupState } {
  const { findings, state } = reportLeftovers(observed, before, now);
  return {
    findings: [
      ...findingsInSnapshot(observed.snapshot, observed.facts, now),
      ...danglingPointerFindings(before.watchedPointers),
      ...findings,
    ],
    state,
  };
}
