import { ACM } from '@aws-sdk/client-acm';

// One object of each shape that the AWS Load Balancer Controller builds a load balancer for.

const prefixed = (prefix, values) =>
  Object.fromEntries(
    Object.entries(values).map(([key, value]) => [
      prefix + key,
      typeof value === 'string' ? value : JSON.stringify(value),
    ]),
  );

const backend = (name) => ({ service: { name, port: { number: 80 } } });
const action = (name) => ({ service: { name, port: { name: 'use-annotation' } } });
const path = (value, to = backend('web'), pathType = 'Prefix') => ({ path: value, pathType, backend: to });
const rule = (host, ...paths) => ({ host, http: { paths } });

function ingress(name, annotations = {}, spec = { rules: [rule(`${name}.example.com`, path('/'))] }) {
  return {
    kind: 'Ingress',
    metadata: { namespace: 'shop', name, annotations: prefixed('alb.ingress.kubernetes.io/', annotations) },
    spec: { ingressClassName: 'alb', ...spec },
  };
}

/** Node ports are fixed, so that two builds open the same ports. */
function service(name, nodePort, annotations = {}, spec = {}) {
  return {
    kind: 'Service',
    metadata: {
      namespace: 'shop',
      name,
      annotations: prefixed('service.beta.kubernetes.io/aws-load-balancer-', annotations),
    },
    spec: { type: 'LoadBalancer', ports: [{ port: 80, nodePort }], ...spec },
  };
}

const BOTH_PORTS = [{ HTTP: 80 }, { HTTPS: 443 }];
const redirect = (redirectConfig) => ({
  type: 'redirect',
  redirectConfig: { statusCode: 'HTTP_301', ...redirectConfig },
});
const forward = (...names) => ({
  type: 'forward',
  forwardConfig: { targetGroups: names.map((serviceName) => ({ serviceName, servicePort: '80', weight: 50 })) },
});

const ingressShapes = ({ certificate, ownGroup }) => [
  ingress('plain'),
  ingress('ip-targets', { 'target-type': 'ip' }, { rules: [rule('pods.example.com', path('/', backend('pods')))] }),
  ingress('member-a', { 'group.name': 'team', 'group.order': '2' }),
  ingress('member-b', { 'group.name': 'team', 'group.order': '1', 'listen-ports': [{ HTTP: 8080 }] }),
  ingress('by-class', {}, { ingressClassName: 'grouped', rules: [rule('by-class.example.com', path('/'))] }),
  ingress('default-only', {}, { defaultBackend: backend('web') }),
  ingress(
    'wildcards',
    {},
    {
      rules: [
        rule('*.example.com', path('/exact', undefined, 'Exact'), path('/prefix/')),
        rule(undefined, path('/img/*.png', undefined, 'ImplementationSpecific')),
      ],
    },
  ),
  ingress(
    'regex',
    { 'use-regex-path-match': 'true' },
    { rules: [rule('regex.example.com', path('/^/api/(.+)$', undefined, 'ImplementationSpecific'))] },
  ),
  ingress(
    'actions',
    {
      'actions.busy': { type: 'fixed-response', fixedResponseConfig: { contentType: 'text/plain', statusCode: '503' } },
      'actions.moved': redirect({ host: 'example.org' }),
      'actions.split': forward('web', 'api'),
    },
    {
      rules: [rule('actions.example.com', ...['busy', 'moved', 'split'].map((name) => path(`/${name}`, action(name))))],
    },
  ),
  ingress(
    'conditions',
    {
      'conditions.web': [
        { field: 'host-header', hostHeaderConfig: { values: ['also.example.com'] } },
        { field: 'http-header', httpHeaderConfig: { httpHeaderName: 'X-Beta', values: ['yes'] } },
        { field: 'source-ip', sourceIpConfig: { values: ['198.51.100.0/24'] } },
      ],
      'conditions.api': [
        { field: 'path-pattern', pathPatternConfig: { values: ['/v2'] } },
        { field: 'http-request-method', httpRequestMethodConfig: { values: ['POST'] } },
        { field: 'query-string', queryStringConfig: { values: [{ key: 'v', value: '2' }] } },
      ],
    },
    { rules: [rule('conditions.example.com', path('/', undefined, 'Exact'), path('/v1', backend('api'), 'Exact'))] },
  ),
  ingress('tls', { 'certificate-arn': certificate, 'listen-ports': BOTH_PORTS, 'ssl-redirect': '443' }),
  ingress(
    'redirect-action',
    {
      'certificate-arn': certificate,
      'listen-ports': BOTH_PORTS,
      'actions.to-https': redirect({ protocol: 'HTTPS', port: '443' }),
    },
    {
      rules: [
        rule(
          'redirect.example.com',
          path('/*', action('to-https'), 'ImplementationSpecific'),
          path('/*', backend('web'), 'ImplementationSpecific'),
        ),
      ],
    },
  ),
  ingress('own-groups', { 'security-groups': ownGroup }),
  ingress('frontend-nlb', { 'enable-frontend-nlb': 'true' }),
  ingress('named', { 'load-balancer-name': 'Shop-NameMatches', scheme: 'internet-facing', tags: 'team=shop' }),
];

const serviceShapes = ({ certificate }) => [
  // Its webhook gives this one a loadBalancerClass.
  service('nlb-by-default', 30_100),
  service('nlb-instance', 30_101, { type: 'external', 'nlb-target-type': 'instance' }),
  service('nlb-ip', 30_102, { type: 'nlb-ip' }),
  service('nlb-no-group', 30_103, { 'disable-nlb-sg': 'true' }),
  service(
    'nlb-tls-udp',
    undefined,
    { 'ssl-cert': certificate, 'ssl-ports': '443' },
    {
      ports: [
        { name: 'https', port: 443, nodePort: 30_104 },
        { name: 'dns', port: 53, protocol: 'UDP', nodePort: 30_105 },
      ],
    },
  ),
  service('nlb-node-port', 30_106, { type: 'external', 'nlb-target-type': 'instance' }, { type: 'NodePort' }),
];

const GATEWAY = {
  kind: 'Gateway',
  metadata: { namespace: 'shop', name: 'gateway' },
  spec: { gatewayClassName: 'alb', listeners: [{ name: 'http', protocol: 'HTTP', port: 80 }] },
};

export const GATEWAY_ROUTE = {
  kind: 'HTTPRoute',
  metadata: { namespace: 'shop', name: 'gateway' },
  spec: { parentRefs: [{ name: 'gateway' }], rules: [{ backendRefs: [{ name: 'web', port: 80 }] }] },
};

/** What the shapes refer to. None of it has a load balancer of its own. */
const dependencies = (podIp) => [
  service('web', 30_080, {}, { type: 'NodePort' }),
  service('api', 30_081, {}, { type: 'NodePort' }),
  service('pods', undefined, {}, { type: 'ClusterIP' }),
  {
    kind: 'Pod',
    metadata: { namespace: 'shop', name: 'app' },
    spec: { nodeName: 'node-a', containers: [{ name: 'app', image: 'app' }] },
  },
  {
    kind: 'EndpointSlice',
    metadata: { namespace: 'shop', name: 'pods', labels: { 'kubernetes.io/service-name': 'pods' } },
    addressType: 'IPv4',
    ports: [{ name: '', port: 80 }],
    endpoints: [
      { addresses: [podIp], conditions: { ready: true }, targetRef: { kind: 'Pod', namespace: 'shop', name: 'app' } },
    ],
  },
  { kind: 'IngressClassParams', metadata: { name: 'grouped' }, spec: { group: { name: 'by-class' } } },
  {
    kind: 'IngressClass',
    metadata: { name: 'grouped' },
    spec: {
      controller: 'ingress.k8s.aws/alb',
      parameters: { apiGroup: 'elbv2.k8s.aws', kind: 'IngressClassParams', name: 'grouped' },
    },
  },
  { kind: 'GatewayClass', metadata: { name: 'alb' }, spec: { controllerName: 'gateway.k8s.aws/alb' } },
];

/** Creates what the shapes refer to, and returns the shapes. */
export async function prepareShapes(sandbox) {
  const { account, kube } = sandbox;
  const { CertificateArn: certificate } = await sandbox.client(ACM).requestCertificate({ DomainName: 'example.com' });
  const ownGroup = await account.securityGroup({}, 'made-by-hand');
  const podIp = account.network.PrivateIpAddress;
  await kube.apply(dependencies(podIp));
  await kube.setStatus('Pod', 'shop/app', { podIP: podIp });
  return [...ingressShapes({ certificate, ownGroup }), ...serviceShapes({ certificate }), GATEWAY];
}
