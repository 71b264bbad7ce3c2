import { compact, partition, sum, uniq } from 'es-toolkit';
import type { Notification } from '../../aws/topic.js';
import { printAll } from '../../util/message.js';
import type { Ending } from '../model.js';
import { baseHeadlineOf, headlineOf } from '../model.js';
import { namespaceOf, stackSubject } from '../subject.js';
import type { News } from './news.js';
import { byUrgency, SEVERAL_CLUSTERS, splitNews, withAllNotices } from './news.js';

/** SNS takes 256 KiB, attributes included. */
const MAX_MESSAGE_BYTES = 240_000;

/** Notices of deletion are never cut, so they get only half of a message. The rest is for graver findings. */
const MAX_NOTICE_BYTES = MAX_MESSAGE_BYTES / 2;

export const ENDING_WORDS: Record<Ending, string> = {
  resolved: 'The warden no longer finds this problem.',
  repaired: 'The warden wrote the address. That does not mean that its controller works again.',
  deleted: 'The warden deleted the stack.',
  released: "The warden removed the controller's finalizer.",
  healed: 'The controller works again, after a remedy by the warden.',
  replaced: 'Another finding about the same thing has taken its place.',
};

/** Returns the subject line: the cluster, the most important headline, and how many others there are. */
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
      .map((finding) => `[${finding.ending}] ${baseHeadlineOf(finding)}`),
  ];
  const others = headlines.length - 1 + sum(Object.values(omitted));
  const more = others > 0 ? ` (+${others} more)` : '';
  const where = places.length > 1 ? `in ${places.length} clusters` : places[0]?.cluster;
  // SNS takes fewer than 100 characters of ASCII.
  return `ingress-warden ${where}: ${headlines[0]}`.replace(/[^ -~]/g, '?').slice(0, 99 - more.length) + more;
}

/**
 * Returns the JSON message for programs, with all that was opened, closed and deleted. `omitted` counts what did not
 * fit.
 */
export function programMessageOf(news: News, wardenFlags: string[]): Notification {
  const { places, opened, deletions, omitted: alreadyOmitted } = news;
  const place = places.length > 1 ? { cluster: SEVERAL_CLUSTERS } : places[0];
  const subject = subjectOf(news);
  const closed = news.closed.map((finding) => ({
    ...finding,
    next: `No action is needed. ${ENDING_WORDS[finding.ending]}`,
  }));
  const all = [...opened, ...closed];
  const lists = [opened, closed, deletions];

  function withAtMost(limit: number): Notification {
    const shown = {
      opened: withAllNotices(opened, limit),
      closed: closed.slice(0, limit),
      deletions: deletions.slice(0, limit),
    };
    const omitted = sum(Object.values(alreadyOmitted)) + lists.flat().length - Object.values(shown).flat().length;
    const counts = {
      openedCount: opened.length + alreadyOmitted.opened,
      closedCount: closed.length + alreadyOmitted.closed,
      omitted,
    };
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
  let limit = Math.max(...lists.map(({ length }) => length));
  while (limit > 0 && Buffer.byteLength(JSON.stringify(withAtMost(limit))) > MAX_MESSAGE_BYTES)
    limit = Math.floor(limit * 0.7);
  return withAtMost(limit);
}

/** Returns one message, or as many as the notices of deletion need. */
export function programMessagesOf(news: News, wardenFlags: string[]): Notification[] {
  const bytesOf = (notice: object): number =>
    Buffer.byteLength(JSON.stringify(JSON.stringify({ opened: [printAll(notice, wardenFlags)] }, null, 2)));
  return splitNews(news, MAX_NOTICE_BYTES, bytesOf).map((part) => programMessageOf(part, wardenFlags));
}
