import type { Notification } from '../aws/topic.js';
import { unique } from '../util/collections.js';
import { count } from '../util/text.js';
import { infoOf } from './kinds.js';
import type { TrackedFinding } from './model.js';
import type { FindingChanges } from './tracker.js';

/** SNS takes 256 KiB, attributes included. */
const MESSAGE_BYTES = 240_000;

/** One message for all that a run opened and closed. What does not fit is counted, and alarming findings go first. */
export function notificationOf(cluster: string, { opened, closed }: FindingChanges): Notification {
  const alarming = (finding: TrackedFinding): number => Number(infoOf(finding.kind).alarm !== undefined);
  const byUrgency = opened.toSorted((a, b) => alarming(b) - alarming(a));
  const summary = `ingress-warden ${cluster}: ${count(opened.length, 'finding')} opened, ${closed.length} closed`;
  const messageWith = (most: number): string => {
    const counts = {
      openedCount: opened.length,
      closedCount: closed.length,
      omitted: Math.max(0, opened.length - most) + Math.max(0, closed.length - most),
    };
    return JSON.stringify(
      { summary, format: 1, cluster, ...counts, opened: byUrgency.slice(0, most), closed: closed.slice(0, most) },
      null,
      2,
    );
  };
  let most = Math.max(opened.length, closed.length);
  while (most > 0 && Buffer.byteLength(messageWith(most)) > MESSAGE_BYTES) most = Math.floor(most * 0.7);
  return {
    subject: summary.replace(/[^ -~]/g, '?').slice(0, 99),
    message: messageWith(most),
    attributes: {
      cluster: [cluster],
      kinds: unique([...opened, ...closed].map(({ kind }) => kind)),
      events: [...(opened.length > 0 ? ['opened'] : []), ...(closed.length > 0 ? ['closed'] : [])],
    },
  };
}
