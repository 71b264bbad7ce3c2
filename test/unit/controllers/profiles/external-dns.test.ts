import { expect, it } from 'vitest';
import { loadBalancerNamesFor } from '../../../../lib/aws/dns-names.js';
import {
  externalDnsIn,
  externalDnsResourceFinder,
  externalDnsTargetsOf,
} from '../../../../lib/controllers/external-dns.js';

const alias = (name) => ({ name: `${name}.`, type: 'A', target: 'web.elb.example.com.', values: [] });
const txt = (name, { owner = 'prod', resource = 'ingress/shop/web', ...more } = {}) => ({
  name: `${name}.`,
  type: 'TXT',
  values: [`"heritage=external-dns,external-dns/owner=${owner},external-dns/resource=${resource}"`],
  ...more,
});
const installsOf = (container) =>
  externalDnsIn({
    kind: 'Deployment',
    namespace: 'dns',
    name: 'main',
    containers: [{ image: 'mirrored:1', args: [], env: {}, envFromPrefixes: [], ...container }],
  });
const FLAGS = ['--provider=aws', '--txt-owner-id=prod'];
const WEB = alias('web.example.com');
const keeps = (record, others, container) =>
  externalDnsResourceFinder([record, ...others], installsOf({ args: FLAGS, ...container }))(record) ===
  'ingress/shop/web';

it.each([
  ['web.example.com', '', 'web.example.com', true],
  ['web.example.com', '', 'cname-web.example.com', true],
  ['web.example.com', '', 'a-web.example.com', true],
  ['web.example.com', '', 'aaaa-web.example.com', false],
  ['web.example.com', '', 'cname-api-web.example.com', false],
  ['web.example.com', '', 'cname-web2.example.com', false],
  ['web.example.com', '', 'api.web.example.com', false],
  ['web.example.com', '', 'extdns-a-web.example.com', false],
  ['example.com', '', 'cname-old.example.com', false],
  ['a-web.example.com', '', 'a-web.example.com', false],
  ['web.example.com', '--txt-prefix=ExtDNS-', 'extdns-a-web.example.com', true],
  ['web.example.com', '--txt-prefix=extdns-', 'extdns-web.example.com', true],
  ['web.example.com', '--txt-prefix=extdns-', 'a-web.example.com', false],
  ['web.example.com', '--txt-prefix=_owner.', '_owner.a-web.example.com', true],
  ['example.com', '--txt-prefix=%{record_type}.', 'a.example.com', true],
  ['web.example.com', '--txt-suffix=-txt', 'cname-web-txt.example.com', true],
  ['web.example.com', '--txt-suffix=-%{record_type}', 'web-cname.example.com', true],
  ['web.example.com', '--txt-suffix=-%{record_type}', 'cname-web-cname.example.com', false],
  ['\\052.example.com', '', 'cname-\\052.example.com', true],
  ['\\052.example.com', '', 'a-wildcard.example.com', false],
  ['\\052.example.com', '--txt-wildcard-replacement=any', 'a-any.example.com', true],
])('%s, with the flag "%s" and the TXT record %s, is kept: %s', (name, flag, txtName, expected) => {
  expect(keeps(alias(name), [txt(txtName)], { args: [...FLAGS, flag] })).toBe(expected);
});

const MARK = txt('a-web.example.com');

it.each([
  ['no TXT record', [], {}],
  ["another owner's TXT record", [txt('a-web.example.com', { owner: 'staging' })], {}],
  ['TXT records of two owners', [MARK, txt('cname-web.example.com', { owner: 'staging' })], {}],
  ['TXT records for two objects', [MARK, txt('web.example.com', { resource: 'ingress/shop/api' })], {}],
  ['the TXT record of another set', [txt('a-web.example.com', { setIdentifier: 'green' })], {}],
  ['a TXT record of something else', [txt('web.example.com', { values: ['"v=spf1 -all"'] })], {}],
  ['no external-dns in the cluster', [MARK], { args: [] }],
  ['another registry', [MARK], { args: [...FLAGS, '--registry=dynamodb'] }],
  ['another provider', [MARK], { args: [...FLAGS, '--provider=cloudflare'] }],
  ['a prefix from a Secret', [MARK], { env: { EXTERNAL_DNS_TXT_PREFIX: '$(EXTERNAL_DNS_TXT_PREFIX)' } }],
  ['variables that the workload does not show', [MARK], { envFromPrefixes: [''] }],
])('a record with %s is not kept', (_, others, container) => {
  expect(keeps(WEB, others, container)).toBe(false);
});

it.each([
  ['its image', { image: 'registry.k8s.io/external-dns/external-dns:v0.20.0' }, 1],
  ['its flags', { args: ['--source=ingress', '--provider', 'aws'] }, 1],
  ['its variables', { env: { EXTERNAL_DNS_SOURCE: 'service\ningress', EXTERNAL_DNS_PROVIDER: 'aws' } }, 1],
  ["a provider's webhook", { image: 'example.com/external-dns-hetzner-webhook:1' }, 0],
  ['another program with the same flags', { args: ['--source=s3', '--provider=aws'] }, 0],
])('looks for external-dns in %s', (_, container, expected) => {
  expect(installsOf(container)).toHaveLength(expected);
});

it('reads the targets of an annotation under any prefix', () => {
  const annotations = {
    'external-dns.alpha.kubernetes.io/target': 'a, b',
    'external-dns.kubernetes.io/target': 'c',
    target: 'd',
  };
  expect(externalDnsTargetsOf({ annotations }).flatMap(loadBalancerNamesFor)).toEqual(['a', 'b', 'c']);
});
