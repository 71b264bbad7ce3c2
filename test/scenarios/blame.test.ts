import { beforeEach, expect, it } from 'vitest';
import { DROP } from '../sandbox/http.js';
import { until } from '../sandbox/processes.js';
import { CLUSTER_ARN } from '../sandbox/sandbox.js';
import { criticalIn, kindsIn, said, sandboxSuite } from '../sandbox/suite.js';
import { addClass } from './gateway-api.js';
import { FINALIZER, memberOf } from './helpers.js';
import { afterStallAfter, installKong, installLbc, LBC_LEASE, PUBLIC, statusRuns } from './installs.js';

const ALB = { className: 'alb', finalizers: [FINALIZER] };
const CONTEXT = `kubectl --context ${CLUSTER_ARN}`;

sandboxSuite('whom a finding blames', (sandbox) => {
  const warn = (id, reason, message, more) => sandbox.kube.event(id, 'Warning', reason, message, more);
  beforeEach(() => sandbox.configure({}));

  it('calls LBC stalled once an Ingress has waited for stallAfter, and gives the rolling restart', async () => {
    await installLbc(sandbox);
    await sandbox.kube.ingress('shop/web', { className: 'alb' });
    expect(kindsIn(await statusRuns(sandbox, 4))).toEqual(['not-routed']);
    sandbox.advance(1);
    expect(said(await sandbox.status(), 'stalled-leader')).toContain(
      `${CONTEXT} -n platform rollout restart deployment/lbc`,
    );
  });

  it("does not, while one ALB is slow and LBC writes another's address", async () => {
    await installLbc(sandbox);
    await sandbox.kube.ingress('shop/slow', ALB);
    await statusRuns(sandbox, 3);
    await sandbox.kube.ingress('shop/fast', { ...ALB, publishes: (await sandbox.account.stack('shop/fast')).dnsName });
    expect(kindsIn(await statusRuns(sandbox, 4))).toEqual(['not-routed']);
  });

  it('does not for an invalid group name, or an Ingress outside its namespace', async () => {
    const { kube } = sandbox;
    await installLbc(sandbox, '--watch-namespace=a');
    await kube.ingress('a/web', {
      className: 'alb',
      annotations: { 'alb.ingress.kubernetes.io/group.name': 'Team_A' },
    });
    await warn(
      'a/web',
      'FailedLoadGroupID',
      'failed load groupID due to invalid ingress group: groupName must consist of',
    );
    await kube.ingress('b/web', { className: 'alb' });
    const report = await afterStallAfter(sandbox);
    expect([kindsIn(report), said(report, 'not-served', 'Ingress b/web')]).toEqual([
      ['ingress-rejected', 'not-served'],
      expect.stringContaining('watches only a'),
    ]);
  });

  it('takes no handover for a lost leader, and sees a lost one where LBC has only Services', async () => {
    const { kube, clock } = sandbox;
    await kube.service('shop/db', { spec: { loadBalancerClass: 'service.k8s.aws/nlb' }, publishes: PUBLIC });
    await kube.lease(LBC_LEASE, 'lbc-5c8b-q7p2m_1');
    const renewTime = new Date(clock.now() - 45_000).toISOString().replace('Z', '000Z');
    await kube.patch('Lease', LBC_LEASE, { spec: { renewTime } });
    expect(kindsIn(await statusRuns(sandbox, 1))).toEqual([]);
    expect(said(await sandbox.status(), 'no-leader', 'AWS Load Balancer Controller')).toContain(
      'rollout restart deployment/lbc',
    );
  });

  it("blames LBC's role, not the Ingress, when it cannot assume that", async () => {
    await installLbc(sandbox);
    await sandbox.kube.ingress('shop/web', ALB);
    await warn(
      'shop/web',
      'FailedBuildModel',
      'Failed build model due to ingress: shop/web: WebIdentityErr: not authorized to perform sts:AssumeRoleWithWebIdentity',
    );
    const report = await afterStallAfter(sandbox);
    expect([kindsIn(report), said(report, 'controller-error')]).toEqual([
      ['controller-error'],
      expect.stringContaining("Fix the controller's IAM role"),
    ]);
  });

  it.each([
    ['cannot reach AWS', 'operation error EC2: DescribeSubnets, dial tcp 10.0.0.1:443: i/o timeout', /cannot reach/],
    [
      'cannot reach its own webhook',
      'failed calling webhook "mtargetgroupbinding.elbv2.k8s.aws": x509: unknown authority',
      /webhook/,
    ],
    ['fails unrelated Ingresses alike', 'something new went wrong in request 1234', /something new/],
  ])('pages for an LBC that %s, and blames no Ingress', async (_, message, words) => {
    await installLbc(sandbox);
    for (const id of ['shop/web', 'team/api']) {
      await sandbox.kube.ingress(id, ALB);
      await warn(id, 'FailedDeployModel', `Failed deploy model due to ${message}`);
    }
    const report = await afterStallAfter(sandbox);
    expect([kindsIn(report), criticalIn(report)]).toEqual([['controller-error'], ['controller-error']]);
    expect(said(report, 'controller-error')).toMatch(words);
  });

  it.each([
    [
      'a mistyped subnet',
      "couldn't find all subnets, want: [subnet-0abd], found: []",
      'ingress-rejected',
      /Correct the Ingress/,
    ],
    [
      'an error that it does not know',
      'something new went wrong',
      'not-routed',
      /something new went wrong.*does not recognise/s,
    ],
  ])('pages nobody for one Ingress with %s', async (_, message, kind, words) => {
    await installLbc(sandbox);
    await sandbox.kube.ingress('shop/web', ALB);
    await warn('shop/web', 'FailedBuildModel', `Failed build model due to ${message}`);
    const report = await afterStallAfter(sandbox);
    expect([kindsIn(report), criticalIn(report)]).toEqual([[kind], []]);
    expect(said(report, kind)).toMatch(words);
  });

  it('blames nobody for the work that LBC dropped as it shut down', async () => {
    await installLbc(sandbox);
    await sandbox.kube.ingress('shop/web', ALB);
    await warn('shop/web', 'FailedBuildModel', 'Failed build model due to operation error EC2: context canceled');
    expect(kindsIn(await statusRuns(sandbox, 3))).toEqual(['not-routed']);
  });

  it('names the member that freezes a group in which every member has an address, until it is applied', async () => {
    const { kube } = sandbox;
    await installLbc(sandbox);
    const members = ['a/good', 'b/bad'];
    const { dnsName } = await sandbox.account.stack('team', { members });
    for (const id of members) await kube.ingress(id, { ...memberOf('team'), publishes: dnsName });
    await warn('a/good', 'FailedBuildModel', 'Failed build model due to ingress: b/bad: no certificate found for host');
    expect(said(await sandbox.status(), 'group-frozen', 'ingress:team')).toContain(
      `Correct Ingress b/bad. See: ${CONTEXT} -n b describe ingress bad`,
    );
    await kube.event('a/good', 'Normal', 'SuccessfullyReconciled', '', { at: Date.now() + 2000 });
    expect(kindsIn(await sandbox.status())).toEqual([]);
  });

  it('names the dead address of an ALB that was deleted by hand, and does not blame LBC', async () => {
    const { account, kube } = sandbox;
    await installLbc(sandbox);
    const { arn, dnsName } = await account.stack('shop/web');
    await kube.ingress('shop/web', { ...ALB, publishes: dnsName });
    await account.elb.deleteLoadBalancer({ LoadBalancerArn: arn });
    const report = await afterStallAfter(sandbox);
    expect([kindsIn(report), said(report, 'dead-address')]).toEqual([
      ['dead-address'],
      expect.stringMatching(new RegExp(`${dnsName} is dead.*-n shop annotate ingress web`, 's')),
    ]);
  });

  it('calls the address of a Classic load balancer dead only once that is deleted, on an Ingress that moves to LBC', async () => {
    const { account, kube } = sandbox;
    await installLbc(sandbox);
    const { name, dnsName } = await account.cloudProvider(
      'net/proxy',
      '0f3a6c1e-9b7d-4e52-8a41-5d2c7b9e1f60',
      'classic',
    );
    await kube.ingress('shop/web', { ...ALB, publishes: dnsName });
    expect(kindsIn(await afterStallAfter(sandbox))).toEqual(['not-routed']);
    await account.classic.deleteLoadBalancer({ LoadBalancerName: name });
    expect(said(await statusRuns(sandbox, 2), 'entry-point-down', dnsName)).toContain('has been deleted');
  });

  it("names the one object that blocks all of Kong's pushes", async () => {
    await installKong(sandbox);
    await sandbox.configure({ status: { discover: true, mode: 'observe' } });
    await sandbox.kube.ingress('shop/web', { className: 'kong' });
    await sandbox.kube.service('team/api', { spec: { type: 'ClusterIP' } });
    await warn('team/api', 'KongConfigurationApplyFailed', 'invalid path: should start with /', { kind: 'Service' });
    const report = await afterStallAfter(sandbox);
    expect([kindsIn(report), said(report, 'config-blocked')]).toEqual([
      ['config-blocked', 'not-routed'],
      expect.stringContaining('Correct or delete Service team/api'),
    ]);
  });

  it('tells a pending Service the name of its NLB, and writes that only with status.services', async () => {
    const { account, kube } = sandbox;
    await installLbc(sandbox);
    const { dnsName } = await account.stack('shop/db', { prefix: 'service.k8s.aws', type: 'network' });
    await kube.service('shop/db', {
      spec: { loadBalancerClass: 'service.k8s.aws/nlb' },
      finalizers: ['service.k8s.aws/resources'],
    });
    await kube.service('shop/other', { spec: { loadBalancerClass: 'example.com/metal' } });
    const report = await afterStallAfter(sandbox);
    expect([kindsIn(report), sandbox.writes]).toEqual([['service-pending', 'service-pending'], []]);
    expect(said(report, 'service-pending', 'Service shop/db')).toContain(dnsName);

    await sandbox.configure({ status: { services: true } });
    await kube.grant('enforce', ['services/status']);
    await until('RBAC', async () => kindsIn(await sandbox.status()).includes('missing-permission'));
    await kube.grant();
    await until('the repair', async () => (await sandbox.status()).actions.length > 0);
    expect((await kube.get('Service', 'shop/db')).status.loadBalancer.ingress).toMatchObject([
      { hostname: dnsName, ports: [{ port: 80, protocol: 'TCP' }] },
    ]);
  });

  it('watches Gateways and their controller, and writes to none', async () => {
    const { kube } = sandbox;
    const controllerName = 'gateway.envoyproxy.io/gatewayclass-controller';
    await addClass(sandbox, 'eg', { controllerName });
    await kube.workload('eg/envoy-gateway', {
      args: ['server'],
      env: [{ name: 'ENVOY_GATEWAY_NAMESPACE', value: 'eg' }],
    });
    const lease = (options) => kube.lease('eg/5b9825d2.gateway.envoyproxy.io', 'envoy-gateway-a_1', options);
    await lease();
    const conditions = [{ type: 'Programmed', status: 'True', observedGeneration: 1 }];
    for (const name of ['right', 'behind', 'bare']) {
      await kube.create('Gateway', `shop/${name}`, { spec: { gatewayClassName: 'eg' } });
      await kube.setStatus('Gateway', `shop/${name}`, {
        conditions,
        addresses: name === 'bare' ? [] : [{ value: PUBLIC }],
      });
    }
    await kube.patch('Gateway', 'shop/behind', { spec: { listeners: [{ name: 'new' }] } });
    expect(kindsIn(await sandbox.status())).toEqual([]);
    const report = await afterStallAfter(sandbox);
    expect(report.findings.map(({ kind, object }) => `${kind} ${object}`).sort()).toEqual([
      'gateway-pending Gateway shop/bare',
      'gateway-pending Gateway shop/behind',
      'stalled-leader Envoy Gateway',
    ]);
    await lease({ fresh: false });
    expect([said(await statusRuns(sandbox, 2), 'no-leader', 'Envoy Gateway'), sandbox.writes]).toEqual([
      expect.stringContaining('deployment/envoy-gateway'),
      [],
    ]);
  });

  it('closes the findings of a class that is removed during a failed run', async () => {
    await sandbox.configure({ status: { classes: { removed: { publishService: 'net/missing' } } } });
    expect(kindsIn(await sandbox.status())).toEqual(['source-unavailable']);
    await sandbox.configure({});
    sandbox.kube.server.intercept = () => DROP;
    await sandbox.status();
    sandbox.kube.server.intercept = undefined;
    await sandbox.status();
    expect(await sandbox.findings()).toEqual([]);
  });
});
