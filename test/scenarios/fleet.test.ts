import { SNS } from '@aws-sdk/client-sns';
import { SQS } from '@aws-sdk/client-sqs';
import { STS } from '@aws-sdk/client-sts';
import { expect, it, onTestFinished } from 'vitest';
import { emfPoints, firing } from '../sandbox/alarms.js';
import { awsError } from '../sandbox/aws-proxy.js';
import { DROP } from '../sandbox/http.js';
import { freePort } from '../sandbox/processes.js';
import { said, sandboxSuite } from '../sandbox/suite.js';
import { ENFORCE, stuck } from './helpers.js';

const edge = { repairAfter: '0s', classes: { edge: { addresses: 'edge.example.com' } } };

sandboxSuite('a fleet', (sandbox) => {
  const alarmsNow = (more = []) =>
    firing(
      sandbox.deployment.resolved('AWS::CloudWatch::Alarm'),
      [...emfPoints(sandbox.deployment.printed), ...more],
      sandbox.clock.now(),
    );
  /** The alarms that fired at any time during these ticks. */
  async function firedIn(ticks) {
    const fired = new Set();
    for (let tick = 0; tick < ticks; tick++)
      for (const name of await sandbox.tick().then(() => alarmsNow())) fired.add(name);
    return [...fired].sort();
  }
  const queueMetric = (queue, MetricName, value, minutes) => {
    const { id } = sandbox.deployment.resolved('AWS::SQS::Queue').find((entry) => entry.id.includes(queue));
    return Array.from({ length: minutes }, (_, back) => ({
      Namespace: 'AWS/SQS',
      MetricName,
      Dimensions: [{ Name: 'QueueName', Value: `${id}.QueueName` }],
      value,
      at: sandbox.clock.now() - back * 60_000,
    }));
  };

  it('runs clusters in two accounts and regions beside an unreachable one and a broken parameter', async () => {
    const RoleArn = 'arn:aws:iam::444455556666:role/ingress-warden-member';
    const far = await sandbox.startCluster('far');
    onTestFinished(far.server.stop);
    await far.reset();
    far.server.access.set(RoleArn, ['ingress-warden']);
    const { Credentials } = await sandbox.client(STS).assumeRole({ RoleArn, RoleSessionName: 'fixtures' });
    const account = await sandbox.openAccount({
      region: 'ap-southeast-2',
      credentials: {
        accessKeyId: Credentials.AccessKeyId,
        secretAccessKey: Credentials.SecretAccessKey,
        sessionToken: Credentials.SessionToken,
      },
    });
    sandbox.addEksCluster('far', {
      account: '444455556666',
      region: 'ap-southeast-2',
      vpcId: account.vpcId,
      server: far.server,
    });
    sandbox.addEksCluster('private', { endpoint: `https://127.0.0.1:${await freePort()}` });

    await sandbox.configure({ status: edge }, 'prod', 'SecureString');
    await sandbox.configure(
      {
        status: edge,
        cleanup: ENFORCE,
        region: 'ap-southeast-2',
        roleArn: RoleArn,
        externalId: 'fleet',
        clusterTag: 'prod',
      },
      'far',
    );
    await sandbox.configure({}, 'private');
    // More than one page of parameters.
    for (let index = 0; index < 10; index++) await sandbox.configure('cleanup: {mdoe: enforce}', `broken${index}`);
    for (const cluster of [sandbox.kube, far]) await cluster.ingress('shop/web', { className: 'edge' });
    const [farStack, homeStack] = [
      await stuck({ account, kube: far }, 'shop/old'),
      await sandbox.account.stack('shop/old'),
    ];

    for (let tick = 0; tick < 5; tick++) await sandbox.tick();
    expect([await sandbox.kube.addressOf('shop/web'), await far.addressOf('shop/web')]).toEqual([
      'edge.example.com',
      'edge.example.com',
    ]);
    expect([await account.left(farStack), await sandbox.account.left(homeStack)]).toEqual([[], homeStack.ids]);
    expect(sandbox.aws.calls.find(({ action }) => action === 'AssumeRole')).toMatchObject({
      region: 'ap-southeast-2',
      params: { ExternalId: 'fleet' },
    });
    const findings = sandbox.deployment.printed.flatMap(({ finding }) => finding ?? []);
    expect(said({ findings }, 'invalid-parameter', '/ingress-warden/clusters/broken9')).toContain(
      'cleanup.mdoe: unknown key; did you mean "mode"?',
    );
    expect(findings.filter(({ cluster }) => cluster === 'private').map(({ kind }) => kind)).toEqual([
      'cluster-unreachable',
      'cluster-unreachable',
    ]);
  });

  it('names a missing access entry', async () => {
    await sandbox.configure({});
    sandbox.kube.server.intercept = () => ({ status: 401, body: '{"message":"Unauthorized"}' });
    expect(said(await sandbox.status(), 'cluster-unauthorized')).toContain('access entry');
  });

  it('names a missing verb', async () => {
    await sandbox.configure({});
    await sandbox.kube.grant('enforce', ['ingressclasses']);
    expect(said(await sandbox.status(), 'cluster-forbidden')).toContain('list ingressclasses');
  });

  it('fires no alarm for a healthy fleet or one failed run, but does for lasting failure and for silence', async () => {
    await sandbox.configure({});
    expect(await firedIn(5)).toEqual([]);
    sandbox.kube.server.intercept = () => DROP;
    expect(await firedIn(5)).toEqual([]);
    expect(sandbox.aws.calls.filter(({ action }) => action === 'Publish')).toEqual([]);
    expect(await firedIn(6)).toEqual(['FailingClusters']);
    sandbox.kube.server.intercept = undefined;
    await firedIn(5);
    expect(alarmsNow()).toEqual([]);
    sandbox.advance(5);
    expect(alarmsNow()).toEqual(['Silent']);
    expect(await firedIn(1)).toEqual([]);
  });

  it('names the files and lines of the source in the stack trace of a crash', async () => {
    await sandbox.deployment.invoke('Cleanup', { Records: [{ body: 'not JSON' }] });
    expect(sandbox.deployment.crashes.join()).toMatch(/lib\/runtime\/worker\.ts:\d+/);
  });

  const FAULTS = {
    InvalidParameters: (round) => sandbox.configure('nonsense', `broken${round}`),
    SickControllers: (round) => sandbox.kube.lease(`net/leader${round}`, 'pod', { fresh: false }),
    BlockedDeletions: (round) => stuck(sandbox, `shop/web${round}`),
    NewLeaks: (round) => sandbox.account.stack(`shop/web${round}`),
    BreakerTrips: (round) => sandbox.account.stack(`shop/web${round}`),
  };
  it.each(Object.keys(FAULTS))(
    'fires %s, clears it while the finding stays open, and fires it for the next',
    async (alarm) => {
      const classes = Object.fromEntries(
        [1, 2].map((round) => [`class${round}`, { addresses: 'edge.example.com', lease: `net/leader${round}` }]),
      );
      await sandbox.configure({
        status: { classes, mode: alarm === 'SickControllers' ? 'enforce' : 'off' },
        cleanup: { stuckAfter: '0s', maxOrphans: alarm === 'BreakerTrips' ? 0 : 5 },
      });
      await FAULTS[alarm](1);
      expect(await firedIn(8)).toEqual([alarm]);
      expect(alarmsNow()).toEqual([]);
      await FAULTS[alarm](2);
      expect(await firedIn(5)).toEqual([alarm]);
    },
  );

  it('crashes into the dead-letter queue while the table is down, and alarms on that and on a backlog', async () => {
    await sandbox.configure({});
    await sandbox.deployment.dispatch();
    sandbox.aws.intercept = (call) =>
      call.service === 'dynamodb' ? awsError(call, 'ResourceNotFoundException') : undefined;
    await sandbox.deployment.drain();
    expect(sandbox.deployment.crashes).not.toEqual([]);
    // SQS makes these metrics itself; the emulator does not.
    const deadLetters = (count) =>
      alarmsNow(queueMetric('DeadLetters', 'ApproximateNumberOfMessagesVisible', count, 1));
    const waiting = (queue, seconds) => alarmsNow(queueMetric(queue, 'ApproximateAgeOfOldestMessage', seconds, 5));
    expect([deadLetters(1), deadLetters(3), deadLetters(0)]).toEqual([[], ['DeadLetters'], []]);
    expect([waiting('Status', 70), waiting('Status', 20), waiting('Cleanup', 250), waiting('Cleanup', 310)]).toEqual([
      ['Backlog'],
      [],
      [],
      ['Backlog'],
    ]);
  });

  it('announces a finding once when it opens and once when it closes, and retries a failed publish', async () => {
    const [sns, sqs] = [sandbox.client(SNS), sandbox.client(SQS)];
    const { QueueUrl } = await sqs.createQueue({ QueueName: 'subscriber' });
    const [{ TopicArn }] = (await sns.listTopics({})).Topics;
    await sns.subscribe({
      TopicArn,
      Protocol: 'sqs',
      Endpoint: 'arn:aws:sqs:eu-west-1:123456789012:subscriber',
      Attributes: { FilterPolicy: '{"kinds":["no-leader"]}' },
    });
    await sandbox.configure({
      status: {
        classes: {
          a: { addresses: 'a.example.com', lease: 'net/a' },
          b: { addresses: 'b.example.com', lease: 'net/b' },
        },
      },
    });
    for (const id of ['net/a', 'net/b']) await sandbox.kube.lease(id, 'pod', { fresh: false });
    sandbox.aws.intercept = (call) => (call.action === 'Publish' ? awsError(call, 'KMSDisabled') : undefined);
    await sandbox.tick();
    sandbox.aws.intercept = undefined;
    await firedIn(2);
    await sandbox.kube.lease('net/a', 'pod');
    await firedIn(2);
    const { Messages } = await sqs.receiveMessage({ QueueUrl, MaxNumberOfMessages: 10 });
    expect(Messages.map(({ Body }) => JSON.parse(JSON.parse(Body).Message))).toMatchObject([
      { cluster: 'prod', openedCount: 2, closed: [] },
      { opened: [], closed: [{ kind: 'no-leader', object: 'class a' }] },
    ]);
  });
});
