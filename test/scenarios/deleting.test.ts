import https from 'node:https';
import { expect, it } from 'vitest';
import { deleteApproval } from '../../lib/store/approvals.js';
import { awsError } from '../sandbox/aws-proxy.js';
import { json, serve } from '../sandbox/http.js';
import { freePort, listen, shut, until } from '../sandbox/processes.js';
import { CLUSTER_ARN } from '../sandbox/sandbox.js';
import { kindsIn, said, sandboxSuite } from '../sandbox/suite.js';
import {
  approveCandidate,
  enforce,
  expectGone,
  expectKept,
  expectOnlyOrphanGoes,
  FINALIZER,
  isElb,
  memberOf,
  stuck,
} from './helpers.js';

const LBC_RULE = 'elbv2.k8s.aws/targetGroupBinding=shared';

sandboxSuite('finishing deletions', (sandbox) => {
  const finalizersOf = (id) => sandbox.kube.finalizersOf('Ingress', id);

  it('only observes by default, and gives the controller stuckAfter', async () => {
    await sandbox.configure({});
    const stack = await stuck(sandbox, 'shop/web');
    const orphan = await sandbox.account.stack('shop/old');
    expect(kindsIn(await sandbox.cleanup())).toEqual(['leak']);
    sandbox.advance(30);
    const report = await sandbox.cleanup();
    expect(report.findings).toMatchObject([{ kind: 'deletion-stuck' }, { kind: 'leak', monthlyCost: 23.73 }]);
    expect(sandbox.writes).toEqual([]);
    await expectKept(sandbox, stack, orphan);
  });

  it('deletes the load balancer, then its target group, then its security group, even with no IngressClass', async () => {
    await enforce(sandbox);
    await sandbox.kube.delete('IngressClass', 'alb');
    const stack = await stuck(sandbox, 'shop/web');
    await sandbox.cleanup();
    await expectGone(sandbox, stack);
    expect(sandbox.writes.slice(0, 3)).toEqual(['DeleteLoadBalancer', 'DeleteTargetGroup', 'DeleteSecurityGroup']);
  });

  it('writes the journal, with a backup, before it deletes', async () => {
    await enforce(sandbox);
    const stack = await stuck(sandbox, 'shop/web');
    let journalled;
    sandbox.aws.intercept = async ({ action }) => {
      if (action === 'DeleteLoadBalancer') journalled = await sandbox.journal();
    };
    await sandbox.cleanup();
    expect(journalled).toMatchObject([
      { event: 'deleting', resources: stack.ids, decidedBy: expect.stringContaining('terminating') },
    ]);
    expect(journalled[0].backup.resources[0].listeners[0].Rules[0].Conditions[0].HostHeaderConfig.Values).toEqual([
      'web.example.com',
    ]);
    expect((await sandbox.journal()).map(({ event }) => event)).toEqual(['deleting', 'deleted']);
  });

  it('leaves Events for kubectl describe', async () => {
    await enforce(sandbox);
    await stuck(sandbox, 'shop/web');
    await sandbox.cleanup();
    expect((await sandbox.kube.list('Event')).map(({ reason }) => reason)).toEqual(
      expect.arrayContaining(['ResourceDeleted', 'FinalizerRemoved']),
    );
  });

  it("removes only the controller's finalizer, and names the one that is left", async () => {
    await enforce(sandbox);
    await stuck(sandbox, 'shop/web', { finalizers: ['example.com/backup', FINALIZER] });
    expect(said(await sandbox.cleanup(2), 'foreign-finalizer')).toContain('example.com/backup');
    expect(await finalizersOf('shop/web')).toEqual(['example.com/backup']);
  });

  it('keeps the finalizer through three DependencyViolations, and counts a group that is already gone as deleted', async () => {
    await enforce(sandbox);
    const stack = await stuck(sandbox, 'shop/web');
    sandbox.aws.intercept = (call) =>
      call.action === 'DeleteSecurityGroup' ? awsError(call, 'DependencyViolation') : undefined;
    for (let run = 0; run < 3; run++) {
      expect(await sandbox.cleanup()).toMatchObject({ outcome: 'complete', findings: [{ kind: 'deletion-waiting' }] });
      expect(await finalizersOf('shop/web')).toEqual([FINALIZER]);
    }
    sandbox.aws.intercept = async ({ action }) =>
      void (
        action === 'DeleteSecurityGroup' && (await sandbox.account.ec2.deleteSecurityGroup({ GroupId: stack.group }))
      );
    expect(await sandbox.cleanup()).toMatchObject({ outcome: 'complete', findings: [] });
    expect(await finalizersOf('shop/web')).toBeUndefined();
  });

  it('waits for lingering interfaces without an error, names them when that lasts, and revokes nothing meanwhile', async () => {
    await enforce(sandbox);
    const stack = await stuck(sandbox, 'shop/web');
    const nodes = await sandbox.account.securityGroup({ 'aws:eks:cluster-name': 'prod' });
    await sandbox.account.allow(nodes, stack.group, LBC_RULE, 8080);
    sandbox.aws.lingering = true;
    expect(await sandbox.cleanup(2)).toMatchObject({
      outcome: 'complete',
      raised: [],
      findings: [{ kind: 'deletion-waiting' }],
    });
    sandbox.advance(45);
    expect(said(await sandbox.cleanup(), 'deletion-blocked')).toMatch(/eni-\w+ \("ELB app\/k8s-Shop/);
    expect(await sandbox.account.sourcesOf(nodes)).toEqual([stack.group]);
    sandbox.aws.interfaces = [];
    expect(kindsIn(await sandbox.cleanup())).toEqual([]);
    await expectGone(sandbox, stack);
  });

  it("revokes the controller's one rule, and stops at a hand-written one", async () => {
    const { account } = sandbox;
    await enforce(sandbox);
    const [free, pinned] = [await stuck(sandbox, 'shop/web'), await stuck(sandbox, 'shop/api')];
    const [nodes, database] = [
      await account.securityGroup({ 'kubernetes.io/cluster/prod': 'owned' }),
      await account.securityGroup({}, 'orders-db'),
    ];
    await account.allow(nodes, free.group, LBC_RULE, 8080);
    await account.allow(nodes, pinned.group, LBC_RULE, 8081);
    await account.allow(database, pinned.group, 'added by hand', 5432);
    const report = await expectOnlyOrphanGoes(sandbox, { ids: [pinned.group] });
    await expectGone(sandbox, free);
    expect([await account.sourcesOf(nodes), await account.sourcesOf(database)]).toEqual([
      [pinned.group],
      [pinned.group],
    ]);
    expect(said(report, 'deletion-blocked')).toMatch(/tcp 5432.*added by hand.*orders-db/);
    expect(await finalizersOf('shop/api')).toEqual([FINALIZER]);
  });

  it.each(['has no pods', 'denies'])('cleans AWS and names a webhook that %s, with one patch a run', async (how) => {
    const { kube } = sandbox;
    await enforce(sandbox);
    const stack = await stuck(sandbox, 'shop/web');
    const deny = ({ body }) =>
      json({
        ...JSON.parse(body),
        response: {
          uid: JSON.parse(body).request.uid,
          allowed: false,
          status: { code: 403, message: 'IngressClass alb not found' },
        },
      });
    const denier = https.createServer(kube.server.tls, serve(deny));
    const port = await listen(denier);
    const clientConfig = {
      url: `https://127.0.0.1:${how === 'denies' ? port : await freePort()}`,
      caBundle: btoa(kube.server.certificate),
    };
    const rules = [
      { apiGroups: ['networking.k8s.io'], apiVersions: ['v1'], operations: ['UPDATE'], resources: ['ingresses'] },
    ];
    await kube.create('ValidatingWebhookConfiguration', 'lbc', {
      webhooks: [
        { name: 'vingress.elbv2.k8s.aws', clientConfig, rules, sideEffects: 'None', admissionReviewVersions: ['v1'] },
      ],
    });
    const refused = () =>
      kube.server.admin('PATCH', `${kube.path('Ingress', 'shop/web')}?dryRun=All`, {}).then(
        () => false,
        () => true,
      );
    await until('the webhook', refused);

    expect((await sandbox.cli('plan', '--json')).json.clusters[0].findings[0].kind).toBe('webhook-refused');
    kube.server.calls = [];
    const report = await sandbox.cleanup(2);
    shut(denier);
    await expectGone(sandbox, stack);
    expect(report.outcome).toBe('complete');
    expect(said(report, 'webhook-refused')).toMatch(
      how === 'denies' ? /vingress.elbv2[\s\S]*Restore/ : /vingress.elbv2[\s\S]*pods back/,
    );
    expect(sandbox.writes.filter((write) => write.startsWith('PATCH'))).toHaveLength(2);

    await kube.delete('ValidatingWebhookConfiguration', 'lbc');
    await until('the webhook to go', async () => !(await refused()));
    await sandbox.cleanup();
    expect(await finalizersOf('shop/web')).toBeUndefined();
  });

  it('releases the members of a live group of which nothing is left, and others only on approval', async () => {
    const { kube, account } = sandbox;
    await enforce(sandbox);
    const stack = await account.stack('team', { members: ['a/web-api', 'b/old'] });
    for (const id of ['a/web-api', 'a/web', 'b/old'])
      await kube.ingress(id, { ...memberOf('team'), publishes: stack.dnsName });
    for (const id of ['c/leaver', 'c/sibling']) await kube.ingress(id, memberOf('never-built'));
    await kube.event('a/web-api', 'Warning', 'FailedBuildModel', 'no certificate found for host web-api.example.com');
    const sibling = await kube.get('Ingress', 'c/sibling');
    for (const id of ['a/web', 'b/old', 'c/leaver']) await kube.delete('Ingress', id);

    const report = await expectOnlyOrphanGoes(sandbox, stack);
    expect([
      await finalizersOf('a/web'),
      await finalizersOf('c/leaver'),
      await kube.get('Ingress', 'c/sibling'),
    ]).toEqual([undefined, undefined, sibling]);
    expect(said(report, 'deletion-held', 'ingress:team#b/old')).toMatch(
      /rule for old.example.com[\s\S]*the controller says: no certificate/,
    );
    await approveCandidate(sandbox, 'ingress:team#b/old');
    await sandbox.cleanup();
    expect(await finalizersOf('b/old')).toBeUndefined();
    await expectKept(sandbox, stack);
  });

  it('frees an Ingress that was deleted while it moved to a live group, whose name it publishes', async () => {
    const { kube, account, aws } = sandbox;
    await enforce(sandbox);
    const [own, group] = [await account.stack('shop/web'), await account.stack('team', { members: ['a/live'] })];
    await kube.ingress('a/live', memberOf('team'));
    await kube.ingress('shop/web', {
      ...memberOf('team'),
      finalizers: [FINALIZER, 'group.ingress.k8s.aws/team'],
      publishes: group.dnsName,
    });
    await kube.delete('Ingress', 'shop/web');
    aws.lingering = true;
    await sandbox.cleanup();
    aws.interfaces = [];
    expect([kindsIn(await sandbox.cleanup(2)), await finalizersOf('shop/web')]).toEqual([[], undefined]);
    await expectGone(sandbox, own);
    await expectKept(sandbox, group);
  });

  it.each(['live', 'terminating'])(
    'leaves a %s binding whose target group is newer than the inventory',
    async (state) => {
      const { kube, account } = sandbox;
      await enforce(sandbox);
      const stack = await stuck(sandbox, 'shop/web');
      const labels = { 'ingress.k8s.aws/stack-namespace': 'shop', 'ingress.k8s.aws/stack-name': 'web' };
      const finalizers = ['elbv2.k8s.aws/resources'];
      // A live one appears before the deletion, and a terminating one before the finalizers go.
      const itIsTime = async () =>
        state === 'live' ? (await sandbox.journal()).length > 0 : (await account.left(stack)).length === 0;
      kube.server.intercept = async ({ url }) => {
        if (!url.includes('/targetgroupbindings?') || !(await itIsTime())) return;
        kube.server.intercept = undefined;
        const spec = { targetGroupARN: await account.targetGroup() };
        await kube.create('TargetGroupBinding', 'shop/new', { spec }, { labels, finalizers });
        if (state === 'terminating') await kube.delete('TargetGroupBinding', 'shop/new');
      };
      await sandbox.cleanup();
      await expectGone(sandbox, stack);
      expect(sandbox.writes.filter((write) => write.includes('targetgroupbindings'))).toEqual([]);
      expect(await kube.finalizersOf('TargetGroupBinding', 'shop/new')).toEqual(finalizers);
    },
  );

  it('does not trip the breaker for a stack that its controller deletes between the two reads', async () => {
    const { kube, account } = sandbox;
    await enforce(sandbox, { maxOrphans: 1 });
    const orphan = await account.stack('shop/old');
    const passing = await account.securityGroup({
      'elbv2.k8s.aws/cluster': 'prod',
      'ingress.k8s.aws/stack': 'shop/web',
    });
    // The second list is the exact snapshot's, which has read AWS by then.
    let lists = 0;
    kube.server.intercept = async ({ url }) => {
      if (url.includes('/ingresses') && ++lists === 2) await account.ec2.deleteSecurityGroup({ GroupId: passing });
    };
    expect(kindsIn(await sandbox.cleanup())).not.toContain('breaker');
    expect(lists).toBe(2);
    await sandbox.cleanup();
    await expectGone(sandbox, orphan);
  });

  it('holds the finalizer while the stack tag or the published name exists elsewhere', async () => {
    const { kube, account } = sandbox;
    await enforce(sandbox);
    const [otherTag, untagged] = [
      await account.stack('shop/web', { clusterTag: 'production' }),
      await account.balancer({ team: 'shop' }),
    ];
    await kube.ingress('shop/web', { finalizers: [FINALIZER] });
    await kube.ingress('shop/api', { finalizers: [FINALIZER], publishes: untagged.dnsName });
    for (const id of ['shop/web', 'shop/api']) await kube.delete('Ingress', id);
    const report = await expectOnlyOrphanGoes(sandbox, otherTag, untagged);
    expect(said(report, 'deletion-blocked', 'ingress:shop/web')).toContain('is clusterTag right?');
    expect(said(report, 'deletion-blocked', 'ingress:shop/api')).toContain('still has the DNS name');
    expect([await finalizersOf('shop/web'), await finalizersOf('shop/api')]).toEqual([[FINALIZER], [FINALIZER]]);
  });

  it('does not take the tagging API for proof that a stack is gone', async () => {
    await enforce(sandbox);
    sandbox.aws.frozenIndex = true;
    const stack = await sandbox.account.stack('shop/web', { bare: true });
    await sandbox.kube.ingress('shop/web', { finalizers: [FINALIZER] });
    await sandbox.kube.delete('Ingress', 'shop/web');
    await sandbox.cleanup();
    await expectGone(sandbox, stack);
  });

  it('cancels when an owner appears just before the delete, or while a deletion waits', async () => {
    await enforce(sandbox);
    const [early, late] = [await sandbox.account.stack('shop/early'), await sandbox.account.stack('shop/late')];
    sandbox.aws.lingering = true;
    sandbox.aws.intercept = async ({ params }) => {
      if (/journal#.*shop\/early/.test(JSON.stringify(params)) && !(await sandbox.kube.get('Ingress', 'shop/early')))
        await sandbox.kube.ingress('shop/early', { className: 'alb' });
    };
    await sandbox.cleanup(2);
    await sandbox.kube.ingress('shop/late', { className: 'alb' });
    sandbox.aws.interfaces = [];
    await sandbox.cleanup();
    await expectKept(sandbox, early, { ids: [late.group] });
    expect(
      (await sandbox.journal()).filter(({ event }) => event === 'cancelled').map(({ subject }) => subject.name),
    ).toEqual(['ingress:shop/early', 'ingress:shop/late']);
  });

  it.each([410, 429, 403])('deletes and releases nothing when page two of the Ingresses answers %i', async (status) => {
    await enforce(sandbox);
    const orphan = await sandbox.account.stack('plain/orphan');
    await sandbox.cleanup();
    const stack = await stuck(sandbox, 'shop/web');
    await sandbox.kube.ingress('shop/zoo');
    sandbox.kube.server.intercept = ({ url }, forward) => {
      if (!url.includes('/ingresses?')) return undefined;
      return url.includes('continue=')
        ? { status, headers: { 'retry-after': '1' }, body: 'no' }
        : forward(url.replace(/limit=\d+/, 'limit=1'));
    };
    expect((await sandbox.cleanup()).outcome).toBe('failed');
    expect(sandbox.writes).toEqual([]);
    sandbox.kube.server.intercept = ({ url }, forward) => forward(url.replace(/limit=\d+/, 'limit=1'));
    await sandbox.cleanup();
    await expectGone(sandbox, stack, orphan);
  });

  it('goes on when an ARN vanishes inside a batch of tags', async () => {
    await enforce(sandbox);
    const stack = await stuck(sandbox, 'shop/web');
    const vanishing = await sandbox.account.targetGroup({ team: 'other' });
    sandbox.aws.intercept = async ({ action }) => {
      if (action === 'DescribeTags' && !sandbox.aws.deleted.has(vanishing))
        await sandbox.account.elb.deleteTargetGroup({ TargetGroupArn: vanishing });
    };
    expect((await sandbox.cleanup()).outcome).toBe('complete');
    await expectGone(sandbox, stack);
  });

  it('keeps to three ELB calls a second, retries after throttling included', async () => {
    await enforce(sandbox);
    const stacks = [await stuck(sandbox, 'shop/a'), await stuck(sandbox, 'shop/b')];
    const times = [];
    sandbox.aws.intercept = async (call) => {
      if (!isElb(call)) return undefined;
      times.push(sandbox.clock.now());

      return times.length % 12 === 1 ? awsError(call, 'Throttling') : undefined;
    };
    expect((await sandbox.cleanup()).outcome).toBe('complete');
    await expectGone(sandbox, ...stacks);
    // The first call's time in transit is allowed for.
    for (const [index, at] of times.entries()) expect(index + 1).toBeLessThanOrEqual(12 + (3 * (at - times[0])) / 1000);
  });

  it('finishes the other stacks when one fails, a policy denies a patch, or a binding may not be deleted', async () => {
    const { kube, aws } = sandbox;
    await enforce(sandbox);
    const [failing, denied, bound] = [
      await stuck(sandbox, 'shop/a'),
      await stuck(sandbox, 'shop/b'),
      await stuck(sandbox, 'shop/c'),
    ];
    const labels = { 'ingress.k8s.aws/stack-namespace': 'shop', 'ingress.k8s.aws/stack-name': 'c' };
    await kube.create('TargetGroupBinding', 'shop/c', { spec: { targetGroupARN: bound.targets[0] } }, { labels });
    aws.intercept = (call) =>
      call.params.LoadBalancerArn === failing.arn ? awsError(call, 'SandboxFault') : undefined;
    kube.server.intercept = ({ method, url }) => {
      if (method === 'DELETE') return json({ message: 'forbidden' }, 403);
      return url.includes('/ingresses/b?')
        ? json({ message: "ValidatingAdmissionPolicy 'frozen' with binding 'all' denied request" }, 403)
        : undefined;
    };
    const report = await sandbox.cleanup(2);
    await expectGone(sandbox, denied, bound);
    expect([report.outcome, await finalizersOf('shop/a'), await finalizersOf('shop/c')]).toEqual([
      'failed',
      [FINALIZER],
      undefined,
    ]);
    expect(said(report, 'webhook-refused')).toContain('frozen');
  });

  it.each(['a load balancer', 'only a security group'])(
    'keeps %s whose approval is withdrawn during the run',
    async (what) => {
      const { account, aws, table } = sandbox;
      await sandbox.configure({});
      const tags = { 'elbv2.k8s.aws/cluster': 'prod', 'ingress.k8s.aws/stack': 'shop/web' };
      const stack =
        what === 'a load balancer' ? await account.stack('shop/web') : { ids: [await account.securityGroup(tags)] };
      await approveCandidate(sandbox, 'ingress:shop/web');
      aws.intercept = async ({ params }) => {
        if (JSON.stringify(params).includes('journal#'))
          await table.write([deleteApproval(CLUSTER_ARN, 'ingress:shop/web')]);
      };
      await sandbox.cleanup();
      await expectKept(sandbox, stack);
    },
  );

  it('journals the end of a deletion although that write fails once', async () => {
    const { aws } = sandbox;
    await enforce(sandbox);
    await stuck(sandbox, 'shop/web');
    aws.intercept = (call) => {
      if (!JSON.stringify(call.params).includes('\\"deleted\\"')) return undefined;
      aws.intercept = undefined;
      return awsError(call, 'SandboxFault');
    };
    expect((await sandbox.cleanup()).outcome).toBe('failed');
    expect((await sandbox.journal()).map(({ event }) => event)).toEqual(['deleting', 'deleted']);
  });

  it('says so when an Ingress changes just before its finalizer is removed', async () => {
    await enforce(sandbox);
    await stuck(sandbox, 'shop/web');
    sandbox.kube.server.intercept = ({ method }) =>
      method === 'PATCH' ? { status: 409, body: 'modified' } : undefined;
    expect(said(await sandbox.cleanup(), 'deletion-waiting', 'Ingress shop/web')).toContain('the object changed');
  });

  it('stops cleanly at its deadline and resumes', async () => {
    await enforce(sandbox);
    const stacks = [await stuck(sandbox, 'shop/a'), await stuck(sandbox, 'shop/b')];
    sandbox.aws.intercept = ({ action }) => void (action === 'DeleteLoadBalancer' && sandbox.advance(3.6));
    expect(await sandbox.cleanup()).toMatchObject({ outcome: 'partial', unsaved: undefined, raised: [] });
    expect(sandbox.writes).toEqual(['DeleteLoadBalancer']);
    sandbox.aws.intercept = undefined;
    expect(kindsIn(await sandbox.cleanup())).toEqual([]);
    await expectGone(sandbox, ...stacks);
  });
});
