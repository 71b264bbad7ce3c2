import pMap from 'p-map';
import { expect, it } from 'vitest';
import { TIMING } from '../../lib/config/timing.js';
import { Lease } from '../../lib/store/lease.js';
import { Deadline } from '../../lib/util/deadline.js';
import { ACCOUNT, REGION } from '../sandbox/aws-proxy.js';
import { addCrowd } from '../sandbox/crowd.js';
import { kindsIn, sandboxSuite } from '../sandbox/suite.js';
import { enforce, expectGone, expectKept, FINALIZER, isElb, memberOf, stuck } from './helpers.js';
import { statusRuns } from './installs.js';

sandboxSuite('a large cluster in a crowded account', (sandbox) => {
  const actionsOf = (calls) =>
    calls
      .splice(0)
      .filter((call) => isElb(call) || call.service === 'tagging')
      .map(({ action }) => action);

  it('asks only about its own ALBs while every status is right, and still notices one that is deleted', async () => {
    const { account, aws, kube } = sandbox;
    await sandbox.configure({ status: { repairAfter: '0s' } });
    addCrowd(sandbox, { loadBalancers: 250, targetGroups: 250 });
    const stack = await account.stack('shop/web');
    await kube.ingress('shop/web', { className: 'alb', finalizers: [FINALIZER] });
    await sandbox.status();
    expect(await kube.addressOf('shop/web')).toBe(stack.dnsName);
    expect(actionsOf(aws.calls).filter((action) => action === 'GetResources')).toHaveLength(3);
    // The next run finds the address published, and lists the region once for this new entry point.
    await sandbox.status();
    aws.calls = [];
    await sandbox.status();
    expect(actionsOf(aws.calls)).toEqual(['DescribeTags']);

    await account.elb.deleteLoadBalancer({ LoadBalancerArn: stack.arn });
    expect(kindsIn(await statusRuns(sandbox, 2))).toEqual(['entry-point-down']);
  });

  it('publishes a frontend NLB that is added to a known ALB', async () => {
    const { account, kube } = sandbox;
    await sandbox.configure({ status: { repairAfter: '0s' } });
    const alb = await account.stack('shop/web');
    const annotations = { 'alb.ingress.kubernetes.io/enable-frontend-nlb': 'true' };
    await kube.ingress('shop/web', { className: 'alb', finalizers: [FINALIZER], annotations, publishes: alb.dnsName });
    await sandbox.status();
    const nlb = await account.stack('shop/web', { type: 'network', bare: true, targetType: 'alb' });
    await sandbox.status();
    expect(await kube.addressOf('shop/web')).toBe(`${alb.dnsName} ${nlb.dnsName}`);
  });

  it("takes the tags of a stack in question from ELB, whatever the tagging API says, and not the crowd's", async () => {
    const { account, aws, kube } = sandbox;
    await enforce(sandbox);
    addCrowd(sandbox, { loadBalancers: 250, targetGroups: 250 });
    const handedOver = await account.stack('shop/theirs');
    const takenOver = await account.stack('shop/ours', { clusterTag: 'other' });
    await kube.ingress('shop/theirs', { className: 'alb', finalizers: [FINALIZER] });
    await sandbox.cleanup();
    aws.frozenIndex = true;
    for (const [{ arn, targets, group }, Value] of [
      [handedOver, 'other'],
      [takenOver, 'prod'],
    ]) {
      const Tags = [{ Key: 'elbv2.k8s.aws/cluster', Value }];
      await account.elb.addTags({ ResourceArns: [arn, ...targets], Tags });
      await account.ec2.createTags({ Resources: [group], Tags });
    }
    const unindexed = await stuck(sandbox, 'shop/new');
    await kube.ingress('shop/ours', { className: 'alb', finalizers: [FINALIZER] });
    for (const id of ['shop/ours', 'shop/theirs']) await kube.delete('Ingress', id);

    aws.calls = [...aws.calls.filter((call) => !isElb(call))];
    await sandbox.cleanup();
    await expectGone(sandbox, takenOver, unindexed);
    await expectKept(sandbox, handedOver);
    expect((await kube.list('Ingress')).map(({ metadata }) => metadata.name)).toEqual(['theirs']);
    expect(JSON.stringify(aws.calls.filter(({ action }) => action === 'DescribeTags'))).not.toContain('crowd');
  });

  it('sees an owner or a claim that arrives just before a deletion', async () => {
    const { account, aws, kube } = sandbox;
    await enforce(sandbox);
    const internal = { spec: { type: 'ClusterIP', clusterIP: 'None' } };
    const [orphan, owned, pointedAt] = await pMap(['orphan', 'owned', 'pointed'], (name) =>
      account.stack(`shop/${name}`, { prefix: 'service.k8s.aws' }),
    );
    await sandbox.cleanup();
    let arrive = async () => {
      await kube.service('shop/owned', { ...internal, finalizers: ['service.k8s.aws/resources'] });
      await kube.service('shop/alias', {
        ...internal,
        annotations: { 'external-dns.alpha.kubernetes.io/target': pointedAt.dnsName },
      });
    };
    aws.intercept = async ({ action, params }) => {
      if (action !== 'TransactWriteItems' || !JSON.stringify(params).includes('journal#')) return;
      await arrive?.();
      arrive = undefined;
    };
    await sandbox.cleanup();
    await expectGone(sandbox, orphan);
    await expectKept(sandbox, owned, pointedAt);
  });

  it('shrinks its pages when objects are large', async () => {
    const { kube } = sandbox;
    await sandbox.configure({ status: { repairAfter: '0s', classes: { edge: { addresses: 'edge.example.com' } } } });
    const annotations = { 'example.com/notes': 'x'.repeat(200_000) };
    for (let index = 10; index < 61; index++)
      await kube.ingress(`shop/web${index}`, { className: 'edge', annotations });
    await sandbox.status();
    const limits = kube.server.calls.flatMap(({ url }) => /\/ingresses\?.*limit=(\d+)/.exec(url)?.[1] ?? []);
    expect([limits, await kube.addressOf('shop/web60')]).toEqual([['50', '19'], 'edge.example.com']);
  });

  it('writes no state while its findings stay as they are', async () => {
    const { account, aws, kube } = sandbox;
    await sandbox.configure({
      status: { mode: 'observe', repairAfter: '0s', classes: { edge: { addresses: 'edge.example.com' } } },
    });
    await account.stack('team', { members: ['shop/other'] });
    await kube.ingress('shop/unrouted', memberOf('team'));
    await kube.ingress('shop/drifting', { className: 'edge' });
    const writesState = [];
    for (const minutes of [20, 20, 1]) {
      aws.calls = [];
      sandbox.advance(minutes);
      expect(kindsIn(await sandbox.status())).toEqual(expect.arrayContaining(['not-routed', 'status-drift']));
      const writes = aws.calls.filter(({ action }) => action === 'TransactWriteItems');
      writesState.push(JSON.stringify(writes).includes('state#status'));
    }
    expect([writesState.at(0), writesState.at(-1)]).toEqual([true, false]);
  });

  it('waits while two other runs work through ELB in its account and region', async () => {
    const { aws, clock, table } = sandbox;
    await enforce(sandbox);
    const stack = await stuck(sandbox, 'shop/web');
    const deadline = new Deadline(clock, { ...TIMING.cleanup, runTime: 3_600_000 });
    const others = await pMap(['0', '1'], (turn) =>
      Lease.acquire({
        table,
        key: { pk: `elb#${ACCOUNT}#${REGION}`, sk: `lease#${turn}` },
        holder: turn,
        now: clock.now(),
        deadline,
      }),
    );
    expect(await sandbox.cleanup()).toMatchObject({ outcome: 'partial' });
    expect(actionsOf(aws.calls)).not.toContain('DescribeTags');
    await others[1].release();
    await sandbox.cleanup();
    await expectGone(sandbox, stack);
  });
});
