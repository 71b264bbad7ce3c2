import type { Finding } from '../../../findings/model.js';
import { stackSubject } from '../../../findings/model.js';
import { indexBy } from '../../../util/collections.js';
import { describePointer } from '../model.js';
import type { WatchedPointer } from '../state.js';

/** One finding for each deleted stack that a record or an origin still points at. */
export function describeDanglingPointers(watched: WatchedPointer[]): Finding[] {
  const dangling = watched.filter(({ danglingSince }) => danglingSince !== undefined);
  return [...indexBy(dangling, ({ stack }) => [stack])].map(([stack, entries]) => ({
    kind: 'dns-dangling',
    subject: stackSubject(stack),
    summary: 'Its load balancer is deleted, but DNS records or CloudFront origins still point at it.',
    evidence: entries
      .map(({ pointer }) => `${describePointer(pointer)} points at ${pointer.target}`)
      .sort()
      .slice(0, 20),
    next: 'Delete them, or point them elsewhere. external-dns deletes its own only while it runs with --policy=sync.',
  }));
}
