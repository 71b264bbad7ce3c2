import { stringify } from 'yaml';
import { launchContained } from './container.js';
import { certificateFiles, prepareGatewayCluster } from './gateway-cluster.js';
import { pathOf } from './programs.js';

const NAMESPACE = 'envoy-gateway-system';
const CONTROLLER = 'gateway.envoyproxy.io/gatewayclass-controller';
const CONFIG_PATH = '/config/envoy-gateway.yaml';

const CONFIG = stringify({
  apiVersion: 'gateway.envoyproxy.io/v1alpha1',
  kind: 'EnvoyGateway',
  gateway: { controllerName: CONTROLLER },
  // The injector is a webhook for the proxies' pods, which the API server could not reach.
  provider: { type: 'Kubernetes', kubernetes: { proxyTopologyInjector: { disabled: true } } },
});

export const envoyGatewayWorkload = ({ replicas }) => ({
  program: 'envoy-gateway',
  version: '1.9.0',
  replicas,
  id: `${NAMESPACE}/envoy-gateway`,
  image: 'envoyproxy/gateway:v1.9.0',
  args: ['server', `--config-path=${CONFIG_PATH}`],
  env: [{ name: 'ENVOY_GATEWAY_NAMESPACE', valueFrom: { fieldRef: { fieldPath: 'metadata.namespace' } } }],
  lease: `${NAMESPACE}/5b9825d2.gateway.envoyproxy.io`,
  gatewayClass: { name: 'envoy', controllerName: CONTROLLER },
});

/** Gives the cluster what Envoy Gateway needs. Returns how to launch one of its pods, which has no liveness probe. */
export async function prepareEnvoyGateway(sandbox, version) {
  const release = `envoy-gateway-${version}`;
  await prepareGatewayCluster(sandbox, { release, namespace: NAMESPACE, secrets: ['envoy', 'envoy-gateway'] });
  // The program reads the file, and the warden reads the ConfigMap.
  await sandbox.kube.create('ConfigMap', `${NAMESPACE}/envoy-gateway-config`, {
    data: { 'envoy-gateway.yaml': CONFIG },
  });
  const files = { [CONFIG_PATH]: CONFIG, ...certificateFiles(sandbox, '/certs/') };
  return (pod) => launchContained(pod, { program: pathOf(release, 'envoy-gateway'), files, healthPort: 8081 });
}
