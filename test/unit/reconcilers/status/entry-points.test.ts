import { expect, it } from 'vitest';
import { advanceEntryPoint } from '../../../../lib/reconcilers/status/entry-points/plan.js';
import { summarizeEntryPoints } from '../../../../lib/reconcilers/status/entry-points/report.js';

const MINUTE = 60_000;
const NLB = { id: 'nlb', name: 'nlb', type: 'network' };
const proxy = (state) => ({ proxy: { service: 'net/nginx', state, readyPods: 0 }, targets: new Map() });
const targets = (...all) => ({ targets: new Map([['group', all]]) });

/** What one run reads, by a letter. Whatever a letter leaves out is working. */
const READINGS = {
  '.': {},
  L: { loadBalancer: { hasSuccessor: false }, targets: new Map() },
  R: { loadBalancer: { hasSuccessor: true }, targets: new Map() },
  P: proxy('no-ready-pod'),
  Z: proxy('scaled-to-zero'),
  X: { ...proxy('terminating'), loadBalancer: { hasSuccessor: false } },
  T: targets({ healthy: false }),
  I: targets({ healthy: true, isHealthUnknown: true }, { healthy: false }),
  '?': { loadBalancer: undefined, proxy: undefined, targets: new Map(), targetGroupIds: undefined },
};

function stateAfter(history, gap = MINUTE) {
  let before;
  for (const [run, letter] of [...history].entries()) {
    const working = {
      loadBalancer: { found: NLB },
      ...proxy('serving'),
      ...targets({ healthy: true }),
      targetGroupIds: ['group'],
    };
    const facts = {
      address: 'nlb.example',
      objects: [{ kind: 'Ingress' }],
      hosts: [],
      before,
      ...working,
      ...READINGS[letter],
    };
    before = advanceEntryPoint(facts, run * gap);
  }
  const [{ state, brokenLink = '' }] = summarizeEntryPoints([before]);
  return `${state} ${brokenLink}`.trim();
}

it.each([
  ['.', 'up'],
  ['.L', 'failing load-balancer'],
  ['.LL', 'down load-balancer'],
  ['.L.L', 'failing load-balancer'],
  ['.L??', 'failing load-balancer'],
  ['.LL??', 'down load-balancer'],
  ['LLLL', 'unchecked'],
  ['PPLLLL', 'pending load-balancer'],
  ['.RRRRRRRRRR', 'failing load-balancer'],
  ['.RRRRRRRRRRR', 'down load-balancer'],
  ['.XXXX', 'stopped'],
  ['.PP', 'failing proxy'],
  ['.PPP', 'down proxy'],
  ['.PPP?', 'down proxy'],
  ['.PPP.', 'up'],
  ['.PPPZ', 'stopped'],
  ['.P????P', 'failing proxy'],
  ['PPPPP', 'pending proxy'],
  ['.TTTTT', 'failing targets'],
  ['.TTTTTT', 'down targets'],
  ['.TTTPTTT', 'failing targets'],
  ['.TTTTTTP', 'down targets'],
  ['.TTTTTTI', 'down targets'],
  ['.TIIIIIII', 'failing targets'],
  ['TTTTTTTT', 'pending targets'],
])('after the readings %s an entry point is %s', (history, expected) => {
  expect(stateAfter(history)).toBe(expected);
});

it('does not take two runs within seconds of each other for two reads', () => {
  expect(stateAfter('.LL', 5000)).toBe('failing load-balancer');
});
