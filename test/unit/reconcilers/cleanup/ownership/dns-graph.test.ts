import { expect, it } from 'vitest';
import { isSignOfUse } from '../../../../../lib/reconcilers/cleanup/model.js';
import { DnsGraph } from '../../../../../lib/reconcilers/cleanup/ownership/dns-graph.js';
import { ALB, candidateOf, ingress, lbcTags, loadBalancer, service, targetGroup } from '../../../fixtures.js';

const NAME = ALB.loadBalancer.dnsName;
const record = (name, type, value) => ({ name: `${name}.example.com.`, type, values: [value] });
const ownedBy = (name, resource) =>
  record(`cname-${name}`, 'TXT', `"heritage=external-dns,external-dns/owner=prod,external-dns/resource=${resource}"`);
const mirror = (name = 'web') => [record(name, 'CNAME', NAME), ownedBy(name, 'ingress/shop/web')];
const group = candidateOf([
  loadBalancer('web', lbcTags('team')),
  targetGroup('t', { ...lbcTags('team'), 'ingress.k8s.aws/resource': 'shop/web-web:80' }),
]).stack;

function holding({ zones, origins = [], owners = [], stack = candidateOf([ALB]).stack }) {
  const graph = new DnsGraph(
    zones.map((records, id) => ({ id, records })),
    origins,
    owners,
    [{ provider: 'aws', ownerId: 'prod', txtNaming: { prefix: '', suffix: '', wildcardReplacement: '' } }],
  );
  const found = graph.pointersAt(stack, ALB.loadBalancer, ['203.0.113.7', '2001:db8:0::1']);
  return found.filter(isSignOfUse).map(({ name, distribution }) => distribution ?? name.replace('.example.com.', ''));
}

it.each([
  ['a record for the vanished owner', { zones: [mirror()] }, []],
  ['a record for a vanished member of the group', { zones: [mirror()], stack: group }, []],
  ['a record for a namesake that lives', { zones: [mirror()], owners: [ingress('shop/web')] }, ['web']],
  ['a record for a DNSEndpoint', { zones: [[record('web', 'CNAME', NAME), ownedBy('web', 'crd/shop/web')]] }, ['web']],
  [
    'a record for another Ingress',
    { zones: [[record('web', 'CNAME', NAME), ownedBy('web', 'ingress/shop/api')]] },
    ['web'],
  ],
  [
    'a chain from another zone',
    { zones: [mirror(), [record('www', 'CNAME', 'WEB.example.com'), record('m', 'CNAME', 'www.example.com.')]] },
    ['www', 'm'],
  ],
  [
    'a name under a wildcard',
    { zones: [[...mirror('\\052'), record('www.eu', 'CNAME', 'any.example.com')]] },
    ['www.eu'],
  ],
  [
    'a name that the wildcard does not answer for',
    { zones: [[...mirror('\\052'), record('db', 'A', '10.0.0.1'), record('www', 'CNAME', 'db.example.com')]] },
    [],
  ],
  ['a name under the record', { zones: [[...mirror(), record('www', 'CNAME', 'eu.web.example.com')]] }, []],
  [
    'a loop',
    {
      zones: [
        [record('a', 'CNAME', NAME), record('a', 'SRV', '1 1 80 b.example.com'), record('b', 'CNAME', 'a.example.com')],
      ],
    },
    ['a', 'b', 'a'],
  ],
  [
    'its addresses',
    {
      zones: [
        [record('v4', 'A', '203.0.113.7'), record('v6', 'AAAA', '2001:DB8::1'), record('other', 'A', '203.0.113.8')],
      ],
    },
    ['v4', 'v6'],
  ],
  [
    'an origin that names the record',
    { zones: [mirror()], origins: [{ distribution: 'E1', domainName: 'web.example.com' }] },
    ['E1'],
  ],
  ['a VPC origin', { zones: [], origins: [{ distribution: 'E1', domainName: 'any', endpointArn: ALB.id }] }, ['E1']],
  [
    'a Service that names the record',
    { zones: [mirror()], owners: [service('a/b', { externalName: 'web.example.com' })] },
    ['web'],
  ],
  [
    'a Service that names an IPv6 address with a zone',
    { zones: [mirror()], owners: [service('a/b', { externalName: 'fe80::1%eth0' })] },
    [],
  ],
])('with %s', (_, world, expected) => {
  expect(holding(world)).toEqual(expected);
});
