import { expect, it } from 'vitest';
import { implementsRoute } from '../../../lib/controllers/lbc-routing.js';

it.each([
  [{ pathType: 'Prefix', path: '/a' }, [], ['/a', '/a/*'], true],
  [{ pathType: 'Prefix', path: '/a' }, [], ['/*'], false],
  [{ pathType: 'Exact', path: '/a' }, [], ['/a'], true],
  [{ pathType: 'ImplementationSpecific', path: '/^/a.*' }, [], ['^/a.*'], true],
  [{ pathType: 'ImplementationSpecific', host: 'a.example.com' }, ['a.example.com'], [], true],
  [{ pathType: 'Prefix', path: '/', host: 'a.example.com' }, ['b.example.com'], ['/*'], false],
  [{ pathType: 'Prefix', path: '/' }, ['b.example.com'], ['/*'], false],
])('the route %j and a rule for %j %j match: %s', (route, hosts, paths, expected) => {
  expect(implementsRoute({ hosts, paths }, route)).toBe(expected);
});
