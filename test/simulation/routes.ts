// Gateway API in the simulated world: one Gateway, and the routes that its controller answers or never answers.

const GATEWAY = 'net/edge';

const PROGRAMS = {
  envoy: {
    controllerName: 'gateway.envoyproxy.io/gatewayclass-controller',
    args: ['server'],
    lease: 'net/5b9825d2.gateway.envoyproxy.io',
    images: { safe: 'envoyproxy/gateway:v1.9.0', unsafe: 'envoyproxy/gateway:v1.4.2' },
  },
  fabric: {
    controllerName: 'gateway.nginx.org/nginx-gateway-controller',
    args: ['controller', '--gateway-ctlr-name=gateway.nginx.org/nginx-gateway-controller', '--gatewayclass=edge'],
    lease: 'net/nginx-gateway-leader-election-lock',
    images: { safe: 'fabric:2.6.7', unsafe: 'fabric:2.3.0' },
  },
};

export const GATEWAY_PROGRAMS = Object.keys(PROGRAMS);

export const routeShape = () => ({ generation: 1, hosts: [], gateways: [GATEWAY], answers: [], hasStatus: false });

export const edited = (world, route, fields) =>
  world.update(route, { ...fields, generation: route.generation + 1, changedAt: world.kernel.now() });

/** A user makes a route, or edits one. */
export function changeRoute(world) {
  const route = world.list('HTTPRoute').find(({ isProbe, isPassedOver }) => !isProbe && !isPassedOver);
  return route && world.serial % 2 ? edited(world, route) : world.create('HTTPRoute', `a/web${world.serial}`);
}

/** Adds the routes that no healthy controller answers. */
export function addUnanswerableRoutes(world) {
  world.create('TCPRoute', 'a/database');
  world.create('HTTPRoute', 'a/typo', { gateways: ['net/absent'], isPassedOver: true });
}

/** Adds a programmed Gateway. Returns how its controller is installed, and what the leader does. */
export function gatewayController(world, program, version = 'safe') {
  const { controllerName, args, lease, images } = PROGRAMS[program];
  world.gatewayClasses.push({ name: 'edge', controllerName, isAccepted: true });
  world.create('Gateway', GATEWAY, {
    className: 'edge',
    observedGeneration: 1,
    generation: 1,
    isProgrammed: true,
    statusAddresses: [{ hostname: 'edge.example.com' }],
  });
  world.create('HTTPRoute', 'a/first');
  return {
    ...{ id: 'net/gateways', args, lease, image: images[version] },
    work() {
      const isDue = ({ answers, generation, isPassedOver }) => !isPassedOver && answers[0]?.generation !== generation;
      for (const route of world.list('HTTPRoute').filter(isDue))
        world.update(route, {
          answers: [{ gateway: GATEWAY, controllerName, generation: route.generation, refusals: [] }],
          hasStatus: true,
          statusWriter: { manager: 'controller', at: world.kernel.now() },
        });
    },
  };
}
