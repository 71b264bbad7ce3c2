import { expect, it } from 'vitest';
import { awsError } from '../sandbox/aws-proxy.js';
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

const CLOUD_FINALIZER = 'service.kubernetes.io/load-balancer-cleanup';
const NLB = { 'service.beta.kubernetes.io/aws-load-balancer-type': 'nlb' };
const BACKEND = { 'elbv2.k8s.aws/cluster': 'prod', 'elbv2.k8s.aws/resource': 'backend-sg' };

sandboxSuite('owners', (sandbox) => {
  const v1 = (name) => {
    const tags = { 'kubernetes.io/namespace': 'shop', 'kubernetes.io/ingress-name': name };
    const owned = { ...tags, 'kubernetes.io/cluster/prod': 'owned' };
    return sandbox.account.balancer(owned, {
      groupTags: { ...tags, 'kubernetes.io/cluster-name': 'prod' },
      targetTags: { ...owned, 'kubernetes.io/service-name': name },
    });
  };

  it("keeps each kind of the controller's stacks while its owner lives, at next to no ELB call, and removes it afterwards", async () => {
    const { kube, account } = sandbox;
    await enforce(sandbox);
    await kube.create('IngressClassParams', 'shared', { spec: { group: { name: 'by-params' } } });
    await kube.ingressClass('shared', 'ingress.k8s.aws/alb', 'shared');
    const owners = [
      ['Ingress', 'shop/web', await kube.ingress('shop/web', { className: 'alb', finalizers: [FINALIZER] })],
      ['Ingress', 'a/one', await kube.ingress('a/one', memberOf('team'))],
      [
        'Ingress',
        'b/two',
        await kube.ingress('b/two', { className: 'shared', finalizers: ['group.ingress.k8s.aws/by-params'] }),
      ],
      [
        'Ingress',
        'shop/legacy',
        await kube.ingress('shop/legacy', { annotations: { 'kubernetes.io/ingress.class': 'alb' } }),
      ],
      [
        'Service',
        'shop/db',
        await kube.service('shop/db', { spec: { type: 'ClusterIP' }, finalizers: ['service.k8s.aws/resources'] }),
      ],
      ['Gateway', 'shop/l7', await kube.create('Gateway', 'shop/l7', {}, { finalizers: ['gateway.k8s.aws/alb'] })],
      ['Gateway', 'shop/l4', await kube.create('Gateway', 'shop/l4', {}, { finalizers: ['gateway.k8s.aws/nlb'] })],
    ];
    const stacks = [
      await account.stack('shop/web'),
      await account.stack('shop/web', { type: 'network', bare: true, targetType: 'alb' }),
      await account.stack('team', { members: ['a/one'] }),
      await account.stack('by-params', { members: ['b/two'] }),
      await v1('legacy'),
      await account.stack('shop/db', { prefix: 'service.k8s.aws', type: 'network' }),
      await account.stack('shop/l7', { prefix: 'gateway.k8s.aws.alb' }),
      await account.stack('shop/l4', { prefix: 'gateway.k8s.aws.nlb', type: 'network' }),
    ];
    await account.elb.registerTargets({
      TargetGroupArn: stacks[1].targets[0],
      Targets: [{ Id: stacks[0].arn, Port: 80 }],
    });
    // The first run of each hour reads ELB's three lists.
    await sandbox.cleanup(2);
    expect(sandbox.aws.calls.filter(isElb)).toHaveLength(3);
    expect(kindsIn(await expectOnlyOrphanGoes(sandbox, ...stacks))).toEqual([]);

    for (const [kind, id] of owners) await kube.delete(kind, id);
    await sandbox.cleanup(2);
    await expectGone(sandbox, ...stacks);
    for (const [kind, id] of owners) expect(await kube.get(kind, id)).toBeUndefined();
    const deleted = sandbox.aws.calls
      .filter(({ action }) => action.startsWith('Delete'))
      .map(({ params }) => params.LoadBalancerArn ?? params.TargetGroupArn);
    expect(deleted.indexOf(stacks[1].targets[0])).toBeLessThan(deleted.indexOf(stacks[0].arn));
  });

  it('touches nothing that is not ours in every respect', async () => {
    const { account } = sandbox;
    await enforce(sandbox);
    const report = await expectOnlyOrphanGoes(
      sandbox,
      await account.stack('shop/web', { clusterTag: 'prod-2' }),
      await (await sandbox.openAccount()).stack('shop/web', { name: 'in-another-vpc' }),
      await account.balancer({ 'elbv2.k8s.aws/cluster': 'prod', 'kubernetes.io/cluster/prod': 'owned' }),
      await account.balancer({ 'kubernetes.io/cluster/prod': 'shared', 'kubernetes.io/service-name': 'shop/db' }),
      await account.balancer({ 'eks:eks-cluster-name': 'prod', 'ingress.eks.amazonaws.com/stack': 'shop/auto' }),
      {
        ids: [
          await account.securityGroup(BACKEND),
          await account.securityGroup({ 'kubernetes.io/cluster/prod': 'owned' }),
        ],
      },
    );
    expect(report.findings).toMatchObject([
      { kind: 'unused', object: 'backend:shared' },
      { kind: 'leak', object: 'auto-mode:shop/auto' },
    ]);
  });

  it('treats Gateway stacks as unknown when the Gateway API is not installed', async () => {
    await enforce(sandbox);
    sandbox.kube.server.intercept = ({ url }) => (url.includes('/gateways') ? { status: 404, body: 'no' } : undefined);
    const report = await expectOnlyOrphanGoes(
      sandbox,
      await sandbox.account.stack('shop/l7', { prefix: 'gateway.k8s.aws.alb' }),
    );
    expect(said(report, 'owner-unknown')).toContain('Gateway API');
  });

  it('keeps a group whose only member has it from IngressClassParams that are missing', async () => {
    const { kube } = sandbox;
    await enforce(sandbox);
    await kube.ingressClass('shared', 'ingress.k8s.aws/alb', 'shared');
    await kube.ingress('shop/web', { className: 'shared' });
    expect(said(await expectOnlyOrphanGoes(sandbox, await sandbox.account.stack('team')), 'owner-unknown')).toContain(
      'Ingress shop/web may be a member',
    );
  });

  it('keeps a group whose member was restored without its IngressClass, but no group of others', async () => {
    const { kube, account } = sandbox;
    await enforce(sandbox);
    await kube.ingress('shop/web', { className: 'uninstalled' });
    const [own, other] = [
      await account.stack('team', { members: ['shop/web'] }),
      await account.stack('rest', { members: ['shop/web-api'] }),
    ];
    expect(said(await expectOnlyOrphanGoes(sandbox, own), 'owner-unknown')).toContain(
      'IngressClass uninstalled does not exist',
    );
    await expectGone(sandbox, other);
  });

  it("finishes the cloud provider's deletions, with their groups and node rules", async () => {
    const { kube, account } = sandbox;
    await enforce(sandbox);
    const uidOf = async (id, annotations) =>
      (await kube.service(id, { annotations, finalizers: [CLOUD_FINALIZER] })).metadata.uid;
    const classic = await account.cloudProvider('shop/old', await uidOf('shop/old'), 'classic');
    const nlb = await account.cloudProvider('shop/new', await uidOf('shop/new', NLB), 'nlb');
    const nodes = await account.securityGroup({ 'kubernetes.io/cluster/prod': 'owned' });
    await account.allow(nodes, classic.group);
    await account.allow(nodes, '10.0.0.0/24', `kubernetes.io/rule/nlb/health=${nlb.name}`, 30080);
    // Neither the Service nor its target group uses that port.
    expect(kindsIn(await expectOnlyOrphanGoes(sandbox, classic, nlb))).toEqual(['rule-left-behind']);

    for (const id of ['shop/old', 'shop/new']) await kube.delete('Service', id);
    const report = await sandbox.cleanup(2);
    await expectGone(sandbox, classic, nlb);
    expect([await kube.get('Service', 'shop/old'), await kube.get('Service', 'shop/new')]).toEqual([
      undefined,
      undefined,
    ]);
    expect([await account.sourcesOf(nodes), kindsIn(report)]).toEqual([[], []]);
  });

  it('reports the old load balancers of a switched and of a restored Service as superseded', async () => {
    const { kube, account } = sandbox;
    await enforce(sandbox);
    const { uid } = (await kube.service('shop/switched', { annotations: NLB, finalizers: [CLOUD_FINALIZER] })).metadata;
    await kube.service('shop/restored', { finalizers: [CLOUD_FINALIZER] });
    const [old, current] = [
      await account.cloudProvider('shop/switched', uid, 'classic'),
      await account.cloudProvider('shop/switched', uid, 'nlb'),
    ];
    const beforeRestore = await account.cloudProvider('shop/restored', crypto.randomUUID(), 'classic');
    expect(kindsIn(await expectOnlyOrphanGoes(sandbox, old, current, beforeRestore))).toEqual([
      'superseded',
      'superseded',
    ]);
    await approveCandidate(sandbox, `cloud-provider:shop/switched@classic-${old.name}`);
    await sandbox.cleanup();
    await expectGone(sandbox, old);
    await expectKept(sandbox, current, beforeRestore);
  });

  it('reports who still refers to a stack, and never writes to an ignored owner', async () => {
    const { kube, account } = sandbox;
    await enforce(sandbox);
    const [published, named, moved] = [
      await stuck(sandbox, 'shop/web'),
      await account.stack('team'),
      await account.stack('shop/moved'),
    ];
    const ignored = await stuck(sandbox, 'shop/ignored', { annotations: { 'ingress-warden/ignore': 'true' } });
    await kube.ingress('edge/front', { className: 'nginx', publishes: published.dnsName });
    await kube.ingress('edge/member', { ...memberOf('team'), className: 'nginx', finalizers: [] });
    await kube.ingress('shop/moved', memberOf('elsewhere'));
    const report = await expectOnlyOrphanGoes(sandbox, published, named, moved, ignored);
    expect(said(report, 'still-claimed', 'ingress:shop/web')).toContain(
      'Ingress edge/front publishes or points at its DNS name',
    );
    expect(said(report, 'still-claimed', 'ingress:team')).toContain('Ingress edge/member names its group');
    expect(kindsIn(report)).toEqual(['still-claimed', 'still-claimed', 'superseded']);
  });

  it('takes generated TargetGroupBindings with their stack, and releases one whose target group is gone', async () => {
    const { kube, account } = sandbox;
    await enforce(sandbox);
    const stack = await stuck(sandbox, 'shop/web');
    const bind = (id, targetGroupARN, labels) =>
      kube.create(
        'TargetGroupBinding',
        id,
        { spec: { targetGroupARN } },
        { labels, finalizers: ['elbv2.k8s.aws/resources'] },
      );
    const [gone, existing] = [await account.targetGroup(), await account.targetGroup()];
    await account.elb.deleteTargetGroup({ TargetGroupArn: gone });
    await bind('shop/generated', stack.targets[0], {
      'ingress.k8s.aws/stack-namespace': 'shop',
      'ingress.k8s.aws/stack-name': 'web',
    });
    const terminating = {
      'shop/dangling': gone,
      'shop/draining': existing,
      'shop/other-account': gone.replace('123456789012', '999999999999'),
    };
    for (const [id, arn] of Object.entries(terminating))
      await bind(id, arn).then(() => kube.delete('TargetGroupBinding', id));
    await sandbox.cleanup();
    await expectGone(sandbox, stack);
    expect((await kube.list('TargetGroupBinding')).map(({ metadata }) => metadata.name)).toEqual([
      'draining',
      'other-account',
    ]);
  });

  it('only observes while another cluster in the VPC has the same tag', async () => {
    await enforce(sandbox);
    sandbox.addAlias('green');
    await sandbox.configure({ clusterTag: 'prod' }, 'green');
    const orphan = await sandbox.account.stack('shop/web');
    const report = await sandbox.cleanup(2);
    expect([kindsIn(report), said(report, 'leak')]).toEqual([
      ['leak', 'shared-cluster-tag'],
      expect.stringContaining('a cluster tag of its own'),
    ]);
    await expectKept(sandbox, orphan);
    sandbox.aws.clusters.delete('green');
    await sandbox.cleanup();
    await expectGone(sandbox, orphan);
  });

  it.each(['opted in', 'not opted in', 'access denied', 'a wrong region', 'never seen', 'over a week ago'])(
    'sweeps a destroyed cluster only when it is sure: %s',
    async (how) => {
      const { kube, account, aws } = sandbox;
      const cleanup = {
        mode: 'enforce',
        orphanGrace: '0s',
        maxOrphans: 0,
        afterClusterDeletion: how !== 'not opted in',
      };
      await sandbox.configure({ cleanup });
      await kube.ingress('shop/web', { className: 'alb', finalizers: [FINALIZER] });
      const stack = await account.stack('shop/web');
      const backend = await account.securityGroup(BACKEND);
      if (how !== 'never seen') await sandbox.cleanup();

      if (how === 'a wrong region') await sandbox.configure({ cleanup, region: 'us-east-2' });
      else if (how === 'access denied')
        aws.intercept = (call) => (call.service === 'eks' ? awsError(call, 'AccessDeniedException', 403) : undefined);
      else aws.clusters.clear();
      if (how === 'opted in' || how === 'over a week ago') await sandbox.unconfigure();
      if (how === 'over a week ago') sandbox.advance(7 * 24 * 60);
      const report = (await sandbox.job()) && (await sandbox.cleanup(4));

      if (how === 'opted in') {
        await expectGone(sandbox, stack, { ids: [backend] });
        expect(aws.calls.findLast(({ action }) => action.startsWith('Delete')).params.GroupId).toBe(backend);
      } else {
        await expectKept(sandbox, stack, { ids: [backend] });
        expect(report && kindsIn(report)[0]).toBe(
          {
            'access denied': 'aws-denied',
            'over a week ago': undefined,
            'not opted in': 'cluster-not-found',
            'a wrong region': 'cluster-not-found',
            'never seen': 'cluster-not-found',
          }[how],
        );
      }
    },
  );
});
