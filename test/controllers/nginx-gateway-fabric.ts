import { launchContained } from './container.js';
import { certificateFiles, prepareGatewayCluster } from './gateway-cluster.js';
import { pathOf } from './programs.js';

const NAMESPACE = 'nginx-gateway';
const CONTROLLER = 'gateway.nginx.org/nginx-gateway-controller';
const IMAGE = 'nginx/nginx-gateway-fabric:2.6.7';
const HEALTH_PORT = 8081;

export const nginxGatewayFabricWorkload = ({ replicas }) => ({
  program: 'nginx-gateway-fabric',
  version: '2.6.7',
  replicas,
  id: `${NAMESPACE}/nginx-gateway`,
  image: IMAGE,
  args: [
    'controller',
    `--gateway-ctlr-name=${CONTROLLER}`,
    '--gatewayclass=nginx',
    '--service=nginx-gateway',
    '--agent-tls-secret=agent-tls',
    '--leader-election-lock-name=nginx-gateway-leader-election',
    `--health-port=${HEALTH_PORT}`,
    '--metrics-disable',
    '--product-telemetry-disable',
  ],
  env: [
    { name: 'POD_UID', valueFrom: { fieldRef: { fieldPath: 'metadata.uid' } } },
    { name: 'INSTANCE_NAME', value: 'nginx-gateway' },
    { name: 'IMAGE_NAME', value: IMAGE },
  ],
  lease: `${NAMESPACE}/nginx-gateway-leader-election`,
  gatewayClass: { name: 'nginx', controllerName: CONTROLLER },
});

/** Gives the cluster what NGINX Gateway Fabric needs. Returns how to launch one of its pods. */
export async function prepareNginxGatewayFabric(sandbox, version) {
  const release = `nginx-gateway-fabric-${version}`;
  await prepareGatewayCluster(sandbox, { release, namespace: NAMESPACE, secrets: ['agent-tls'] });
  const files = certificateFiles(sandbox, '/var/run/secrets/ngf/');
  return (pod) => launchContained(pod, { program: pathOf(release, 'gateway'), files, healthPort: HEALTH_PORT });
}
