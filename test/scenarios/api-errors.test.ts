import { setTimeout as sleep } from 'node:timers/promises';
import { DescribeClusterCommand, EKSClient } from '@aws-sdk/client-eks';
import { describe, expect, it } from 'vitest';
import { connect } from '../../lib/aws/client.js';
import { withTimeoutOf } from '../../lib/util/deadline.js';
import { awsError } from '../sandbox/aws-proxy.js';
import { DROP, json } from '../sandbox/http.js';
import { until } from '../sandbox/processes.js';
import { CLUSTER_ARN } from '../sandbox/sandbox.js';
import { kindsIn, said, sandboxSuite } from '../sandbox/suite.js';
import { enforce, expectGone, expectKept, expectOnlyOrphanGoes, FINALIZER, memberOf, stuck } from './helpers.js';

sandboxSuite('errors and odd replies', (sandbox) => {
  const finalizersOf = (id) => sandbox.kube.finalizersOf('Ingress', id);

  describe('of AWS', () => {
    it('keeps a stack whose target answers its health check with the wrong code, but not one whose target is dead', async () => {
      const { account, aws } = sandbox;
      await enforce(sandbox);
      const [answering, dead] = [await account.stack('shop/answering'), await account.stack('shop/dead')];
      const reasons = { [answering.targets[0]]: 'Target.ResponseCodeMismatch', [dead.targets[0]]: 'Target.Timeout' };
      for (const TargetGroupArn of Object.keys(reasons))
        await account.elb.registerTargets({ TargetGroupArn, Targets: [{ Id: '10.0.0.7', Port: 80 }] });
      aws.intercept = async ({ action, params }, answer) => {
        if (action !== 'DescribeTargetHealth') return undefined;
        const reply = await answer();
        const health = `<State>unhealthy</State><Reason>${reasons[params.TargetGroupArn]}</Reason>`;
        return { ...reply, body: String(reply.body).replace('<State>healthy</State>', health) };
      };
      expect(said(await sandbox.cleanup(2), 'leak-held')).toContain('healthy-targets');
      await expectKept(sandbox, answering);
      await expectGone(sandbox, dead);
    });

    it('looks again after a delete is denied, and goes on if the resource is gone', async () => {
      await enforce(sandbox);
      const stack = await stuck(sandbox, 'shop/web');
      sandbox.aws.intercept = async (call, answer) =>
        /^Delete(Load|Target|Security)/.test(call.action)
          ? answer().then(() => awsError(call, 'AccessDenied', 403))
          : undefined;
      expect(kindsIn(await sandbox.cleanup())).toEqual([]);
      await expectGone(sandbox, stack);
    });

    it('does not count a revoke that matched nothing as done', async () => {
      const { account, aws } = sandbox;
      await enforce(sandbox);
      const stack = await stuck(sandbox, 'shop/web');
      await account.allow(
        await account.clusterGroup('prod'),
        stack.group,
        'elbv2.k8s.aws/targetGroupBinding=shared',
        80,
      );
      const body =
        '<Response><return>true</return><unknownIpPermissionSet><item><ipProtocol>tcp</ipProtocol></item></unknownIpPermissionSet></Response>';
      aws.intercept = ({ action }) => (action === 'RevokeSecurityGroupIngress' ? { status: 200, body } : undefined);
      expect(said(await sandbox.cleanup(), 'deletion-blocked')).toContain('UnknownIpPermissions');
    });

    it('tries again after an attempt that hangs, and names the call that throttling has used up', async () => {
      const { aws } = sandbox;
      const eks = connect(EKSClient, sandbox.session('warden'), withTimeoutOf(1500));
      const describeCluster = () => eks.send(new DescribeClusterCommand({ name: 'prod' }));
      aws.intercept = () => (aws.calls.length === 1 ? new Promise(() => {}) : undefined);
      expect(await describeCluster()).toMatchObject({ cluster: { name: 'prod' } });
      aws.intercept = (call) => sleep(400).then(() => awsError(call, 'ThrottlingException', 429));
      await expect(describeCluster()).rejects.toThrow(
        /^DescribeCluster did not succeed.*last error was ThrottlingException/,
      );
    });

    it("adds up the open flows of an NLB's zones", async () => {
      const { account, clock } = sandbox;
      await enforce(sandbox);
      const [open, idle] = [
        await account.stack('shop/open', { type: 'network' }),
        await account.stack('shop/idle', { type: 'network' }),
      ];
      const at = clock.now();
      for (const [stack, flows] of [
        [open, 4],
        [idle, 2],
      ]) {
        await account.traffic(stack, 'NewFlowCount', 5, at);
        for (const zone of [undefined, 'eu-west-1a', 'eu-west-1b'])
          await account.traffic(stack, 'ActiveFlowCount', flows, at, zone);
      }
      expect(said(await sandbox.cleanup(2), 'leak-held')).toContain('3 long-lived flows');
      await expectKept(sandbox, open);
      await expectGone(sandbox, idle);
    });

    it('revokes nothing while a hidden interface uses the group', async () => {
      const { account, aws } = sandbox;
      await enforce(sandbox);
      const stack = await stuck(sandbox, 'shop/web');
      const nodes = await account.securityGroup({ 'aws:eks:cluster-name': 'prod' });
      await account.allow(nodes, stack.group, 'elbv2.k8s.aws/targetGroupBinding=shared', 8080);
      aws.interfaces.push({ id: 'eni-hidden', group: stack.group, description: 'a managed node', hidden: true });
      expect(said(await sandbox.cleanup(), 'deletion-blocked')).toContain('eni-hidden');
      expect(await account.sourcesOf(nodes)).toEqual([stack.group]);
    });

    it.each([
      'DescribeLoadBalancers',
      'DescribeTargetGroups',
      'DescribeTags',
      'DescribeSecurityGroups',
      'DescribeLoadBalancerAttributes',
    ])('does not take an empty 200 from %s for an empty list', async (failing) => {
      await enforce(sandbox);
      await stuck(sandbox, 'shop/web');
      sandbox.aws.intercept = ({ action }) => (action === failing ? { status: 200, body: '' } : undefined);
      expect(said(await sandbox.cleanup(), 'run-failed')).toContain('AWS sent a reply without');
      expect(sandbox.writes).toEqual([]);
    });

    it.each(['ThrottlingError', 'TransactionConflict'])('tries a transaction again after %s', async (Code) => {
      await enforce(sandbox);
      const stack = await stuck(sandbox, 'shop/web');
      const cancelled = { __type: 'TransactionCanceledException', CancellationReasons: [{ Code: 'None' }, { Code }] };
      let writes = 0;
      sandbox.aws.intercept = ({ action }) =>
        action === 'TransactWriteItems' && ++writes % 2 ? json(cancelled, 400) : undefined;
      expect((await sandbox.cleanup()).outcome).toBe('complete');
      await expectGone(sandbox, stack);
    });

    it('queues a run although KMS throttles SQS once', async () => {
      await sandbox.configure({ status: { repairAfter: '0s', classes: { edge: { addresses: 'edge.example.com' } } } });
      await sandbox.kube.ingress('shop/web', { className: 'edge' });
      const tried = new Set();
      sandbox.aws.intercept = (call) => {
        if (call.action !== 'SendMessageBatch' || tried.has(call.params.QueueUrl)) return undefined;
        tried.add(call.params.QueueUrl);
        return awsError(call, 'KmsThrottled');
      };
      await sandbox.tick();
      expect(await sandbox.kube.addressOf('shop/web')).toBe('edge.example.com');
    });
  });

  describe('of Kubernetes', () => {
    const labels = { 'ingress.k8s.aws/stack-namespace': 'shop', 'ingress.k8s.aws/stack-name': 'web' };
    const bind = ({ targets }) =>
      sandbox.kube.create('TargetGroupBinding', 'shop/web', { spec: { targetGroupARN: targets[0] } }, { labels });
    it('names a namespace that was removed by force, and finishes once it is back', async () => {
      const { kube } = sandbox;
      await enforce(sandbox);
      const stack = await stuck(sandbox, 'forced/web');
      const namespace = await kube.delete('Namespace', 'forced');
      await kube.server.admin('PUT', '/api/v1/namespaces/forced/finalize', { ...namespace, spec: { finalizers: [] } });
      const patchable = () => kube.server.admin('PATCH', `${kube.path('Ingress', 'forced/web')}?dryRun=All`, {});
      await until('the namespace to go', async () => !(await patchable()));
      const report = await sandbox.cleanup();
      await kube.create('Namespace', 'forced');
      expect(said(report, 'deletion-blocked', 'Ingress forced/web')).toContain(
        `kubectl --context ${CLUSTER_ARN} create namespace forced`,
      );
      await expectGone(sandbox, stack);
      expect([kindsIn(await sandbox.cleanup()), await finalizersOf('forced/web')]).toEqual([[], undefined]);
    });

    it('reports a mutating policy that refuses to let a binding be deleted', async () => {
      const { kube } = sandbox;
      await enforce(sandbox);
      const stack = await stuck(sandbox, 'shop/web');
      await bind(stack);
      kube.server.intercept = ({ method }) =>
        method === 'DELETE'
          ? json({ message: "policy 'frozen' with binding 'all' denied request: no" }, 403)
          : undefined;
      const report = await sandbox.cleanup(2);
      expect([report.outcome, said(report, 'webhook-refused', 'TargetGroupBinding shop/web')]).toEqual([
        'complete',
        expect.stringContaining('refuses its deletion'),
      ]);
      await expectGone(sandbox, stack);
      kube.server.intercept = undefined;
      expect([kindsIn(await sandbox.cleanup()), await kube.list('TargetGroupBinding')]).toEqual([[], []]);
    });

    it('asks again for a binding that it could not delete, without making the Ingress wait', async () => {
      const { kube } = sandbox;
      await enforce(sandbox, { orphanGrace: '1h' });
      await bind(await stuck(sandbox, 'shop/web'));
      kube.server.intercept = ({ method }) =>
        method === 'DELETE' ? { status: 429, body: 'Too many requests' } : undefined;
      expect(await sandbox.cleanup()).toMatchObject({ outcome: 'complete', findings: [{ kind: 'deletion-waiting' }] });
      expect([await finalizersOf('shop/web'), (await kube.list('TargetGroupBinding')).length]).toEqual([undefined, 1]);
      kube.server.intercept = undefined;
      expect([kindsIn(await sandbox.cleanup()), await kube.list('TargetGroupBinding')]).toEqual([[], []]);
      expect((await sandbox.journal()).map(({ event }) => event)).toEqual(['deleting', 'deleted']);
    });

    it('releases a member past a webhook that takes no dry run, and without the Events on the held one', async () => {
      const { kube, account } = sandbox;
      await enforce(sandbox);
      const stack = await account.stack('team', { members: ['a/live', 'a/held'] });
      for (const id of ['a/live', 'a/held', 'a/free']) await kube.ingress(id, memberOf('team'));
      for (const id of ['a/held', 'a/free']) await kube.delete('Ingress', id);
      kube.server.intercept = ({ url }) => {
        if (url.includes('/events?')) return DROP;
        return url.includes('dryRun')
          ? json({ message: 'admission webhook "old.example.com" does not support dry run' }, 400)
          : undefined;
      };
      const report = await expectOnlyOrphanGoes(sandbox, stack);
      expect([report.outcome, kindsIn(report), await finalizersOf('a/free')]).toEqual([
        'complete',
        ['deletion-held'],
        undefined,
      ]);
    });

    it('does not count a real patch as done, whatever its refusal says about dry runs', async () => {
      await enforce(sandbox);
      await stuck(sandbox, 'shop/web');
      const message = 'admission webhook "odd.example.com" denied the request: it does not support dry run';
      sandbox.kube.server.intercept = ({ method }) => (method === 'PATCH' ? json({ message }, 400) : undefined);
      expect(said(await sandbox.cleanup(), 'webhook-refused')).toContain('odd.example.com');
      expect((await sandbox.journal()).map(({ event }) => event)).toEqual(['deleting']);
    });

    it('suspects a webhook when only the finalizer patch gets no answer', async () => {
      await enforce(sandbox);
      await stuck(sandbox, 'shop/web');
      sandbox.kube.server.intercept = ({ method }) => (method === 'PATCH' ? DROP : undefined);
      expect(said(await sandbox.cleanup(), 'cluster-unreachable')).toContain('admission webhook that hangs');
      expect(await finalizersOf('shop/web')).toEqual([FINALIZER]);
    });

    it("repairs in one namespace although the whole cluster's Events cannot be listed", async () => {
      const { kube } = sandbox;
      await sandbox.configure({ status: { repairAfter: '0s', classes: { edge: { addresses: 'edge.example.com' } } } });
      await kube.ingress('first/web', { className: 'edge' });
      kube.server.intercept = ({ url }) => (url.startsWith('/api/v1/events') ? DROP : undefined);
      expect((await sandbox.status()).actions).toHaveLength(1);
    });

    it('finds the rejections of Ingresses in many namespaces', async () => {
      const { kube } = sandbox;
      await sandbox.configure({ status: { repairAfter: '0s', classes: { edge: { addresses: 'edge.example.com' } } } });
      for (let index = 10; index < 25; index++) await kube.ingress(`team${index}/web`, { className: 'edge' });
      for (const id of ['team10/web', 'team24/web']) await kube.event(id, 'Warning', 'Rejected', 'host is taken');
      const { actions, findings } = await sandbox.status();
      expect([actions.length, findings.filter(({ kind }) => kind === 'ingress-rejected').length]).toEqual([13, 2]);
    });

    it('keeps its diagnosis through a failed read of the Lease, and notes what it repairs meanwhile', async () => {
      const { kube } = sandbox;
      await sandbox.configure({
        status: { repairAfter: '0s', classes: { edge: { addresses: 'edge.example.com', lease: 'net/leader' } } },
      });
      await kube.lease('net/leader', 'pod-a');
      const withLease = async (readable) => {
        kube.server.intercept = ({ url }) =>
          !readable && url.includes('/leases/') ? { status: 500, body: 'etcd is busy' } : undefined;
        return kindsIn(await sandbox.status());
      };
      expect(await withLease(true)).toEqual([]);
      await kube.ingress('shop/web', { className: 'edge' });
      expect([await withLease(false), await withLease(true), await withLease(false)]).toEqual([
        ['read-failing'],
        ['stalled-leader'],
        ['read-failing', 'stalled-leader'],
      ]);
      expect(sandbox.published).toHaveLength(1);
      sandbox.advance(3);
      expect(await withLease(false)).toEqual(['read-failing', 'stalled-leader']);
    });
  });
});
