import { readFileSync } from 'node:fs';
import pMap from 'p-map';
import { parseAllDocuments } from 'yaml';
import { until } from './processes.js';

const API = {
  Ingress: ['networking.k8s.io/v1', 'ingresses'],
  Service: ['v1', 'services'],
  Gateway: ['gateway.networking.k8s.io/v1', 'gateways'],
  GatewayClass: ['gateway.networking.k8s.io/v1', 'gatewayclasses'],
  HTTPRoute: ['gateway.networking.k8s.io/v1', 'httproutes'],
  GRPCRoute: ['gateway.networking.k8s.io/v1', 'grpcroutes'],
  TCPRoute: ['gateway.networking.k8s.io/v1alpha2', 'tcproutes'],
  TargetGroupConfiguration: ['gateway.k8s.aws/v1', 'targetgroupconfigurations'],
  TargetGroupBinding: ['elbv2.k8s.aws/v1beta1', 'targetgroupbindings'],
  IngressClassParams: ['elbv2.k8s.aws/v1beta1', 'ingressclassparams'],
  IngressClass: ['networking.k8s.io/v1', 'ingressclasses'],
  Lease: ['coordination.k8s.io/v1', 'leases'],
  Event: ['v1', 'events'],
  EndpointSlice: ['discovery.k8s.io/v1', 'endpointslices'],
  Deployment: ['apps/v1', 'deployments'],
  DaemonSet: ['apps/v1', 'daemonsets'],
  StatefulSet: ['apps/v1', 'statefulsets'],
  ReplicaSet: ['apps/v1', 'replicasets'],
  Pod: ['v1', 'pods'],
  PodDisruptionBudget: ['policy/v1', 'poddisruptionbudgets'],
  Role: ['rbac.authorization.k8s.io/v1', 'roles'],
  RoleBinding: ['rbac.authorization.k8s.io/v1', 'rolebindings'],
  ValidatingAdmissionPolicy: ['admissionregistration.k8s.io/v1', 'validatingadmissionpolicies'],
  ValidatingAdmissionPolicyBinding: ['admissionregistration.k8s.io/v1', 'validatingadmissionpolicybindings'],
  ConfigMap: ['v1', 'configmaps'],
  Node: ['v1', 'nodes'],
  ValidatingWebhookConfiguration: ['admissionregistration.k8s.io/v1', 'validatingwebhookconfigurations'],
  MutatingWebhookConfiguration: ['admissionregistration.k8s.io/v1', 'mutatingwebhookconfigurations'],
  CustomResourceDefinition: ['apiextensions.k8s.io/v1', 'customresourcedefinitions'],
  ClusterRole: ['rbac.authorization.k8s.io/v1', 'clusterroles'],
  ClusterRoleBinding: ['rbac.authorization.k8s.io/v1', 'clusterrolebindings'],
  Namespace: ['v1', 'namespaces'],
};
const GATEWAY_API = ['GatewayClass', 'Gateway', 'HTTPRoute', 'GRPCRoute', 'TCPRoute'];
const CUSTOM = [...GATEWAY_API, 'TargetGroupBinding', 'IngressClassParams'];
const WORKLOADS = ['Deployment', 'DaemonSet', 'StatefulSet'];
const SWEPT = [
  'Ingress',
  'Service',
  ...CUSTOM,
  'IngressClass',
  'Lease',
  'Event',
  'EndpointSlice',
  ...WORKLOADS,
  'Node',
  'ReplicaSet',
  'Pod',
  'PodDisruptionBudget',
  'Role',
  'RoleBinding',
];

/** The folder in etcd of the kinds that are not stored under their plural. */
const STORED_AS = { Ingress: 'ingress', Node: 'minions' };

export const objectsIn = (manifest) => parseAllDocuments(manifest).map((document) => document.toJS());

const addresses = (...names) => names.map((name) => (/^[\d.]+$|:/.test(name) ? { ip: name } : { hostname: name }));

/** What users and controllers do to a cluster. Ids are namespace/name. */
export class Cluster {
  namespaces = new Set(['kube-system', 'default']);
  /** The revision of etcd at which the last reset began. */
  sweptAt = 0;

  constructor(server, clock) {
    this.server = server;
    this.clock = clock;
  }

  path(kind, id = '') {
    const [apiVersion, plural] = API[kind];
    const [name, namespace] = id.split('/').reverse();
    return `/${apiVersion === 'v1' ? 'api' : 'apis'}/${apiVersion}${namespace ? `/namespaces/${namespace}` : ''}/${plural}${name ? `/${name}` : ''}`;
  }

  get = (kind, id) => this.server.admin('GET', this.path(kind, id));
  list = async (kind) => (await this.get(kind)).items;
  patch = (kind, id, body) => this.server.admin('PATCH', this.path(kind, id), body);
  delete = (kind, id, options) => this.server.admin('DELETE', this.path(kind, id), options);

  /** Creates or updates each object of a manifest. */
  async apply(objects) {
    for (const object of objects) {
      const id = [object.metadata.namespace, object.metadata.name].filter(Boolean).join('/');
      (await this.patch(object.kind, id, object)) ?? (await this.create(object.kind, id, object, object.metadata));
      if (object.kind === 'Namespace') this.namespaces.add(id);
    }
  }

  /** Whether RBAC lets the warden's group do this. */
  async allows(resourceAttributes) {
    const spec = { user: 'anyone', groups: ['ingress-warden'], resourceAttributes };
    return (await this.server.admin('POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', { spec })).status
      .allowed;
  }

  async create(kind, id, body = {}, metadata = {}) {
    const [name, namespace] = id.split('/').reverse();
    if (namespace && !this.namespaces.has(namespace)) {
      await this.create('Namespace', namespace);
      this.namespaces.add(namespace);
    }
    return this.server.admin('POST', this.path(kind, namespace ? `${namespace}/` : ''), {
      apiVersion: API[kind][0],
      kind,
      ...body,
      metadata: { name, ...metadata },
    });
  }

  async install() {
    for (const kind of CUSTOM) {
      const [[group, version], plural] = [API[kind][0].split('/'), API[kind][1]];
      const versions = [
        {
          name: version,
          served: true,
          storage: true,
          subresources: GATEWAY_API.includes(kind) ? { status: {} } : undefined,
          schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
        },
      ];
      const spec = {
        group,
        versions,
        scope: ['IngressClassParams', 'GatewayClass'].includes(kind) ? 'Cluster' : 'Namespaced',
        names: { kind, plural },
      };
      await this.create(
        'CustomResourceDefinition',
        `${plural}.${group}`,
        { spec },
        { annotations: { 'api-approved.kubernetes.io': 'unapproved, for tests' } },
      );
    }
    for (const kind of CUSTOM) await until(`the ${kind} API`, () => this.get(kind));
  }

  /** Puts a controller's own CRDs in the place of the schemaless ones. */
  async installCrds(crds) {
    for (const { metadata, spec } of crds) {
      await this.delete('CustomResourceDefinition', metadata.name);
      await until(`${metadata.name} to go`, async () => !(await this.get('CustomResourceDefinition', metadata.name)));
      await this.create('CustomResourceDefinition', metadata.name, { spec }, metadata);
    }
  }

  /** Applies a shipped ClusterRole with its admission policy, less some resources, and waits until the authorizer has caught up. */
  async grant(form = 'enforce', without = []) {
    const [role, ...others] = objectsIn(readFileSync(`rbac/${form}.yaml`, 'utf8'));
    const rules = role.rules.filter(({ resources }) => !without.includes(resources[0]));
    await this.apply([{ ...role, rules }, ...others]);
    const allowed = (group, resource, verb) => this.allows({ group, resource, verb });
    for (const { apiGroups, resources } of role.rules.filter(({ verbs }) => verbs.includes('list'))) {
      await until(
        'RBAC',
        async () => (await allowed(apiGroups[0], resources[0], 'list')) === !without.includes(resources[0]),
      );
    }
    await until('RBAC', async () => (await allowed('', 'services', 'patch')) === (form === 'enforce'));
    if (form === 'enforce' && without.length === 0)
      await until('RBAC', () => this.allows({ resource: 'services', subresource: 'status', verb: 'patch' }));
  }

  async reset() {
    Object.assign(this.server, { intercept: undefined, amend: undefined, calls: [], aliases: [] });
    await this.delete('ValidatingWebhookConfiguration');
    const sweep = async (kind) => {
      const remove = async ({ metadata: { namespace, name, finalizers } }) => {
        const id = namespace ? `${namespace}/${name}` : name;
        if (finalizers)
          await until(`${id} to be freed`, () =>
            this.patch(kind, id, { metadata: { finalizers: [] } }).then(() => true),
          );
        await this.delete(kind, id, { gracePeriodSeconds: 0 });
      };
      const all = (await this.list(kind)).filter(
        ({ metadata: { name, labels } }) => name !== 'kubernetes' && !labels?.['kubernetes.io/bootstrapping'],
      );
      await pMap(all, remove, { concurrency: 16 });
    };
    // A test creates few kinds, and one look at etcd costs less than listing the others.
    const { keys, revision } = await this.server.keysSince(this.sweptAt);
    const wasWritten = (kind) => keys.some((key) => key.includes(`/${STORED_AS[kind] ?? API[kind][1]}/`));
    await pMap(SWEPT.filter(wasWritten), sweep);
    this.sweptAt = revision;
    // Tests change the grant through kubectl and Helm too.
    const isGrantChanged = keys.some((key) => /\/(clusterrole|validatingadmissionpolic)\w+\/ingress-warden/.test(key));
    if (isGrantChanged || !(await this.get('ClusterRoleBinding', 'ingress-warden'))) await this.grant();
    await this.ingressClass('alb', 'ingress.k8s.aws/alb');
  }

  ingressClass(name, controller, parameters) {
    return this.create('IngressClass', name, {
      spec: {
        controller,
        parameters: parameters && { apiGroup: 'elbv2.k8s.aws', kind: 'IngressClassParams', name: parameters },
      },
    });
  }

  /** Routes NAME.example.com/ to the Service of the same name. */
  async ingress(id, { className, publishes, spec, ...metadata } = {}) {
    const name = id.split('/')[1];
    const paths = [{ path: '/', pathType: 'Prefix', backend: { service: { name, port: { number: 80 } } } }];
    const created = await this.create(
      'Ingress',
      id,
      { spec: { ingressClassName: className, rules: [{ host: `${name}.example.com`, http: { paths } }], ...spec } },
      metadata,
    );
    return publishes ? this.publish('Ingress', id, [publishes].flat()) : created;
  }

  async service(id, { spec, publishes, ...metadata } = {}) {
    const created = await this.create(
      'Service',
      id,
      { spec: { type: 'LoadBalancer', ports: [{ port: 80 }], ...spec } },
      metadata,
    );
    return publishes ? this.publish('Service', id, [publishes].flat()) : created;
  }

  /** A workload with one container. Its pods have the label app=NAME. */
  workload(id, { kind = 'Deployment', spec, pod, ...container }) {
    const labels = { app: id.split('/')[1] };
    const env = [{ name: 'POD_NAMESPACE', valueFrom: { fieldRef: { fieldPath: 'metadata.namespace' } } }];
    const containers = [{ name: 'controller', image: 'registry.example.com/mirrored:1', env, ...container }];
    const template = { metadata: { labels }, spec: { containers, ...pod } };
    return this.create(kind, id, { spec: { selector: { matchLabels: labels }, template, ...spec } });
  }

  /** Gives a Service one pod for each set of conditions, in the place of those that it had. */
  async endpoints(id, ...conditions) {
    const name = id.split('/')[1];
    const endpoints = conditions.map((ofPod, index) => ({
      addresses: [`10.0.0.${index + 7}`],
      conditions: ofPod,
      targetRef: { kind: 'Pod', name: `${name}-${index}` },
    }));
    const labels = { 'kubernetes.io/service-name': name };
    return (
      (await this.patch('EndpointSlice', id, { endpoints })) ??
      this.create('EndpointSlice', id, { addressType: 'IPv4', endpoints }, { labels })
    );
  }

  async node(name, spec, ready = 'True') {
    if (!(await this.get('Node', name))) await this.create('Node', name, { spec });
    return this.setStatus('Node', name, { conditions: [{ type: 'Ready', status: ready }] });
  }

  setStatus = (kind, id, status) => this.server.admin('PATCH', `${this.path(kind, id)}/status`, { status });

  publish(kind, id, names, manager = 'test-controller') {
    return this.server.admin('PATCH', `${this.path(kind, id)}/status?fieldManager=${manager}`, {
      status: { loadBalancer: { ingress: addresses(...names.map((name) => name.toLowerCase())) } },
    });
  }

  /** A Lease that is `fresh` stays so however far the clock is moved. */
  async lease(id, holder, { fresh = true, transitions = 0, seconds = 30, renewedAt } = {}) {
    const renewTime = new Date(renewedAt ?? this.clock.now() + (fresh ? 86_400_000 : -120_000))
      .toISOString()
      .replace('Z', '000Z');
    const body = {
      spec: { holderIdentity: holder, leaseDurationSeconds: seconds, renewTime, leaseTransitions: transitions },
    };
    return (await this.patch('Lease', id, body)) ?? this.create('Lease', id, body);
  }

  async event(
    id,
    type,
    reason,
    message,
    { at = Date.now(), kind = 'Ingress', name: suffix = reason.toLowerCase() } = {},
  ) {
    const { uid, name, namespace } = (await this.get(kind, id)).metadata;
    const lastTimestamp = new Date(at).toISOString();
    return this.create('Event', `${id}.${suffix}`, {
      involvedObject: { kind, uid, name, namespace },
      type,
      reason,
      message,
      lastTimestamp,
    });
  }

  /** The Ingress's addresses as one string, or nothing once it is gone. */
  async addressOf(id, kind = 'Ingress') {
    const ingress = await this.get(kind, id);
    return (
      ingress &&
      (ingress.status.loadBalancer.ingress ?? [])
        .flatMap(({ ip, hostname }) => [ip, hostname])
        .filter(Boolean)
        .join(' ')
    );
  }

  finalizersOf = async (kind, id) => (await this.get(kind, id))?.metadata.finalizers;
}
