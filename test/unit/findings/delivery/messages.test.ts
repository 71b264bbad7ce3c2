import { expect, it } from 'vitest';
import { mergeNews, runNewsOf } from '../../../../lib/findings/delivery/news.js';
import { peopleMessageOf, peopleMessagesOf } from '../../../../lib/findings/delivery/people-message.js';
import { programMessageOf, programMessagesOf } from '../../../../lib/findings/delivery/program-message.js';
import { toReported } from '../../../../lib/findings/model.js';
import { stackSubject } from '../../../../lib/findings/subject.js';
import { command, msg, wardenCommand } from '../../../../lib/util/message.js';

const PLACE = { cluster: 'prod', account: '123456789012', region: 'eu-west-1' };

function finding(kind, name, more) {
  const words = { summary: 'It has no "owner".', evidence: ['é'.repeat(300)], next: 'Approve it.' };
  const subject = stackSubject(`ingress:shop/${name}`);
  return {
    ...toReported({ kind, subject, ...words, ...more }, 'prod'),
    cluster: 'prod',
    since: '2026-01-01T00:00:00Z',
  };
}
const FLAGS = '--region us-east-1 --account 111122223333';
const changes = (some) => mergeNews([runNewsOf(PLACE, { opened: [], closed: [], deletions: [], ...some }, 900)], FLAGS);
const deletion = { stack: 'ingress:shop/web', decidedBy: 'the rule', resources: ['sg-1'], monthlyCost: 23.73 };
const thousand = changes({ opened: Array.from({ length: 1000 }, (_, index) => finding('leak', `web${index}`)) });

it("makes one notification of a thousand findings, within SNS's limits", () => {
  const { subject, message, attributes } = programMessageOf(thousand);
  const document = JSON.parse(message);
  expect(Buffer.byteLength(message + JSON.stringify(attributes))).toBeLessThan(256 * 1024);
  expect([subject, document.opened.length + document.omitted]).toEqual([
    'ingress-warden prod: ingress:shop/web0 has no owner (+999 more)',
    1000,
  ]);
});

it('gives each finding what a team routes by, as attributes too', () => {
  const leak = finding('leak', 'web');
  const { message, attributes } = programMessageOf(changes({ opened: [leak] }));
  const routing = { id: leak.id, severity: 'warning', account: PLACE.account, region: PLACE.region, namespace: 'shop' };
  expect(JSON.parse(message).opened).toMatchObject([routing]);
  expect(attributes).toMatchObject(Object.fromEntries(Object.entries(routing).map(([name, value]) => [name, [value]])));
});

it('announces a deletion as one, without the advice that it outdates', () => {
  const closed = [{ ...finding('leak', 'web', { next: 'Wait 39m.' }), ending: 'deleted' }];
  const messages = [programMessageOf, peopleMessageOf].map((write) =>
    write(changes({ closed, deletions: [deletion] })),
  );
  expect(messages.map(({ subject }) => subject)).toEqual(
    Array(2).fill('ingress-warden prod: the warden deleted ingress:shop/web'),
  );
  expect(JSON.stringify(messages)).not.toContain('Wait 39m');
  expect(messages[1].email).toContain('That saves about $23.73 a month.');
});

it("keeps the message for people within Amazon Q's limits", () => {
  const long = Array.from({ length: 20 }, (_, index) =>
    finding('leak', `web${index}`, { evidence: Array(9).fill('x'.repeat(400)), next: 'y'.repeat(index ? 400 : 9) }),
  );
  const { version, source, content } = JSON.parse(peopleMessageOf(changes({ opened: long })).message);
  expect([version, source, content.description.length, content.nextSteps]).toEqual([
    '1.0',
    'custom',
    8000,
    ['yyyyyyyyy'],
  ]);
});

it("lets no Event's text mention a channel or end the code block", () => {
  const opened = [finding('leak', 'web', { evidence: ['``` <!channel> @here'] })];
  const { description } = JSON.parse(peopleMessageOf(changes({ opened })).message).content;
  expect([description.match(/```/g).length, /<!channel>|@here/.test(description)]).toEqual([2, false]);
});

it("names the warden's region and account in its own commands, and in no other", () => {
  const steps = [
    msg`Run: ${wardenCommand`approve a --cluster prod`}`,
    msg`See: ${command`kubectl get pods`}`,
    'A tag says: see ingress-warden history for why',
  ];
  const news = changes({
    opened: steps.map((next, index) => finding('leak', `web${index}`, { next })),
    deletions: [deletion],
  });
  expect(JSON.parse(programMessageOf(news, FLAGS.split(' ')).message).opened.map(({ next }) => next)).toEqual([
    `Run: ingress-warden approve a --cluster prod ${FLAGS}`,
    'See: kubectl get pods',
    steps[2],
  ]);
  const commands = peopleMessageOf(news, FLAGS.split(' '))
    .email.split('\n')
    .filter((line) => /: ingress-warden \w/.test(line));
  expect(commands.map((line) => line.split(FLAGS).length - 1)).toEqual([1, 1, 1, 1, 1]);
});

it('names a coming deletion however much else a message has', () => {
  // As a deleted cluster's leak, which sorts last.
  const notice = finding('leak', 'last', {
    expected: true,
    deletesAt: '2026-01-01T01:00:00Z',
    next: 'Tag it to keep it.',
  });
  const { email, subject } = peopleMessageOf(changes({ opened: [notice, ...thousand.opened.slice(0, 30)] }), FLAGS);
  expect(subject).toBe('ingress-warden prod: the warden will delete ingress:shop/last (+30 more)');
  expect(email).toMatch(/the warden will delete ingress:shop\/last. Tag it to keep it.\n {2}- é+\n\nAnd 20 more/);
});

it('cuts no notice of deletion, however many there are', () => {
  const notices = Array.from({ length: 1000 }, (_, index) =>
    finding('leak', `old${index}`, { deletesAt: '2026-01-01T01:00:00Z' }),
  );
  const news = changes({ opened: [...thousand.opened, ...notices] });
  const messages = programMessagesOf(news, []);
  const sent = messages.flatMap(({ message }) => JSON.parse(message).opened).filter(({ deletesAt }) => deletesAt);
  expect(sent.map(({ id }) => id)).toEqual(notices.map(({ id }) => id));
  expect(Math.max(...messages.map((message) => Buffer.byteLength(JSON.stringify(message))))).toBeLessThan(256 * 1024);
  const emails = peopleMessagesOf(news, []).map(({ email }) => email);
  expect(emails.join().match(/will delete ingress:shop\/old/g)).toHaveLength(1000);
});

it('keeps a notice of deletion in a chat message that is cut', () => {
  const long = Array.from({ length: 9 }, (_, index) =>
    finding('leak', `web${index}`, { evidence: Array(5).fill('x'.repeat(400)) }),
  );
  const opened = [...long, finding('leak', 'last', { deletesAt: '2026-01-01T01:00:00Z' })];
  expect(peopleMessageOf(changes({ opened })).message).toContain(
    'prod: the warden will delete ingress:shop/last. Approve it.',
  );
});

it('leads with what pages, however many deletions and warnings the message has', () => {
  const many = (make) => Array.from({ length: 12 }, (_, index) => make(`web${index}`));
  const opened = [...many((name) => finding('leak', name)), finding('run-failed', 'a'), finding('no-leader', 'b')];
  const { subject, email } = peopleMessageOf(changes({ opened, deletions: many(() => deletion) }), []);
  expect([subject, email.match(/^(CRITICAL: .*|DELETED)/gm).slice(0, 3)]).toEqual([
    expect.stringContaining('has no leader'),
    ['CRITICAL: ingress:shop/b has no leader', "CRITICAL: the warden's runs fail", 'DELETED'],
  ]);
});

it('gives a chat message next steps only if it has some', () => {
  const contentOf = (some) => JSON.parse(peopleMessageOf(changes(some), []).message).content;
  expect(contentOf({ opened: [finding('leak', 'web')] }).nextSteps).toEqual(['Approve it.']);
  expect(contentOf({ deletions: [deletion] })).not.toHaveProperty('nextSteps');
});
