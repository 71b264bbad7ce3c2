import { expect, it } from 'vitest';
import { discover } from '../../../lib/controllers/discovery.js';

it.each([
  [
    'nginx/nginx-ingress:5',
    'nginx.org/ingress-controller',
    ['-external-service=front'],
    {},
    { publishService: 'net/front', lease: 'net/nginx-ingress-leader-election' },
  ],
  [
    'kong/kubernetes-ingress-controller:3',
    'ingress-controllers.konghq.com/kong',
    [],
    { CONTROLLER_PUBLISH_SERVICE: 'net/proxy' },
    { publishService: 'net/proxy', lease: 'net/5b374a9e.konghq.com' },
  ],
  [
    'traefik:3',
    'traefik.io/ingress-controller',
    ['--providers.kubernetesIngress.ingressEndpoint.hostname=a.example.com'],
    {},
    { addresses: ['a.example.com'] },
  ],
  [
    'haproxytech/kubernetes-ingress:3',
    'haproxy.org/ingress-controller/x',
    ['--ingress.class=x', '--publish-service', 'net/ha'],
    {},
    { publishService: 'net/ha' },
  ],
])('discovers %s, but does not choose between two installs', (image, controller, args, env, expected) => {
  const workload = { namespace: 'net', image, args, env, labels: {} };
  expect(discover([workload], [{ name: 'web', controller }], []).classes).toEqual({ web: expected });
  expect(discover([workload, workload], [{ name: 'web', controller }], []).classes).toEqual({});
});
