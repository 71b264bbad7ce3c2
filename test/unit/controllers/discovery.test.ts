import { expect, it } from 'vitest';
import { discover } from '../../../lib/controllers/discovery.js';
import { installsIn } from '../../../lib/controllers/installs.js';

const kube = { configMap: async (id) => (id === 'net/fixed' ? { 'external-status-address': '192.0.2.1' } : {}) };
const container = (args, env = {}, image = 'example.com/mirror:1') => ({
  image,
  args: args.split(' ').filter(Boolean),
  env,
});
const installsOf = (...containers) =>
  installsIn({ kind: 'Deployment', namespace: 'net', name: 'edge', hostNetwork: false, containers }, kube);
const NGINX = '/nginx-ingress-controller';
const KONG = {
  CONTROLLER_KONG_ADMIN_URL: 'https://localhost:8444',
  CONTROLLER_PUBLISH_SERVICE: 'net/proxy',
  CONTROLLER_INGRESS_CLASS: 'web',
};
const [NGINX_CLASS, TRAEFIK_CLASS] = ['k8s.io/ingress-nginx', 'traefik.io/ingress-controller'];

it.each([
  [
    'ingress-nginx',
    NGINX_CLASS,
    [container(`${NGINX} --publish-service $(NS)/a --watch-ingress-without-class`, { NS: 'net' })],
    { publishService: 'net/a', lease: 'net/ingress-controller-leader', classless: true },
  ],
  [
    'ingress-nginx with a flag from a Secret',
    NGINX_CLASS,
    [container(`${NGINX} --publish-service=$(S)`, { S: '$(S)' })],
    undefined,
  ],
  [
    'ingress-nginx without an election',
    NGINX_CLASS,
    [container(`${NGINX} --publish-service=net/a --disable-leader-election`)],
    undefined,
  ],
  [
    'ingress-nginx for another controller class',
    NGINX_CLASS,
    [container(`${NGINX} --publish-service=net/a --controller-class=x`)],
    undefined,
  ],
  [
    'NGINX Inc',
    'any',
    [container('-ingress-class=web -report-ingress-status -external-service=a -watch-namespace=a,b')],
    { publishService: 'net/a', lease: 'net/nginx-ingress-leader-election', namespaces: ['a', 'b'] },
  ],
  [
    'NGINX Inc with a fixed address',
    'any',
    [
      container(
        '-ingress-class=web -report-ingress-status -external-service=a -nginx-configmaps=net/fixed -enable-leader-election=false',
      ),
    ],
    { addresses: ['192.0.2.1'] },
  ],
  [
    'NGINX Inc that reports no status',
    'any',
    [container('-ingress-class=web -nginx-plus=false -external-service=a')],
    undefined,
  ],
  [
    'Kong with a database',
    'any',
    [container('', KONG), container('', { KONG_DATABASE: 'postgres' })],
    { publishService: 'net/proxy', lease: 'net/5b374a9e.konghq.com' },
  ],
  [
    'Kong without one, which elects nobody',
    'any',
    [container('', KONG), container('', { KONG_DATABASE: 'off' })],
    { publishService: 'net/proxy' },
  ],
  [
    'Traefik',
    TRAEFIK_CLASS,
    [container('--providers.kubernetesIngress.ingressEndpoint.hostname=A.example.com')],
    { addresses: ['a.example.com'] },
  ],
  [
    'Traefik by its environment',
    TRAEFIK_CLASS,
    [container('', { TRAEFIK_PROVIDERS_KUBERNETESINGRESS_INGRESSENDPOINT_PUBLISHEDSERVICE: 'net/a' })],
    { publishService: 'net/a' },
  ],
  [
    "Traefik in ingress-nginx's place",
    NGINX_CLASS,
    [container('--providers.kubernetesingressnginx.publishservice=net/a')],
    { publishService: 'net/a' },
  ],
  [
    'HAProxy',
    'haproxy.org/ingress-controller/x',
    [container('--ingress.class=x --publish-service net/ha')],
    { publishService: 'net/ha' },
  ],
])('the entry proposed for %s', async (_, controller, containers, expected) => {
  expect(discover(await installsOf(...containers), [{ name: 'web', controller }]).classes.web).toEqual(expected);
});

it('proposes nothing for a class that two installs publish differently', async () => {
  const installs = await Promise.all(
    ['a', 'b'].map((name) => installsOf(container(`${NGINX} --publish-service=net/${name}`))),
  );
  expect(discover(installs.flat(), [{ name: 'nginx', controller: NGINX_CLASS }])).toMatchObject({
    classes: {},
    notes: [expect.stringContaining('all serve it')],
  });
});

it.each([
  [container('--cluster-name=a --ingress-class=alb'), ['alb']],
  [container('server', { ENVOY_GATEWAY_NAMESPACE: 'net' }), ['envoy-gateway']],
  [container('aws-cloud-controller-manager --cloud-provider=aws'), ['cloud-provider']],
  [container('envoy shutdown-manager', {}, 'envoyproxy/gateway:v1'), []],
  [container('./cluster-autoscaler --cloud-provider=aws --cluster-name=a'), []],
  [container('', {}, 'nginx:1'), []],
  [container('--source=ingress --ingress-class=nginx', {}, 'external-dns'), []],
])('takes %j for %j', async (found, profiles) => {
  expect((await installsOf(found)).map(({ profile }) => profile)).toEqual(profiles);
});
