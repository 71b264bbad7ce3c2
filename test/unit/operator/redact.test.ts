import { expect, it } from 'vitest';
import { withoutSecrets } from '../../../lib/operator/redact.js';

const X = '(redacted)';
const header = (config) => ({ Field: 'http-header', HttpHeaderConfig: { HttpHeaderName: 'X-Key', ...config } });
const query = (Value) => ({ Field: 'query-string', QueryStringConfig: { Values: [{ Key: 'token', Value }] } });
const host = { Field: 'host-header', Values: ['a.example.com'] };

it.each([
  [header({ Values: ['a', 'b'] }), header({ Values: [X, X] })],
  [header({ RegexValues: ['^a$'] }), header({ RegexValues: [X] })],
  [query('a'), query(X)],
  [
    { Field: 'not-invented-yet', Values: ['a'] },
    { Field: 'not-invented-yet', Values: [X] },
  ],
  [host, host],
])('prints the condition %j as %j', (stored, printed) => {
  const entryWith = (condition) => ({
    backup: { resources: [{ listeners: [{ Rules: [{ Conditions: [condition] }] }] }] },
  });
  expect(withoutSecrets(entryWith(stored))).toEqual(entryWith(printed));
});
