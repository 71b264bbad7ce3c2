import { expect, it } from 'vitest';
import { unroutedBy } from '../../../../lib/controllers/profiles/lbc/routing.js';

const rule = (hosts, paths, more) => ({ hosts, paths, otherConditions: [], ...more });
const http = (...rules) => ({ port: 80, protocol: 'HTTP', rules });
const https = (...rules) => ({ port: 443, protocol: 'HTTPS', rules });
const annotated = (annotations) =>
  Object.fromEntries(
    Object.entries(annotations).map(([key, value]) => [`alb.ingress.kubernetes.io/${key}`, JSON.stringify(value)]),
  );
const isRouted = (routes, annotations, listeners) =>
  unroutedBy(listeners, { routes, annotations: annotated(annotations) }).length === 0;

it.each([
  [{ pathType: 'Prefix', path: '/a' }, [], ['/a', '/a/*'], true],
  [{ pathType: 'Prefix', path: '/a' }, [], ['/*'], false],
  [{ pathType: 'Exact', path: '/a' }, [], ['/a'], true],
  [{ pathType: 'ImplementationSpecific', path: '/^/a.*' }, [], ['^/a.*'], true],
  [{ pathType: 'ImplementationSpecific', host: 'a.example.com' }, ['a.example.com'], [], true],
  [{ pathType: 'Prefix', path: '/', host: 'a.example.com' }, ['b.example.com'], ['/*'], false],
  [{ pathType: 'Prefix', path: '/' }, ['b.example.com'], ['/*'], false],
])('the route %j and a rule for %j %j match: %s', (route, hosts, paths, expected) => {
  expect(isRouted([route], {}, [http(rule(hosts, paths))])).toBe(expected);
});

const web = { path: '/web', pathType: 'Exact', service: 'web' };
const toHttps = { path: '/*', service: 'ssl-redirect' };
const legacy = { 'actions.ssl-redirect': { Type: 'redirect', RedirectConfig: { Protocol: 'HTTPS', Port: '443' } } };
const redirectAll = rule([], ['/*'], { redirects: true });
const byHost = { 'conditions.web': [{ Field: 'host-header', HostHeaderConfig: { Values: ['a.example.com'] } }] };
const byPath = { 'conditions.web': [{ field: 'path-pattern', pathPatternConfig: { regexValues: ['^/a'] } }] };
const byHeader = { 'conditions.web': [{ field: 'http-header', httpHeaderConfig: { values: ['x'] } }] };

it.each([
  ['a host from a condition', [web], byHost, [http(rule(['a.example.com'], ['/web']))], true],
  ["the same, and only a sibling's rule for that path", [web], byHost, [http(rule([], ['/web']))], false],
  ['a path from a condition', [{ service: 'web' }], byPath, [http(rule([], ['^/a']))], true],
  ['a header condition', [web], byHeader, [http(rule([], ['/web'], { otherConditions: ['http-header'] }))], true],
  [
    "no condition, and only a sibling's rule with one",
    [web],
    {},
    [http(rule([], ['/web'], { otherConditions: ['http-header'] }))],
    false,
  ],
  ['a legacy ssl-redirect', [toHttps, web], legacy, [http(redirectAll), https(rule([], ['/web']))], true],
  ['the same with HTTPS alone, where it would loop', [toHttps, web], legacy, [https(rule([], ['/web']))], true],
  ['a route that a redirect shadows on its only listener', [web], {}, [http(redirectAll)], true],
  [
    'the same, on the only port that it asks for',
    [web],
    { 'listen-ports': [{ HTTP: 80 }] },
    [http(redirectAll), https()],
    true,
  ],
  ['a route that is shadowed on HTTP and missing on HTTPS', [web], {}, [http(redirectAll), https()], false],
  ['a route behind a forward, which shadows nothing', [web], {}, [http(rule([], ['/*']))], false],
  ['hosts without paths', [], {}, [http()], true],
  ['an annotation that is no list of conditions', [web], { 'conditions.web': 7 }, [http(rule([], ['/web']))], true],
])('an Ingress with %s is routed: %#', (_, routes, annotations, listeners, expected) => {
  expect(isRouted(routes, annotations, listeners)).toBe(expected);
});
