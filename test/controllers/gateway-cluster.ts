import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../sandbox/processes.js';
import { crdsOf } from './crds.js';

// What a cluster needs before Envoy Gateway or NGINX Gateway Fabric can run in it.

const ANY_OBJECT = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };

/** No case makes an object of a controller's own kinds, and their schemas cost the API server much memory. */
const withoutSchema = ({ metadata, spec }) => ({
  metadata,
  spec: { ...spec, versions: spec.versions.map((version) => ({ ...version, schema: ANY_OBJECT })) },
});

/** Most of a schema is prose, of which the API server keeps many copies. Older versions repeat the schema. */
function withoutBulk({ metadata, spec }) {
  const versions = spec.versions.filter(({ name, storage }) => storage || name === 'v1');
  const isProse = (key, value) => key === 'description' && typeof value === 'string';
  const text = JSON.stringify(versions, (key, value) => (isProse(key, value) ? undefined : value));
  return { metadata, spec: { ...spec, versions: JSON.parse(text) } };
}

async function installAndWait(kube, crds) {
  await kube.installCrds(crds);
  for (const { metadata } of crds)
    await until(`${metadata.name} to be served`, async () => {
      const { status } = await kube.get('CustomResourceDefinition', metadata.name);
      return status.conditions.some(({ type, status }) => type === 'Established' && status === 'True');
    });
}

/** A real load balancer takes longer. NGINX Gateway Fabric can miss an address that comes in the Service's first second. */
const PROVISIONING = 4000;

const awaitsAddress = ({ metadata, spec, status }) =>
  metadata.ownerReferences &&
  spec.type === 'LoadBalancer' &&
  !status.loadBalancer.ingress &&
  Date.now() - Date.parse(metadata.creationTimestamp) > PROVISIONING;

/** Stands in for the maker of load balancers: each proxy's Service gets an address. The kubelet readies their pods. */
function startAddressing({ kube, untilReset }) {
  let isOn = true;
  const loop = (async () => {
    for (; isOn; await sleep(2000))
      for (const { metadata } of (await kube.list('Service')).filter(awaitsAddress))
        await kube.publish('Service', `${metadata.namespace}/${metadata.name}`, [`${metadata.name}.elb.example.com`]);
  })();
  untilReset.push(() => {
    isOn = false;
    return loop;
  });
}

/** Installing a CRD again would delete its objects, so a second controller shares the first one's Gateway API. */
const withGatewayApi = new WeakSet();

/** `release` is the controller's folder. The API server's certificate serves for each of its TLS `secrets`. */
export async function prepareGatewayCluster(sandbox, { release, namespace, secrets }) {
  const { kube } = sandbox;
  if (!withGatewayApi.has(sandbox)) {
    withGatewayApi.add(sandbox);
    await installAndWait(kube, crdsOf('gateway-api-1.6.0').map(withoutBulk));
    startAddressing(sandbox);
  }
  await installAndWait(kube, crdsOf(release).map(withoutSchema));
  await kube.apply([{ kind: 'Namespace', metadata: { name: namespace } }]);
  for (const name of secrets) {
    const secret = { metadata: { name }, type: 'kubernetes.io/tls', stringData: certificateFiles(sandbox) };
    await kube.server.admin('POST', `/api/v1/namespaces/${namespace}/secrets`, secret);
  }
}

/** The files of a TLS Secret, as if it were mounted at `folder`. */
export function certificateFiles({ kube }, folder = '') {
  const { cert, key } = kube.server.tls;
  return { [`${folder}tls.crt`]: cert, [`${folder}tls.key`]: String(key), [`${folder}ca.crt`]: cert };
}
