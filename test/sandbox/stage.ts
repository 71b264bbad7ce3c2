import { grantHealing } from '../scenarios/installs.js';
import { DROP } from './http.js';
import { until } from './processes.js';
import { deployStandIn } from './stand-in-controller.js';

/** The sandbox, in the words of the five scenarios. The simulated world speaks them too. */
export function sandboxStage(sandbox) {
  const { kube, aws } = sandbox;
  return {
    configure: (settings) => sandbox.configure(settings),
    async controller(options) {
      await kube.ingressClass('nginx', 'k8s.io/ingress-nginx');
      const controller = await deployStandIn(sandbox, options);
      await grantHealing(sandbox, options.id);
      // Ingresses are then older than the first tick that sees them, as they are outside a test.
      sandbox.advance(1);
      return controller;
    },
    service: (id, publishes) => kube.service(id, { publishes }),
    ingress: (id, options) => kube.ingress(id, options),
    lease: (id, holder, options) => kube.lease(id, holder, options),
    stack: (name, members) => sandbox.account.stack(name, { members }),
    warn: (id, reason, message) => kube.event(id, 'Warning', reason, message),
    deleteIngress: (id) => kube.delete('Ingress', id),
    setAccess: (granted) => kube.grant('enforce', granted ? [] : ['ingresses']),
    setOutage(down) {
      kube.server.intercept = down ? () => DROP : undefined;
    },
    setLingering(lingering) {
      aws.lingering = lingering;
      if (!lingering) aws.interfaces = aws.interfaces.filter(({ balancer }) => !aws.deleted.has(balancer));
    },
    tick: () => sandbox.tick(),
    addressOf: (id) => kube.addressOf(id),
    waitForAddress: (id) => until(`${id} to get an address`, () => kube.addressOf(id)),
    finalizersOf: (id) => kube.finalizersOf('Ingress', id),
    left: (stack) => sandbox.account.left(stack),
    findings: () => sandbox.findings(),
  };
}
