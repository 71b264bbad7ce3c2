import { expect, it } from 'vitest';
import { aliasTo, ownedBy } from '../sandbox/dns.js';
import { kindsIn, said, sandboxSuite } from '../sandbox/suite.js';
import {
  ADDRESS,
  addClass,
  condition,
  createGateway,
  createRoute,
  ENVOY,
  FABRIC,
  installGatewayController,
  program,
  writeStatus,
} from './gateway-api.js';
import { enforce, expectGone, expectKept } from './helpers.js';
import { afterStallAfter, installExternalDns, installLbc, statusRuns } from './installs.js';
import { buildNlb, NOT_READY, READY } from './proxies.js';

const ON = { status: { gateways: true } };

sandboxSuite("a Gateway's address", (sandbox) => {
  const statusOf = async (id = 'shop/edge') => (await sandbox.kube.get('Gateway', id)).status;
  const empty = () => sandbox.kube.setStatus('Gateway', 'shop/edge', { addresses: [] });

  async function start(settings, controller = ENVOY, options = {}) {
    await sandbox.configure(settings);
    await installGatewayController(sandbox, controller, options);
    expect(kindsIn(await statusRuns(sandbox, 1))).toEqual([]);
  }

  it.each([ENVOY, FABRIC])(
    'of $title is put back only with status.gateways, and nothing else is written',
    async (controller) => {
      await start({}, controller);
      const before = await statusOf();
      await empty();
      expect([kindsIn(await afterStallAfter(sandbox)), sandbox.writes]).toEqual([['gateway-pending'], []]);
      await sandbox.configure(ON);
      expect([kindsIn(await statusRuns(sandbox, 2)), await statusOf()]).toEqual([[], before]);
    },
  );

  it("of LBC is put back from the Gateway's own ALB", async () => {
    const { dnsName } = await sandbox.account.stack('shop/edge', { prefix: 'gateway.k8s.aws.alb' });
    await sandbox.configure(ON);
    await installLbc(sandbox);
    await addClass(sandbox, 'alb', { controllerName: 'gateway.k8s.aws/alb' });
    await createGateway(sandbox, 'shop/edge', 'alb', { finalizers: ['gateway.k8s.aws/alb'] });
    await program(sandbox, 'shop/edge', dnsName);
    await statusRuns(sandbox, 1);
    await empty();
    await statusRuns(sandbox, 2);
    expect((await statusOf()).addresses).toEqual([{ type: 'Hostname', value: dnsName }]);
  });

  it.each([
    ['its Service has another address', () => sandbox.kube.publish('Service', ENVOY.proxy.id, ['new.example.net'])],
    ['its Service is gone', () => sandbox.kube.delete('Service', ENVOY.proxy.id)],
    [
      "only another Gateway's Service has it",
      () =>
        sandbox.kube.patch('Service', ENVOY.proxy.id, {
          metadata: { labels: { 'gateway.envoyproxy.io/owning-gateway-name': 'other' } },
        }),
    ],
    [
      'its spec has changed',
      () => sandbox.kube.patch('Gateway', 'shop/edge', { spec: { addresses: [{ value: '10.0.0.1' }] } }),
    ],
    [
      'it is a new Gateway of that name',
      async () => {
        await sandbox.kube.delete('Gateway', 'shop/edge');
        await createGateway(sandbox, 'shop/edge', 'edge');
      },
    ],
  ])('is not written when %s', async (_, change) => {
    await start(ON);
    await change();
    await empty();
    await statusRuns(sandbox, 3);
    expect(sandbox.writes).toEqual([]);
  });

  it('is not put back once its load balancer is deleted', async () => {
    const nlb = await buildNlb(sandbox);
    await start(ON, ENVOY, { address: nlb.dnsName });
    await sandbox.account.elb.deleteLoadBalancer({ LoadBalancerArn: nlb.arn });
    await empty();
    await statusRuns(sandbox, 3);
    expect(sandbox.writes).toEqual([]);
  });

  it('that stays unassigned gets a finding with the controller, the condition and the Service', async () => {
    await start({});
    const conditions = [condition('Accepted', 'True', 1), condition('Programmed', 'False', 1, 'AddressNotAssigned')];
    await writeStatus(sandbox, 'Gateway', 'shop/edge', { addresses: [], conditions });
    const text = said(await afterStallAfter(sandbox), 'gateway-pending');
    for (const part of [
      'Envoy Gateway (Deployment gateways/controller)',
      `Service ${ENVOY.proxy.id} has ${ADDRESS}`,
      'AddressNotAssigned',
      'rollout restart deployment/controller',
    ])
      expect(text).toContain(part);
  });

  it("is an entry point, with its routes' hosts", async () => {
    const nlb = await buildNlb(sandbox);
    await sandbox.kube.endpoints(ENVOY.proxy.id, READY);
    await start({}, ENVOY, { address: nlb.dnsName });
    await sandbox.kube.endpoints(ENVOY.proxy.id, NOT_READY);
    expect(said(await statusRuns(sandbox, 3), 'entry-point-down', nlb.dnsName)).toMatch(
      /^Traffic to web.example.com fails: its proxy gateways\/envoy-shop-edge.*Gateway shop\/edge/s,
    );
    expect((await sandbox.cli('explain', 'web.example.com')).stdout).toContain(
      'no pod ready → Envoy Gateway → 1 Gateway',
    );
  });

  it("is not held in cleanup by the record of a route that is gone, but is by a live route's", async () => {
    const { account } = sandbox;
    await enforce(sandbox);
    await installExternalDns(sandbox);
    async function orphanBehind(name, prefix = 'gateway.k8s.aws.alb') {
      const stack = await account.stack(`shop/${name}-gateway`, { prefix });
      await account.dns.add(
        { Name: `${name}.example.com`, ...aliasTo(stack.dnsName) },
        { Name: `cname-${name}.example.com`, ...ownedBy(`httproute/team/${name}`) },
      );
      return stack;
    }
    const [gone, live, ofIngress] = [
      await orphanBehind('gone'),
      await orphanBehind('live'),
      await orphanBehind('other', 'ingress.k8s.aws'),
    ];
    await createRoute(sandbox, 'team/live');
    await sandbox.kube.grant('enforce', ['httproutes']);
    await sandbox.cleanup(3);
    await expectKept(sandbox, gone, live, ofIngress);
    await sandbox.kube.grant();
    await sandbox.cleanup(3);
    await expectGone(sandbox, gone);
    await expectKept(sandbox, live, ofIngress);
  });
});
