import { expect, it } from 'vitest';
import { ACCOUNT, awsError, REGION } from '../sandbox/aws-proxy.js';
import { WARDEN_ROLE } from '../sandbox/deployment.js';
import { DROP, json } from '../sandbox/http.js';
import { firstRequests, requestsFor, requestsSent } from '../sandbox/pager-duty.js';
import { until } from '../sandbox/processes.js';
import { standInStage } from '../sandbox/stand-in-stage.js';
import { sandboxSuite } from '../sandbox/suite.js';
import { lbcWorkload } from '../stories/workloads.js';

const withLease = (name) => ({ status: { classes: { web: { addresses: 'web.example.com', lease: `net/${name}` } } } });

sandboxSuite('paging', (sandbox) => {
  const incidents = () =>
    firstRequests(sandbox).map(({ event_action: action, payload }) => `${action} ${payload.source}`);
  const subjects = () => sandbox.messages.forPeople.map(({ subject }) => subject.replace('ingress-warden ', ''));
  const paged = () => sandbox.alarms.paged.map((line) => line.split(' ').slice(0, 3).join(' '));

  it('plays a night on call with three clusters', { timeout: 300_000 }, async () => {
    const { alarms } = sandbox;
    const green = await sandbox.addNeighbour();
    const stage = standInStage(sandbox);
    const lbc = await stage.install(lbcWorkload({ version: '3.5.0', replicas: 2 }));
    await lbc.leader();
    await sandbox.configure({ heal: { mode: 'enforce' }, probe: { every: '1m' } });
    for (const name of ['dev', 'payments']) {
      sandbox.addAlias(name, green);
      await green.lease(`net/${name}`, 'pod');
      await sandbox.configure(withLease(name), name);
    }
    const lead = (name, fresh) => green.lease(`net/${name}`, 'pod', { fresh });
    async function minutes(count) {
      for (let minute = 0; minute < count; minute++) {
        await stage.tick();
        alarms.now();
      }
    }
    await minutes(2);

    // While dev's page is open, prod's leader stalls and is healed, and then payments loses its own.
    await lead('dev', false);
    lbc.goDeaf();
    await minutes(7);
    await until('the eviction', () => stage.kubelet.log.some((line) => line.startsWith('stopped')));
    await minutes(3);
    await lead('payments', false);
    await minutes(3);
    expect(paged()).toEqual(['ALARM dev no-leader', 'ALARM payments no-leader']);
    const [, payments] = firstRequests(sandbox);
    expect(payments.payload).toMatchObject({
      summary: 'payments: class web has no leader',
      custom_details: { next: expect.stringContaining('cluster/payments -n net get deployment') },
    });

    await lead('dev', true);
    await minutes(5);
    expect([paged().slice(2), alarms.contributors.length]).toEqual([['OK dev no-leader'], 1]);
    await lead('payments', true);
    await minutes(5);
    expect([paged().slice(3), incidents()]).toEqual([
      ['OK payments no-leader'],
      ['trigger dev', 'trigger payments', 'resolve dev', 'resolve payments'],
    ]);
    expect(subjects()).toEqual([
      'dev: class web has no leader',
      'prod: the leader of AWS Load Balancer Controller has stalled, and got a restart',
      'prod: [healed] the leader of AWS Load Balancer Controller has stalled',
      'payments: class web has no leader',
      'dev: [resolved] class web has no leader',
      'payments: [resolved] class web has no leader',
    ]);
    expect(sandbox.messages.forPeople[1].email).toMatch(
      /asked Kubernetes to evict Pod.*\nNext: No action is needed[^\n]*$/s,
    );
    expect(alarms.sent.filter((line) => !line.endsWith('WardenTopic'))).toEqual([]);
  });

  it('makes one e-mail and one incident of a fault in 50 clusters', { timeout: 300_000 }, async () => {
    const names = Array.from({ length: 50 }, (_, index) => `ci-${index}`);
    for (const name of names) sandbox.addAlias(name);
    await sandbox.configureFleet('ci', { match: { names: 'ci-*' }, ...withLease('web'), cleanup: { mode: 'off' } });
    await sandbox.kube.lease('net/web', 'pod', { fresh: false });
    await sandbox.alarms.firedIn(2);
    await sandbox.tick();
    await sandbox.deployment.dispatch();
    sandbox.alarms.now();

    const { forPeople, forPrograms } = sandbox.messages;
    expect([subjects(), forPrograms.length, forPrograms[0].opened.map(({ cluster }) => cluster).sort()]).toEqual([
      ['in 50 clusters: class web has no leader (+49 more)'],
      1,
      names.toSorted(),
    ]);
    expect(forPeople[0].email.split('\n')[0].match(/ci-\d+/g)).toHaveLength(50);
    expect([incidents(), sandbox.alarms.contributors.length, sandbox.alarms.sent]).toEqual([
      ['trigger (fleet)'],
      1,
      ['SickControllers ALARM to WardenTopic'],
    ]);
  });

  it('pages again for a fault that comes back after the snooze of its e-mail', async () => {
    const { alarms, kube } = sandbox;
    await sandbox.configure(withLease('web'));
    await kube.lease('net/web', 'pod', { fresh: false });
    await alarms.firedIn(3);
    const [, printed] = /To silence it: ingress-warden (.*)/.exec(sandbox.messages.forPeople[0].email);
    const words = printed.match(/'[^']*'|\S+/g).map((word) => word.replaceAll("'", ''));
    expect(await sandbox.cli(...words.with(-1, '444455556666'))).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('not 444455556666'),
    });
    expect(await sandbox.cli(...words, { AWS_REGION: 'ap-southeast-2' })).toMatchObject({ code: 0 });

    await kube.lease('net/web', 'pod');
    await alarms.firedIn(2);
    sandbox.advance(180);
    await kube.lease('net/web', 'pod', { fresh: false });
    await alarms.firedIn(3);
    expect([incidents().map((line) => line.split(' ')[0]), subjects().length]).toEqual([
      ['trigger', 'resolve', 'trigger'],
      3,
    ]);
  });

  const pause = () => sandbox.cli('pause', '--cluster', 'prod', '--reason', 'maintenance');
  async function loseNodes() {
    await sandbox.kube.node('node-a');
    await sandbox.tick();
    await sandbox.kube.patch('Node', 'node-a', { spec: { unschedulable: true } });
  }

  it.each([
    ['has page: false', { page: false }, () => {}, 0],
    ['is paused', {}, pause, 1],
    ['comes and goes, and has lost its nodes', { cleanup: { afterClusterDeletion: true } }, loseNodes, 0],
    [
      'comes and goes, but has been without nodes for an hour',
      { cleanup: { afterClusterDeletion: true } },
      async (expire) => {
        await loseNodes();
        await expire();
        await sandbox.alarms.firedIn(2);
        sandbox.advance(60);
      },
      1,
    ],
    ['is meant to stay, and has lost its nodes', {}, loseNodes, 1],
  ])(
    'announces a lost leader in a cluster that %s, and pages only if a person is needed',
    async (_, settings, prepare, pages) => {
      await sandbox.configure({ ...withLease('web'), ...settings });
      const renewedAt = sandbox.clock.now() - 120_000;
      const expire = () => sandbox.kube.lease('net/web', 'pod', { renewedAt });
      await prepare(expire);
      await expire();
      await sandbox.alarms.firedIn(3);
      expect([paged().length, incidents().length]).toEqual([pages, pages]);
      expect(sandbox.messages.forPeople.map(({ email }) => email).join()).toContain('has no leader');
    },
  );

  it('has the evidence, the runbook and what to route by, and repeats all that in the resolve', async () => {
    const { alarms, aws, kube } = sandbox;
    aws.clusters.get('prod').tags = { team: 'shop' };
    await sandbox.configure(withLease('web'));
    await kube.lease('net/web', 'pod', { fresh: false });
    await alarms.firedIn(3);
    await kube.lease('net/web', 'pod');
    await alarms.firedIn(2);
    const [trigger, resolve] = firstRequests(sandbox);
    expect(trigger.payload.custom_details).toMatchObject({
      evidence: expect.arrayContaining([expect.stringContaining('Lease net/web was last renewed')]),
      runbook: expect.stringMatching(/^https:\/\/console\.aws\.amazon\.com\/cloudwatch/),
      impact: 'controller',
      account: ACCOUNT,
      region: REGION,
      tags: { team: 'shop' },
    });
    expect(resolve).toEqual({ ...trigger, event_action: 'resolve' });

    // What the dashboard's table of sick controllers reads.
    const { id } = trigger.payload.custom_details;
    const lines = sandbox.deployment.printed.filter(({ finding }) => finding?.id === id).slice(-2);
    expect(lines).toMatchObject([
      { message: 'finding still open', alarm: 'SickControllers', finding: { headline: 'class web has no leader' } },
      { message: 'finding closed', cluster: 'prod' },
    ]);
  });

  it('pages for a fault that returns after the reply to its resolve was lost', async () => {
    const { alarms, aws, kube } = sandbox;
    await sandbox.configure(withLease('web'));
    await kube.lease('net/web', 'pod', { fresh: false });
    await alarms.firedIn(3);
    await kube.lease('net/web', 'pod');
    aws.intercept = ({ action }) => (action === 'PutEvents' ? DROP : undefined);
    await alarms.firedIn(2);
    await kube.lease('net/web', 'pod', { fresh: false });
    for (let run = 0; run < 2; run++) {
      sandbox.advance(1);
      await sandbox.status();
    }
    aws.intercept = undefined;
    await alarms.firedIn(2);
    expect(incidents()).toEqual(['trigger prod', 'resolve prod', 'trigger prod']);
  });

  it('keeps an incident open through a pause, and silences a snoozed cluster until the snooze ends', async () => {
    const { alarms, kube } = sandbox;
    sandbox.addAlias('dev');
    await sandbox.configure(withLease('web'));
    await sandbox.configure(withLease('web'), 'dev');
    const snooze = (...flags) => sandbox.cli('snooze', '--cluster', 'dev', ...flags);
    expect(await snooze('--for', '2h', '--reason', 'upgrade')).toMatchObject({ code: 0 });
    expect(await snooze('3f2a9c81d0e4', '--end')).toMatchObject({ code: 2 });
    await kube.lease('net/web', 'pod', { fresh: false });
    await alarms.firedIn(3);
    expect([incidents(), subjects()]).toEqual([['trigger prod'], ['prod: class web has no leader']]);
    const { clusters } = (await sandbox.cli('status', '--cluster', 'dev', '--json')).json;
    expect(clusters[0].findings).toMatchObject([{ kind: 'no-leader', snoozedUntil: expect.any(String) }]);

    await pause();
    expect(await snooze('--end')).toMatchObject({ code: 0 });
    await alarms.firedIn(2);
    expect(incidents()).toEqual(['trigger prod', 'trigger dev']);
  });

  it.each([
    ['that it saw before', true, ['trigger prod']],
    ['that it has never reached', false, []],
  ])('alarms when it is blind to a cluster %s', async (_, wasSeen, expected) => {
    await sandbox.configure({});
    if (wasSeen) await sandbox.tick();
    sandbox.kube.server.access.delete(WARDEN_ROLE);
    await sandbox.tick();
    sandbox.advance(12);
    expect([await sandbox.alarms.firedIn(2), incidents()]).toEqual([['FailingClusters'], expected]);
  });

  it('has doctor --page fail when EventBridge refuses the page, and leaves no incident open', async () => {
    const { aws, alarms } = sandbox;
    await sandbox.configure({});
    await sandbox.tick();
    aws.invoke = (event) => sandbox.deployment.invoke('Dispatch', event);
    aws.intercept = (call) => (call.action === 'PutEvents' ? awsError(call, 'AccessDeniedException') : undefined);
    const { code, json: result } = await sandbox.cli('doctor', '--page', '--cluster', 'prod', '--json');
    expect([code, result.checks.at(-1)]).toMatchObject([
      1,
      { ok: false, detail: expect.stringContaining('sent no trigger') },
    ]);
    aws.intercept = undefined;
    await alarms.firedIn(1);
    expect(incidents()).toEqual(['trigger prod', 'resolve prod']);
  });

  it('sends a page again that EventBridge refused, and resolves one whose cluster is removed', async () => {
    const { aws, alarms } = sandbox;
    await sandbox.configure(withLease('web'));
    await sandbox.kube.lease('net/web', 'pod', { fresh: false });
    await sandbox.tick();
    aws.intercept = ({ action }) =>
      action === 'PutEvents' ? json({ FailedEntryCount: 1, Entries: [{ ErrorCode: 'InternalFailure' }] }) : undefined;
    await alarms.firedIn(2);
    aws.intercept = undefined;
    await alarms.firedIn(2);
    await sandbox.unconfigure();
    await alarms.firedIn(2);
    expect(requestsSent(sandbox).map(({ event_action: action }) => action)).toEqual(['trigger', 'trigger', 'resolve']);
    expect(incidents()).toEqual(['trigger prod', 'resolve prod']);
  });

  it('opens and resolves one incident for each alarm about the warden itself, and none for the others', () => {
    const { deployment } = sandbox;
    const states = ['OK', 'ALARM', 'OK'].map((value, hour) => ({ value, timestamp: `${hour}:00` }));
    const eventsOf = ({ id, AlarmDescription: description }) =>
      [1, 2].map((index) => ({
        source: 'aws.cloudwatch',
        'detail-type': 'CloudWatch Alarm State Change',
        account: ACCOUNT,
        region: REGION,
        detail: {
          alarmName: id,
          state: states[index],
          previousState: states[index - 1],
          configuration: { description },
        },
      }));
    const requests = requestsFor(deployment, deployment.resolved('AWS::CloudWatch::Alarm').flatMap(eventsOf));
    expect(
      requests.map(
        ({ event_action: action, dedup_key: key }) =>
          `${action} ${/Warden(\w+)Alarm/.exec(key)[1]} ${key.split('/')[3]}`,
      ),
    ).toEqual(
      ['Silent', 'DeadLetters', 'Backlog', 'Throttled', 'FailingNotifications'].flatMap((name) => [
        `trigger ${name} 1:00`,
        `resolve ${name} 1:00`,
        // The key of release 0.2.0.
        `resolve ${name} undefined`,
      ]),
    );
    expect(requests[1].payload).toEqual(requests[0].payload);
    expect(requests[0]).toMatchObject({
      routing_key: expect.stringMatching(/^\{\{resolve:secretsmanager:/),
      payload: { custom_details: { next: expect.stringContaining('ingress-warden doctor') } },
    });
  });

  it('says that it was the warden that wrote an address', async () => {
    const status = { repairAfter: '0s', classes: { web: { addresses: 'web.example.com' } } };
    await sandbox.kube.ingress('shop/web', { className: 'web' });
    for (const mode of ['observe', 'enforce']) {
      await sandbox.configure({ status: { ...status, mode } });
      await sandbox.alarms.firedIn(3);
    }
    expect(subjects()).toEqual([
      'prod: class web writes no status (+1 more)',
      'prod: [repaired] Ingress shop/web lacks its address',
    ]);
  });

  it('closes not-granted when its cluster is gone', async () => {
    await sandbox.configureFleet('ci', { match: { names: 'prod' } });
    sandbox.kube.server.access.delete(WARDEN_ROLE);
    await sandbox.alarms.firedIn(1);
    sandbox.advance(15);
    await sandbox.alarms.firedIn(6);
    sandbox.aws.clusters.delete('prod');
    await sandbox.alarms.firedIn(6);
    expect([await sandbox.findings(), subjects()]).toEqual([
      [],
      ['', '[resolved] '].map((ending) => `prod: ${ending}the cluster has not granted the warden access`),
    ]);
  });
});
