import { SNS } from '@aws-sdk/client-sns';
import { SQS } from '@aws-sdk/client-sqs';
import { expect, it } from 'vitest';
import { awsError } from '../sandbox/aws-proxy.js';
import { DROP } from '../sandbox/http.js';
import { firstRequests } from '../sandbox/pager-duty.js';
import { sandboxSuite } from '../sandbox/suite.js';
import { stuck } from './helpers.js';
import { LBC_LEASE } from './installs.js';
import { buildNlb, installProxy } from './proxies.js';

const classes = Object.fromEntries(
  ['a', 'b'].map((name) => [name, { addresses: `${name}.example.com`, lease: `net/${name}` }]),
);

sandboxSuite('alarms and notifications', (sandbox) => {
  /** A metric that Lambda makes itself, and the emulator does not, for each of the last minutes. */
  function lambdaMetric(MetricName, minutes) {
    const { id } = sandbox.deployment.resolved('AWS::Lambda::Function').find((entry) => entry.id.includes('Status'));
    const Dimensions = [{ Name: 'FunctionName', Value: id }];
    return Array.from({ length: minutes }, (_, back) => ({
      Namespace: 'AWS/Lambda',
      MetricName,
      Dimensions,
      value: 1,
      at: sandbox.clock.now() - back * 60_000,
    }));
  }

  it('keeps an alarm red while a finding is open and not snoozed', async () => {
    const { alarms, kube } = sandbox;
    await sandbox.configure({ status: { classes } });
    await kube.lease('net/a', 'pod', { fresh: false });
    expect(await alarms.firedIn(3)).toEqual(['SickControllers']);
    for (let tick = 0; tick < 3; tick++) expect(await alarms.firedIn(1)).toEqual(['SickControllers']);

    const [message, ...others] = sandbox.messages.forPeople;
    expect([message.subject, others]).toEqual(['ingress-warden prod: class a has no leader', []]);
    expect(message.email).toMatch(
      /^Cluster prod, in account 123456789012 and region eu-west-1\n\nCRITICAL: class a has no/,
    );
    expect(JSON.parse(message.default)).toMatchObject({ source: 'custom', content: { title: message.subject } });

    const [{ id }] = await sandbox.findings();
    await sandbox.cli('snooze', id, '--for', '7d', '--reason', 'known');
    expect(await alarms.firedIn(1)).toEqual([]);
    expect((await sandbox.cli('snooze', '--list', '--json')).json.snoozes).toMatchObject([
      { id, by: expect.stringContaining('arn:'), reason: 'known' },
    ]);
    await sandbox.cli('snooze', id, '--end');
    expect(await alarms.firedIn(1)).toEqual(['SickControllers']);
    expect(alarms.sent).toEqual(['ALARM', 'OK', 'ALARM'].map((state) => `SickControllers ${state} to WardenTopic`));
  });

  it('fires no alarm for a healthy fleet or one failed run, but does for lasting failure and for silence', async () => {
    const { alarms, kube } = sandbox;
    await sandbox.configure({});
    expect(await alarms.firedIn(1)).toEqual([]);
    kube.server.intercept = () => DROP;
    expect([await alarms.firedIn(5), sandbox.messages.forPeople]).toEqual([[], []]);
    sandbox.advance(10);
    expect(await alarms.firedIn(5)).toEqual(['FailingClusters']);
    expect(sandbox.messages.forPeople.map(({ subject }) => subject)).toEqual([
      expect.stringMatching(/prod: the API server does not answer$/),
    ]);
    kube.server.intercept = undefined;
    await alarms.firedIn(2);
    expect(alarms.now()).toEqual([]);
    sandbox.advance(5);
    expect(alarms.now()).toEqual(['Silent']);
    expect(await alarms.firedIn(1)).toEqual([]);
  });

  it.each([
    ['InvalidParameters', {}, () => sandbox.configure('nonsense', 'broken'), true],
    ['BlockedDeletions', {}, () => stuck(sandbox, 'shop/web'), true],
    ['BreakerTrips', { maxOrphans: 0 }, () => sandbox.account.stack('shop/web'), true],
    ['NewLeaks', {}, () => sandbox.account.stack('shop/web'), false],
  ])('fires %s, and between two cleanup runs it stays as it should', async (alarm, cleanup, fault, staysRed) => {
    await sandbox.configure({ status: { mode: 'off' }, cleanup: { stuckAfter: '0s', ...cleanup } });
    await fault();
    expect(await sandbox.alarms.firedIn(8)).toEqual([alarm]);
    expect(sandbox.alarms.sent.includes(`${alarm} OK to WardenTopic`)).toBe(!staysRed);
  });

  it('plays a night on call in which a deleted NLB pages once, and a stuck deletion and a held leak page nobody', async () => {
    const { account, alarms, kube } = sandbox;
    await sandbox.configure({ status: { discover: true }, cleanup: { stuckAfter: '0s' } });
    await kube.lease(LBC_LEASE, 'pod');
    const nlb = await installProxy(sandbox);
    await stuck(sandbox, 'preview/web');
    await kube.event('preview/web', 'Warning', 'FailedDeployModel', 'DependencyViolation: the group is in use');
    await account.protect(await account.stack('shop/held'));
    expect(await alarms.firedIn(7)).toEqual(['BlockedDeletions', 'NewLeaks']);
    const mails = sandbox.messages.forPeople.map(({ email }) => email).join('\n');
    expect(mails).toContain('WARNING: the deletion of ingress:preview/web is stuck');
    expect(mails).toContain('WARNING: ingress:shop/held may be a leak, and is held');
    expect([firstRequests(sandbox), alarms.paged]).toEqual([[], []]);

    const incidents = () =>
      firstRequests(sandbox).map(({ event_action: action, payload }) => `${action} ${payload.summary}`);
    const down = `prod: the entry point ${nlb.dnsName} is down`;
    await account.deleteStack(nlb);
    expect(await alarms.firedIn(3)).toContain('EntryPointsDown');
    expect(incidents()).toEqual([`trigger ${down}`]);
    await alarms.firedIn(6);

    const { dnsName } = await buildNlb(sandbox);
    await kube.publish('Service', 'net/nginx', [dnsName]);
    for (const id of ['shop/web', 'shop/api']) await kube.publish('Ingress', id, [dnsName]);
    await alarms.firedIn(2);
    expect([incidents(), alarms.now()]).toEqual([
      [`trigger ${down}`, `resolve ${down}`],
      expect.not.arrayContaining(['EntryPointsDown']),
    ]);
  });

  it('alarms on every topic when EventBridge cannot deliver a page', async () => {
    const { alarms, clock, deployment } = sandbox;
    await sandbox.configure({});
    expect(await alarms.firedIn(1)).toEqual([]);
    const { id } = deployment.resolved('AWS::Events::Rule').find((rule) => rule.id.includes('PageFindings'));
    const Dimensions = [{ Name: 'RuleName', Value: id }];
    alarms.now([{ Namespace: 'AWS/Events', MetricName: 'FailedInvocations', Dimensions, value: 1, at: clock.now() }]);
    expect(alarms.sent).toEqual(
      ['', 'People', 'Pages'].map((topic) => `UndeliveredPages ALARM to Warden${topic}Topic`),
    );
  });

  it('crashes while the table is down, and alarms on crashes and throttles', async () => {
    const { alarms, aws, deployment } = sandbox;
    await sandbox.configure({});
    await deployment.dispatch();
    aws.intercept = (call) => (call.service === 'dynamodb' ? awsError(call, 'ResourceNotFoundException') : undefined);
    await deployment.drain();
    expect(deployment.crashes).not.toEqual([]);
    const lambda = (metric, minutes) => alarms.now(lambdaMetric(metric, minutes));
    expect([lambda('Errors', 2), lambda('Errors', 3), lambda('Throttles', 2), lambda('Throttles', 3)]).toEqual([
      [],
      ['DeadLetters'],
      [],
      ['Throttled'],
    ]);
  });

  it('alarms when runs keep being dropped', async () => {
    const { alarms, deployment } = sandbox;
    await sandbox.configure({});
    for (let minute = 0; minute < 5; minute++) {
      expect(alarms.now()).not.toContain('Backlog');
      await deployment.dispatch();
      sandbox.advance(1.02);
      await deployment.drain();
    }
    expect(alarms.now()).toEqual(['Backlog']);
  });

  it('tells people while the topic for programs fails, and programs once it works', async () => {
    const { aws, alarms } = sandbox;
    await sandbox.configure({ status: { classes } });
    await sandbox.kube.lease('net/a', 'pod', { fresh: false });
    aws.intercept = (call) =>
      call.params.TopicArn?.includes(':WardenTopic') ? awsError(call, 'KMSAccessDenied') : undefined;
    await alarms.firedIn(3);
    Object.assign(aws, {
      intercept: undefined,
      calls: aws.calls.filter(({ params }) => !params.TopicArn?.includes(':WardenTopic')),
    });
    expect(sandbox.messages.forPeople).toHaveLength(1);
    await alarms.firedIn(2);
    expect([sandbox.messages.forPrograms.length, sandbox.messages.forPeople.length]).toEqual([1, 1]);
  });

  it('has doctor name a topic that nobody hears', async () => {
    const sns = sandbox.client(SNS);
    const { TopicArn } = (await sns.listTopics({})).Topics.find((topic) => topic.TopicArn.includes(':WardenTopic'));
    await sns.subscribe({ TopicArn, Protocol: 'email', Endpoint: 'ops@example.com' });
    const topics = async () =>
      (await sandbox.cli('doctor', '--json')).json.checks.filter(({ name }) => name.includes('subscription'));
    expect((await topics()).map(({ ok, detail }) => [ok, detail])).toEqual([
      [true, undefined],
      [true, expect.stringMatching(/PeopleTopic.* has no subscription/)],
    ]);

    const pending = '<member><SubscriptionArn>PendingConfirmation</SubscriptionArn></member>';
    const body = `<R><ListSubscriptionsByTopicResult><Subscriptions>${pending}</Subscriptions></ListSubscriptionsByTopicResult></R>`;
    sandbox.aws.intercept = ({ action }) =>
      action === 'ListSubscriptionsByTopic' ? { status: 200, headers: {}, body } : undefined;
    expect((await topics())[0]).toMatchObject({
      ok: false,
      detail: expect.stringContaining('unconfirmed or suspended'),
    });
  });

  it('names the files and lines of the source in the stack trace of a crash', async () => {
    await sandbox.deployment.invoke('Cleanup', { Records: [{ body: 'not JSON' }] });
    expect(sandbox.deployment.crashes.join()).toMatch(/lib\/runtime\/worker\.ts:\d+/);
  });

  it('announces a finding once as it opens and once as it closes, and alarms while a publish keeps failing', async () => {
    const { alarms, aws, kube } = sandbox;
    const [sns, sqs] = [sandbox.client(SNS), sandbox.client(SQS)];
    const { QueueUrl } = await sqs.createQueue({ QueueName: 'subscriber' });
    await sns.subscribe({
      TopicArn: (await sns.listTopics({})).Topics.find(({ TopicArn }) => TopicArn.includes(':WardenTopic')).TopicArn,
      Protocol: 'sqs',
      Endpoint: 'arn:aws:sqs:eu-west-1:123456789012:subscriber',
      Attributes: { FilterPolicy: '{"kinds":["no-leader"],"severity":["critical"]}' },
    });
    await sandbox.configure({ status: { classes } });
    for (const id of ['net/a', 'net/b']) await kube.lease(id, 'pod', { fresh: false });
    await sandbox.tick();
    aws.intercept = (call) => (call.action === 'Publish' ? awsError(call, 'KMSDisabled') : undefined);
    expect(await alarms.firedIn(2)).not.toContain('FailingNotifications');
    sandbox.advance(4);
    expect(await alarms.firedIn(1)).toContain('FailingNotifications');
    aws.intercept = undefined;
    await alarms.firedIn(2);
    await kube.lease('net/a', 'pod');
    await alarms.firedIn(2);
    const { Messages } = await sqs.receiveMessage({ QueueUrl, MaxNumberOfMessages: 10 });
    expect(Messages.map(({ Body }) => JSON.parse(JSON.parse(Body).Message))).toMatchObject([
      { cluster: 'prod', openedCount: 2, closed: [] },
      { opened: [], closed: [{ kind: 'no-leader', object: 'class a' }] },
    ]);
  });
});
