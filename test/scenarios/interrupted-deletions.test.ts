import { randomUUID } from 'node:crypto';
import pMap from 'p-map';
import { expect, it } from 'vitest';
import { awsError } from '../sandbox/aws-proxy.js';
import { startControllerManager } from '../sandbox/control-plane.js';
import { until } from '../sandbox/processes.js';
import { kindsIn, said, sandboxSuite } from '../sandbox/suite.js';
import { lbcTags } from '../unit/fixtures.js';
import { ENFORCE, enforce, expectGone, expectKept, FINALIZER, isElb, memberOf, stuck } from './helpers.js';

const BINDING = { finalizers: ['elbv2.k8s.aws/resources'] };
const LIVE = { className: 'alb', finalizers: [FINALIZER] };

sandboxSuite('finishing the job', (sandbox) => {
  const elbCalls = () => sandbox.aws.calls.filter(isElb).map(({ action }) => action);

  it.each([
    ['its name', 'green', {}],
    ['the clusterTag of its parameter', 'lbc-green', { clusterTag: 'lbc-green' }],
  ])("removes a finalizer beside a living cluster's namesake stack, known by %s", async (_, clusterTag, settings) => {
    await enforce(sandbox);
    const [ours, theirs] = [await stuck(sandbox, 'shop/web'), await sandbox.account.stack('shop/web', { clusterTag })];
    const held = said(await sandbox.cleanup(), 'deletion-blocked');
    expect([held.includes('is clusterTag right?'), /remove/i.test(held)]).toEqual([true, false]);

    sandbox.addEksCluster('green');
    if (settings.clusterTag) await sandbox.configure(settings, 'green');
    expect([kindsIn(await sandbox.cleanup()), await sandbox.kube.get('Ingress', 'shop/web')]).toEqual([[], undefined]);
    await expectGone(sandbox, ours);
    await expectKept(sandbox, theirs);
  });

  it.each([
    ['DescribeVpcEndpointServiceConfigurations', 'UnauthorizedOperation', {}],
    ['DescribeVpcEndpointServiceConfigurations', 'SandboxFault', {}],
    ['DescribeLoadBalancerAttributes', 'SandboxFault', { maxOrphans: 2 }],
    ['DeleteLoadBalancer', 'SandboxFault', {}],
  ])('releases an Ingress while %s of four NLBs answers %s', async (action, code, settings) => {
    const { account, aws, kube } = sandbox;
    await enforce(sandbox, settings);
    const nlbs = await pMap('abcd', (name) =>
      account.stack(`shop/${name}`, { prefix: 'service.k8s.aws', type: 'network', bare: true }),
    );
    aws.intercept = (call) => (call.action === action ? awsError(call, code) : undefined);
    await sandbox.cleanup();
    await kube.ingress('shop/web', LIVE);
    await kube.delete('Ingress', 'shop/web');
    await sandbox.cleanup();
    expect(await kube.get('Ingress', 'shop/web')).toBeUndefined();
    await expectKept(sandbox, ...nlbs);
  });

  it('holds a stuck Gateway while its routes carry traffic, and finishes it after', async () => {
    const { account, kube } = sandbox;
    await enforce(sandbox);
    const stack = await account.stack('shop/gw', { prefix: 'gateway.k8s.aws.alb' });
    await kube.create('Gateway', 'shop/gw', { spec: {} }, { finalizers: ['gateway.k8s.aws/alb'] });
    await kube.delete('Gateway', 'shop/gw');
    await account.traffic(stack, 'RequestCount', 500, Date.now() + 60_000);
    expect(said(await sandbox.cleanup(), 'deletion-held')).toContain('above busyAbove');
    await expectKept(sandbox, stack);
    sandbox.advance(25 * 60);
    await sandbox.cleanup();
    await expectGone(sandbox, stack);
    expect(await kube.get('Gateway', 'shop/gw')).toBeUndefined();
  });

  it('names a binding that holds its namespace, and releases it on approval', async () => {
    const { account, kube } = sandbox;
    await enforce(sandbox);
    startControllerManager(sandbox);
    const targets = [await account.targetGroup()];
    await account.registerTarget({ targets });
    const namespace = `held-${randomUUID()}`;
    await kube.create('TargetGroupBinding', `${namespace}/own`, { spec: { targetGroupARN: targets[0] } }, BINDING);
    await kube.delete('Namespace', namespace);
    await until(
      'it to terminate',
      async () => (await kube.get('TargetGroupBinding', `${namespace}/own`)).metadata.deletionTimestamp,
      90,
      250,
    );

    const [, command] = /stay registered: ingress-warden (.*)/.exec(said(await sandbox.cleanup(2), 'deletion-held'));
    expect(await sandbox.cli('sweep', '--cluster', 'prod', '--yes')).toMatchObject({
      code: 1,
      stdout: expect.stringContaining(command),
    });
    expect(sandbox.writes).toEqual([]);
    expect((await sandbox.cli(...command.split(' '), '--yes')).stderr).toContain('Any targets stay registered');
    expect(kindsIn(await sandbox.cleanup())).toEqual([]);
    await until('the namespace to go', async () => !(await kube.get('Namespace', namespace)), 90, 250);
    expect(
      (await account.elb.describeTargetHealth({ TargetGroupArn: targets[0] })).TargetHealthDescriptions,
    ).toHaveLength(1);
    expect(await sandbox.journal()).toMatchObject([
      { event: 'releasing', subject: { name: `binding:${namespace}/own` } },
    ]);
  });

  it('reports what lies unused in a live stack after orphanGrace, with a few ELB calls an hour', async () => {
    const { account, aws, kube } = sandbox;
    await enforce(sandbox, { orphanGrace: '20m' });
    const stack = await account.stack('team', { members: ['a/web'] });
    await kube.ingress('a/web', { ...memberOf('team'), publishes: stack.dnsName });
    const tags = lbcTags('team');
    const [unused, bound] = [await account.targetGroup(tags), await account.targetGroup(tags)];
    await kube.create('TargetGroupBinding', 'a/own', { spec: { targetGroupARN: bound } });
    expect(kindsIn(await sandbox.cleanup(4))).toEqual([]);
    const report = await sandbox.cleanup();
    expect([report.raised, report.findings]).toMatchObject([[], [{ kind: 'unused', evidence: [unused] }]]);
    expect(report.findings[0].next).toContain(
      `aws elbv2 delete-target-group --region eu-west-1 --target-group-arn ${unused}`,
    );
    expect((await sandbox.cli('scan', '--json')).json.clusters[0].findings).toMatchObject([
      { id: report.findings[0].id },
    ]);
    await expectKept(sandbox, stack, { ids: [unused, bound] });

    await account.elb.deleteTargetGroup({ TargetGroupArn: unused });
    aws.calls = [];
    expect([kindsIn(await sandbox.cleanup(11)), elbCalls()]).toEqual([['unused'], []]);
    expect([kindsIn(await sandbox.cleanup()), elbCalls().length]).toEqual([[], 3]);
  });

  it("sees the cloud provider's and Auto Mode's resources under the EKS name, whatever clusterTag is", async () => {
    const { account } = sandbox;
    await sandbox.configure({ clusterTag: 'lbc', cleanup: ENFORCE });
    const classic = await account.cloudProvider('shop/old', randomUUID(), 'classic');
    await account.allow(await account.clusterGroup('prod'), classic.group);
    const others = [
      await account.balancer({ 'eks:eks-cluster-name': 'prod', 'ingress.eks.amazonaws.com/stack': 'shop/auto' }),
      await account.stack('shop/web', { clusterTag: 'prod' }),
    ];
    expect(kindsIn(await sandbox.cleanup(2))).toEqual(['leak']);
    await expectGone(sandbox, classic);
    await expectKept(sandbox, ...others);
  });

  it('says that clusterTag is wrong when a live Service publishes its own load balancer under another', async () => {
    const { account, kube } = sandbox;
    await enforce(sandbox);
    const [own, shared] = await pMap(['shop/db', 'edge/proxy'], (id) =>
      account.stack(id, {
        prefix: 'service.k8s.aws',
        type: 'network',
        clusterTag: id === 'shop/db' ? 'right' : 'other',
      }),
    );
    await kube.service('shop/db', { finalizers: ['service.k8s.aws/resources'], publishes: own.dnsName });
    await kube.ingress('shop/web', { className: 'nginx', publishes: shared.dnsName });
    expect((await sandbox.cleanup(2)).findings).toMatchObject([
      {
        kind: 'wrong-cluster-tag',
        evidence: [expect.stringContaining('Service shop/db')],
        next: 'Set clusterTag to right in the parameter.',
      },
    ]);
    await sandbox.configure({ clusterTag: 'right', cleanup: ENFORCE });
    expect(kindsIn(await sandbox.cleanup())).toEqual([]);
  });

  it('keeps a finalizer while the ALB that the object publishes lives in another VPC', async () => {
    const { kube } = sandbox;
    await enforce(sandbox);
    const elsewhere = await (await sandbox.openAccount()).stack('shop/web');
    await kube.ingress('shop/web', { ...LIVE, publishes: elsewhere.dnsName });
    await kube.delete('Ingress', 'shop/web');
    expect(said(await sandbox.cleanup(), 'deletion-blocked')).toContain(elsewhere.arn);
    expect(await kube.finalizersOf('Ingress', 'shop/web')).toEqual([FINALIZER]);
    await sandbox.account.elb.deleteLoadBalancer({ LoadBalancerArn: elsewhere.arn });
    await sandbox.cleanup();
    expect(await kube.get('Ingress', 'shop/web')).toBeUndefined();
  });

  it('lists a kept stack with its cost, pages nobody, and reads no more for it', async () => {
    const { account, aws } = sandbox;
    await enforce(sandbox);
    const stack = await account.stack('shop/web');
    expect(kindsIn(await sandbox.cleanup())).toEqual(['leak']);
    await account.elb.addTags({ ResourceArns: [stack.arn], Tags: [{ Key: 'ingress-warden/keep', Value: '' }] });
    await sandbox.cleanup();
    aws.calls = [];
    expect([await sandbox.cleanup(3), elbCalls()]).toMatchObject([
      { findings: [{ kind: 'kept', monthlyCost: 23.73 }] },
      [],
    ]);
    sandbox.advance(25 * 60);
    expect(await sandbox.cleanup()).toMatchObject({ raised: [], findings: [{ kind: 'kept' }] });
    await account.elb.removeTags({ ResourceArns: [stack.arn], TagKeys: ['ingress-warden/keep'] });
    await sandbox.cleanup(2);
    await expectGone(sandbox, stack);
  });

  it('takes a stack that its controller deleted between our two reads for no leak', async () => {
    const { account, kube } = sandbox;
    await enforce(sandbox);
    await account.stack('shop/leak');
    const stack = await account.stack('shop/web', { bare: true });
    let lists = 0;
    kube.server.intercept = async ({ url }) => {
      if (!url.includes('/ingresses') || ++lists !== 2) return;
      await account.elb.deleteLoadBalancer({ LoadBalancerArn: stack.arn });
      await account.elb.deleteTargetGroup({ TargetGroupArn: stack.targets[0] });
    };
    expect([(await sandbox.cleanup()).findings.map(({ object }) => object), lists]).toEqual([['ingress:shop/leak'], 2]);
  });

  it("leaves an NLB's rule whose port another uses, and finishes although AWS denies the revoke", async () => {
    const { account, aws, kube } = sandbox;
    await enforce(sandbox);
    const nodes = await account.clusterGroup('prod');
    const { name, ...stack } = await account.cloudProvider('shop/old', randomUUID(), 'nlb');
    for (const port of [30_001, 30_002, 30_003, 30_004])
      await account.allow(nodes, `10.0.${port % 10}.0/24`, `kubernetes.io/rule/nlb/client=${name}`, port);
    await kube.service('shop/new', { spec: { type: 'NodePort', ports: [{ port: 80, nodePort: 30_001 }] } });
    const TargetGroupArn = await account.targetGroup();
    await account.elb.modifyTargetGroup({ TargetGroupArn, HealthCheckPort: '30002' });
    aws.intercept = (call) =>
      call.params['IpPermissions.1.FromPort'] === '30004' ? awsError(call, 'UnauthorizedOperation', 403) : undefined;
    const report = await sandbox.cleanup(2);
    await expectGone(sandbox, stack);
    expect([await account.sourcesOf(nodes), report.findings]).toMatchObject([
      ['10.0.1.0/24', '10.0.2.0/24', '10.0.4.0/24'],
      [
        {
          kind: 'rule-left-behind',
          evidence: [expect.stringContaining('30004')],
          next: expect.stringContaining('aws ec2 revoke-security-group-ingress'),
        },
      ],
    ]);
  });
});
