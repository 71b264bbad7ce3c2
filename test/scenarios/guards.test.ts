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
  stuck,
} from './helpers.js';

const ID = 'ingress:shop/web';
const web = ({ account }) => account.stack('shop/web');
const then = async (stack, change) => change(stack).then(() => stack);
const nlb = ({ account }, id) => account.stack(id, { type: 'network' });

/** For each guard: whether an approval overrides it, and how to make a stack that it alone holds. */
const GUARDS = {
  'deletion-protection': [false, async (s, id) => then(await nlb(s, id), (stack) => s.account.protect(stack))],
  'protection-annotation': [
    false,
    (s, id) =>
      stuck(s, id, {
        annotations: {
          'alb.ingress.kubernetes.io/load-balancer-attributes':
            'idle_timeout.timeout_seconds=60, deletion_protection.enabled=true',
        },
      }),
  ],
  'keep-tag': [
    false,
    async (s, id) =>
      then(await s.account.stack(id), ({ targets }) =>
        s.account.elb.addTags({ ResourceArns: targets, Tags: [{ Key: 'ingress-warden/keep', Value: 'false' }] }),
      ),
  ],
  cloudformation: [false, (s, id) => s.account.stack(id, { tags: { 'aws:cloudformation:stack-name': 'edge' } })],
  'hand-written-binding': [
    false,
    async (s, id) =>
      then(await s.account.stack(id), ({ targets }) =>
        s.kube.create('TargetGroupBinding', 'other/by-hand', { spec: { targetGroupARN: targets[0] } }),
      ),
  ],
  'foreign-listener': [
    false,
    async (s, id) =>
      then(await s.account.stack(id), async ({ arn }) => {
        const front = await s.account.balancer({ team: 'edge' }, { type: 'network', targetType: 'alb' });
        await s.account.elb.registerTargets({ TargetGroupArn: front.targets[0], Targets: [{ Id: arn, Port: 80 }] });
      }),
  ],
  'endpoint-service': [
    false,
    async (s, id) =>
      then(await nlb(s, id), ({ arn }) =>
        s.account.ec2.createVpcEndpointServiceConfiguration({ NetworkLoadBalancerArns: [arn] }),
      ),
  ],
  traffic: [
    true,
    async (s, id) =>
      then(await s.account.stack(id), (stack) =>
        s.account.traffic(stack, 'HTTP_Redirect_Count', 101, s.clock.now() - 20 * 3_600_000),
      ),
  ],
  'long-lived-flows': [
    true,
    async (s, id) => then(await nlb(s, id), (stack) => s.account.traffic(stack, 'ActiveFlowCount', 3, s.clock.now())),
  ],
  'unreadable-traffic': [
    true,
    async (s, id) =>
      then(await s.account.stack(id), async ({ arn }) => {
        s.aws.intercept = (call) =>
          JSON.stringify(call.params).includes(arn.split('/').at(-1)) && call.action === 'GetMetricData'
            ? awsError(call, 'AccessDenied', 403)
            : undefined;
      }),
  ],
  // A second cluster has bound the target group by hand. Only its targets show that.
  'healthy-targets': [
    true,
    async (s, id) =>
      then(await s.account.stack(id), ({ targets }) =>
        s.account.elb.registerTargets({ TargetGroupArn: targets[0], Targets: [{ Id: '10.0.0.7', Port: 80 }] }),
      ),
  ],
  // Other tooling copied the controller's tags.
  'foreign-target-group': [true, async (s, id) => s.account.stack(id, { forwardTo: await s.account.targetGroup() })],
};

sandboxSuite('guards, clocks and approvals', (sandbox) => {
  it.each([
    ['overrides', true],
    ['does not override', false],
  ])('each guard that an approval %s holds its whole stack', async (_, overridable) => {
    await enforce(sandbox);
    const guards = Object.keys(GUARDS).filter((guard) => GUARDS[guard][0] === overridable);
    const stacks = [];
    for (const guard of guards) stacks.push(await GUARDS[guard][1](sandbox, `shop/${guard}`));
    if (!overridable) sandbox.advance(365 * 24 * 60);
    const { findings } = await expectOnlyOrphanGoes(sandbox, ...stacks);
    const holding = ({ kind, evidence }) =>
      kind === 'kept' ? ['keep-tag'] : evidence.flatMap((line) => /^([a-z-]+): /.exec(line)?.[1] ?? []);
    expect(findings).toHaveLength(guards.length);
    expect(Object.fromEntries(findings.map((finding) => [finding.object, holding(finding)]))).toEqual(
      Object.fromEntries(guards.map((guard) => [`ingress:shop/${guard}`, expect.arrayContaining([guard])])),
    );

    await approveCandidate(sandbox, ...findings.map(({ object }) => object));
    await sandbox.cleanup();
    await (overridable ? expectGone : expectKept)(sandbox, ...stacks);
    if (!overridable)
      expect(await sandbox.kube.finalizersOf('Ingress', 'shop/protection-annotation')).toEqual([FINALIZER]);
  });

  it('holds a stack whose evidence AWS denies, and goes on with the others', async () => {
    await enforce(sandbox);
    const stack = await web(sandbox);
    sandbox.aws.intercept = (call) =>
      call.action === 'DescribeLoadBalancerAttributes' && call.params.LoadBalancerArn === stack.arn
        ? awsError(call, 'AccessDenied', 403)
        : undefined;
    const report = await expectOnlyOrphanGoes(sandbox, stack);
    expect([report.outcome, said(report, 'leak-held')]).toEqual([
      'complete',
      expect.stringMatching(
        /deletion-protection: it cannot be checked: DescribeLoadBalancerAttributes: AccessDenied[\s\S]*make the read/,
      ),
    ]);
  });

  it('counts, for a deletion that was asked for, only forwarded traffic since then', async () => {
    const { account, clock } = sandbox;
    await enforce(sandbox);
    const [idle, busy] = [await stuck(sandbox, 'shop/idle'), await stuck(sandbox, 'shop/busy')];
    await account.traffic(idle, 'RequestCount', 9000, clock.now() - 600_000);
    await account.traffic(idle, 'HTTP_Fixed_Response_Count', 9000, clock.now() + 60_000);
    await account.elb.registerTargets({ TargetGroupArn: idle.targets[0], Targets: [{ Id: '10.0.0.7', Port: 80 }] });
    for (const minute of [1, 2]) await account.traffic(busy, 'RequestCount', 60, clock.now() + minute * 60_000);
    expect(said(await sandbox.cleanup(), 'deletion-held')).toContain('above busyAbove');
    await expectGone(sandbox, idle);
    await expectKept(sandbox, busy);
  });

  it('checks the guards that nobody can override again when it resumes', async () => {
    await enforce(sandbox);
    const stack = await stuck(sandbox, 'shop/web');
    sandbox.aws.lingering = true;
    await sandbox.cleanup();
    Object.assign(sandbox.aws, { lingering: false, interfaces: [] });
    await sandbox.account.ec2.createTags({
      Resources: [stack.group],
      Tags: [{ Key: 'ingress-warden/keep', Value: '' }],
    });
    expect(said(await expectOnlyOrphanGoes(sandbox, { ids: [stack.group] }), 'deletion-held')).toContain('keep-tag');
  });

  it('runs the grace clock, which a claim restarts', async () => {
    await enforce(sandbox, { orphanGrace: '12m' });
    const [claimed, unclaimed] = [await web(sandbox), await sandbox.account.stack('shop/other')];
    await sandbox.cleanup(2);
    await sandbox.kube.ingress('shop/web', { className: 'alb' });
    await sandbox.cleanup();
    await expectKept(sandbox, claimed, unclaimed);
    await sandbox.kube.delete('Ingress', 'shop/web');
    await sandbox.cleanup();
    await expectGone(sandbox, unclaimed);
    await sandbox.cleanup(2);
    await expectKept(sandbox, claimed);
    await sandbox.cleanup();
    await expectGone(sandbox, claimed);
  });

  it('restarts the grace clock, and ends an approval, when the cluster is re-created', async () => {
    await enforce(sandbox, { orphanGrace: '12m' });
    const stack = await web(sandbox);
    await sandbox.cleanup(3);
    await approveCandidate(sandbox, ID);
    sandbox.addEksCluster('prod', { createdAt: 1_700_000_500 });
    await sandbox.cleanup(3);
    await expectKept(sandbox, stack);
    await sandbox.cleanup();
    await expectGone(sandbox, stack);
  });

  it('lets a person approve a stack while a failed read leaves the breaker without a verdict', async () => {
    await enforce(sandbox, { maxOrphans: 1 });
    const [stack, unreadable] = [await web(sandbox), await sandbox.account.stack('shop/unreadable')];
    sandbox.aws.intercept = (call) =>
      call.action === 'DescribeLoadBalancerAttributes' && call.params.LoadBalancerArn === unreadable.arn
        ? awsError(call, 'ValidationError', 400)
        : undefined;
    await sandbox.cleanup(2);
    await expectKept(sandbox, stack, unreadable);
    await approveCandidate(sandbox, ID);
    await sandbox.cleanup();
    await expectGone(sandbox, stack);
    await expectKept(sandbox, unreadable);
  });

  it('trips the breaker, kept and protected stacks aside, and holds each stack until it is approved or claimed', async () => {
    const { account, kube } = sandbox;
    await enforce(sandbox, { maxOrphans: 2 });
    const [guarded, kept, first] = [
      await account.stack('shop/guarded'),
      await account.stack('shop/kept', { tags: { 'ingress-warden/keep': 'x' } }),
      await account.stack('shop/first'),
    ];
    await account.protect(guarded);
    await expectOnlyOrphanGoes(sandbox, guarded, kept);
    await expectGone(sandbox, first);

    const [a, b, c] = [await account.stack('shop/a'), await account.stack('shop/b'), await account.stack('shop/c')];
    expect(kindsIn(await sandbox.cleanup(2)).filter((kind) => kind === 'breaker')).toHaveLength(3);
    await approveCandidate(sandbox, 'ingress:shop/a');
    await kube.ingress('shop/b', { className: 'alb' });
    await sandbox.cleanup();
    await expectGone(sandbox, a);
    expect(said(await expectOnlyOrphanGoes(sandbox, b, c), 'breaker', 'ingress:shop/c')).toContain('maxOrphans');
    await kube.delete('Ingress', 'shop/b');
    await sandbox.cleanup(2);
    await expectGone(sandbox, b);
  });

  it('carries out an approval in observe mode, unless a day or a new claim, resource or guard makes it lapse', async () => {
    const { account, kube } = sandbox;
    await sandbox.configure({});
    const stacks = {};
    for (const name of ['old', 'claimed', 'grown', 'busy', 'unchanged'])
      stacks[name] = await account.stack(`shop/${name}`);
    const { unchanged, ...lapsed } = stacks;
    await approveCandidate(sandbox, 'shop/old');
    sandbox.advance(24 * 60);
    await approveCandidate(sandbox, 'shop/claimed', 'shop/grown', 'shop/busy', 'shop/unchanged');
    await kube.ingress('edge/front', { publishes: lapsed.claimed.dnsName });
    await account.targetGroup({ 'elbv2.k8s.aws/cluster': 'prod', 'ingress.k8s.aws/stack': 'shop/grown' });
    await account.traffic(lapsed.busy, 'RequestCount', 500, sandbox.clock.now());
    await sandbox.cleanup();
    await expectGone(sandbox, unchanged);
    await expectKept(sandbox, ...Object.values(lapsed));
    expect((await sandbox.journal())[0].decidedBy).toBe('approval of the operator');
    expect(await sandbox.table.query(`cluster#${(await sandbox.job()).config.arn}`, 'approval#')).toEqual([]);
  });
});
