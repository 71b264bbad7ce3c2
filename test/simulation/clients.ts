import { healingClientsOf } from './deployment.js';
import { isGroup, namesakeOf } from './keys.js';
import { PROBE_WRITES, probeClientsOf } from './probes.js';
import { trafficOf } from './traffic.js';
import { BINDING } from './world.js';

const NODES = { id: 'sg-nodes', name: 'nodes', description: '', tags: { 'kubernetes.io/cluster/prod': 'owned' } };

const GREEN = { createdAt: 1, status: 'ACTIVE', vpcId: 'vpc-1' };

const EXTERNAL_DNS = {
  kind: 'Deployment',
  namespace: 'dns',
  name: 'external-dns',
  containers: [
    {
      image: 'external-dns:1',
      args: ['--provider=aws', '--txt-owner-id=prod'],
      env: {},
      envFromPrefixes: [],
      mountPaths: [],
    },
  ],
};

/** The TXT record of a live Ingress, which shows that external-dns writes to this zone. */
const OTHER_TXT = {
  name: 'cname-other.example.com.',
  type: 'TXT',
  values: ['"heritage=external-dns,external-dns/owner=prod"'],
};

export const CLOUD_WRITES = ['revokeRule', 'deleteLoadBalancer', 'deleteTargetGroup', 'deleteSecurityGroup'];
export const KUBE_WRITES = [
  'writeStatus',
  'setFinalizers',
  'deleteBinding',
  'recordEvent',
  'evictPod',
  'restartDeployment',
  ...PROBE_WRITES,
];

/** external-dns's name for an owner of the stack that is no longer live. */
function vanishedOwnerOf(world, key = '') {
  const [kind, name] = namesakeOf(key).split(' ');
  const ids = isGroup(key) ? world.partsOf(key).flatMap(({ member }) => member ?? []) : [name];
  const id = ids.find((other) => !world.get(kind, other) || world.get(kind, other).terminatingSince);
  return id && `${kind.toLowerCase()}/${id}`;
}

function recordsAt(world, target, keeper) {
  const name = `to-${target.split('.')[0]}.example.com.`;
  const record = { name, type: 'A', target: `dualstack.${target}.`, values: [] };
  if (keeper === 'by hand') return [record];
  const { key } = [...world.resources.values()].find(({ dnsName }) => dnsName === target) ?? {};
  const resource = keeper === 'a DNSEndpoint' ? 'crd/a/web' : vanishedOwnerOf(world, key);
  const ownership = {
    name: `cname-${name}`,
    type: 'TXT',
    values: [`"heritage=external-dns,external-dns/owner=prod,external-dns/resource=${resource}"`],
  };
  const alias = { name: `www.${name}`, type: 'CNAME', target: name, values: [name] };
  return [
    ...(resource || keeper !== 'external-dns' ? [record, ownership] : []),
    ...(keeper === 'a CNAME' ? [alias] : []),
  ];
}

/** The world as the product's CloudReader and CloudWriter. */
export function cloudOf(world) {
  const ofType = (type) => world.everything().filter((resource) => resource.type === type);
  const typeIn = (arn) => ({ app: 'application', net: 'network' })[arn.split('/')[1]] ?? 'classic';
  const balancers = (...types) =>
    world
      .everything()
      .filter(({ id, dnsName }) => dnsName && types.includes(typeIn(id)))
      .map(({ id, dnsName, groups = [], vpcId = 'vpc-1' }) => ({
        id,
        name: id.split('/')[2] ?? dnsName,
        dnsName,
        type: typeIn(id),
        vpcId,
        zones: ['a', 'b'],
        securityGroups: groups,
        addresses: [],
      }));
  return {
    cluster: (name) => ({ prod: world.cluster, green: world.green && GREEN })[name],
    clusterNames: () => [world.cluster && 'prod', world.green && 'green'].filter(Boolean),
    tagIndex: () => new Map(world.index),
    tagsOf: (ids) =>
      new Map(
        world
          .everything()
          .filter(({ id }) => ids.includes(id))
          .map(({ id, tags }) => [id, tags]),
      ),
    loadBalancers: () => balancers('application', 'network'),
    classicLoadBalancers: () => balancers('classic'),
    targetGroups: (balancerId) =>
      [...ofType('targets'), ...ofType('frontend targets')]
        .filter(({ key }) => !balancerId || key === world.resources.get(balancerId)?.key)
        .map(({ id, key, type, port }) => ({
          id,
          name: id,
          vpcId: 'vpc-1',
          targetType: type === 'targets' ? 'ip' : 'alb',
          ports: port ? [port] : [],
          loadBalancers: world
            .partsOf(key)
            .filter((part) => part.type === (type === 'targets' ? 'balancer' : 'frontend'))
            .map((part) => part.id),
        })),
    endpointServices: () => [],
    autoScalingGroups: () => [],
    securityGroups: () => [
      Object.assign({ rules: world.rules }, NODES),
      ...[...ofType('group'), ...(world.backendGroup ? [world.backendGroup] : [])].map(
        ({ id, tags, name = id, description = '' }) => ({
          id,
          tags,
          name,
          description,
          rules: [],
        }),
      ),
    ],
    interfacesIn: () => [],
    interfacesUsing: (id) => (world.isHeldByInterfaces(id) ? [{ id: 'eni-1', description: 'ELB app/lb/1' }] : []),
    attributes: ({ id }) => ({ 'deletion_protection.enabled': String(world.resources.get(id)?.protected) }),
    listeners({ id }) {
      const groups = world.partsOf(world.resources.get(id)?.key).filter(({ member }) => member && id.includes('/app/'));
      return [
        {
          port: 80,
          rules: groups.map((group) => ({
            otherConditions: [],
            hosts: [`${group.member.split('/')[1]}.example.com`],
            paths: ['/*'],
            targetGroups: [group.id],
          })),
        },
      ];
    },
    targets(id) {
      const { targets, type, key } = world.resources.get(id) ?? {};
      if (type === 'frontend targets') return [{ id: world.balancerOf(key).id, healthy: true }];
      if (targets === 'initial') return [{ id: '10.0.0.7', healthy: true, isHealthUnknown: true }];
      return targets ? [{ id: '10.0.0.7', healthy: targets === 'healthy' }] : [];
    },
    traffic({ id }) {
      const forwarded = trafficOf(world.resources.get(id), world.kernel.now());
      return { forwarded, answered: [], newFlows: [], activeFlows: [] };
    },
    loadBalancerSettings: () => ({ missing: [] }),
    targetGroupSettings: () => ({ missing: [] }),
    hostedZones: () => [{ id: 'Z1', name: 'example.com.' }],
    dnsRecords: () => [
      OTHER_TXT,
      ...[...world.records].flatMap(([target, keeper]) => recordsAt(world, target, keeper)),
    ],
    cloudFrontOrigins: () => [],
    revokeRule: (_holder, rule) => world.revoke(rule),
    deleteLoadBalancer: ({ id }) => world.remove(id),
    deleteTargetGroup: (id) => world.remove(id),
    deleteSecurityGroup: (id) => world.remove(id),
  };
}

/** The neighbour has an Ingress for each name that it publishes, and nothing else. */
export const greenOf = (world) => ({
  askGreen: () =>
    [...world.green.publishes].map((hostname) => ({
      kind: 'Ingress',
      namespace: 'a',
      name: hostname,
      uid: `green ${hostname}`,
      annotations: {},
      finalizers: [],
      statusAddresses: [{ hostname }],
    })),
});

/** The world as the product's KubeReader and KubeWriter, but for the two paged lists, which `list` serves. */
export function kubeOf(world) {
  const patch = (ref, change) => {
    const object = world.get(ref.kind, ref.id);
    if (object?.resourceVersion !== ref.resourceVersion) return { result: 'changed' };
    change(object);
    return { result: 'done' };
  };
  const copies = (kind) => world.list(kind).map((object) => Object.assign({}, object));
  const workloads = () => [...world.deployments.map(({ workload }) => workload), ...world.workloads];
  const fresh = (lease) => lease && { ...lease, renewedAt: lease.renewedAt ?? world.kernel.now() };
  return {
    list: copies,
    nextPage: () => {},
    service: (id) => world.get('Service', id),
    loadBalancerServices: () => copies('Service'),
    listWorkloads: () => [...workloads(), EXTERNAL_DNS],
    workload: ({ name }) => workloads().find((workload) => workload.name === name),
    ...healingClientsOf(world),
    ...probeClientsOf(world),
    configMap: () => ({}),
    gateways: () => copies('Gateway'),
    gatewayClasses: () => world.gatewayClasses,
    routes: copies,
    bindings: () => copies(BINDING),
    ingressClasses: () => world.ingressClasses,
    classGroups: () => new Map(),
    lease: (id) => fresh(world.leases.get(id)),
    leasesNamed: (name) => [...world.leases.values()].filter(({ id }) => id.endsWith(`/${name}`)).map(fresh),
    hasSchedulableNode: () => true,
    endpoints: (id) => world.endpoints.get(id),

    events: ({ reason, type }) =>
      world.events.filter(
        (event) =>
          world.kernel.now() - event.at < 3_600_000 && (reason ? event.reason === reason : event.type === type),
      ),
    writeStatus: (ref, statusAddresses) =>
      patch(ref, (object) =>
        world.update(object, { statusAddresses, statusWriter: { manager: 'ingress-warden', at: world.kernel.now() } }),
      ),
    dryRunFinalizers: (ref) => patch(ref, () => {}),
    setFinalizers: (ref, finalizers) => patch(ref, (object) => world.update(object, { finalizers })),
    deleteBinding({ id, uid }) {
      if (world.get(BINDING, id)?.uid !== uid) return { result: 'changed' };
      world.delete(world.get(BINDING, id));
      return { result: 'done' };
    },
    recordEvent: () => {},
  };
}
