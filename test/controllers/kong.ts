import { freePort } from '../sandbox/processes.js';
import { crdsOf } from './crds.js';
import { KONG_GATEWAY_ADDRESS, startKongGateway } from './kong-gateway.js';
import { pathOf } from './programs.js';

/** Gives the cluster Kong's CRDs and one gateway behind the Service kong/admin. Returns how to launch a controller pod. */
export async function prepareKong(sandbox) {
  const { kube } = sandbox;
  await kube.installCrds(crdsOf('kong-3.2.0'));
  const gateway = await startKongGateway(sandbox);
  const slice = {
    addressType: 'IPv4',
    ports: [{ name: 'kong-admin-tls', port: gateway.port }],
    endpoints: [
      {
        addresses: [KONG_GATEWAY_ADDRESS],
        conditions: { ready: true },
        targetRef: { kind: 'Pod', namespace: 'kong', name: 'gateway-0' },
      },
    ],
  };
  await kube.create('EndpointSlice', 'kong/admin', slice, { labels: { 'kubernetes.io/service-name': 'admin' } });

  return async ({ args, kubeconfig }) => ({
    gateway,
    command: [
      pathOf('kong-3.2.0', 'manager'),
      ...args,
      '--anonymous-reports=false',
      `--kubeconfig=${kubeconfig}`,
      '--election-namespace=kong',
      '--admission-webhook-listen=off',
      '--kong-admin-tls-skip-verify',
      '--metrics-bind-address=0',
      `--health-probe-bind-address=127.0.0.1:${await freePort()}`,
      // The sandbox's Gateway CRDs have no schema.
      '--enable-controller-gwapi-gateway=false',
    ],
  });
}
