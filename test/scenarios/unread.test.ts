import { expect, it } from 'vitest';
import { json } from '../sandbox/http.js';
import { criticalIn, kindsIn, said, sandboxSuite } from '../sandbox/suite.js';
import { enforce, expectGone, expectKept, stuck } from './helpers.js';
import { afterStallAfter, grantHealing, installLbc, installNginx, PUBLIC, statusRuns } from './installs.js';

sandboxSuite('a read that is denied or fails', (sandbox) => {
  function fail(pattern, status = 403) {
    sandbox.kube.server.intercept = ({ method, url }) =>
      method === 'GET' && pattern.test(url) ? json({ message: 'no' }, status) : undefined;
  }
  function allow() {
    sandbox.kube.server.intercept = undefined;
  }

  it('of Gateways keeps an NLB that a Gateway publishes, and every other stack until it is allowed', async () => {
    const { account, kube } = sandbox;
    await enforce(sandbox);
    const published = await account.stack('net/proxy', { prefix: 'service.k8s.aws', type: 'network' });
    const orphan = await account.stack('shop/gone');
    const listeners = [{ name: 'http', port: 80, protocol: 'HTTP' }];
    await kube.create('Gateway', 'net/edge', { spec: { gatewayClassName: 'other', listeners } });
    await kube.setStatus('Gateway', 'net/edge', { addresses: [{ type: 'Hostname', value: published.dnsName }] });
    await kube.grant('enforce', ['gateways']);
    expect(said(await sandbox.cleanup(3), 'missing-permission')).toContain('list gateways');
    await expectKept(sandbox, published, orphan);

    await kube.grant('enforce');
    await sandbox.cleanup(3);
    await expectGone(sandbox, orphan);
    await expectKept(sandbox, published);
  });

  it('of Gateways holds nothing in a cluster that does not serve the Gateway API', async () => {
    await enforce(sandbox);
    const orphan = await sandbox.account.stack('shop/gone');
    sandbox.kube.server.intercept = ({ url }) =>
      url.includes('/gateway.networking.k8s.io/') ? json({}, url.includes('/gateways') ? 403 : 404) : undefined;
    expect(kindsIn(await sandbox.cleanup(2))).toEqual([]);
    await expectGone(sandbox, orphan);
  });

  it('of IngressClassParams keeps the group that they name, and every other stack until it is allowed', async () => {
    const { account, kube } = sandbox;
    await enforce(sandbox);
    await kube.ingressClass('shared', 'ingress.k8s.aws/alb', 'shared');
    await kube.create('IngressClassParams', 'shared', { spec: { group: { name: 'team' } } });
    await kube.ingress('shop/web', { className: 'shared' });
    const [group, orphan] = [await account.stack('team'), await account.stack('shop/gone')];
    await kube.grant('enforce', ['ingressclassparams']);
    expect(said(await sandbox.cleanup(2), 'missing-permission')).toContain('list ingressclassparams');
    await expectKept(sandbox, group, orphan);

    await kube.grant('enforce');
    await sandbox.cleanup(2);
    await expectGone(sandbox, orphan);
    await expectKept(sandbox, group);
  });

  it('of Gateways closes no finding of cleanup', async () => {
    await sandbox.configure({ cleanup: { stuckAfter: '0s' } });
    await stuck(sandbox, 'shop/web');
    expect(kindsIn(await sandbox.cleanup())).toEqual(['deletion-stuck']);
    fail(/\/gateways/);
    expect(kindsIn(await sandbox.cleanup())).toContain('deletion-stuck');
  });

  it.each([
    [403, 'missing-permission'],
    [500, 'read-failing'],
  ])('of workloads with %i keeps the known controller, and a right address', async (status, kind) => {
    const { kube } = sandbox;
    await installNginx(sandbox);
    await kube.lease('net/leader', 'nginx-7d9f-x2x4k');
    await kube.ingress('shop/web', { className: 'nginx', publishes: PUBLIC });
    await sandbox.configure({ status: { classes: { nginx: { addresses: ['wrong.example.com'] } }, takeOver: true } });
    expect(kindsIn(await statusRuns(sandbox, 2))).toEqual(['parameter-mismatch']);
    fail(/\/(deployments|daemonsets|statefulsets)/, status);
    expect(kindsIn(await statusRuns(sandbox, 6))).toEqual([kind, 'parameter-mismatch'].sort());
    expect(await kube.addressOf('shop/web')).toBe(PUBLIC);
  });

  it('of workloads that were never allowed leaves the entry trusted', async () => {
    await installNginx(sandbox);
    await sandbox.kube.ingress('shop/web', { className: 'nginx', publishes: 'old.example.com' });
    await sandbox.configure({ status: { classes: { nginx: { publishService: 'net/nginx' } } } });
    fail(/\/(deployments|daemonsets|statefulsets)/);
    expect(kindsIn(await statusRuns(sandbox, 2))).toEqual([]);
    expect(await sandbox.kube.addressOf('shop/web')).toBe(PUBLIC);
  });

  it('of namespaces writes nothing on a class that a rival may share', async () => {
    const { kube } = sandbox;
    await installNginx(sandbox);
    const args = ['--election-id=other', '--publish-service=net/other', '--watch-namespace-selector=team=none'];
    await kube.workload('net/other', { args: ['/nginx-ingress-controller', ...args] });
    await kube.ingress('shop/web', { className: 'nginx' });
    await sandbox.configure({ status: { classes: { nginx: { publishService: 'net/nginx' } } } });
    fail(/\/namespaces\?/);
    expect(said(await statusRuns(sandbox, 3), 'missing-permission')).toContain('list namespaces');
    expect(await kube.addressOf('shop/web')).toBeFalsy();
    allow();
    await statusRuns(sandbox, 1);
    expect(await kube.addressOf('shop/web')).toBe(PUBLIC);
  });

  it.each([403, 500])('of a Lease with %i leaves no-leader open until the Lease is read again', async (status) => {
    await installNginx(sandbox);
    await sandbox.kube.lease('net/leader', 'nginx-7d9f-x2x4k', { fresh: false });
    await sandbox.configure({ status: { discover: true } });
    expect(criticalIn(await afterStallAfter(sandbox))).toEqual(['no-leader']);
    fail(/\/leases/, status);
    await sandbox.kube.lease('net/leader', 'nginx-7d9f-b2b4k');
    expect(criticalIn(await afterStallAfter(sandbox))).toEqual(['no-leader']);
    allow();
    expect(kindsIn(await statusRuns(sandbox, 1))).toEqual([]);
  });

  it.each(['gateways', 'gatewayclasses'])('of %s leaves a pending Gateway reported', async (resource) => {
    const listeners = [{ name: 'http', port: 80, protocol: 'HTTP' }];
    await sandbox.kube.create('Gateway', 'net/edge', { spec: { gatewayClassName: 'other', listeners } });
    await sandbox.configure({});
    expect(kindsIn(await afterStallAfter(sandbox))).toEqual(['gateway-pending']);
    fail(new RegExp(`/${resource}`));
    expect(kindsIn(await statusRuns(sandbox, 1))).toEqual(['gateway-pending', 'missing-permission']);
    allow();
    await sandbox.kube.delete('Gateway', 'net/edge');
    expect(kindsIn(await statusRuns(sandbox, 1))).toEqual([]);
  });

  it("of the webhook's dry run leaves webhook-down open", async () => {
    const answerDryRun = (reply) => {
      sandbox.kube.server.intercept = ({ url }) => (/\/services\?.*dryRun/.test(url) ? reply : undefined);
    };
    await installLbc(sandbox);
    await grantHealing(sandbox, 'platform/lbc');
    await sandbox.configure({ probe: { every: '5m' } });
    answerDryRun(json({ message: 'failed calling webhook "mservice.elbv2.k8s.aws": no endpoints' }, 500));
    expect(criticalIn(await statusRuns(sandbox, 1))).toEqual(['webhook-down']);
    answerDryRun(json({ message: 'forbidden' }, 403));
    expect(kindsIn(await statusRuns(sandbox, 1))).toEqual(['missing-permission', 'webhook-down']);
    allow();
    expect(kindsIn(await statusRuns(sandbox, 1))).toEqual([]);
  });

  it('of Events becomes a finding, although no address is missing', async () => {
    const stack = await sandbox.account.stack('shop/web');
    await installLbc(sandbox);
    const built = { className: 'alb', finalizers: ['ingress.k8s.aws/resources'], publishes: stack.dnsName };
    await sandbox.kube.ingress('shop/web', built);
    await sandbox.configure({});
    fail(/\/events/);
    expect(said(await statusRuns(sandbox, 1), 'missing-permission')).toContain('list events');
  });

  it("of a Gateway's Events holds its deletion while it is in use, and no longer than the denial", async () => {
    const { account, kube } = sandbox;
    await enforce(sandbox);
    const stack = await account.stack('shop/l7', { prefix: 'gateway.k8s.aws.alb' });
    await account.registerTarget(stack);
    await kube.create(
      'Gateway',
      'shop/l7',
      { spec: { gatewayClassName: 'alb' } },
      { finalizers: ['gateway.k8s.aws/alb'] },
    );
    await kube.delete('Gateway', 'shop/l7');
    fail(/\/events/);
    expect(said(await sandbox.cleanup(2), 'deletion-held')).toMatch(/is stuck.*Events cannot be read/s);
    await expectKept(sandbox, stack);
    allow();
    await sandbox.cleanup(2);
    await expectGone(sandbox, stack);
  });

  it("of Envoy Gateway's ConfigMap gets it no restart", async () => {
    const { kube } = sandbox;
    await kube.workload('eg/envoy-gateway', { image: 'envoyproxy/gateway:v1.5.0', args: ['server'] });
    await kube.lease('eg/5b9825d2.gateway.envoyproxy.io', 'envoy-gateway-7d9f-x2x4k', { fresh: false });
    await grantHealing(sandbox, 'eg/envoy-gateway');
    await sandbox.configure({ heal: { mode: 'enforce' }, probe: { every: 'off' } });
    fail(/\/configmaps/);
    expect(said(await afterStallAfter(sandbox), 'no-leader')).toContain('its ConfigMap cannot be read');
    expect(sandbox.writes).toEqual([]);
  });
});
