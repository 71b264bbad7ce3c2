import type { KubernetesObject } from '@kubernetes/client-node';
import {
  AuthorizationV1Api,
  CoordinationV1Api,
  CoreV1Api,
  CustomObjectsApi,
  DiscoveryV1Api,
  NetworkingV1Api,
} from '@kubernetes/client-node';
import { collect } from '../util/collections.js';
import type { KubeReader } from './clients.js';
import type { KubeConnection, ListCall } from './connection.js';
import {
  toBinding,
  toClassGroup,
  toEndpoints,
  toEvent,
  toIngress,
  toIngressClass,
  toLease,
  toService,
} from './decode.js';
import { toGateway, toGatewayClass, toRoute } from './decode-gateways.js';
import { hasStatus, isForbidden, unlessStatus } from './errors.js';
import type { Service } from './model.js';
import { GATEWAY_GROUP, pluralOf, splitApiVersion, splitId } from './model.js';
import { probeReader } from './probes.js';
import { workloadReader } from './workloads.js';
import { dryRunFinalizers } from './writer.js';

const INGRESSES = { group: 'networking.k8s.io', version: 'v1', plural: 'ingresses' };
const GATEWAY_VERSIONS = [`${GATEWAY_GROUP}/v1`, `${GATEWAY_GROUP}/v1beta1`];
const NEWER_ROUTE_VERSIONS = [`${GATEWAY_GROUP}/v1`, `${GATEWAY_GROUP}/v1alpha2`];
const LBC_VERSIONS = ['elbv2.k8s.aws/v1beta1', 'elbv2.k8s.aws/v1alpha1'];
const AUTO_MODE_VERSIONS = ['eks.amazonaws.com/v1'];

/** True when API discovery, which needs no grant, shows that the cluster does not serve a resource. */
async function isKnownAbsent(connection: KubeConnection, apiVersion: string, plural: string): Promise<boolean> {
  const discovery = connection.call(`discover ${apiVersion}`, (options) =>
    connection.api(CustomObjectsApi).getAPIResources(splitApiVersion(apiVersion), options),
  );
  return discovery.then(
    ({ resources }) => resources.every(({ name }) => name !== plural),
    (error: unknown) => hasStatus(error, 404),
  );
}

/** Lists a custom resource at the first of these versions that the cluster serves. Undefined when it serves none. */
async function listCustom<Raw, T>(
  connection: KubeConnection,
  apiVersions: string[],
  plural: string,
  decode: (raw: Raw, apiVersion: string) => T,
): Promise<T[] | undefined> {
  const custom = connection.api(CustomObjectsApi);
  for (const apiVersion of apiVersions) {
    const listCall: ListCall<Raw> = (page, options) =>
      custom.listClusterCustomObject({ ...splitApiVersion(apiVersion), plural, ...page }, options);
    const items: T[] = [];
    try {
      for await (const page of connection.pages(plural, listCall, (raw) => decode(raw, apiVersion)))
        items.push(...page);
      return items;
    } catch (error) {
      // RBAC answers before the API server looks for the resource, so a 403 does not show that the CRD is installed.
      const isAbsent =
        hasStatus(error, 404) || (isForbidden(error) && (await isKnownAbsent(connection, apiVersion, plural)));
      if (!isAbsent || items.length > 0) throw error;
    }
  }
  return undefined;
}

export function kubeReader(connection: KubeConnection): KubeReader {
  const core = connection.api(CoreV1Api);
  const networking = connection.api(NetworkingV1Api);
  const custom = connection.api(CustomObjectsApi);
  const coordination = connection.api(CoordinationV1Api);

  const servicesWhere = (fieldSelector?: string): AsyncIterable<Service[]> =>
    connection.pages(
      'services',
      (page, options) => core.listServiceForAllNamespaces({ ...page, fieldSelector }, options),
      toService,
    );
  return {
    ingresses: () =>
      connection.pages(
        'ingresses',
        // NetworkingV1Api would copy each of thousands of Ingresses into its models, field by field.
        (page, options) => custom.listClusterCustomObject({ ...INGRESSES, ...page }, options),
        toIngress,
      ),
    ingressClasses: () =>
      connection.list('ingressclasses', (...args) => networking.listIngressClass(...args), toIngressClass),
    services: () => servicesWhere(),
    async loadBalancerServices() {
      const list = (fieldSelector?: string): Promise<Service[]> =>
        collect(servicesWhere(fieldSelector), (page) => page.filter(({ type }) => type === 'LoadBalancer'));
      // Kubernetes selects Services by type only from 1.31 on.
      return (await unlessStatus(list('spec.type=LoadBalancer'), 400)) ?? list();
    },
    service: (id) =>
      connection.get('services', (options) => core.readNamespacedService(splitId(id), options), toService),
    gateways: () => listCustom(connection, GATEWAY_VERSIONS, 'gateways', toGateway),
    gatewayClasses: async () =>
      (await listCustom(connection, GATEWAY_VERSIONS, 'gatewayclasses', toGatewayClass)) ?? [],
    routes: async (kind) =>
      (await listCustom(
        connection,
        kind === 'HTTPRoute' ? GATEWAY_VERSIONS : NEWER_ROUTE_VERSIONS,
        pluralOf(kind),
        (raw: KubernetesObject, apiVersion) => toRoute(kind, raw, apiVersion),
      )) ?? [],
    bindings: async () => [
      ...((await listCustom(connection, LBC_VERSIONS, 'targetgroupbindings', toBinding)) ?? []),
      ...((await listCustom(connection, AUTO_MODE_VERSIONS, 'targetgroupbindings', toBinding)) ?? []),
    ],
    classGroups: async () =>
      new Map(await listCustom(connection, ['elbv2.k8s.aws/v1beta1'], 'ingressclassparams', toClassGroup)),
    lease: (id) =>
      connection.get('leases', (options) => coordination.readNamespacedLease(splitId(id), options), toLease),
    leasesNamed: (name) =>
      connection.list(
        'leases',
        (page, options) =>
          coordination.listLeaseForAllNamespaces({ ...page, fieldSelector: `metadata.name=${name}` }, options),
        toLease,
      ),
    async endpoints(serviceId) {
      const { namespace, name } = splitId(serviceId);
      const selection = { namespace, labelSelector: `kubernetes.io/service-name=${name}` };
      const slices = await connection.list(
        'endpointslices',
        (page, options) =>
          connection.api(DiscoveryV1Api).listNamespacedEndpointSlice({ ...page, ...selection }, options),
        (slice) => slice,
      );
      return slices.length > 0 ? toEndpoints(slices) : undefined;
    },
    events(filter, namespace) {
      const fieldSelector =
        'reason' in filter ? `reason=${filter.reason}` : `involvedObject.kind=${filter.kind},type=${filter.type}`;
      return connection.list(
        'events',
        (page, options) =>
          namespace
            ? core.listNamespacedEvent({ ...page, fieldSelector, namespace }, options)
            : core.listEventForAllNamespaces({ ...page, fieldSelector }, options),
        toEvent,
      );
    },
    ...workloadReader(connection),
    ...probeReader(connection),
    async configMap(id) {
      const read = connection.call('get configmaps', (options) => core.readNamespacedConfigMap(splitId(id), options));
      return (await unlessStatus(read, 404))?.data ?? {};
    },
    namespacesMatching: (labelSelector) =>
      connection.list(
        'namespaces',
        (page, options) => core.listNamespace({ ...page, labelSelector }, options),
        ({ metadata }) => metadata?.name ?? '',
      ),
    async isAllowed({ apiGroup: group, resource: path, verb, namespace, name }) {
      const [resource, subresource] = path.split('/');
      const body = { spec: { resourceAttributes: { group, resource, subresource, verb, namespace, name } } };
      const { status } = await connection.call('create selfsubjectaccessreviews', (options) =>
        connection.api(AuthorizationV1Api).createSelfSubjectAccessReview({ body }, options),
      );
      return status?.allowed === true;
    },
    dryRunFinalizers: (...args) => dryRunFinalizers(connection, ...args),
  };
}
