import { describe, expect, it } from 'vitest';
import { ControllerMap } from '../../../../../lib/controllers/discovery/controller-map.js';
import { LBC_SCOPE } from '../../../../../lib/controllers/discovery/scope.js';
import { ownLoadBalancersIn } from '../../../../../lib/reconcilers/status/addresses/load-balancers.js';
import { planStatus } from '../../../../../lib/reconcilers/status/addresses/planner.js';
import {
  ALB,
  ALB_CLASS,
  configOf,
  FINALIZER,
  ingress,
  lbcTags,
  loadBalancer,
  memberOf,
  minutesAgo,
  NOW,
  service,
} from '../../../fixtures.js';

const SOURCE = service('net/nginx', { publishes: 'public.example.com', clusterIps: [], nodePorts: [] });
const warning = (reason, message) => ({ events: [{ reason, message, at: minutesAgo(1) }] });

/** The input for one object that has drifted for two minutes. */
function inputOf(object, { scope, status, record, details, ...more }) {
  const config = configOf({ status: { classes: { nginx: { publishService: 'net/nginx' } }, ...status } });
  return {
    config,
    scope,
    installs: { found: [], gone: [] },
    sources: new Map(),
    map: new ControllerMap(config.status, [], [ALB_CLASS], new Map()),
    objects: [object],
    state: {
      drift: { [object.uid]: { since: minutesAgo(2), ...record } },
      albs: {},
      sources: {},
      routed: {},
      gateways: {},
    },
    services: new Map([['net/nginx', SOURCE]]),
    leaderless: new Set(),
    goneNames: [],
    publishers: { byName: new Map([['private.example.com', ['net/private']]]), ids: new Set(['net/private']) },
    details: new Map([[object.uid, { events: [], listeners: [], installChanged: false, ...details }]]),
    now: NOW,
    ...more,
  };
}

/** The verdict, or for a repair the names that are written. */
function outcomeOf(object, given) {
  const { outcomes, repairs } = planStatus(inputOf(object, given));
  return repairs[0]?.addresses.map(({ hostname }) => hostname).join() ?? outcomes[0]?.verdict.type;
}

const indexOf = (...resources) => ownLoadBalancersIn({ resources, regionLoadBalancers: [] }, 'prod');

describe('an Ingress of a class', () => {
  const FRESH = { record: { since: undefined } };

  it.each([
    ['with the right address', { publishes: 'PUBLIC.example.com' }, {}, 'right'],
    ['with none', {}, {}, 'public.example.com'],
    ['with a stale one', { publishes: 'old.example.com' }, {}, 'public.example.com'],
    ['that has only just drifted', {}, FRESH, 'waiting'],
    [
      'that has only just drifted, with no leader',
      {},
      { ...FRESH, leaderless: new Set(['nginx']) },
      'public.example.com',
    ],
    ["with another Service's address", { publishes: 'private.example.com' }, {}, 'contested'],
    [
      'with that, and takeOver',
      { publishes: 'private.example.com' },
      { status: { takeOver: true } },
      'public.example.com',
    ],
    ['that was rejected', {}, { details: warning('Rejected', 'host is taken') }, 'rejected'],
    [
      'that was changed after that',
      { generation: 2, changedAt: NOW },
      { details: warning('Rejected', '') },
      'public.example.com',
    ],
    ['whose source does not exist', {}, { services: new Map() }, 'no-source'],
    ['in a fight', {}, { record: { backOffUntil: NOW + 1 } }, 'fight'],
    ['after a fight', {}, { record: { backOffUntil: NOW } }, 'public.example.com'],
    ['that is terminating', { terminatingSince: NOW }, {}, 'terminating'],
    ['that is ignored', { annotations: { 'ingress-warden/ignore': 'true' } }, {}, undefined],
    ['with two classes', { annotations: { 'kubernetes.io/ingress.class': 'kong' } }, {}, 'class-conflict'],
    ['whose workloads cannot be read', { publishes: 'old.example.com' }, { hasUnreadInput: true }, 'waiting'],
    ["whose controller's source has just changed", {}, { details: { installChanged: true } }, 'waiting'],
    [
      'outside the watched namespaces',
      {},
      { status: { classes: { nginx: { addresses: ['a.example.com'], namespaces: ['a'] } } } },
      'unserved',
    ],
  ])('%s', (_, fields, given, expected) => {
    expect(outcomeOf(ingress('shop/web', { className: 'nginx', ...fields }), { scope: 'nginx', ...given })).toBe(
      expected,
    );
  });

  it('is never written without its Events having been read', () => {
    const input = { ...inputOf(ingress('shop/web', { className: 'nginx' }), { scope: 'nginx' }), details: new Map() };
    expect(planStatus(input)).toMatchObject({ repairs: [], outcomes: [{ verdict: { type: 'unread' } }] });
  });

  it('has its new drift and its contest remembered, in a state of its own', () => {
    const object = ingress('shop/web', { className: 'nginx', publishes: 'private.example.com' });
    const input = inputOf(object, { scope: 'nginx', ...FRESH });
    const before = structuredClone(input.state);
    expect(planStatus(input).state.drift[object.uid]).toEqual({
      since: NOW,
      contest: { names: ['private.example.com'], services: ['net/private'] },
    });
    expect(input.state).toEqual(before);
  });
});

describe("an Ingress of LBC's", () => {
  const listeners = [{ port: 80, rules: [{ hosts: ['web.example.com'], paths: ['/*'], otherConditions: [] }] }];
  const inGroup = (message) => ({
    loadBalancers: indexOf(loadBalancer('team', lbcTags('team'))),
    details: { listeners, ...warning('FailedBuildModel', message) },
  });

  it.each([
    ['that its ALB routes', {}, {}, 'web.elb.example.com'],
    ['that its ALB has no rule for', {}, { details: { listeners: [{ port: 80, rules: [] }] } }, 'not-routed'],
    ['with no ALB', {}, { loadBalancers: indexOf() }, 'not-routed'],
    ['with no finalizer', { finalizers: [] }, {}, 'not-routed'],
    ['that a Warning names', memberOf('team'), inGroup('ingress: shop/web: x'), 'rejected'],
    ['whose sibling a Warning names', memberOf('team'), inGroup('ingress: a/b: x'), 'team.elb.example.com'],
  ])('%s', (_, fields, given, expected) => {
    const usual = { scope: LBC_SCOPE, loadBalancers: indexOf(ALB), details: { listeners } };
    expect(outcomeOf(ingress('shop/web', { finalizers: [FINALIZER], ...fields }), { ...usual, ...given })).toBe(
      expected,
    );
  });
});

describe("a Service of LBC's", () => {
  it.each([
    ['whose NLB listens', {}, {}, 'tcp.elb.example.com'],
    ['without status.services', {}, { status: {} }, 'no-source'],
    ['whose NLB lacks a port', {}, { details: { listeners: [] } }, 'not-routed'],
    ['with any address', { publishes: 'old.example.com' }, {}, 'right'],
  ])('%s', (_, fields, given, expected) => {
    const built = {
      loadBalancerClass: 'service.k8s.aws/nlb',
      finalizers: ['service.k8s.aws/resources'],
      ports: [{ port: 80 }],
    };
    const usual = {
      scope: LBC_SCOPE,
      status: { services: true },
      loadBalancers: indexOf(loadBalancer('tcp', lbcTags('shop/tcp', 'service.k8s.aws'), 'network')),
      details: { listeners: [{ port: 80 }] },
    };
    expect(outcomeOf(service('shop/tcp', { ...built, ...fields }), { ...usual, ...given })).toBe(expected);
  });
});
