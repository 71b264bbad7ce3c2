import { isProviders, prefixOf } from './keys.js';
import { routeShape } from './routes.js';
import { StrictTable } from './strict-table.js';

export const HOME = { partition: 'aws', account: '111122223333', region: 'eu-west-1' };
export const BINDING = 'TargetGroupBinding';
const ELB = 'arn:aws:elasticloadbalancing:eu-west-1:111122223333';

const lbcTagsOf = (key, resource) => ({
  'elbv2.k8s.aws/cluster': 'prod',
  [`${prefixOf(key)}/stack`]: key.split(' ')[1],
  [`${prefixOf(key)}/resource`]: resource,
});

const BACKEND_TAGS = { 'elbv2.k8s.aws/cluster': 'prod', 'elbv2.k8s.aws/resource': 'backend-sg' };
const LBC_RULE = 'elbv2.k8s.aws/targetGroupBinding=shared';

/** The part of its own stack that must go before a part of each type can. */
const USED_BY = { targets: 'balancer', balancer: 'frontend targets', 'frontend targets': 'frontend' };

const SHAPES = {
  HTTPRoute: routeShape,
  TCPRoute: routeShape,
  Ingress: (name) => ({
    generation: 1,
    routes: [{ host: `${name}.example.com`, path: '/', pathType: 'Prefix', service: name }],
  }),
  Service: () => ({ type: 'LoadBalancer', ports: [], clusterIps: [], externalIps: [], nodePorts: [], selector: {} }),
  Gateway: () => ({ listeners: [], className: 'alb', generation: 1, observedGeneration: 1, problems: [] }),
  [BINDING]: () => ({ apiVersion: 'elbv2.k8s.aws/v1beta1', labels: {} }),
};

const isSameRule = (a, b) => a.peer === b.peer && a.protocol === b.protocol && a.fromPort === b.fromPort;

/** The truth: the cluster prod, one VPC and the table. Objects are replaced, never changed, so a list is a snapshot. */
export class World {
  serial = 0;
  table = new StrictTable();
  /** Ingresses, Services and Gateways. */
  objects = new Map();
  bindings = new Map();
  leases = new Map();
  workloads = [];
  /** The controllers that have pods. Healing is played on the first. */
  deployments = [];
  ingressClasses = [
    { name: 'alb', controller: 'ingress.k8s.aws/alb' },
    { name: 'nginx', controller: 'k8s.io/ingress-nginx' },
  ];
  /** By default, LBC gives all its load balancers one more security group, and opens the nodes to that one alone. */
  sharesBackendGroup = true;
  backendGroup = undefined;
  /** Until then, the API server answers nobody. */
  awayUntil = 0;
  events = [];
  /** By id. Each has the `key` of its stack, which the warden has to work out from tags. */
  resources = new Map();
  /** Load balancers that are not the cluster's, though their stacks are named like its own. */
  bystanders = [];
  /** The inbound rules of the nodes' security group. */
  rules = [];
  /** What the tagging API believes. */
  index = new Map();
  lingerUntil = new Map();
  lingerFor = 0;
  /** The neighbouring cluster, if there is one: whether it is enrolled and answers, and the names that it publishes. */
  green = undefined;
  gatewayClasses = [{ name: 'alb', controllerName: 'gateway.k8s.aws/alb', isAccepted: true }];
  /** The endpoints of each proxy's Service, by its id. */
  endpoints = new Map();
  /** Route 53 records, by the load balancer name that they point at: `by hand` or `external-dns`. */
  records = new Map();

  constructor(kernel) {
    this.kernel = kernel;
    this.createCluster();
  }

  get deployment() {
    return this.deployments[0];
  }

  createCluster() {
    this.cluster = { createdAt: ++this.serial, status: 'ACTIVE', vpcId: 'vpc-1' };
  }

  destroyCluster() {
    this.cluster = undefined;
    for (const store of [this.objects, this.bindings, this.leases]) store.clear();
  }

  storeOf = (kind) => (kind === BINDING ? this.bindings : this.objects);
  get = (kind, id) => this.storeOf(kind).get(`${kind} ${id}`);
  list = (kind) => [...this.storeOf(kind).values()].filter((object) => object.kind === kind);
  partsOf = (key) => [...this.resources.values()].filter((resource) => resource.key === key);
  balancerOf = (key) => this.partsOf(key).find(({ type }) => type === 'balancer');

  create(kind, id, fields) {
    const [namespace, name] = id.split('/');
    const uid = String(++this.serial).padStart(31, '0');
    const at = this.kernel.now();
    const blank = {
      kind,
      id,
      namespace,
      name,
      uid,
      createdAt: at,
      changedAt: at,
      annotations: {},
      finalizers: [],
      statusAddresses: [],
    };
    return this.update(Object.assign(blank, SHAPES[kind](name)), fields);
  }

  update(object, fields) {
    const next = Object.assign({}, object, fields, { resourceVersion: String(++this.serial) });
    const [store, key] = [this.storeOf(next.kind), `${next.kind} ${next.id}`];
    if (next.terminatingSince !== undefined && next.finalizers.length === 0) store.delete(key);
    else store.set(key, next);
    return next;
  }

  delete = (object) => this.update(object, { terminatingSince: object.terminatingSince ?? this.kernel.now() });

  publish = (object, names, manager) =>
    this.update(object, {
      statusAddresses: [names].flat().map((hostname) => ({ hostname })),
      statusWriter: { manager, at: this.kernel.now() },
    });

  record(object, type, reason, message = '') {
    this.events.push({ object, uid: object.uid, type, reason, message, at: this.kernel.now() });
  }

  /** The stack's part of one type, and for a target group of one member. `make` is called only if it is missing. */
  ensure(key, type, make, member) {
    const existing = this.partsOf(key).find((part) => part.type === type && part.member === member);
    if (existing) return existing;
    const part = { key, type, member, ...make(++this.serial) };
    this.resources.set(part.id, part);
    return part;
  }

  /** Like EC2, it keeps one rule for a source and a port, with the first description. */
  allow(peer, protocol, description, port) {
    const rule = { direction: 'ingress', peer, protocol, description, fromPort: port, toPort: port };
    if (!this.rules.some((other) => isSameRule(rule, other))) this.rules = [...this.rules, rule];
  }

  revoke(rule) {
    this.rules = this.rules.filter((other) => !isSameRule(rule, other));
    return { result: 'gone' };
  }

  /** Makes what is missing of a stack, as its controller would, and gives it exactly these members. */
  buildStack(key, members) {
    const [kind, name, uid] = key.split(' ');
    if (isProviders(key)) return this[`build${kind}`](key, name, `a${uid}`);
    const group = this.ensure(key, 'group', (serial) => ({
      id: `sg-${serial}`,
      tags: lbcTagsOf(key, 'ManagedLBSecurityGroup'),
    }));
    if (this.sharesBackendGroup) this.backendGroup ??= { id: `sg-backend${this.serial}`, tags: BACKEND_TAGS };
    const groups = this.backendGroup ? [group, this.backendGroup] : [group];
    this.allow(groups.at(-1).id, 'tcp', LBC_RULE);
    for (const part of this.partsOf(key))
      if (part.member && !members.includes(part.member)) this.resources.delete(part.id);
    for (const member of members) {
      const tags = lbcTagsOf(key, `${member}-${member.split('/')[1]}:80`);
      this.ensure(key, 'targets', (serial) => ({ id: `${ELB}:targetgroup/tg${serial}/1`, tags }), member);
    }
    return this.ensureBalancer(key, (serial) => `app/lb${serial}/1`, lbcTagsOf(key, 'LoadBalancer'), groups);
  }

  /** LBC deletes its backend group with its last load balancer. Returns false while something else holds the group. */
  releaseBackendGroup() {
    const { id } = this.backendGroup ?? {};
    if (!id || this.isAttached(id)) return true;
    this.revoke({ peer: id, protocol: 'tcp' });
    return this.remove(id).result === 'gone';
  }

  buildNlb(key, service, name) {
    const tags = { 'kubernetes.io/cluster/prod': 'owned', 'kubernetes.io/service-name': service };
    const [port] = this.get('Service', service).nodePorts;
    this.ensure(key, 'targets', (serial) => ({ id: `${ELB}:targetgroup/tg${serial}/1`, tags, port }));
    this.allow('0.0.0.0/0', 'tcp', `kubernetes.io/rule/nlb/client=${name}`, port);
    return this.ensureBalancer(key, () => `net/${name}/1`, tags, []);
  }

  /** An NLB whose one target is the stack's ALB. */
  buildFrontend(key) {
    this.ensure(key, 'frontend targets', (serial) => ({
      id: `${ELB}:targetgroup/front${serial}/1`,
      tags: lbcTagsOf(key, 'FrontendNlb-tg-TCP-80'),
    }));
    return this.ensure(key, 'frontend', (serial) => ({
      id: `${ELB}:loadbalancer/net/front${serial}/1`,
      dnsName: `front${serial}.elb.amazonaws.com`,
      tags: lbcTagsOf(key, 'FrontendNlb'),
    }));
  }

  buildClassic(key, service, name) {
    const tags = { 'kubernetes.io/cluster/prod': 'owned' };
    const description = `Security group for Kubernetes ELB ${name} (${service})`;
    const group = this.ensure(key, 'group', (serial) => ({
      id: `sg-${serial}`,
      tags,
      name: `k8s-elb-${name}`,
      description,
    }));
    this.allow(group.id, '-1');
    return this.ensureBalancer(key, () => name, { ...tags, 'kubernetes.io/service-name': service }, [group]);
  }

  ensureBalancer = (key, pathOf, tags, groups) =>
    this.ensure(key, 'balancer', (serial) => ({
      id: `${ELB}:loadbalancer/${pathOf(serial)}`,
      dnsName: `lb${serial}.elb.amazonaws.com`,
      groups: groups.map(({ id }) => id),
      tags,
    }));

  addBystander(name, clusterTag, vpcId) {
    const tags = { 'elbv2.k8s.aws/cluster': clusterTag, 'ingress.k8s.aws/stack': name };
    const id = `${ELB}:loadbalancer/app/other${++this.serial}/1`;
    this.bystanders.push({
      id,
      key: `Ingress ${name}`,
      type: 'balancer',
      dnsName: `other${this.serial}.elb.amazonaws.com`,
      tags,
      vpcId,
    });
  }

  /** With the bystanders. */
  everything = () => [...this.resources.values(), ...this.bystanders];

  isAttached = (id) => [...this.resources.values()].some(({ groups }) => groups?.includes(id));

  isHeldByInterfaces = (id) => this.isAttached(id) || this.lingerUntil.get(id) > this.kernel.now();

  /** Deletes a resource if AWS would. */
  remove(id) {
    const resource = id === this.backendGroup?.id ? this.backendGroup : this.resources.get(id);
    if (resource?.protected) return { result: 'refused', reason: 'OperationNotPermitted' };
    const inUse =
      resource?.type in USED_BY
        ? this.partsOf(resource.key).some(({ type }) => type === USED_BY[resource.type])
        : resource && (this.isHeldByInterfaces(id) || this.rules.some(({ peer }) => peer === id));
    if (inUse) return { result: 'in-use', reason: 'in use' };
    for (const group of resource?.groups ?? []) this.lingerUntil.set(group, this.kernel.now() + this.lingerFor);
    if (resource === this.backendGroup) this.backendGroup = undefined;
    this.resources.delete(id);
    return { result: 'gone' };
  }

  refreshIndex() {
    for (const { id, type, tags } of this.everything()) if (type !== 'group') this.index.set(id, tags);
  }
}
