import { compact, partition, sum, uniq } from 'es-toolkit';
import type { Notification } from '../../aws/topic.js';
import { printAll } from '../../util/message.js';
import type { Ending } from '../model.js';
import { closedHeadlineOf, headlineOf } from '../model.js';
import { namespaceOf, stackSubject } from '../subject.js';
import type { News } from './news.js';
import { byUrgency } from './news.js';

/** SNS takes 256 KiB, attributes included. */
const MESSAGE_BYTES = 240_000;

export const ENDING_WORDS: Record<Ending, string> = {
  resolved: 'The warden no longer finds this problem.',
  repaired: 'The warden wrote the address. That does not mean that its controller works again.',
  deleted: 'The warden deleted the stack.',
  released: "The warden removed the controller's finalizer.",
  healed: 'The controller works again, after a remedy by the warden.',
  replaced: 'Another finding about the same thing has taken its place.',
};

/** A message about several clusters has this in place of one's id. */
const SEVERAL_CLUSTERS = '(fleet)';

/** What happened where: the weightiest thing, and how many others there are. */
export function subjectOf({ places, opened, closed, deletions, omitted }: News): string {
  const [critical, lesser] = partition(opened, ({ severity }) => severity === 'critical');
  const [toBeDeleted, other] = partition(lesser, ({ deletesAt }) => deletesAt !== undefined);
  const headlines = [
    ...critical.map(headlineOf),
    ...toBeDeleted.map(headlineOf),
    ...deletions.map(({ stack }) => `the warden deleted ${stack}`),
    ...other.map(headlineOf),
    ...byUrgency(closed)
      .filter(({ object }) => !deletions.some(({ stack }) => stack === object))
      .map((finding) => `[${finding.ending}] ${closedHeadlineOf(finding)}`),
  ];
  const others = headlines.length - 1 + sum(Object.values(omitted));
  const more = others > 0 ? ` (+${others} more)` : '';
  const where = places.length > 1 ? `in ${places.length} clusters` : places[0]?.cluster;
  // SNS takes fewer than 100 characters of ASCII.
  return `ingress-warden ${where}: ${headlines[0]}`.replace(/[^ -~]/g, '?').slice(0, 99 - more.length) + more;
}

/** One message for programs, with all that was opened, closed and deleted. What does not fit is counted. */
export function programMessageOf(news: News, wardenFlags: string[]): Notification {
  const { places, opened, deletions, omitted: left } = news;
  const place = places.length > 1 ? { cluster: SEVERAL_CLUSTERS } : places[0];
  const subject = subjectOf(news);
  const closed = news.closed.map((finding) => ({
    ...finding,
    next: `No action is needed. ${ENDING_WORDS[finding.ending]}`,
  }));
  const all = [...opened, ...closed];
  const lists = [opened, closed, deletions];

  function withAtMost(most: number): Notification {
    const omitted = sum([...Object.values(left), ...lists.map(({ length }) => Math.max(0, length - most))]);
    const shown = { opened: opened.slice(0, most), closed: closed.slice(0, most), deletions: deletions.slice(0, most) };
    const counts = { openedCount: opened.length + left.opened, closedCount: closed.length + left.closed, omitted };
    const attributes = {
      cluster: places.map(({ cluster }) => cluster),
      kinds: all.map(({ kind }) => kind),
      reasons: all.map(({ reason }) => reason),
      events: Object.entries({ opened, closed, deleted: deletions }).map(([event, list]) => list.length > 0 && event),
      id: [...shown.opened, ...shown.closed].map(({ id }) => id),
      severity: all.map(({ severity }) => severity),
      account: places.map(({ account }) => account),
      region: places.map(({ region }) => region),
      namespace: [
        ...all.map(({ namespace }) => namespace),
        ...deletions.map(({ stack }) => namespaceOf(stackSubject(stack))),
      ],
    };
    const distinct = Object.entries(attributes).map(
      ([name, values]) => [name, uniq(compact<string | false | undefined>(values)).slice(0, 1000)] as const,
    );
    return {
      subject,
      message: JSON.stringify(
        printAll({ summary: subject, format: 1, ...place, ...counts, ...shown }, wardenFlags),
        null,
        2,
      ),
      attributes: Object.fromEntries(distinct.filter(([, values]) => values.length > 0)),
    };
  }
  let most = Math.max(...lists.map(({ length }) => length));
  while (most > 0 && Buffer.byteLength(JSON.stringify(withAtMost(most))) > MESSAGE_BYTES) most = Math.floor(most * 0.7);
  return withAtMost(most);
}
