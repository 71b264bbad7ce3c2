import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { kindsIn, said, sandboxSuite } from '../sandbox/suite.js';
import { memberOf } from './helpers.js';
import { installKong, installLbc, installNginx, PUBLIC, statusRuns } from './installs.js';

const NGINX = { nginx: { publishService: 'net/nginx' } };

sandboxSuite('addresses, by what each controller is set to publish', (sandbox) => {
  const addressesOf = (...ids) => Promise.all(ids.map((id) => sandbox.kube.addressOf(id)));
  const configure = (status) => sandbox.configure({ status: { repairAfter: '0s', stallAfter: '5m', ...status } });
  const proposal = async (...flags) => (await sandbox.cli('cluster', 'add', 'prod', '--json', ...flags)).json;
  const shownFor = async (name) => (await proposal()).classes.find((found) => found.class === name).addresses;
  const ingress = (id, options) => sandbox.kube.ingress(id, { className: 'nginx', ...options });

  it("leaves ingress-nginx's node IPs alone, whether the class is proposed, discovered or wrongly configured", async () => {
    await installNginx(sandbox, [], { kind: 'DaemonSet' });
    await ingress('shop/web', { publishes: '10.0.0.7' });
    await ingress('shop/new');
    expect(await shownFor('nginx')).toContain("nodes' IP addresses");
    await configure({ discover: true });
    expect([kindsIn(await statusRuns(sandbox, 2)), sandbox.writes]).toEqual([[], []]);
    await configure({ classes: NGINX });
    expect(said(await sandbox.status(), 'parameter-mismatch')).toContain("nodes' IP addresses");
    expect(await addressesOf('shop/web', 'shop/new')).toEqual(['10.0.0.7', '']);
  });

  it('proposes for an enrolled cluster by its id alone, as a finding advises', async () => {
    await sandbox.configure({ name: 'prod' }, 'alias');
    const { json } = await sandbox.cli('cluster', 'add', 'alias', '--json');
    expect(parse(json.value)).toMatchObject({ name: 'prod' });
  });

  it("takes NGINX Inc's address from its ConfigMap, in a StatefulSet under another image name", async () => {
    const { kube } = sandbox;
    await kube.ingressClass('nginx', 'nginx.org/ingress-controller');
    await kube.service('net/nginx', { publishes: PUBLIC });
    await kube.create('ConfigMap', 'net/fixed', { data: { 'external-status-address': 'Edge.example.com' } });
    const args = ['-nginx-configmaps=$(POD_NAMESPACE)/fixed', '-report-ingress-status', '-external-service=nginx'];
    await kube.workload('net/nginx', { kind: 'StatefulSet', args });
    await ingress('shop/web', { publishes: 'edge.example.com' });
    await ingress('shop/new');
    expect(await shownFor('nginx')).toMatch(/publishes edge.example.com/i);
    await configure({ discover: true });
    expect(kindsIn(await sandbox.status())).toEqual([]);
    await configure({ classes: NGINX });
    expect(kindsIn(await sandbox.status())).toEqual(['parameter-mismatch']);
    expect(await addressesOf('shop/web', 'shop/new')).toEqual(['edge.example.com', 'edge.example.com']);
  });

  it.each([
    ['--watch-namespace=a', 'watches only a'],
    ['--watch-namespace-selector=kubernetes.io/metadata.name in (a)', 'watches only the namespaces with the labels'],
  ])('gives no address outside %s, and says why', async (flag, why) => {
    await installNginx(sandbox, ['--publish-service=net/nginx', flag]);
    for (const id of ['a/web', 'b/web']) await ingress(id);
    for (const status of [{ classes: NGINX }, parse((await proposal()).value).status]) {
      await configure(status);
      expect(said(await sandbox.status(), 'not-served', 'Ingress b/web')).toContain(why);
    }
    expect(await addressesOf('a/web', 'b/web')).toEqual([PUBLIC, '']);
  });

  it('gives each namespace the address of its own install of one class', async () => {
    await installNginx(sandbox, ['--publish-service=net/nginx', '--watch-namespace=a']);
    const args = ['/nginx-ingress-controller', '--publish-status-address=192.0.2.1', '--watch-namespace=b'];
    await sandbox.kube.workload('b/nginx', { args });
    for (const id of ['a/web', 'b/web']) await ingress(id);
    await configure({ discover: true });
    expect([kindsIn(await sandbox.status()), await addressesOf('a/web', 'b/web')]).toEqual([[], [PUBLIC, '192.0.2.1']]);
  });

  it("does not give the public Kong's address to a class that no install serves", async () => {
    await installKong(sandbox);
    await sandbox.kube.ingressClass('kong-internal', 'ingress-controllers.konghq.com/kong');
    for (const className of ['kong', 'kong-internal']) await ingress(`shop/${className}`, { className });
    expect(await shownFor('kong-internal')).toContain('no known controller');
    await configure({ discover: true, classes: { 'kong-internal': { publishService: 'net/proxy' } } });
    expect(kindsIn(await sandbox.status())).toEqual(['not-routed', 'not-served', 'parameter-mismatch']);
    expect(sandbox.writes).toEqual([]);
  });

  it('reads workloads every three minutes, and one again before it replaces an address', async () => {
    const { kube } = sandbox;
    await installNginx(sandbox);
    await configure({ discover: true });
    await sandbox.status();
    await kube.delete('Deployment', 'net/nginx');
    await kube.workload('net/nginx', { args: ['/nginx-ingress-controller', '--publish-status-address=192.0.2.1'] });
    await ingress('shop/web', { publishes: '192.0.2.1' });
    expect([kindsIn(await statusRuns(sandbox, 5)), sandbox.writes]).toEqual([[], []]);
    expect(kube.server.calls.filter(({ url }) => url.startsWith('/apis/apps/v1/deployments'))).toHaveLength(2);
  });

  it("does not write a terminating Service's address", async () => {
    await sandbox.kube.service('net/nginx', { publishes: PUBLIC, finalizers: ['service.k8s.aws/resources'] });
    await sandbox.kube.delete('Service', 'net/nginx');
    await configure({ classes: NGINX });
    await ingress('shop/web');
    expect([said(await sandbox.status(), 'source-unavailable'), sandbox.writes]).toEqual([
      expect.stringContaining('is terminating'),
      [],
    ]);
  });

  it('keeps an address contested while its Service is re-created, and for 15 minutes after that is gone', async () => {
    const { kube } = sandbox;
    await kube.service('net/nginx', { publishes: PUBLIC });
    await kube.service('net/internal', { publishes: 'internal.example.com' });
    await ingress('shop/admin', { publishes: 'internal.example.com' });
    await configure({ classes: NGINX, repairAfter: '2m' });
    await statusRuns(sandbox, 1);
    const changes = [() => kube.delete('Service', 'net/internal'), () => kube.service('net/internal'), () => {}];
    for (const change of [...changes, changes[0]]) {
      await change();
      await sandbox.status();
      sandbox.advance(14);
    }
    expect(said(await statusRuns(sandbox, 1), 'address-contested')).toContain('net/internal');
    await sandbox.status();
    expect(await addressesOf('shop/admin')).toEqual([PUBLIC]);
  });

  it('repairs an Ingress that was corrected before its rejection was seen, or in an annotation', async () => {
    const { kube } = sandbox;
    await kube.service('net/nginx', { publishes: PUBLIC });
    await configure({ classes: NGINX });
    const ids = ['shop/early', 'shop/annotated', 'shop/unchanged'];
    for (const id of ids) await ingress(id).then(() => kube.event(id, 'Warning', 'Rejected', 'host is taken'));
    // Kubernetes' times are in whole seconds.
    await sleep(1100);
    await kube.patch('Ingress', 'shop/early', { spec: { tls: [{ secretName: 'fixed' }] } });
    await sandbox.status();
    expect(await addressesOf(...ids)).toEqual([PUBLIC, '', '']);
    await kube.patch('Ingress', 'shop/annotated', { metadata: { annotations: { 'nginx.org/hsts': 'true' } } });
    // As after `kubectl apply` of a new label.
    const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': '{}' };
    await kube.patch('Ingress', 'shop/unchanged', { metadata: { annotations } });
    await sandbox.status();
    expect(await addressesOf(...ids)).toEqual([PUBLIC, PUBLIC, '']);
  });

  it("writes an ALB's name and ports on Ingresses whose class is gone or custom, or whose host is a condition", async () => {
    const { account, kube } = sandbox;
    await configure({});
    const members = ['a/gone', 'a/custom', 'a/conditional', 'a/moved'];
    const { arn, dnsName, targets } = await account.stack('team', { members });
    const DefaultActions = [{ Type: 'forward', TargetGroupArn: targets[0] }];
    await account.elb.createListener({ LoadBalancerArn: arn, Protocol: 'HTTP', Port: 8080, DefaultActions });
    const { finalizers, annotations } = memberOf('team');
    await kube.ingressClass('nginx', 'k8s.io/ingress-nginx');
    await kube.ingress('a/moved', { finalizers, className: 'nginx' });
    await kube.ingress('a/gone', { finalizers, annotations, className: 'uninstalled' });
    await kube.ingress('a/custom', { finalizers, annotations: { 'kubernetes.io/ingress.class': 'alb-internal' } });
    const condition = [{ field: 'host-header', hostHeaderConfig: { values: ['conditional.example.com'] } }];
    const { spec } = await kube.ingress('a/conditional', {
      ...memberOf('team'),
      annotations: { 'alb.ingress.kubernetes.io/conditions.conditional': JSON.stringify(condition) },
    });
    await kube.patch('Ingress', 'a/conditional', { spec: { rules: [{ http: spec.rules[0].http }] } });
    await sandbox.status();
    expect(await addressesOf(...members)).toEqual([dnsName, dnsName, dnsName, '']);
    expect((await kube.get('Ingress', 'a/gone')).status.loadBalancer.ingress).toMatchObject([
      { hostname: dnsName, ports: [{ port: 80 }, { port: 8080 }] },
    ]);
  });

  it('trusts the parameter in silence when it may not read workloads, and names them once discovery needs them', async () => {
    await installNginx(sandbox);
    await sandbox.kube.grant('enforce', ['deployments']);
    await configure({ classes: NGINX });
    await ingress('shop/web', { publishes: 'stale.example.com' });
    const report = await statusRuns(sandbox, 4);
    expect([report.outcome, kindsIn(report), await addressesOf('shop/web')]).toEqual(['complete', [], [PUBLIC]]);
    await configure({ classes: NGINX, discover: true });
    expect(said(await statusRuns(sandbox, 2), 'missing-permission')).toContain('list deployments');
    expect(sandbox.published.filter(({ subject }) => subject.includes('lacks a permission'))).toHaveLength(1);
  });

  it("cluster add knows Auto Mode's class, and with --observe proposes no write", async () => {
    await sandbox.kube.ingressClass('auto', 'eks.amazonaws.com/alb');
    const { value, manifest } = await proposal('--observe');
    expect([parse(value).status.mode, await shownFor('auto')]).toEqual([
      'observe',
      expect.stringContaining('needs no entry'),
    ]);
    expect(manifest).not.toMatch(/patch|create|delete/);
  });

  it('doctor names a misspelt class, Service, Lease and clusterTag, and clusters that are not enrolled', async () => {
    sandbox.aws.invoke = (event) => sandbox.deployment.invoke('Dispatch', event);
    await installNginx(sandbox);
    await installLbc(sandbox);
    await sandbox.kube.lease('net/leader', 'nginx-a');
    sandbox.addEksCluster('staging');
    await sandbox.configure({ status: { classes: { nginx: { publishService: 'net/nginx', lease: 'net/leader' } } } });
    await sandbox.deployment.dispatch();
    expect(await sandbox.cli('doctor')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('not enrolled: staging'),
    });
    await sandbox.configure({ name: 'staging', claenup: {} }, 'stg');
    expect((await sandbox.cli('doctor')).stdout).not.toContain('not enrolled');

    await sandbox.configure({
      clusterTag: 'prd',
      status: { classes: { ngnix: { publishService: 'net/ngx', lease: 'net/leadr' } } },
    });
    expect(await sandbox.cli('doctor')).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(
        /did you mean nginx.*Service net\/ngx does not exist.*Lease net\/leadr does not.*uses prod, not prd/s,
      ),
    });
  });
});
