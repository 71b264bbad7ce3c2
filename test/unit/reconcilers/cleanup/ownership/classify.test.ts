import { describe, expect, it } from 'vitest';
import { situationOf } from '../../../../../lib/reconcilers/cleanup/model.js';
import {
  ALB,
  ALB_CLASS,
  FINALIZER,
  gateway,
  ingress,
  lbcTags,
  loadBalancer,
  memberOf,
  minutesAgo,
  securityGroup,
  service,
  snapshotOf,
  terminating,
} from '../../../fixtures.js';

const situations = (...args) =>
  snapshotOf(...args).candidates.map((candidate) => `${candidate.id} ${situationOf(candidate)}`);
const deleted = { terminatingSince: minutesAgo(60) };
const dnsName = 'web.elb.example.com';

describe('the stack of one Ingress', () => {
  it.each([
    ['nothing refers to it', [], 'absent'],
    ['its Ingress holds the finalizer', [ingress('shop/web', { finalizers: [FINALIZER] })], 'live'],
    [
      'its Ingress holds the finalizer under another class',
      [ingress('shop/web', { finalizers: [FINALIZER], className: 'nginx' })],
      'live',
    ],
    ['its Ingress was re-created and has no finalizer yet', [ingress('shop/web')], 'live'],
    ['its Ingress is terminating', [terminating('shop/web')], 'stuck'],
    [
      'its Ingress is terminating but ignored',
      [terminating('shop/web', 60, { annotations: { 'ingress-warden/ignore': 'true' } })],
      'live',
    ],
    ['its Ingress is terminating and has lost the finalizer', [ingress('shop/web', deleted)], 'absent'],
    ['its Ingress moved to another class', [ingress('shop/web', { className: 'nginx' })], 'superseded'],
    ['its Ingress moved to a group', [ingress('shop/web', memberOf('team'))], 'superseded'],
    [
      'its Ingress moved to a group and still publishes it',
      [ingress('shop/web', memberOf('team', { publishes: dnsName }))],
      'claimed',
    ],
    ['another Ingress publishes its name', [ingress('edge/front', { publishes: dnsName })], 'claimed'],
    ['an ExternalName Service points at it', [service('edge/alias', { externalName: dnsName })], 'claimed'],
    [
      'its Ingress is terminating, and another publishes it',
      [terminating('shop/web'), ingress('edge/front', { publishes: dnsName })],
      'claimed',
    ],
    ['only a Service has its name', [service('shop/web')], 'absent'],
  ])('when %s', (_, owners, ownership) => {
    expect(situations([ALB], owners)).toEqual([`ingress:shop/web ${ownership}`]);
  });

  it('is still a candidate when nothing is left in AWS but a finalizer waits for it', () => {
    expect(situations([], [terminating('shop/web')])).toEqual(['ingress:shop/web stuck']);
  });

  it('has no owner once the cluster is deleted', () => {
    expect(situations([ALB], [], { clusterDeleted: true })).toEqual(['ingress:shop/web cluster-gone']);
  });
});

describe('the stack of a group', () => {
  const shared = loadBalancer('team', lbcTags('team'));
  const [live, leaving] = [ingress('a/live', memberOf('team')), ingress('a/old', memberOf('team', deleted))];
  const byParams = { classes: [{ ...ALB_CLASS, parameters: 'shared' }] };

  it.each([
    ['a member is live', [live], {}, 'ingress:team live'],
    ['every member is terminating', [leaving], {}, 'ingress:team stuck'],
    ['one member is terminating and another is live', [live, leaving], {}, 'ingress:team#a/old leaving'],
    ['an Ingress only names the group', [{ ...live, finalizers: [] }], {}, 'ingress:team claimed'],
    [
      "an Ingress's class names the group",
      [ingress('a/new')],
      { ...byParams, classGroups: new Map([['shared', 'team']]) },
      'ingress:team claimed',
    ],
    ["an Ingress's class has parameters that cannot be read", [ingress('a/new')], byParams, 'ingress:team unknown'],
  ])('when %s', (_, owners, cluster, expected) => {
    expect(situations([shared], owners, cluster)).toEqual([expected]);
  });
});

describe('the stacks of Services and Gateways', () => {
  const nlb = loadBalancer('db', lbcTags('shop/db', 'service.k8s.aws'), 'network');
  const l7 = loadBalancer('l7', lbcTags('shop/l7', 'gateway.k8s.aws.alb'));
  const classic = loadBalancer(
    'a1234',
    { 'kubernetes.io/cluster/prod': 'owned', 'kubernetes.io/service-name': 'shop/db' },
    'classic',
  );
  const cloudOwned = { uid: '12-34', finalizers: ['service.kubernetes.io/load-balancer-cleanup'] };
  const asNlb = { annotations: { 'service.beta.kubernetes.io/aws-load-balancer-type': 'nlb' } };

  it.each([
    [
      "LBC's Service holds the finalizer as a ClusterIP",
      nlb,
      service('shop/db', { type: 'ClusterIP', finalizers: ['service.k8s.aws/resources'] }),
      'live',
    ],
    ['the Service asks for LBC', nlb, service('shop/db', { loadBalancerClass: 'service.k8s.aws/nlb' }), 'live'],
    ['the Service no longer asks for LBC', nlb, service('shop/db'), 'superseded'],
    ["the cloud provider's Service has the same UID", classic, service('shop/db', cloudOwned), 'live'],
    ['it is terminating', classic, service('shop/db', { ...cloudOwned, ...deleted }), 'stuck'],
    ['it was restored with a new UID', classic, service('shop/db', { ...cloudOwned, uid: '56-78' }), 'superseded'],
    ['it switched to an NLB', classic, service('shop/db', { ...cloudOwned, ...asNlb }), 'superseded'],
    ['the Gateway holds the finalizer', l7, gateway('shop/l7', { finalizers: ['gateway.k8s.aws/alb'] }), 'live'],
    ['the Gateway is of another controller now', l7, gateway('shop/l7'), 'superseded'],
  ])('when %s', (_, resource, owner, ownership) => {
    expect(snapshotOf([resource], [owner]).candidates).toMatchObject([{ ownership }]);
  });

  it("is unknown for a Gateway's stack while Gateways cannot be listed", () => {
    expect(situations([l7], [], { hasGatewayApi: false })).toEqual(['gateway-alb:shop/l7 unknown']);
  });
});

it.each([
  ['another cluster tag', { ...lbcTags('shop/web'), 'elbv2.k8s.aws/cluster': 'prod-2' }, []],
  ['a cluster tag and no owner tag', { 'elbv2.k8s.aws/cluster': 'prod' }, []],
  [
    'a cluster tag that says shared',
    { 'kubernetes.io/cluster/prod': 'shared', 'kubernetes.io/service-name': 'a/b' },
    [],
  ],
  [
    'two owning clusters',
    { 'kubernetes.io/cluster/prod': 'owned', 'kubernetes.io/cluster/b': 'owned', 'kubernetes.io/service-name': 'a/b' },
    [],
  ],
  [
    "Auto Mode's tags",
    { 'eks:eks-cluster-name': 'prod', 'ingress.eks.amazonaws.com/stack': 'a/b' },
    ['auto-mode:a/b managed'],
  ],
  [
    "the mark of LBC's shared group",
    { 'elbv2.k8s.aws/cluster': 'prod', 'elbv2.k8s.aws/resource': 'backend-sg' },
    ['backend:shared live'],
  ],
])('a resource with %s is never ownerless', (_, tags, expected) => {
  expect(situations([securityGroup('sg-1', tags)])).toEqual(expected);
});
