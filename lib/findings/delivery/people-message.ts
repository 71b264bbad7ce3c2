import { compact, sum, uniq } from 'es-toolkit';
import type { Notification } from '../../aws/topic.js';
import type { Message } from '../../util/message.js';
import { msg, print, wardenCommand } from '../../util/message.js';
import { printable } from '../../util/text.js';
import { snoozeCommand } from '../catalogue/advice.js';
import type { AnnouncedDeletion, ClosedFinding, TrackedFinding } from '../model.js';
import { closedHeadlineOf, headlineOf } from '../model.js';
import type { News, Place } from './news.js';
import { ENDING_WORDS, subjectOf } from './program-message.js';

// The message for people: plain text by e-mail, and Amazon Q Developer's custom notification for Slack and Teams.

const MOST_SHOWN = 10;
const MOST_NAMED = 200;
/** Amazon Q drops a message whose description or next step is longer. */
const DESCRIPTION_LENGTH = 8000;
const NEXT_STEP_LENGTH = 350;

const openedText = (finding: TrackedFinding): Message[] => [
  `${finding.deletesAt ? 'NOTICE' : finding.severity.toUpperCase()}: ${headlineOf(finding)}`,
  finding.summary,
  ...finding.evidence.slice(0, 5).map((line) => msg`  - ${line}`),
  msg`Next: ${finding.next}`,
  ...(finding.severity === 'info' || finding.deletesAt ? [] : [msg`To silence it: ${snoozeCommand(finding.id)}`]),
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
  `CLOSED: ${closedHeadlineOf(finding)}`,
  ENDING_WORDS[finding.ending],
];

/** A cluster's own text, such as an Event's, must not format a chat message or mention anyone. */
const inert = (text: string): string => text.replaceAll('`', "'").replace(/<(?=[!@#]|\w+:)|(?<!\S)@/g, '$&\u200b');

const describePlace = ({ cluster, account, region }: Place): string =>
  `Cluster ${cluster}, in account ${account} and region ${region}`;

export function peopleMessageOf(news: News, wardenFlags: string[]): Notification {
  const { places, opened, closed, deletions, omitted } = news;
  const isOfSeveral = places.length > 1;
  const about = (place: Place): string[] => (isOfSeveral && place.account ? [describePlace(place)] : []);
  const paragraphs = [
    ...deletions.map((deletion) => [...about(deletion), ...deletionText(deletion)]),
    ...opened.map((finding) => [...about(finding), ...openedText(finding)]),
    ...closed.map((finding) => [...about(finding), ...closedText(finding)]),
  ];
  // However much else there is, a deletion that is to come is named with its time and how to stop it.
  const notices = opened
    .slice(Math.max(0, MOST_SHOWN - deletions.length))
    .filter(({ deletesAt }) => deletesAt)
    .slice(0, MOST_NAMED)
    .map((finding) => [msg`${finding.cluster}: ${headlineOf(finding)}. ${finding.next}`]);
  const left = Math.max(0, paragraphs.length - MOST_SHOWN - notices.length) + sum(Object.values(omitted));
  const heading = isOfSeveral
    ? [
        `${places.length} clusters: ${places
          .slice(0, MOST_NAMED)
          .map(({ cluster }) => cluster)
          .join(', ')}`,
      ]
    : places.filter(({ account }) => account).map(describePlace);
  const text = [
    heading,
    ...paragraphs.slice(0, MOST_SHOWN),
    ...notices,
    left > 0 ? [msg`And ${left} more. See: ${wardenCommand`status`}`] : [],
  ]
    .filter(({ length }) => length > 0)
    .map((lines) => lines.map((line) => printable(print(line, wardenFlags))).join('\n'))
    .join('\n\n');
  const subject = subjectOf(news);
  const content = {
    textType: 'client-markdown',
    title: inert(subject),
    description: ['```', inert(text).slice(0, DESCRIPTION_LENGTH - 8), '```'].join('\n'),
    nextSteps: uniq(opened.slice(0, 3).map(({ next }) => inert(printable(print(next, wardenFlags))))).filter(
      ({ length }) => length <= NEXT_STEP_LENGTH,
    ),
    keywords: places
      .slice(0, 1)
      .flatMap(({ cluster, account, region }) => compact([cluster.slice(0, 75), account, region])),
  };
  return { subject, email: text, message: JSON.stringify({ version: '1.0', source: 'custom', content }) };
}
