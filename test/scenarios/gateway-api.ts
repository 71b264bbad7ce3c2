// Gateway API as its controllers leave it, for tests that play the controller themselves.

export const ENVOY = {
  title: 'Envoy Gateway',
  controllerName: 'gateway.envoyproxy.io/gatewayclass-controller',
  lease: 'gateways/5b9825d2.gateway.envoyproxy.io',
  container: (version = 'v1.9.0') => ({ image: `example.com/envoyproxy/gateway:${version}`, args: ['server'] }),
  proxy: {
    id: 'gateways/envoy-shop-edge',
    labels: {
      'gateway.envoyproxy.io/owning-gateway-name': 'edge',
      'gateway.envoyproxy.io/owning-gateway-namespace': 'shop',
    },
  },
};

export const FABRIC = {
  title: 'NGINX Gateway Fabric',
  controllerName: 'gateway.nginx.org/nginx-gateway-controller',
  lease: 'gateways/nginx-gateway-leader-election-lock',
  container: (version = '2.6.7') => ({
    image: `example.com/nginx-gateway-fabric:${version}`,
    args: ['controller', '--gateway-ctlr-name=gateway.nginx.org/nginx-gateway-controller', '--gatewayclass=edge'],
  }),
  proxy: { id: 'shop/edge-nginx', labels: { 'gateway.networking.k8s.io/gateway-name': 'edge' } },
};

/** A controller that has no profile. */
export const ISTIO = {
  title: 'istio.io/gateway-controller',
  controllerName: 'istio.io/gateway-controller',
  proxy: FABRIC.proxy,
};

export const ADDRESS = 'edge.example.net';

export const condition = (type, status, observedGeneration, reason = type) => ({
  type,
  status,
  observedGeneration,
  reason,
  message: `${reason} said the controller`,
});

/** Writes a status under the controller's own field manager. */
export const writeStatus = ({ kube }, kind, id, status) =>
  kube.server.admin('PATCH', `${kube.path(kind, id)}/status?fieldManager=controller`, { status });

export async function addClass(sandbox, name, { controllerName }, accepted = 'True') {
  await sandbox.kube.create('GatewayClass', name, { spec: { controllerName } });
  await writeStatus(sandbox, 'GatewayClass', name, { conditions: [condition('Accepted', accepted, 1)] });
}

export const createGateway = ({ kube }, id, gatewayClassName, metadata) =>
  kube.create(
    'Gateway',
    id,
    { spec: { gatewayClassName, listeners: [{ name: 'http', port: 80, protocol: 'HTTP' }] } },
    metadata,
  );

export const program = (sandbox, id, address = ADDRESS) =>
  writeStatus(sandbox, 'Gateway', id, {
    addresses: [{ type: 'Hostname', value: address }],
    conditions: [condition('Accepted', 'True', 1), condition('Programmed', 'True', 1)],
  });

export const createRoute = (
  { kube },
  id,
  { kind = 'HTTPRoute', parents = [{ name: 'edge', namespace: 'shop' }] } = {},
) => kube.create(kind, id, { spec: { parentRefs: parents, hostnames: [`${id.split('/')[1]}.example.com`] } });

export const editRoute = ({ kube }, id, kind = 'HTTPRoute') =>
  kube.patch(kind, id, { spec: { hostnames: ['edited.example.com'] } });

/** Answers a route's present generation for each parent that it names. */
export async function answer(sandbox, id, { controllerName }, { kind = 'HTTPRoute', conditionsFor } = {}) {
  const { metadata, spec } = await sandbox.kube.get(kind, id);
  const conditions = conditionsFor?.(metadata.generation) ?? [condition('Accepted', 'True', metadata.generation)];
  await writeStatus(sandbox, kind, id, {
    parents: spec.parentRefs.map((parentRef) => ({ parentRef, controllerName, conditions })),
  });
}

/** The controller, its class `edge`, the programmed Gateway shop/edge with its Service, and the answered route shop/web. */
export async function installGatewayController(sandbox, controller, { version, address = ADDRESS, spec } = {}) {
  const { kube } = sandbox;
  if (controller.container) {
    await kube.workload('gateways/controller', { ...controller.container(version), spec });
    await kube.lease(controller.lease, 'controller-5c8b-q7p2m_1');
  }
  await addClass(sandbox, 'edge', controller);
  await kube.service(controller.proxy.id, { labels: controller.proxy.labels, publishes: address });
  await createGateway(sandbox, 'shop/edge', 'edge');
  await program(sandbox, 'shop/edge', address);
  await createRoute(sandbox, 'shop/web');
  await answer(sandbox, 'shop/web', controller);
}
