import { SNS } from '@aws-sdk/client-sns';
import { SQS } from '@aws-sdk/client-sqs';
import { expect, it } from 'vitest';
import { awsError } from '../sandbox/aws-proxy.js';
import { DROP } from '../sandbox/http.js';
import { sandboxSuite } from '../sandbox/suite.js';
import { stuck } from './helpers.js';

const classes = Object.fromEntries(
  ['a', 'b'].map((name) => [name, { addresses: `${name}.example.com`, lease: `net/${name}` }]),
);

sandboxSuite('alarms and notifications', (sandbox) => {
  /** A metric that AWS makes itself, and the emulator does not, for each of the last minutes. */
  function awsMetric(type, name, MetricName, value, minutes) {
    const { id } = sandbox.deployment.resolved(type).find((entry) => entry.id.includes(name));
    const [Namespace, dimension] = type.includes('SQS')
      ? ['AWS/SQS', { Name: 'QueueName', Value: `${id}.QueueName` }]
      : ['AWS/Lambda', { Name: 'FunctionName', Value: id }];
    return Array.from({ length: minutes }, (_, back) => ({
      Namespace,
      MetricName,
      Dimensions: [dimension],
      value,
      at: sandbox.clock.now() - back * 60_000,
    }));
  }

  it('plays a night on call', async () => {
    const { alarms, kube } = sandbox;
    await sandbox.configure({ status: { classes } });
    await kube.lease('net/a', 'pod', { fresh: false });
    expect(await alarms.firedIn(2)).toEqual(['SickControllers']);
    for (let tick = 0; tick < 4; tick++) expect(await alarms.firedIn(1)).toEqual(['SickControllers']);

    const [message, ...others] = sandbox.messages.forPeople;
    expect([message.subject, others]).toEqual(['ingress-warden prod: no leader: class a', []]);
    expect(message.email).toMatch(/^Cluster prod, in account 123456789012 and region eu-west-1\n\nCRITICAL: no leader/);
    expect(JSON.parse(message.default)).toMatchObject({ source: 'custom', content: { title: message.subject } });

    const [, id] = /ingress-warden snooze (\w+)/.exec(message.email);
    expect(await sandbox.cli('snooze', id, '--for', '7d', '--reason', 'known')).toMatchObject({ code: 0 });
    expect(await alarms.firedIn(1)).toEqual([]);

    await kube.lease('net/b', 'pod', { fresh: false });
    expect(await alarms.firedIn(2)).toEqual(['SickControllers']);
    await kube.lease('net/b', 'pod');
    await alarms.firedIn(2);
    expect(alarms.sent.filter((text) => text.endsWith('PeopleTopic')).map((text) => text.split(' ')[1])).toEqual([
      'ALARM',
      'OK',
      'ALARM',
      'OK',
    ]);
    expect(sandbox.messages.forPeople.map(({ subject }) => subject).slice(1)).toEqual([
      'ingress-warden prod: no leader: class b',
      'ingress-warden prod: resolved - no leader: class b',
    ]);

    expect((await sandbox.cli('snooze', '--list', '--json')).json.snoozes).toMatchObject([
      { id, by: expect.stringContaining('arn:'), reason: 'known' },
    ]);
    await sandbox.cli('snooze', id, '--end');
    expect(await alarms.firedIn(1)).toEqual(['SickControllers']);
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
      expect.stringMatching(/prod: cluster unreachable: status$/),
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

  it('crashes while the table is down, and alarms on crashes, throttles and a backlog', async () => {
    const { alarms, aws, deployment } = sandbox;
    await sandbox.configure({});
    await deployment.dispatch();
    aws.intercept = (call) => (call.service === 'dynamodb' ? awsError(call, 'ResourceNotFoundException') : undefined);
    await deployment.drain();
    expect(deployment.crashes).not.toEqual([]);
    const lambda = (metric, minutes) => alarms.now(awsMetric('AWS::Lambda::Function', 'Status', metric, 1, minutes));
    expect([lambda('Errors', 2), lambda('Errors', 3), lambda('Throttles', 2), lambda('Throttles', 3)]).toEqual([
      [],
      ['DeadLetters'],
      [],
      ['Throttled'],
    ]);
    const waiting = (queue, seconds, visible = 1) =>
      alarms.now([
        ...awsMetric('AWS::SQS::Queue', queue, 'ApproximateAgeOfOldestMessage', seconds, 5),
        ...awsMetric('AWS::SQS::Queue', queue, 'ApproximateNumberOfMessagesVisible', visible, 5),
      ]);
    expect([waiting('Status', 70), waiting('Cleanup', 310)]).toEqual([['Backlog'], ['Backlog']]);
    expect([waiting('Status', 20), waiting('Status', 300, 0), waiting('Cleanup', 250)]).toEqual([[], [], []]);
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
    aws.intercept = (call) => (call.action === 'Publish' ? awsError(call, 'KMSDisabled') : undefined);
    expect(await alarms.firedIn(1)).toEqual([]);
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
