import { expect, it } from 'vitest';
import { externalDnsIn } from '../../../../../lib/controllers/external-dns.js';
import { externalDnsToRecord } from '../../../../../lib/reconcilers/cleanup/observe/external-dns.js';
import { unreadDestinationsOf } from '../../../../../lib/reconcilers/cleanup/ownership/dns-coverage.js';
import { minutesAgo, NOW } from '../../../fixtures.js';

const installsWith = (...args) =>
  externalDnsIn({
    kind: 'Deployment',
    namespace: 'dns',
    name: 'main',
    containers: [{ image: 'external-dns:1', args, env: {}, envFromPrefixes: [] }],
  });
const TXT = { name: 'a-web.example.com.', type: 'TXT', values: ['"heritage=external-dns,external-dns/owner=default"'] };
const READABLE = { accounts: ['123456789012', '444455556666'], zones: [{ id: 'Z1', records: [TXT] }] };

it.each([
  ['--provider=aws', undefined],
  ['--provider=aws --aws-assume-role=arn:aws:iam::444455556666:role/dns', undefined],
  ['--provider=aws --aws-assume-role=arn:aws:iam::777788889999:role/dns', 'has no role in that account'],
  ['--provider=aws --aws-assume-role=$(ROLE)', 'may write anywhere'],
  ['--provider=aws --aws-profile=a --aws-profile=b', 'may write anywhere'],
  ['--provider=aws --txt-owner-id=prod', 'no TXT record of the owner prod'],
  ['--provider=aws --registry=dynamodb', 'its zones are unknown'],
  ['--provider=aws --txt-encrypt-enabled', 'its zones are unknown'],
  ['--provider=aws-sd', 'the provider aws-sd'],
  ['--provider=cloudflare', 'the provider cloudflare'],
  ['--source=ingress', 'may write anywhere'],
  ['sh -c start.sh --provider=aws', 'a shell script'],
])('external-dns with %s', (flags, words) => {
  expect(unreadDestinationsOf({ installs: installsWith(...flags.split(' ')) }, READABLE)).toEqual(
    words ? [expect.stringContaining(words)] : [],
  );
});

it('tells a cluster with no external-dns from one whose workloads are unread', () => {
  expect(unreadDestinationsOf({ installs: [] }, READABLE)).toEqual([]);
  expect(unreadDestinationsOf({ installs: [], whyUnread: 'HTTP 403' }, READABLE)).toHaveLength(1);
});

const [OLD, NEW] = ['aws', 'google'].map((provider) => ({ installs: installsWith(`--provider=${provider}`) }));
const NONE = { installs: [] };
const UNREAD = { installs: [], whyUnread: 'HTTP 403' };

it.each([
  ['new flags', OLD, NEW, NEW],
  ['a failed read', OLD, UNREAD, OLD],
  ['a failed first read', undefined, UNREAD, UNREAD],
  ['an uninstall', OLD, NONE, { ...OLD, uninstalledAt: NOW }],
  ['a day without it', { ...OLD, uninstalledAt: minutesAgo(24 * 60) }, NONE, NONE],
])("what a cluster's record says about external-dns after %s", (_, before, read, expected) => {
  expect(externalDnsToRecord(before, read, NOW)).toEqual(expected);
});
