import { describe, expect, it } from 'vitest';
import { classSource, isRight } from '../../../../../lib/reconcilers/status/addresses/sources/address-source.js';

const base = {
  statusAddresses: [],
  clusterIps: ['10.96.0.5', 'fd00::5'],
  externalIps: ['198.51.100.7'],
  nodePorts: [30080],
};
const SERVICES = {
  LoadBalancer: { ...base, statusAddresses: [{ ip: '192.0.2.1', hostname: 'lb.example.com' }] },
  NodePort: base,
  ClusterIP: base,
  ExternalName: { ...base, clusterIps: [], externalIps: [], externalName: 'out.example.com' },
};
const sourceOf = (type) => classSource({}, { ...SERVICES[type], type });
const [lb, name, external, cluster, cluster6] = [
  { ip: '192.0.2.1' },
  { hostname: 'lb.example.com' },
  { ip: '198.51.100.7' },
  { ip: '10.96.0.5' },
  { ip: 'fd00::5' },
];
const out = [{ hostname: 'out.example.com' }];

const HEALTHY = {
  'ingress-nginx': {
    LoadBalancer: [{ ...lb, ...name }, external],
    NodePort: [external],
    ClusterIP: [cluster],
    ExternalName: out,
  },
  'NGINX Inc': { LoadBalancer: [lb, external], NodePort: [external], ClusterIP: [external], ExternalName: out },
  Kong: { LoadBalancer: [lb, name], NodePort: [cluster, cluster6], ClusterIP: [cluster, cluster6] },
  Traefik: {
    LoadBalancer: [{ ...lb, ...name, ports: [{ port: 80 }] }],
    NodePort: [{ ip: '203.0.113.9', ports: [{ port: 30080 }] }],
    ClusterIP: [{ ...external, ports: [{ port: 80 }] }],
    ExternalName: out,
  },
  HAProxy: {
    LoadBalancer: [lb, external],
    NodePort: [cluster, external],
    ClusterIP: [cluster, external],
    ExternalName: out,
  },
};

describe('what a healthy controller writes', () => {
  it.each(
    Object.entries(HEALTHY).flatMap(([controller, types]) =>
      Object.entries(types).map((entry) => [controller, ...entry]),
    ),
  )('%s behind a %s Service is no drift', (_, type, status) => {
    expect([isRight(status, sourceOf(type)), isRight(status.toReversed(), sourceOf(type))]).toEqual([true, true]);
    expect(isRight([...status, { hostname: 'stale.example.com' }], sourceOf(type))).toBe(false);
  });

  it("is no drift for the AWS controller's ports and capitals either", () => {
    expect(
      isRight(
        [{ hostname: 'K8s-Shop.ELB.example.com', ports: [{ port: 443 }] }],
        classSource({ addresses: ['k8s-shop.elb.example.com'] }),
      ),
    ).toBe(true);
  });

  it.each([
    ['LoadBalancer', [lb, name, external]],
    ['NodePort', [external]],
    ['ClusterIP', [external]],
    ['ExternalName', out],
  ])('is what the warden writes for a %s Service, and never nothing', (type, expected) => {
    expect([sourceOf(type).addresses, isRight(expected, sourceOf(type)), isRight([], sourceOf(type))]).toEqual([
      expected,
      true,
      false,
    ]);
  });
});
