import { execFileSync } from 'node:child_process';
import { CloudWatchClient } from '@aws-sdk/client-cloudwatch';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { signEksToken } from '../../lib/aws/eks.js';
import { readTraffic } from '../../lib/aws/traffic.js';
import { notificationOf } from '../../lib/findings/notifications.js';
import { raise, updateLedger } from '../../lib/findings/tracker.js';
import { readDocument } from '../../lib/store/documents.js';
import { CLOCK_SKEW, TIMING } from '../../lib/util/deadline.js';
import { printable, shell } from '../../lib/util/text.js';

const finding = (index) => ({
  kind: 'leak',
  object: `ingress:shop/web${index}`,
  summary: 'It has no "owner".',
  evidence: ['é'.repeat(300)],
  next: 'Approve it.',
  cluster: 'prod',
  since: '2026-01-01T00:00:00Z',
});

it("makes one digest of a thousand findings, within SNS's limits", () => {
  const { subject, message, attributes } = notificationOf('prod', {
    opened: Array.from({ length: 1000 }, (_, index) => finding(index)),
    closed: [],
  });
  const document = JSON.parse(message);
  expect(Buffer.byteLength(message + JSON.stringify(attributes))).toBeLessThan(256 * 1024);
  expect([subject, document.opened.length + document.omitted]).toEqual([
    'ingress-warden prod: 1000 findings opened, 0 closed',
    1000,
  ]);
  expect(message).toMatch(/^\{\n {2}"summary": "ingress-warden prod: 1000 findings opened/);
});

it('raises an open finding once a day', () => {
  const { ledger } = updateLedger(
    { open: [], closed: [] },
    { observations: [finding(1)], covers: () => true },
    'prod',
    0,
  );
  const first = raise(ledger, 0);
  expect(
    [first, raise(first.ledger, 86_399_000), raise(first.ledger, 86_400_000)].map(({ raised }) => raised.length),
  ).toEqual([1, 0, 1]);
});

it('keeps any text one shell word', () => {
  const words = fc.sample(fc.oneof(fc.string(), fc.string({ unit: fc.constantFrom(...'\'"$`\\ ;#~*\n\u001b') })), {
    seed: 1,
    numRuns: 300,
  });
  const script = words.map((word) => `printf '<%s>\\n' ${shell`${word}`}`).join('\n');
  expect(execFileSync('sh', ['-c', script], { encoding: 'utf8' })).toBe(
    words.map((word) => `<${printable(word)}>\n`).join(''),
  );
});

it('ends every lease before the next run is due', () => {
  for (const { runTime, interval } of Object.values(TIMING)) expect(runTime + CLOCK_SKEW).toBeLessThan(interval);
});

it('refuses a table item of a later format', async () => {
  const table = { query: async () => [{ sk: 'state#cleanup', format: 2 }] };
  await expect(readDocument(table, { pk: 'x', sk: 'state#cleanup' })).rejects.toThrow('upgrade ingress-warden');
});

it('does not take a query that CloudWatch failed for an idle load balancer', async () => {
  const client = Object.assign(new CloudWatchClient({ region: 'eu-west-1' }), {
    send: async () => ({ MetricDataResults: [{ Id: 'newflowcount', StatusCode: 'InternalError', Values: [] }] }),
  });
  await expect(readTraffic(client, { type: 'network', id: ':loadbalancer/net/a/1', zones: [] }, 0, 1)).rejects.toThrow(
    'InternalError',
  );
});

it.each([
  ['us-gov-west-1', 'sts.us-gov-west-1.amazonaws.com'],
  ['cn-north-1', 'sts.cn-north-1.amazonaws.com.cn'],
])('signs the EKS token for the STS of %s', async (region, host) => {
  const token = await signEksToken(
    { region, credentials: async () => ({ accessKeyId: 'a', secretAccessKey: 'b' }) },
    'prod',
  );
  expect(new URL(Buffer.from(token.slice(11), 'base64url').toString()).host).toBe(host);
});
