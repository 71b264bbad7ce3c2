import { parseCluster } from '../../lib/config/parse.js';
import { loadBalancersOf, targetGroupsOf } from '../../lib/reconcilers/cleanup/model.js';
import { classify } from '../../lib/reconcilers/cleanup/ownership/classify.js';
import { recognise, toStacks } from '../../lib/reconcilers/cleanup/ownership/stacks.js';
import { cleanupStateSchema } from '../../lib/reconcilers/cleanup/state.js';

// Plain data for the decision tables. Each builder gives the dullest value, and takes what a case changes.

export const NOW = Date.parse('2026-03-01T12:00:00Z');
export const minutesAgo = (minutes) => NOW - minutes * 60_000;

const ELB = 'arn:aws:elasticloadbalancing:eu-west-1:123456789012';
export const FINALIZER = 'ingress.k8s.aws/resources';
export const ALB_CLASS = { name: 'alb', controller: 'ingress.k8s.aws/alb' };

export const configOf = (settings = {}) =>
  parseCluster('prod', JSON.stringify(settings), { partition: 'aws', account: '123456789012', region: 'eu-west-1' });

function object(kind, id, { publishes = [], ...more }) {
  const [namespace, name] = id.split('/');
  const statusAddresses = [publishes].flat().map((hostname) => ({ hostname }));
  return { kind, namespace, name, uid: `uid-${kind}-${id}`, annotations: {}, finalizers: [], statusAddresses, ...more };
}

export const ingress = (id, more) =>
  object('Ingress', id, {
    generation: 1,
    className: 'alb',
    routes: [{ host: `${id.split('/')[1]}.example.com`, path: '/', pathType: 'Prefix', service: id.split('/')[1] }],
    ...more,
  });
export const service = (id, more) => object('Service', id, { type: 'LoadBalancer', externalIps: [], ...more });
export const gateway = (id, more) => object('Gateway', id, { ...more });
export const binding = (id, more) =>
  object('TargetGroupBinding', id, { apiVersion: 'elbv2.k8s.aws/v1beta1', labels: {}, sources: [], ...more });

/** An Ingress whose deletion has been waiting for its stack. */
export const terminating = (id, minutes = 60, more = {}) =>
  ingress(id, { finalizers: [FINALIZER], terminatingSince: minutesAgo(minutes), ...more });

export const memberOf = (group, more) => ({
  finalizers: [`group.ingress.k8s.aws/${group}`],
  annotations: { 'alb.ingress.kubernetes.io/group.name': group },
  ...more,
});

export const lbcTags = (name, prefix = 'ingress.k8s.aws') => ({
  'elbv2.k8s.aws/cluster': 'prod',
  [`${prefix}/stack`]: name,
});

export function loadBalancer(name, tags, type = 'application') {
  const path = { application: `app/${name}/1`, network: `net/${name}/1`, classic: name }[type];
  const id = `${ELB}:loadbalancer/${path}`;
  return {
    id,
    tags,
    loadBalancer: { id, name, type, dnsName: `${name}.elb.example.com`, zones: [], securityGroups: [], addresses: [] },
  };
}

export function targetGroup(name, tags, more) {
  const id = `${ELB}:targetgroup/${name}/1`;
  return { id, tags, targetGroup: { id, name, targetType: 'ip', ports: [], loadBalancers: [], ...more } };
}

export const securityGroup = (id, tags, more) => ({
  id,
  tags,
  securityGroup: { id, name: id, description: '', tags, rules: [], ...more },
});

/** The resources of the stack ingress:shop/web. */
export const ALB = loadBalancer('web', lbcTags('shop/web'));
export const TARGETS = targetGroup('web', lbcTags('shop/web'));
export const GROUP = securityGroup('sg-web', lbcTags('shop/web'));

export function snapshotOf(resources, owners = [], { clusterDeleted = false, ...more } = {}) {
  const objects = {
    owners,
    bindings: [],
    classes: [ALB_CLASS],
    classGroups: new Map(),
    hasGatewayApi: true,
    unread: [],
    ...more,
  };
  const tagged = recognise(resources);
  const stacks = toStacks(tagged, configOf());
  const candidates = classify(stacks, objects, { clusterDeleted });
  const inventory = {
    source: 'elb',
    resources,
    regionLoadBalancers: loadBalancersOf({ resources }),
    regionTargetGroups: targetGroupsOf({ resources }),
  };
  return { inventory, tagged, stacks, objects, candidates };
}

export const candidateOf = (...args) => snapshotOf(...args).candidates[0];

/** Evidence on which every guard passes. */
export const evidenceOf = (details = {}, unread = {}) => ({
  details: {
    listeners: {},
    attributes: {},
    traffic: {},
    targets: {},
    endpointServices: [],
    foreignAlbTargetGroups: [],
    autoScaling: { groups: [], unread: [] },
    refusals: { value: [] },
    neighbours: { claims: [], unasked: [] },
    dnsPointers: { found: [], unread: [] },
    backup: [],
    tags: {},
    ...details,
  },
  unread,
});

/** The traffic of ALB, from series of [minutes ago, value]. */
export function trafficOf(series) {
  const points = (name) => (series[name] ?? []).map(([minutes, value]) => ({ at: minutesAgo(minutes), value }));
  const names = ['forwarded', 'answered', 'newFlows', 'activeFlows'];
  return { traffic: { [ALB.id]: { value: Object.fromEntries(names.map((name) => [name, points(name)])) } } };
}

export const firstState = (more) => ({ ...cleanupStateSchema.parse({}), ...more });

export const factsOf = (cleanup, more) => ({
  config: configOf({ cleanup }),
  vpcId: 'vpc-1',
  deleted: false,
  incarnation: { createdAt: 1, vpcId: 'vpc-1' },

  sharesTagWith: [],
  pauseEndsAt: 0,
  ...more,
});

/** A Route 53 record that points at ALB. */
export const recordPointer = (more) => ({
  source: 'route53',
  target: 'web.elb.example.com',
  zoneId: 'Z1',
  name: 'shop.example.com.',
  type: 'A',
  keptByExternalDns: false,
  ...more,
});

export const pointedAt = (...found) => ({ dnsPointers: { found, unread: [] } });

export const unread = (what, deniedActions = []) => ({ what, why: 'no answer', deniedActions });

export const unasked = (neighbour, more) => ({
  neighbours: { claims: [], unasked: [{ ...unread(`cluster ${neighbour}`), neighbour, ...more }] },
});
