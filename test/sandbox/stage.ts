import { DROP } from './http.js';

/** The sandbox, in the words of the five scenarios. The simulated world speaks them too. */
export function sandboxStage(sandbox) {
  const { kube, aws } = sandbox;
  return {
    configure: (settings) => sandbox.configure(settings),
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
    finalizersOf: (id) => kube.finalizersOf('Ingress', id),
    left: (stack) => sandbox.account.left(stack),
    findings: () => sandbox.findings(),
  };
}
