import { expect, it } from 'vitest';
import { classEntriesOf } from '../../../lib/controllers/discovery/classes.js';
import { installsIn } from '../../../lib/controllers/discovery/installs.js';
import { configOf } from '../fixtures.js';

const kube = { configMap: async (id) => (id === 'net/fixed' ? { 'external-status-address': '192.0.2.1' } : {}) };
const container = (args, env = {}, image = 'example.com/mirror:1', more = {}) => ({
  image,
  args: args.split(' ').filter(Boolean),
  env,
  envFromPrefixes: [],
  mountPaths: [],
  ...more,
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
    [container('-ingress-class=web -nginx-configmaps=net/plain -external-service=a')],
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
    'Traefik with a file where it looks for one',
    TRAEFIK_CLASS,
    [container('--providers.kubernetesingress.ingressendpoint.ip=192.0.2.1', {}, '', { mountPaths: ['/etc/traefik'] })],
    undefined,
  ],
  [
    'Traefik with flags, which then ignores its variables',
    TRAEFIK_CLASS,
    [
      container('--providers.kubernetesingress', {
        TRAEFIK_PROVIDERS_KUBERNETESINGRESS_INGRESSENDPOINT_IP: '192.0.2.1',
      }),
    ],
    undefined,
  ],
  [
    'Kong with an envFrom that cannot reach its settings',
    'any',
    [container('', KONG, '', { envFromPrefixes: ['APP_'] })],
    { publishService: 'net/proxy', lease: 'net/5b374a9e.konghq.com' },
  ],
  [
    'ingress-nginx for another cluster',
    NGINX_CLASS,
    [container(`${NGINX} --publish-service=net/a --kubeconfig=/k`)],
    undefined,
  ],
  [
    'HAProxy',
    'haproxy.org/ingress-controller/x',
    [container('--ingress.class=x --publish-service net/ha')],
    { publishService: 'net/ha' },
  ],
  [
    'HAProxy with ignored namespaces from a ConfigMap',
    'haproxy.org/ingress-controller/x',
    [container('--ingress.class=x --publish-service net/ha --namespace-blacklist=$(IGNORED)')],
    undefined,
  ],
  ...[
    ['true', undefined],
    ['false', { publishService: 'net/ha' }],
    [undefined, undefined],
  ].map(([OFF, expected]) => [
    `HAProxy with a switch from a variable that is ${OFF}`,
    'haproxy.org/ingress-controller/x',
    [container('--ingress.class=x --publish-service net/ha --disable-ingress-status-update=$(OFF)', { OFF })],
    expected,
  ]),
  [
    'Kong with a switch from a Secret',
    'any',
    [container('', { ...KONG, CONTROLLER_UPDATE_STATUS: '$(CONTROLLER_UPDATE_STATUS)' })],
    undefined,
  ],
])('the entry discovered for %s', async (_, controller, containers, expected) => {
  const { status } = configOf({ status: { discover: true } });
  const entries = classEntriesOf(status, await installsOf(...containers), [{ name: 'web', controller }]);
  expect(entries.get('web')?.[0].config).toEqual(expected && { classless: false, ...expected });
});

it.each([
  [container('--cluster-name=a --ingress-class=alb'), ['alb']],
  [container('server', { ENVOY_GATEWAY_NAMESPACE: 'net' }), ['envoy-gateway']],
  [container('aws-cloud-controller-manager --cloud-provider=aws'), ['cloud-provider']],
  [container('envoy shutdown-manager', {}, 'envoyproxy/gateway:v1'), []],
  [container('./cluster-autoscaler --cloud-provider=aws --cluster-name=a'), []],
  [container('controller --gateway-ctlr-name=a.org/b --gatewayclass=nginx --nginx-plus'), ['nginx-gateway-fabric']],
  [container('wait-for --pod=nginx-ingress-controller'), []],
  [container('kubectl rollout status deploy/nginx-ingress-controller'), []],
  [container('deck sync --kong-admin-url=https://kong:8444'), []],
  [container('--election-id=leader --controller-class=haproxy'), []],
  [container('', {}, 'nginx:1'), []],
  [container('--source=ingress --ingress-class=nginx', {}, 'external-dns'), []],
])('takes %j for %j', async (found, profiles) => {
  expect((await installsOf(found)).map(({ profile }) => profile)).toEqual(profiles);
});

it.each([
  ['true', 'net/aws-load-balancer-controller-leader'],
  ['false', undefined],
  [undefined, undefined],
])("LBC's Lease, when a variable that is %s switches its election", async (ELECT, lease) => {
  const args = '--cluster-name=a --ingress-class=alb --enable-leader-election=$(ELECT)';
  expect((await installsOf(container(args, { ELECT }))).map((install) => install.lease)).toEqual([lease]);
});

it('keeps the Lease when the switch that cannot be read is not for the election', async () => {
  const found = container(`${NGINX} --publish-service=net/a --watch-ingress-without-class=$(ALL)`);
  expect(await installsOf(found)).toMatchObject([
    { publishes: { type: 'unknown' }, lease: 'net/ingress-controller-leader' },
  ]);
});
