import { expect, it } from 'vitest';
import { awsError, xml } from '../sandbox/aws-proxy.js';
import { json } from '../sandbox/http.js';
import { criticalIn, kindsIn, said, sandboxSuite } from '../sandbox/suite.js';
import { deny, FINALIZER, isElb } from './helpers.js';
import { installLbc, statusRuns } from './installs.js';
import { buildNlb, installProxy, NOT_READY, READY, setTargetHealth } from './proxies.js';

const DOWN = ['entry-point-down'];

sandboxSuite('entry points', (sandbox) => {
  const runs = (count) => statusRuns(sandbox, count);
  const deleteBalancer = ({ arn }) => sandbox.account.elb.deleteLoadBalancer({ LoadBalancerArn: arn });
  const scale = (replicas) => sandbox.kube.patch('Deployment', 'net/nginx', { spec: { replicas } });

  async function startProxy(settings, balancer) {
    await sandbox.configure({ status: { discover: true }, ...settings });
    const nlb = await installProxy(sandbox, balancer);
    expect(kindsIn(await runs(1))).toEqual([]);
    return nlb;
  }

  async function startAlb() {
    await sandbox.configure({});
    await installLbc(sandbox);
    const alb = await sandbox.account.stack('shop/web');
    await sandbox.kube.ingress('shop/web', { className: 'alb', finalizers: [FINALIZER], publishes: alb.dnsName });
    expect(kindsIn(await runs(1))).toEqual([]);
    return alb;
  }

  async function expectNoPageFor(minutes) {
    for (let minute = 0; minute < minutes; minute++) {
      const report = await runs(1);
      // The silence means something only if the run could read what it needs.
      expect([criticalIn(report), kindsIn(report).includes('read-failing')]).toEqual([[], false]);
    }
  }

  it("names a proxy's deleted NLB once, writes its name nowhere, and closes when it is replaced", async () => {
    const { kube } = sandbox;
    const nlb = await startProxy();
    await deleteBalancer(nlb);
    await kube.ingress('shop/new', { className: 'nginx' });
    await expectNoPageFor(1);
    const report = await runs(1);
    expect(kindsIn(report)).toEqual(DOWN);
    expect(said(report, 'entry-point-down', nlb.dnsName)).toMatch(
      /^Traffic to api.example.com, web.example.com fails: its load balancer k8s-Shop-\d+ has been deleted.*-n net annotate service nginx/s,
    );
    expect([kindsIn(await runs(2)), await kube.addressOf('shop/new')]).toEqual([DOWN, '']);

    const { dnsName } = await buildNlb(sandbox);
    await kube.publish('Service', 'net/nginx', [dnsName]);
    expect(kindsIn(await runs(3))).not.toContain('entry-point-down');
    expect(await kube.addressOf('shop/new')).toBe(dnsName);
  });

  it('writes no dead name, although no Ingress has it yet, nor one that ELB cannot confirm', async () => {
    const { kube } = sandbox;
    const nlb = await startProxy();
    for (const id of ['shop/web', 'shop/api']) await kube.delete('Ingress', id);
    await kube.ingress('shop/new', { className: 'nginx' });
    deny(sandbox, isElb);
    expect([kindsIn(await runs(2)), await kube.addressOf('shop/new')]).toEqual([['missing-permission'], '']);
    sandbox.aws.intercept = undefined;
    await deleteBalancer(nlb);
    expect(said(await runs(2), 'source-unavailable')).toContain(`the load balancer at ${nlb.dnsName} no longer exists`);
    expect(await kube.addressOf('shop/new')).toBe('');
  });

  it('names an ALB that was deleted by hand, as its only finding', async () => {
    await deleteBalancer(await startAlb());
    expect(said(await runs(2), 'entry-point-down')).toMatch(/web.example.com fails.*-n shop annotate ingress web/s);
    expect(kindsIn(await runs(8))).toEqual(DOWN);
    await sandbox.kube.delete('Ingress', 'shop/web');
    expect(kindsIn(await runs(1))).toEqual([]);
  });

  it('closes when ELB lists a load balancer at that address again', async () => {
    const { arn } = await startAlb();
    await deleteBalancer({ arn });
    expect(kindsIn(await runs(3))).toEqual(DOWN);
    await sandbox.account.stack('shop/web', { name: arn.split('/').at(-2) });
    expect(kindsIn(await runs(1))).toEqual([]);
  });

  it('names a deleted Classic load balancer, and one that reaches no instance', async () => {
    const classic = await sandbox.account.cloudProvider('net/nginx', 'abc', 'classic');
    const instanceIs = (state) => {
      const body = `<R><DescribeInstanceHealthResult><InstanceStates><member><InstanceId>i-1</InstanceId><State>${state}</State></member></InstanceStates></DescribeInstanceHealthResult></R>`;
      sandbox.aws.intercept = ({ action }) => (action === 'DescribeInstanceHealth' ? xml(body) : undefined);
    };
    instanceIs('InService');
    await startProxy({}, classic);
    instanceIs('OutOfService');
    expect(said(await runs(6), 'entry-point-down')).toContain('aws elb describe-instance-health');
    await sandbox.account.classic.deleteLoadBalancer({ LoadBalancerName: classic.name });
    expect(said(await runs(2), 'entry-point-down')).toContain('has been deleted');
  });

  it.each([
    ['pods that are not ready', () => sandbox.kube.endpoints('net/nginx', NOT_READY), 'describe pods -l app=nginx'],
    [
      'publishNotReadyAddresses',
      () => sandbox.kube.endpoints('net/nginx', { ready: true, serving: false }),
      'no ready pod',
    ],
    ['no pod at all', () => sandbox.kube.endpoints('net/nginx'), 'no ready pod'],
  ])('names a proxy with %s, and not the leader that it took along', async (_, fault, text) => {
    await startProxy();
    sandbox.advance(3);
    await fault();
    await sandbox.kube.lease('net/leader', 'nginx-7d9f-x2x4k', { fresh: false });
    await expectNoPageFor(2);
    const report = await runs(1);
    expect([criticalIn(report), said(report, 'entry-point-down')]).toEqual([DOWN, expect.stringContaining(text)]);
    await sandbox.kube.endpoints('net/nginx', READY);
    expect(criticalIn(await runs(1))).toEqual(['no-leader']);
  });

  it.each([
    [['unhealthy Target.Timeout', 'unhealthy Target.FailedHealthChecks'], '2 targets and none that answers'],
    [[], 'Check the controller that registers the targets'],
  ])('names a load balancer whose targets are %j', async (targets, text) => {
    await startProxy();
    setTargetHealth(sandbox, ...targets);
    await expectNoPageFor(5);
    expect(said(await runs(1), 'entry-point-down')).toContain(text);
    setTargetHealth(sandbox, 'initial Elb.InitialHealthChecking');
    expect(criticalIn(await runs(1))).toEqual(DOWN);
    setTargetHealth(sandbox, 'healthy');
    expect(kindsIn(await runs(1))).toEqual([]);
  });

  it('keeps the page open while ELB, the endpoints or the Services cannot be read', async () => {
    await startProxy();
    await sandbox.kube.endpoints('net/nginx', NOT_READY);
    expect(criticalIn(await runs(3))).toEqual(DOWN);
    await sandbox.kube.endpoints('net/nginx', READY);
    sandbox.kube.server.intercept = ({ url }) => (url.includes('/endpointslices') ? json({}, 403) : undefined);
    deny(sandbox, isElb);
    expect(criticalIn(await runs(1))).toEqual(DOWN);
    sandbox.kube.server.intercept = ({ url }) => (url.includes('/v1/services') ? json({}, 500) : undefined);
    expect(criticalIn(await runs(1))).toContain('entry-point-down');
  });

  it('pages nobody for a rollout of the proxy', async () => {
    const { kube } = sandbox;
    await startProxy();
    await kube.endpoints('net/nginx', { ready: false, serving: true, terminating: true }, NOT_READY);
    setTargetHealth(sandbox, 'draining Target.DeregistrationInProgress');
    await expectNoPageFor(3);
    await kube.endpoints('net/nginx', NOT_READY);
    await expectNoPageFor(2);
    await kube.endpoints('net/nginx', READY);
    setTargetHealth(sandbox, 'draining Target.DeregistrationInProgress', 'initial Elb.RegistrationInProgress');
    await expectNoPageFor(7);
  });

  it('pages nobody for a proxy that is scaled to zero, until it should have pods again', async () => {
    await startProxy();
    await scale(0);
    await sandbox.kube.endpoints('net/nginx');
    setTargetHealth(sandbox);
    await expectNoPageFor(7);
    await scale(2);
    expect(criticalIn(await runs(3))).toEqual(DOWN);
  });

  it('pages nobody for a CI cluster whose nodes go first, or a cluster that is being deleted', async () => {
    await sandbox.kube.node('only');
    const nlb = await startProxy({ cleanup: { afterClusterDeletion: true } });
    await sandbox.kube.endpoints('net/nginx');
    expect(criticalIn(await runs(3))).toEqual(DOWN);
    await sandbox.kube.delete('Node', 'only');
    await expectNoPageFor(3);
    await sandbox.kube.node('only');
    expect(criticalIn(await runs(1))).toEqual(DOWN);
    sandbox.addEksCluster('prod', { status: 'DELETING' });
    await deleteBalancer(nlb);
    await expectNoPageFor(3);
  });

  it('pages nobody for a new load balancer whose proxy and targets never came up', async () => {
    await sandbox.configure({});
    const nlb = await installProxy(sandbox);
    await sandbox.kube.endpoints('net/nginx', NOT_READY);
    setTargetHealth(sandbox, 'unhealthy Target.FailedHealthChecks');
    await expectNoPageFor(4);
    await sandbox.kube.endpoints('net/nginx', READY);
    await expectNoPageFor(7);
    await deleteBalancer(nlb);
    expect(criticalIn(await runs(2))).toEqual(DOWN);
  });

  it('pages nobody while the Service is being deleted, but does for Ingresses that outlive it', async () => {
    const nlb = await startProxy();
    await sandbox.kube.delete('Service', 'net/nginx');
    await deleteBalancer(nlb);
    await expectNoPageFor(4);
    await sandbox.kube.patch('Service', 'net/nginx', { metadata: { finalizers: [] } });
    expect(said(await runs(3), 'entry-point-down')).toContain('Create the Service net/nginx again');
  });

  it('pages nobody for an Ingress that is being deleted', async () => {
    const alb = await startAlb();
    await sandbox.kube.delete('Ingress', 'shop/web');
    await deleteBalancer(alb);
    await expectNoPageFor(4);
  });

  it('pages nobody for a change of scheme, unless the new address never arrives', async () => {
    await deleteBalancer(await startProxy());
    await buildNlb(sandbox);
    await expectNoPageFor(10);
    expect(criticalIn(await runs(1))).toEqual(DOWN);
  });

  it("pages nobody for an ALB's change of scheme", async () => {
    await deleteBalancer(await startAlb());
    const { dnsName } = await sandbox.account.stack('shop/web');
    await expectNoPageFor(4);
    expect(await sandbox.kube.addressOf('shop/web')).toBe(dnsName);
  });

  it.each([
    ['answer with a 404', ['unhealthy Target.ResponseCodeMismatch']],
    ['are mostly nodes without a pod', ['healthy', ...Array(9).fill('unhealthy Target.FailedHealthChecks')]],
    ['ELB itself cannot check', ['unhealthy Elb.InternalError']],
  ])('pages nobody for targets that %s', async (_, targets) => {
    await startProxy();
    setTargetHealth(sandbox, ...targets);
    await expectNoPageFor(7);
  });

  it("never reads the targets of an application's ALB", async () => {
    await startAlb();
    setTargetHealth(sandbox, 'unhealthy Target.Timeout');
    await expectNoPageFor(7);
    expect(sandbox.aws.calls.filter(({ action }) => action === 'DescribeTargetHealth')).toEqual([]);
  });

  it("pages nobody for another account's load balancer, and looks for it less and less often", async () => {
    await startProxy({}, { dnsName: 'shared-0123456789abcdef.elb.eu-west-1.amazonaws.com' });
    await expectNoPageFor(12);
    const listings = sandbox.aws.calls.filter(({ action }) => action === 'DescribeLoadBalancers').length / 2;
    expect(listings).toBeLessThanOrEqual(5);
  });

  it('pages nobody while ELB throttles', async () => {
    await startProxy();
    sandbox.aws.intercept = (call) => (isElb(call) ? awsError(call, 'Throttling') : undefined);
    const report = await runs(3);
    expect([report.outcome, kindsIn(report)]).toEqual(['complete', ['read-failing']]);
  });

  it('makes one ELB call for the load balancers and one for the target group in a quiet run, and stores nothing', async () => {
    const { account, aws, kube } = sandbox;
    await startProxy();
    await installLbc(sandbox);
    const { dnsName } = await account.stack('shop/app');
    await kube.ingress('shop/app', { className: 'alb', finalizers: [FINALIZER], publishes: dnsName });
    await runs(7);
    aws.calls = [];
    await runs(1);
    expect(aws.calls.filter(isElb).map(({ action }) => action)).toEqual(['DescribeTags', 'DescribeTargetHealth']);
    const writes = aws.calls.filter(({ service, action }) => service === 'dynamodb' && action !== 'Query');
    expect(JSON.stringify(writes.map(({ params }) => params))).not.toContain('entry-points');
  });

  it('shows the entry point on one line in scan and status, and explains a host, an address, an Ingress or a finding', async () => {
    const nlb = await startProxy();
    const chain = 'Service net/nginx, 2 pods ready → ingress-nginx → 2 Ingresses';
    for (const command of ['scan', 'status'])
      expect((await sandbox.cli(command)).stdout).toContain(
        `up        ${nlb.dnsName} → NLB → 1 of 1 target → ${chain}\n`,
      );

    await deleteBalancer(nlb);
    const [{ id }] = (await runs(2)).findings;
    const broken = `down      ${nlb.dnsName} → ✗ NLB deleted → ${chain}`;
    expect((await sandbox.cli('status')).stdout).toContain(broken);
    for (const name of ['Web.example.com.', nlb.dnsName, 'shop/web', id]) {
      const { stdout } = await sandbox.cli('explain', name);
      expect([stdout, stdout]).toEqual([expect.stringContaining(broken), expect.stringContaining(`[${id}]`)]);
    }
    for (const name of ['other.example.com', 'shop/other']) expect((await sandbox.cli('explain', name)).code).toBe(2);
    const { stdout } = await sandbox.cli('scan');
    expect(stdout).toContain(`${nlb.dnsName} → ✗ load balancer not found in this account → ${chain}`);
    expect(stdout).not.toMatch(/unused|delete-target-group|nothing found/);
  });
});
