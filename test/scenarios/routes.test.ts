import { expect, it } from 'vitest';
import { criticalIn, kindsIn, said, sandboxSuite } from '../sandbox/suite.js';
import {
  addClass,
  answer,
  condition,
  createGateway,
  createRoute,
  ENVOY,
  editRoute,
  FABRIC,
  ISTIO,
  installGatewayController,
  program,
  writeStatus,
} from './gateway-api.js';
import { afterStallAfter, statusRuns } from './installs.js';

const ROUTE_RESOURCES = ['httproutes', 'grpcroutes', 'tlsroutes', 'tcproutes', 'udproutes'];

sandboxSuite('routes as work', (sandbox) => {
  async function start(controller = ENVOY) {
    await sandbox.configure({});
    await installGatewayController(sandbox, controller);
    expect(kindsIn(await statusRuns(sandbox, 1))).toEqual([]);
  }

  it.each([
    { ...ENVOY, kind: 'stalled-leader' },
    { ...FABRIC, kind: 'stalled-leader' },
    { ...ISTIO, kind: 'not-reporting' },
  ])('names $title when it misses an edit, until it answers', async ({ kind, ...controller }) => {
    await start(controller);
    await editRoute(sandbox, 'shop/web');
    expect(kindsIn(await statusRuns(sandbox, 1))).toEqual([]);
    const report = await afterStallAfter(sandbox);
    expect([kindsIn(report), criticalIn(report), sandbox.writes]).toEqual([[kind], [kind], []]);
    expect(said(report, kind, controller.title)).toContain('HTTPRoute shop/web');
    await answer(sandbox, 'shop/web', controller);
    expect(kindsIn(await statusRuns(sandbox, 1))).toEqual([]);
  });

  it('names a controller that writes no status on new routes, of each kind that it has answered', async () => {
    await start();
    await createRoute(sandbox, 'shop/rpc', { kind: 'GRPCRoute' });
    await answer(sandbox, 'shop/rpc', ENVOY, { kind: 'GRPCRoute' });
    await createRoute(sandbox, 'team/new');
    await createRoute(sandbox, 'team/new', { kind: 'GRPCRoute' });
    const report = await afterStallAfter(sandbox);
    expect([kindsIn(report), said(report, 'stalled-leader')]).toEqual([
      ['stalled-leader'],
      expect.stringContaining('HTTPRoute team/new, GRPCRoute team/new'),
    ]);
  });

  async function addUnprogrammedGateway() {
    await createGateway(sandbox, 'shop/refused', 'edge');
    await writeStatus(sandbox, 'Gateway', 'shop/refused', {
      conditions: [condition('Accepted', 'False', 1, 'InvalidParameters')],
    });
  }

  it.each([
    [
      'its parent is absent',
      ENVOY,
      () => createRoute(sandbox, 'shop/new', { parents: [{ name: 'typo' }] }),
      ['route-pending'],
    ],
    [
      'its parent is a Service',
      ENVOY,
      () => createRoute(sandbox, 'shop/new', { parents: [{ group: '', kind: 'Service', name: 'edge' }] }),
      ['route-pending'],
    ],
    [
      "its parent is another controller's Gateway",
      ENVOY,
      async () => {
        await addClass(sandbox, 'other', ISTIO);
        await createGateway(sandbox, 'shop/other', 'other');
        await program(sandbox, 'shop/other');
        await createRoute(sandbox, 'shop/new', { parents: [{ name: 'other' }] });
      },
      ['route-pending'],
    ],
    [
      'it is a TCPRoute, which is not served by default',
      FABRIC,
      () => createRoute(sandbox, 'shop/new', { kind: 'TCPRoute' }),
      ['route-pending'],
    ],
    [
      'it is a GRPCRoute on a class that has answered none',
      ISTIO,
      () => createRoute(sandbox, 'shop/new', { kind: 'GRPCRoute' }),
      ['route-pending'],
    ],
    [
      'its Gateway was refused',
      ENVOY,
      async () => {
        await addUnprogrammedGateway();
        await createRoute(sandbox, 'shop/new', { parents: [{ name: 'refused' }] });
      },
      ['gateway-pending'],
    ],
    [
      'one of its Gateways is not programmed',
      ISTIO,
      async () => {
        await addUnprogrammedGateway();
        await createRoute(sandbox, 'shop/new', { parents: [{ name: 'edge' }, { name: 'refused' }] });
      },
      ['gateway-pending'],
    ],
    [
      'its class conflicts with the one that the controller serves',
      FABRIC,
      async () => {
        await addClass(sandbox, 'second', FABRIC, 'False');
        await createGateway(sandbox, 'shop/second', 'second');
        await createRoute(sandbox, 'shop/new', { parents: [{ name: 'second' }] });
      },
      ['gateway-pending'],
    ],
    [
      'its class is left to an operator',
      ISTIO,
      async () => {
        await addClass(sandbox, 'managed', ISTIO);
        await createGateway(sandbox, 'shop/managed', 'managed');
      },
      ['gateway-pending'],
    ],
    [
      'a controller with no profile has answered nothing in its namespace',
      ISTIO,
      () => createRoute(sandbox, 'team/new'),
      ['route-pending'],
    ],
    [
      'the controller does not watch its namespace',
      {
        ...FABRIC,
        container: () => ({ ...FABRIC.container(), args: [...FABRIC.container().args, '--watch-namespaces=shop'] }),
      },
      () => createRoute(sandbox, 'team/new'),
      ['route-pending'],
    ],
    [
      'it has stale entries for parents that it no longer names',
      ENVOY,
      async () => {
        const entry = (parentRef, conditions) => ({ parentRef, controllerName: ENVOY.controllerName, conditions });
        await editRoute(sandbox, 'shop/web');
        const parents = [
          entry({ name: 'old' }, [condition('Accepted', 'False', 1)]),
          entry({ name: 'edge', sectionName: 'old' }, [condition('Accepted', 'False', 1)]),
          entry({ name: 'edge' }, [condition('Accepted', 'True', 2)]),
        ];
        await writeStatus(sandbox, 'HTTPRoute', 'shop/web', { parents });
      },
      [],
    ],
    [
      'it has left its Gateway',
      ENVOY,
      () => sandbox.kube.patch('HTTPRoute', 'shop/web', { spec: { parentRefs: [{ name: 'gone' }] } }),
      [],
    ],
    [
      'its conditions have no generation',
      ENVOY,
      async () => {
        await createRoute(sandbox, 'shop/new');
        await answer(sandbox, 'shop/new', ENVOY, { conditionsFor: () => [condition('Accepted', 'True')] });
        await editRoute(sandbox, 'shop/new');
        await sandbox.kube.patch('Gateway', 'shop/edge', { spec: { listeners: [] } });
        await writeStatus(sandbox, 'Gateway', 'shop/edge', { conditions: [condition('Programmed', 'True')] });
      },
      [],
    ],
  ])('blames nobody for an object when %s', async (_, controller, arrange, kinds) => {
    await start(controller);
    await arrange();
    expect(kindsIn(await afterStallAfter(sandbox))).toEqual(kinds);
  });

  it('warns once about a refused route, and quotes its conditions', async () => {
    await start();
    const conditionsFor = (generation) => [
      condition('Accepted', 'False', generation, 'NotAllowedByListeners'),
      condition('ResolvedRefs', 'False', generation, 'BackendNotFound'),
    ];
    await answer(sandbox, 'shop/web', ENVOY, { conditionsFor });
    const report = await afterStallAfter(sandbox);
    expect([kindsIn(report), criticalIn(report)]).toEqual([['route-refused'], []]);
    expect(said(report, 'route-refused', 'HTTPRoute shop/web')).toMatch(
      /Gateway shop\/edge: Accepted is False \(NotAllowedByListeners\): .* said the controller\n.*BackendNotFound.*describe httproute web/s,
    );
  });

  it('under a grant without routes has one finding, and still names a lost leader', async () => {
    await sandbox.kube.grant('enforce', ROUTE_RESOURCES);
    await sandbox.configure({ probe: { every: '5m' } });
    await installGatewayController(sandbox, ENVOY);
    await editRoute(sandbox, 'shop/web');
    const report = await afterStallAfter(sandbox);
    expect([kindsIn(report), said(report, 'missing-permission')]).toEqual([
      ['missing-permission'],
      expect.stringContaining('list httproutes'),
    ]);
    await sandbox.kube.lease(ENVOY.lease, 'pod', { fresh: false });
    expect(criticalIn(await statusRuns(sandbox, 2))).toEqual(['no-leader']);
    await sandbox.kube.lease(ENVOY.lease, 'pod');
    expect(criticalIn(await statusRuns(sandbox, 1))).toEqual([]);
  });

  it('keeps a stall open while the routes that showed it are unread', async () => {
    await start();
    await editRoute(sandbox, 'shop/web');
    await afterStallAfter(sandbox);
    await sandbox.kube.grant('enforce', ROUTE_RESOURCES);
    expect(kindsIn(await statusRuns(sandbox, 1))).toEqual(['missing-permission', 'stalled-leader']);
  });

  it('lists no route in a cluster that has no Gateway', async () => {
    await sandbox.configure({});
    await statusRuns(sandbox, 1);
    expect(sandbox.kube.server.calls.filter(({ url }) => url.includes('routes'))).toEqual([]);
  });

  it('shows each GatewayClass in scan, status, doctor and cluster add', async () => {
    await start();
    sandbox.aws.invoke = (event) => sandbox.deployment.invoke('Dispatch', event);
    for (const line of ['scan', 'status', 'doctor', 'cluster add prod']) {
      const { stdout, stderr } = await sandbox.cli(...line.split(' '));
      expect(stdout + stderr, line).toContain(
        'GatewayClass edge, with 1 Gateway and 1 route: Envoy Gateway (Deployment gateways/controller)',
      );
    }
  });

  it('names an Ingress that an unknown controller has left without the address of its class', async () => {
    const { kube } = sandbox;
    await sandbox.configure({});
    await kube.service('contour/envoy', { publishes: 'contour.example.net' });
    await kube.ingress('shop/old', { className: 'contour', publishes: 'contour.example.net' });
    await kube.ingress('shop/new', { className: 'contour' });
    await kube.ingress('shop/alone', { className: 'silent' });
    expect(kindsIn(await statusRuns(sandbox, 2))).toEqual([]);
    const report = await afterStallAfter(sandbox);
    expect([kindsIn(report), criticalIn(report), sandbox.writes]).toEqual([['address-missing'], [], []]);

    const classes = JSON.parse(
      /add (.*) under status.classes/.exec(said(report, 'address-missing', 'Ingress shop/new'))[1],
    );
    await sandbox.configure({ status: { classes } });
    expect([kindsIn(await statusRuns(sandbox, 2)), await kube.addressOf('shop/new')]).toEqual([
      [],
      'contour.example.net',
    ]);
  });
});
