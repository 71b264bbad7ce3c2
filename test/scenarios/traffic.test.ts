import { expect, it } from 'vitest';
import { awsError } from '../sandbox/aws-proxy.js';
import { aliasTo } from '../sandbox/dns.js';
import { until } from '../sandbox/processes.js';
import { said, sandboxSuite } from '../sandbox/suite.js';
import { ageTraffic, enforce, expectGone, expectKept, expectOnlyOrphanGoes, stuck } from './helpers.js';

const MINUTE = 60_000;

sandboxSuite('traffic, and consent that was given for less of it', (sandbox) => {
  const cli = (line) => sandbox.cli(...line.split(' '));
  const minutesAgo = (minutes) => sandbox.clock.now() - minutes * MINUTE;

  it('counts the 503s of an ALB that has no targets', async () => {
    await enforce(sandbox);
    const stack = await sandbox.account.stack('shop/web');
    for (const metric of ['HTTPCode_ELB_5XX_Count', 'HTTPCode_ELB_503_Count'])
      await sandbox.account.traffic(stack, metric, 60_000, minutesAgo(30));
    expect(said(await expectOnlyOrphanGoes(sandbox, stack), 'leak-held')).toContain('had 60000 requests');
  });

  it('keeps an NLB that forwards 20 flows an hour to targets that all fail their checks', async () => {
    const { account, aws } = sandbox;
    await enforce(sandbox);
    const nlb = (name) => account.stack(name, { prefix: 'service.k8s.aws', type: 'network' });
    const [open, dead] = [await nlb('shop/open'), await nlb('shop/dead')];
    for (const stack of [open, dead]) await account.registerTarget(stack);
    await account.traffic(open, 'NewFlowCount', 20, minutesAgo(30));
    aws.intercept = async ({ action }, answer) => {
      if (action !== 'DescribeTargetHealth') return undefined;
      const reply = await answer();
      const failing = '<State>unhealthy</State><Reason>Target.FailedHealthChecks</Reason>';
      return { ...reply, body: String(reply.body).replaceAll('<State>healthy</State>', failing) };
    };
    expect(said(await expectOnlyOrphanGoes(sandbox, open), 'leak-held')).toMatch(/forwarding: .* forwarded 20/);
    await expectGone(sandbox, dead);
  });

  it('compares half an hour of a stuck ALB with busyAbove as an hourly rate', async () => {
    await enforce(sandbox, { stuckAfter: '30m' });
    const [steady, slow] = [await stuck(sandbox, 'shop/steady'), await stuck(sandbox, 'shop/slow')];
    for (const minute of [5, 15, 25]) {
      await sandbox.account.traffic(steady, 'RequestCount', 30, minutesAgo(-minute));
      await sandbox.account.traffic(slow, 'RequestCount', 10, minutesAgo(-minute));
    }
    expect(said(await sandbox.cleanup(6), 'deletion-held')).toMatch(/had 1[78]\d requests or flows an hour/);
    await expectKept(sandbox, steady);
    await expectGone(sandbox, slow);
  });

  it('lets an approval at 150 requests an hour lapse at a million', async () => {
    await sandbox.configure({});
    const [surging, steady] = [await sandbox.account.stack('shop/surging'), await sandbox.account.stack('shop/steady')];
    for (const stack of [surging, steady]) await sandbox.account.traffic(stack, 'RequestCount', 150, minutesAgo(5));
    expect((await cli('approve shop/surging shop/steady --cluster prod --yes')).code).toBe(0);
    sandbox.advance(20 * 60);
    await sandbox.account.traffic(surging, 'RequestCount', 1_000_000, minutesAgo(5));
    await sandbox.account.traffic(steady, 'RequestCount', 200, minutesAgo(5));
    await sandbox.cleanup();
    await expectKept(sandbox, surging);
    await expectGone(sandbox, steady);
  });

  it.each(['SIGKILL', 'SIGHUP', 'a table error'])('leaves no consent behind when a sweep ends by %s', async (end) => {
    const { account, aws } = sandbox;
    await sandbox.configure({});
    const stack = await account.stack('shop/web');
    await account.traffic(stack, 'RequestCount', 5000, minutesAgo(30));
    const sweeping = sandbox.startCli(['sweep', '--cluster', 'prod', '--yes']);
    // It ends at the worst moment: with its journal entry stored.
    let journalled = false;
    aws.intercept = async (call, answer) => {
      journalled ||= JSON.stringify(call.params).includes('deleting') && (await answer()).status === 200;
      if (!journalled || call.who !== 'operator') return undefined;
      if (end.startsWith('SIG')) sweeping.child.kill(end);
      return awsError(call, 'ValidationException');
    };
    expect((await sweeping.ended).code).not.toBe(0);
    aws.intercept = undefined;

    await sandbox.cleanup(2);
    await expectKept(sandbox, stack);
    expect((await sandbox.journal()).map(({ event }) => event)).toEqual(['deleting', 'cancelled']);
  });

  it('finishes a sweep whose stderr is closed', async () => {
    await sandbox.configure({});
    const stack = await sandbox.account.stack('shop/web');
    const sweeping = sandbox.startCli(['sweep', '--cluster', 'prod', '--yes']);
    sweeping.child.stderr.destroy();
    expect((await sweeping.ended).code).toBe(0);
    await expectGone(sandbox, stack);
  });

  it('sweeps past old traffic, and names a stack whose traffic is too recent for its timeout, until that has its own approval', async () => {
    const { account, aws } = sandbox;
    const [serving, past] = [await account.stack('shop/serving'), await account.stack('shop/past')];
    await account.traffic(serving, 'RequestCount', 3, minutesAgo(2));
    await account.traffic(past, 'RequestCount', 100_000, minutesAgo(20));
    aws.clusters.clear();
    const cluster = `--cluster prod --vpc ${account.vpcId}`;
    const { code, json } = await cli(`sweep ${cluster} --yes --timeout 10m --json`);
    const approve = `approve ingress:shop/serving ${cluster}`;
    expect([code, said({ findings: json.blockers }, 'leak-held')]).toEqual([
      1,
      expect.stringMatching(`serving-now[^]*${approve}`),
    ]);
    await expectKept(sandbox, serving);
    await expectGone(sandbox, past);

    expect((await cli(`${approve} --yes`)).stdout).toContain(`ingress-warden sweep ${cluster}`);
    expect((await cli(`sweep ${cluster} --yes`)).code).toBe(0);
    await expectGone(sandbox, serving);
  });

  it('has a sweep wait until traffic that has stopped is 15 minutes old', async () => {
    const { account } = sandbox;
    await sandbox.configure({});
    const stack = await account.stack('shop/web');
    await account.traffic(stack, 'RequestCount', 3, minutesAgo(10));
    const sweeping = sandbox.startCli(['sweep', '--cluster', 'prod', '--yes']);
    await until('the sweep to wait', () => sweeping.output.stderr.includes('Waiting on ingress:shop/web: serving-now'));
    await expectKept(sandbox, stack);
    ageTraffic(sandbox, 10);
    expect((await sweeping.ended).code).toBe(0);
    await expectGone(sandbox, stack);
  });

  it('explain, approve and sweep show what a person needs to decide', async () => {
    const { account } = sandbox;
    await sandbox.configure({});
    const stack = await account.stack('shop/web', { tags: { team: 'payments' } });
    await account.registerTarget(stack);
    await account.traffic(stack, 'RequestCount', 420, minutesAgo(90));
    await account.dns.add({ Name: 'shop.example.com', ...aliasTo(stack.dnsName) });
    const facts = [
      'hosts +web.example.com',
      'age +0s, since',
      'traffic +last day: 420 forwarded',
      'tag +team=payments\\n +targets +1 of 1 healthy: 10.0.0.7:8080',
      'pointer +Route 53 A record shop.example.com',
      'cost +about \\$23.73 a month',
    ];
    for (const line of ['explain shop/web', 'approve shop/web', 'sweep']) {
      const { stdout, stderr } = await cli(`${line} --cluster prod`);
      expect(stdout + stderr).toMatch(new RegExp(facts.join('[^]*')));
    }
  });
});
