import { expect, it } from 'vitest';
import { loadBalancerNamesFor } from '../../../../lib/aws/dns-names.js';
import { externalDnsTargetsOf, recordsManagedByExternalDns } from '../../../../lib/controllers/external-dns.js';

const alias = (name, more) => ({ name: `${name}.`, type: 'A', values: [], ...more });
const txt = (name, resource = 'ingress/shop/web', more = {}) => ({
  name: `${name}.`,
  type: 'TXT',
  values: [`"heritage=external-dns,external-dns/owner=prod,external-dns/resource=${resource}"`],
  ...more,
});
const WEB = alias('web.example.com');
const keeps = (record, ...others) =>
  recordsManagedByExternalDns([record, ...others]).get(record) === 'ingress/shop/web';

it.each([
  ['no TXT record', [], false],
  ['one of the same name', [txt('web.example.com')], true],
  ['one with the type in front', [txt('cname-web.example.com')], true],
  ['a prefix and the type', [txt('extdns-a-web.example.com')], true],
  ['a prefix that is a label', [txt('_owner.aaaa-web.example.com')], true],
  ['a prefix that has the type in it', [txt('extdns-cname.web.example.com')], true],
  ['a prefix alone, naming the owner of the stack', [txt('extdns-web.example.com', 'ingress/shop/web')], true],
  [
    'a prefix alone, that another record has too',
    [txt('k8sweb.example.com'), alias('api.example.com'), txt('k8sapi.example.com')],
    true,
  ],
  ['a suffix, naming the owner of the stack', [txt('cname-web-txt.example.com', 'ingress/shop/web')], true],
  [
    "the TXT record of another record, whose name ends in this one's",
    [alias('api-web.example.com'), txt('cname-api-web.example.com', 'ingress/shop/web')],
    false,
  ],
  ['the same, left over from a record that is gone', [txt('cname-api-web.example.com', 'ingress/shop/api')], false],
  [
    'the TXT record of a name below it',
    [alias('api.web.example.com'), txt('api.web.example.com', 'ingress/shop/web')],
    false,
  ],
  ['a TXT record of something else', [{ ...txt('web.example.com'), values: ['"v=spf1 -all"'] }], false],
  [
    'the TXT record of another set of the same name',
    [txt('cname-web.example.com', 'ingress/shop/web', { setIdentifier: 'green' })],
    false,
  ],
])('a record with %s', (_, others, expected) => {
  expect(keeps(WEB, ...others)).toBe(expected);
});

it.each(['cname-\\052.example.com', 'a-wildcard.example.com'])('knows a wildcard by %s', (name) => {
  expect(keeps(alias('\\052.example.com'), txt(name))).toBe(true);
});

it('reads the targets of an annotation under any prefix', () => {
  const annotations = {
    'external-dns.alpha.kubernetes.io/target': 'a, b',
    'external-dns.kubernetes.io/target': 'c',
    target: 'd',
  };
  expect(externalDnsTargetsOf({ annotations }).flatMap(loadBalancerNamesFor)).toEqual(['a', 'b', 'c']);
});
