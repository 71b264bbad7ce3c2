import { PROBE_LABEL } from '../../lib/kube/probe-model.js';
import { objectsIn } from '../sandbox/cluster.js';
import { until } from '../sandbox/processes.js';

// What users do with a controller of Gateway API, and what they read of it.

const BACKEND = 'shop/web';

/** Envoy Gateway adds a condition to a route whose backend has no endpoints. */
async function createBackend(kube) {
  if (await kube.get('Service', BACKEND)) return;
  await kube.service(BACKEND, { spec: { type: 'ClusterIP' } });
  const endpoints = [{ addresses: ['10.0.0.10'], conditions: { ready: true } }];
  const slice = { addressType: 'IPv4', ports: [{ name: '', port: 80 }], endpoints };
  await kube.create('EndpointSlice', BACKEND, slice, { labels: { 'kubernetes.io/service-name': 'web' } });
}

const rulesFor = (path) => [{ matches: [{ path: { value: path } }], backendRefs: [{ name: 'web', port: 80 }] }];

/** The `Accepted` condition that a controller has written for a route's present generation. */
const answerOf = (controllerName, { metadata, status }) =>
  (status?.parents ?? [])
    .filter((parent) => parent.controllerName === controllerName)
    .flatMap(({ conditions }) => conditions)
    .find(({ type, observedGeneration }) => type === 'Accepted' && observedGeneration === metadata.generation);

/** The routes of one Gateway. Each is called shop/GATEWAY-NAME, and has a host of that name. */
function routesOf(stage, kube, { name: gateway, controllerName }) {
  const idOf = (name) => `shop/${gateway}-${name}`;
  const isAccepted = async (name, kind = 'HTTPRoute') =>
    answerOf(controllerName, await kube.get(kind, idOf(name)))?.status === 'True';
  return {
    idOf,
    isAccepted,
    waitForAnswer: (name, kind) => stage.waitFor(`an answer to ${idOf(name)}`, () => isAccepted(name, kind)),
    create(name, kind = 'HTTPRoute') {
      const rules = kind === 'HTTPRoute' ? rulesFor('/') : [{ backendRefs: [{ name: 'web', port: 80 }] }];
      const spec = { parentRefs: [{ name: gateway }], hostnames: [`${gateway}-${name}.example.com`], rules };
      return kube.create(kind, idOf(name), { spec });
    },
    setPath: (name, path) => kube.patch('HTTPRoute', idOf(name), { spec: { rules: rulesFor(path) } }),
    nameListener: (name) =>
      kube.patch('HTTPRoute', idOf(name), { spec: { parentRefs: [{ name: gateway, sectionName: 'http' }] } }),
    delete: (name) => kube.delete('HTTPRoute', idOf(name)),
  };
}

/** The Service that has a Gateway's address, and the pods that it selects. */
async function proxyBehind(kube, address) {
  const { metadata, spec } = (await kube.list('Service')).find(({ status }) =>
    status.loadBalancer.ingress?.some(({ hostname }) => hostname === address),
  );
  const isSelected = ({ labels }) => Object.entries(spec.selector).every(([key, value]) => labels[key] === value);
  const pods = (await kube.list('Pod')).map((pod) => pod.metadata).filter(isSelected);
  return { address, service: metadata.uid, pods: pods.map(({ uid, deletionTimestamp }) => [uid, deletionTimestamp]) };
}

/** Installs a controller with its class, a programmed Gateway of the class's name, and the answered HTTPRoute `web`. */
export async function installGateway(stage, { kube }, workload) {
  const { name, controllerName } = workload.gatewayClass;
  const id = `shop/${name}`;
  const controls = await stage.install(workload);
  await kube.create('GatewayClass', name, { spec: { controllerName } });
  await controls.leader();
  await createBackend(kube);
  // The listener is open to every namespace, so only the shape of a probe keeps it from attaching.
  const listeners = [{ name: 'http', protocol: 'HTTP', port: 80, allowedRoutes: { namespaces: { from: 'All' } } }];
  await kube.create('Gateway', id, { spec: { gatewayClassName: name, listeners } });

  const read = () => kube.get('Gateway', id);
  const address = async () => (await read()).status.addresses?.[0]?.value;
  const proxy = async () => proxyBehind(kube, await address());
  await stage.waitFor(`${id} to be programmed`, async () => {
    const { conditions } = (await read()).status;
    const isProgrammed = conditions.some(({ type, status }) => type === 'Programmed' && status === 'True');
    return isProgrammed && (await proxy()).pods.length === 1;
  });
  const routes = routesOf(stage, kube, workload.gatewayClass);
  await routes.create('web');
  await routes.waitForAnswer('web');

  /** The controller's answer to the warden's present probe, if there is one. */
  const probeAnswer = async () =>
    (await kube.list('HTTPRoute'))
      .filter(({ metadata }) => metadata.namespace === 'ingress-warden' && PROBE_LABEL in (metadata.labels ?? {}))
      .map((probe) => answerOf(controllerName, probe))
      .find(Boolean);
  return { ...controls, routes, probeAnswer, gateway: { id, read, address, proxy } };
}

/** Sets the cluster's parameter. The warden's Roles are then those that `cluster grant` prints for it, and no others. */
export async function configureAndGrant(stage, sandbox, settings) {
  const { kube } = sandbox;
  // No run may fall between the parameter and its grant, or it would report a missing permission.
  await stage.beforeNextTick(55);
  await stage.configure(settings);
  const objects = objectsIn((await sandbox.cli('cluster', 'grant', '--json')).json.manifest);
  for (const kind of ['RoleBinding', 'Role'])
    for (const { metadata } of await kube.list(kind))
      if (metadata.name.startsWith('ingress-warden')) await kube.delete(kind, `${metadata.namespace}/${metadata.name}`);
  await kube.apply(objects);
  for (const { metadata, rules } of objects.filter(({ kind }) => kind === 'Role')) {
    const [{ apiGroups, resources, verbs, resourceNames }] = rules;
    const [resource, subresource] = resources[0].split('/');
    const need = { group: apiGroups[0], resource, subresource, verb: verbs[0], name: resourceNames?.[0] };
    await until(`the Role ${metadata.name}`, () => kube.allows({ ...need, namespace: metadata.namespace }));
  }
}
