import { expect, it } from 'vitest';
import { notificationOf } from '../../../lib/findings/notifications.js';

const finding = (index) => ({
  kind: 'leak',
  object: `ingress:shop/web${index}`,
  summary: 'It has no "owner".',
  evidence: ['é'.repeat(300)],
  next: 'Approve it.',
  cluster: 'prod',
  since: '2026-01-01T00:00:00Z',
});

it("makes one notification of a thousand findings, within SNS's limits", () => {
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
