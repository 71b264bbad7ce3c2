import { compact, partition, sum, uniq } from 'es-toolkit';
import type { Notification } from '../../aws/topic.js';
import type { Message } from '../../util/message.js';
import { msg, print, wardenCommand } from '../../util/message.js';
import { printable } from '../../util/text.js';
import { snoozeCommand } from '../catalogue/advice.js';
import type { AnnouncedDeletion, ClosedFinding, TrackedFinding } from '../model.js';
import { baseHeadlineOf, headlineOf, isNotice } from '../model.js';
import type { News, Place } from './news.js';
import { splitNews } from './news.js';
import { ENDING_WORDS, subjectOf } from './program-message.js';

// The message for people: plain text by e-mail, and Amazon Q Developer's custom notification for Slack and Teams.

const MAX_PARAGRAPHS = 10;
const MAX_LISTED = 200;
/** Amazon Q drops a message whose description or next step is longer. */
const MAX_DESCRIPTION_LENGTH = 8000;
const MAX_NEXT_STEP_LENGTH = 350;

const openedText = (finding: TrackedFinding): Message[] => [
  `${finding.deletesAt ? 'NOTICE' : finding.severity.toUpperCase()}: ${headlineOf(finding)}`,
  finding.summary,
  ...finding.evidence.slice(0, 5).map((line) => msg`  - ${line}`),
  msg`Next: ${finding.next}`,
  ...(finding.severity === 'info' || finding.deletesAt ? [] : [msg`To silence it: ${snoozeCommand(finding.id)}`]),
];

const briefNoticeText = (finding: TrackedFinding): Message[] => [
  msg`${finding.cluster}: ${headlineOf(finding)}. ${finding.next}`,
  ...finding.evidence.slice(0, 1).map((line) => msg`  - ${line}`),
];

const deletionText = ({
  stack,
  at,
  decidedBy,
  resources,
  monthlyCost,
  cluster,
}: AnnouncedDeletion & Place): Message[] => [
  `DELETED: ${stack}`,
  `The warden deleted it, by ${decidedBy}.${monthlyCost > 0 ? ` That saves about $${monthlyCost.toFixed(2)} a month.` : ''}`,
  ...resources.slice(0, 5).map((id) => `  - ${id}`),
  msg`To restore it, run: ${wardenCommand`restore ${stack} --cluster ${cluster} ${at ? ['--at', at] : []}`}`,
];

const closedText = (finding: ClosedFinding): string[] => [
  `CLOSED: ${baseHeadlineOf(finding)}`,
  ENDING_WORDS[finding.ending],
];

/**
 * Escapes text from a cluster, such as an Event's message, so that it cannot format a chat message or mention anyone.
 */
const escapeForChat = (text: string): string =>
  text.replaceAll('`', "'").replace(/<(?=[!@#]|\w+:)|(?<!\S)@/g, '$&\u200b');

const describePlace = ({ cluster, account, region }: Place): string =>
  `Cluster ${cluster}, in account ${account} and region ${region}`;

export function peopleMessageOf(news: News, wardenFlags: string[]): Notification {
  const { places, opened, closed, deletions, omitted } = news;
  const hasSeveralClusters = places.length > 1;
  const placeLines = (place: Place): string[] => (hasSeveralClusters && place.account ? [describePlace(place)] : []);
  const [critical, lesser] = partition(opened, ({ severity }) => severity === 'critical');
  const paragraphs = [
    ...critical.map((finding) => [...placeLines(finding), ...openedText(finding)]),
    ...deletions.map((deletion) => [...placeLines(deletion), ...deletionText(deletion)]),
    ...lesser.map((finding) => [...placeLines(finding), ...openedText(finding)]),
    ...closed.map((finding) => [...placeLines(finding), ...closedText(finding)]),
  ];
  // An upcoming deletion is listed even past the limit of paragraphs, with its time and how to stop it.
  const notices = lesser
    .slice(Math.max(0, MAX_PARAGRAPHS - critical.length - deletions.length))
    .filter(isNotice)
    .map(briefNoticeText);
  const omittedCount = Math.max(0, paragraphs.length - MAX_PARAGRAPHS - notices.length) + sum(Object.values(omitted));
  const heading = hasSeveralClusters
    ? [
        `${places.length} clusters: ${places
          .slice(0, MAX_LISTED)
          .map(({ cluster }) => cluster)
          .join(', ')}`,
      ]
    : places.filter(({ account }) => account).map(describePlace);
  const textOf = (all: Message[][]): string =>
    all
      .filter(({ length }) => length > 0)
      .map((lines) => lines.map((line) => printable(print(line, wardenFlags))).join('\n'))
      .join('\n\n');
  const shown = paragraphs.slice(0, MAX_PARAGRAPHS);
  const rest = omittedCount > 0 ? [msg`And ${omittedCount} more. See: ${wardenCommand`status`}`] : [];
  const text = textOf([heading, ...shown, ...notices, rest]);
  // Chat gets only the start of a long text, so there the notices of deletion follow the gravest finding.
  const lead = Math.min(1, critical.length);
  const chatLength = MAX_DESCRIPTION_LENGTH - 8;
  const chatText =
    escapeForChat(text).length > chatLength
      ? textOf([
          heading,
          ...shown.slice(0, lead),
          ...opened.filter(isNotice).map(briefNoticeText),
          ...shown.slice(lead),
        ])
      : text;
  const subject = subjectOf(news);
  const nextSteps = uniq(
    opened.slice(0, 3).map(({ next }) => escapeForChat(printable(print(next, wardenFlags)))),
  ).filter(({ length }) => length <= MAX_NEXT_STEP_LENGTH);
  const content = {
    textType: 'client-markdown',
    title: escapeForChat(subject),
    description: ['```', escapeForChat(chatText).slice(0, chatLength), '```'].join('\n'),
    // Amazon Q does not document that it takes an empty list, and it drops a message that it finds invalid.
    nextSteps: nextSteps.length > 0 ? nextSteps : undefined,
    keywords: places
      .slice(0, 1)
      .flatMap(({ cluster, account, region }) => compact([cluster.slice(0, 75), account, region])),
  };
  return { subject, email: text, message: JSON.stringify({ version: '1.0', source: 'custom', content }) };
}

/** Returns one message, or as many as the notices of deletion need. */
export const peopleMessagesOf = (news: News, wardenFlags: string[]): Notification[] =>
  splitNews(news, MAX_LISTED, () => 1).map((part) => peopleMessageOf(part, wardenFlags));
