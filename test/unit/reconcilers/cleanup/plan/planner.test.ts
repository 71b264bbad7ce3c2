import { expect, it } from 'vitest';
import { COSTLY_DETAILS } from '../../../../../lib/reconcilers/cleanup/observe/stack-details.js';
import { approvalOf } from '../../../../../lib/reconcilers/cleanup/plan/approvals.js';
import { candidatesInOrder, planCleanup } from '../../../../../lib/reconcilers/cleanup/plan/planner.js';
import { collect } from '../../../../../lib/util/collections.js';
import {
  ALB,
  binding,
  evidenceOf,
  factsOf,
  firstState,
  ingress,
  lbcTags,
  loadBalancer,
  memberOf,
  minutesAgo,
  NOW,
  snapshotOf,
  TARGETS,
  terminating,
} from '../../../fixtures.js';

const clock = { now: () => NOW };
const stackOf = (name) => loadBalancer(name.replace('/', '-'), lbcTags(name));
const passing = { read: async () => evidenceOf() };

function inputOf(cleanup) {
  const owners = [
    terminating('shop/web'),
    ingress('a/live', memberOf('team')),
    ingress('a/old', memberOf('team', { terminatingSince: minutesAgo(60) })),
    ingress('shop/moved', { className: 'nginx' }),
    ingress('shop/live'),
  ];
  const dangling = binding('shop/dangling', {
    targetGroupArn: TARGETS.id,
    terminatingSince: minutesAgo(60),
    finalizers: ['elbv2.k8s.aws/resources'],
  });
  const resources = [ALB, ...['team', 'shop/moved', 'shop/live', 'shop/orphan'].map(stackOf)];
  return {
    cluster: factsOf(cleanup),
    snapshot: snapshotOf(resources, owners, { bindings: [dangling] }),
    state: firstState(),
    approvals: new Map(),
  };
}

const planOf = (input, reader = passing) => collect(planCleanup(input, reader, clock), (item) => [item]);
const summaryOf = (items) => items.map(({ type, candidate, binding }) => `${type} ${candidate?.id ?? binding.name}`);

it('yields an item for each candidate in question, and then the bindings', async () => {
  expect(summaryOf(await planOf(inputOf({ mode: 'enforce' })))).toEqual([
    'delete-stack ingress:shop/web',
    'release-member ingress:team#a/old',
    'hold ingress:shop/moved',
    'wait ingress:shop/orphan',
    'release-binding dangling',
  ]);
});

it('yields nothing to do in observe mode', async () => {
  const items = await planOf(inputOf({ mode: 'observe' }));
  expect(items.map(({ type }) => type)).toEqual(['observe', 'observe', 'hold', 'wait', 'observe-binding']);
});

it('yields plain data, and changes nothing that it is given', async () => {
  const input = inputOf({ mode: 'enforce' });
  const before = structuredClone(input);
  const items = await planOf(input);
  expect(JSON.parse(JSON.stringify(items))).toEqual(items);
  expect(input).toEqual(before);
});

it('goes on past a stack that cannot be read', async () => {
  const reader = {
    read: ({ name }) => (name === 'shop/web' ? Promise.reject(new Error('Throttling')) : passing.read()),
  };
  expect(summaryOf(await planOf(inputOf({ mode: 'enforce' }), reader)).slice(0, 2)).toEqual([
    'failed ingress:shop/web',
    'release-member ingress:team#a/old',
  ]);
});

it('takes a new approval first, and then what was evaluated longest ago', () => {
  const input = {
    ...inputOf(),
    approvals: new Map([['ingress:shop/moved', {}]]),
    state: firstState({ evaluatedAt: { 'ingress:shop/web': 2, 'ingress:team#a/old': 1, 'ingress:shop/moved': 3 } }),
  };
  expect(candidatesInOrder(input).map(({ stack }) => stack.name)).toEqual([
    'shop/moved',
    'shop/orphan',
    'team',
    'shop/web',
  ]);
});

it('reads the costly details only for a stack that nothing else keeps', async () => {
  const costlyReads = [];
  const reader = {
    async read({ name }, needs) {
      costlyReads.push(...needs.filter((need) => COSTLY_DETAILS.includes(need)).map((need) => `${name} ${need}`));
      return evidenceOf();
    },
  };
  await planOf(inputOf({ mode: 'enforce' }), reader);
  expect(costlyReads).toEqual(['shop/web neighbours', 'shop/web dnsPointers', 'shop/web backup']);
});

it('carries out the approval of a superseded stack that a neighbour claims too', async () => {
  const neighbours = { claims: [{ object: ingress('a/b'), relation: 'publishes', neighbour: 'green' }], unasked: [] };
  const { details } = evidenceOf({ neighbours });
  const reader = {
    read: async (_, needs) => ({ details: Object.fromEntries(needs.map((need) => [need, details[need]])), denied: {} }),
  };
  const itemOf = async (more) =>
    (await planOf({ ...inputOf(), ...more }, reader)).find(({ candidate }) => candidate.id === 'ingress:shop/moved');
  const approval = { ...approvalOf(await itemOf({ shown: ['neighbours'] }), 'live-1', NOW), by: 'me', at: NOW };

  expect((await itemOf({ approvals: new Map([[approval.stack, approval]]) })).type).toBe('delete-stack');
});
