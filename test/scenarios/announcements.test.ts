import { expect, it } from 'vitest';
import { deleteApproval } from '../../lib/store/approvals.js';
import { awsError } from '../sandbox/aws-proxy.js';
import { CLUSTER_ARN } from '../sandbox/sandbox.js';
import { said, sandboxSuite } from '../sandbox/suite.js';
import { approveCandidate, enforce, expectGone, expectKept, stuck } from './helpers.js';

sandboxSuite('nothing is deleted unannounced, or against the controller', (sandbox) => {
  const announced = () =>
    sandbox.published.flatMap(({ message }) => JSON.parse(message).opened).filter(({ deletesAt }) => deletesAt);

  it('announces a stuck deletion and an orphan once each, with the time and a command that keeps them', async () => {
    await sandbox.configure({ cleanup: { mode: 'enforce', orphanGrace: '25m' } });
    const [hanging, orphan] = [await stuck(sandbox, 'shop/old'), await sandbox.account.stack('shop/web')];
    await sandbox.cleanup(5);
    await expectKept(sandbox, hanging, orphan);
    expect(
      announced()
        .map(({ kind, deletesAt }) => [kind, Math.round((Date.parse(deletesAt) - sandbox.clock.now()) / 300_000)])
        .sort(),
    ).toEqual([
      ['deletion-stuck', 1],
      ['leak', 1],
    ]);
    const [, arn, Key, Value] = /add-tags .*--resource-arns (\S+) --tags Key=(.*),Value=(.*)/.exec(
      announced().find(({ kind }) => kind === 'leak').next,
    );
    await sandbox.account.elb.addTags({ ResourceArns: [arn], Tags: [{ Key, Value }] });
    await sandbox.cleanup(2);
    await expectGone(sandbox, hanging);
    await expectKept(sandbox, orphan);
  });

  const withdraw = (id) => sandbox.table.write([deleteApproval(CLUSTER_ARN, `ingress:${id}`)]);

  it('starts afresh when the approval ends after a deletion has begun, with the notice and every guard', async () => {
    const { account, aws } = sandbox;
    await enforce(sandbox);
    const [unsaved, plain] = [await account.stack('shop/unsaved'), await account.stack('shop/plain')];
    const failing = (call) => call.action === 'GetWebACLForResource' && call.params.ResourceArn === unsaved.arn;
    aws.intercept = (call) =>
      failing(call) || call.action === 'DeleteLoadBalancer' ? awsError(call, 'SandboxFault') : undefined;
    await approveCandidate(sandbox, 'shop/unsaved', 'shop/plain');
    await sandbox.cleanup();
    expect([(await sandbox.journal()).map(({ event }) => event), announced()]).toEqual([['deleting', 'deleting'], []]);

    for (const id of ['shop/unsaved', 'shop/plain']) await withdraw(id);
    aws.intercept = (call) => (failing(call) ? awsError(call, 'SandboxFault') : undefined);
    const report = await sandbox.cleanup(2);
    await expectKept(sandbox, unsaved);
    expect(said(report, 'leak-held')).toContain('cannot be saved');
    await expectGone(sandbox, plain);
    expect(announced()).toMatchObject([{ object: 'ingress:shop/plain' }]);
    const entries = (await sandbox.journal()).filter(({ subject }) => subject.name === 'ingress:shop/plain');
    expect(entries.map(({ event }) => event)).toEqual(['deleting', 'cancelled', 'deleting', 'deleted']);
  });

  it('keeps the first backup of a half-done deletion that the rule takes over, and announces that', async () => {
    const { account, aws } = sandbox;
    await enforce(sandbox);
    const [nlb, alb] = [
      await account.stack('shop/web', { type: 'network', bare: true }),
      await account.stack('shop/web'),
    ];
    aws.intercept = (call) =>
      call.action === 'DeleteLoadBalancer' && call.params.LoadBalancerArn === alb.arn
        ? awsError(call, 'ResourceInUse')
        : undefined;
    await approveCandidate(sandbox, 'shop/web');
    await sandbox.cleanup();
    expect([await account.left({ ids: [nlb.arn, alb.arn] }), announced()]).toEqual([[alb.arn], []]);

    await withdraw('shop/web');
    aws.intercept = undefined;
    await sandbox.cleanup();
    await expectGone(sandbox, nlb, alb);
    expect([announced().length, (await sandbox.journal()).map(({ event }) => event)]).toEqual([
      1,
      ['deleting', 'deleted'],
    ]);
  });

  it('does not fall back on the rule when the approval is withdrawn just before the deletion', async () => {
    await enforce(sandbox);
    const hanging = await stuck(sandbox, 'shop/old');
    await approveCandidate(sandbox, 'shop/old');
    sandbox.aws.intercept = async ({ params }) => {
      if (JSON.stringify(params).includes('journal#')) await withdraw('shop/old');
    };
    await sandbox.cleanup();
    await expectKept(sandbox, hanging);
    await sandbox.cleanup();
    await expectGone(sandbox, hanging);
    expect(announced()).toHaveLength(1);
  });

  it('holds a Gateway that LBC refuses to delete while it shows use, even once the Event has expired', async () => {
    const { account, kube } = sandbox;
    await sandbox.configure({ cleanup: { mode: 'enforce' } });
    const stacks = [];
    for (const id of ['shop/used', 'shop/idle']) {
      stacks.push(await account.stack(id, { prefix: 'gateway.k8s.aws.alb' }));
      await kube.create('Gateway', id, { spec: { gatewayClassName: 'alb' } }, { finalizers: ['gateway.k8s.aws/alb'] });
      await kube.delete('Gateway', id);
      await kube.event(id, 'Warning', 'FailedDeleteRoutesAttached', 'Gateway deletion invoked with routes attached', {
        kind: 'Gateway',
        name: 'refused',
      });
    }
    await account.registerTarget(stacks[0]);
    expect(said(await sandbox.cleanup(2), 'deletion-held')).toMatch(
      /refuses to delete Gateway shop\/used.*routes attached.*healthy targets/s,
    );
    await kube.delete('Event', 'shop/used.refused');
    await sandbox.cleanup(5);
    await expectKept(sandbox, stacks[0]);
    await expectGone(sandbox, stacks[1]);
  });

  it("ends the approval of an idle ALB when traffic comes back, far below yesterday's", async () => {
    const { account, clock } = sandbox;
    await sandbox.configure({});
    const [back, idle] = [await account.stack('shop/back'), await account.stack('shop/idle')];
    for (const stack of [back, idle])
      await account.traffic(stack, 'RequestCount', 60_000, clock.now() - 10 * 3_600_000);
    for (const id of ['shop/back', 'shop/idle']) await approveCandidate(sandbox, id);
    await account.traffic(back, 'RequestCount', 1000, clock.now() + 60_000);
    await sandbox.cleanup();
    await expectKept(sandbox, back);
    await expectGone(sandbox, idle);
  });
});
