import pMap from 'p-map';
import { expect, it } from 'vitest';
import { changesOf } from '../../../../../lib/operator/plan.js';
import { evaluate } from '../../../../../lib/reconcilers/cleanup/observe/evaluate.js';
import { planBindings } from '../../../../../lib/reconcilers/cleanup/plan/bindings.js';
import { COSTLY_DETAILS } from '../../../../../lib/reconcilers/cleanup/plan/evidence.js';
import { candidatesInOrder } from '../../../../../lib/reconcilers/cleanup/plan/planner.js';
import { approvalFor, bindingProposalOf, proposalOf } from '../../../../../lib/reconcilers/cleanup/report/proposals.js';
import { proposalsUnder } from '../../../../../lib/reconcilers/cleanup/stored-plan.js';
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
const readerOf = ({ details } = evidenceOf(), onRead = () => {}) => ({
  async read(stack, needs) {
    onRead(stack, needs);
    return { details: Object.fromEntries(needs.map((need) => [need, details[need]])), unread: {} };
  },
});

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
    state: firstState({ candidates: { 'ingress:shop/web': { noticeAt: minutesAgo(5) } } }),
    approvals: new Map(),
  };
}

async function planOf(input, reader = readerOf(), shown = []) {
  const evaluations = await pMap(candidatesInOrder(input), (one) => evaluate(input, one, { reader, clock }, shown));
  return [
    ...evaluations.map((evaluation) => proposalOf(evaluation, input, NOW)),
    ...planBindings(input, NOW).map((decision) => bindingProposalOf(decision, input.cluster)),
  ];
}

it.each([
  ['enforce', ['go', 'go', 'hold', 'wait', 'go']],
  ['observe', ['observe', 'observe', 'hold', 'wait', 'observe']],
])(
  'in %s mode, proposes a step for each candidate in question, and for each terminating binding',
  async (mode, steps) => {
    const ids = [
      'ingress:shop/web',
      'ingress:team#a/old',
      'ingress:shop/moved',
      'ingress:shop/orphan',
      'binding:shop/dangling',
    ];
    expect((await planOf(inputOf({ mode }))).map(({ id, step }) => [id, step])).toEqual(
      ids.map((id, index) => [id, steps[index]]),
    );
  },
);

const CHANGES = [
  'delete ingress:shop/web',
  'remove-finalizer Ingress shop/web',
  'remove-finalizer Ingress a/old',
  'remove-finalizer TargetGroupBinding shop/dangling',
];

it.each([
  ['enforce', { mode: 'enforce' }, CHANGES],
  ['observe', { mode: 'enforce' }, CHANGES],
  ['enforce', { mode: 'observe' }, []],
  ['enforce', { mode: 'off' }, []],
  ['enforce', { mode: 'enforce', whyPaused: 'a test' }, []],
  ['enforce', { mode: 'enforce', sharesTagWith: ['green'] }, []],
])('a plan that was stored in %s mode is read under %j', async (mode, now, expected) => {
  const stored = JSON.parse(JSON.stringify(await planOf(inputOf({ mode }))));
  const going = proposalsUnder({ proposals: stored, sharesTagWith: [], ...now }, now).filter(
    ({ step }) => step === 'go',
  );
  expect(going.flatMap(changesOf).map(({ type, object }) => `${type} ${object}`)).toEqual(expected);
});

it('changes nothing that it is given', async () => {
  const input = inputOf({ mode: 'enforce' });
  const before = structuredClone(input);
  await planOf(input);
  expect(input).toEqual(before);
});

it('takes a new approval first, and then what was evaluated longest ago', () => {
  const input = {
    ...inputOf(),
    approvals: new Map([['ingress:shop/moved', {}]]),
    state: firstState({
      candidates: {
        'ingress:shop/web': { evaluatedAt: 2 },
        'ingress:team#a/old': { evaluatedAt: 1 },
        'ingress:shop/moved': { evaluatedAt: 3 },
      },
    }),
  };
  expect(candidatesInOrder(input).map(({ stack }) => stack.name)).toEqual([
    'shop/moved',
    'shop/orphan',
    'team',
    'shop/web',
  ]);
});

it('reads the costly details only for a stack that nothing else keeps, and DNS for a notice', async () => {
  const costlyReads = [];
  const reader = readerOf(evidenceOf(), ({ name }, needs) =>
    costlyReads.push(...needs.filter((need) => COSTLY_DETAILS.includes(need)).map((need) => `${name} ${need}`)),
  );
  await planOf(inputOf({ mode: 'enforce' }), reader);
  expect(costlyReads).toEqual([
    'shop/web neighbours',
    'shop/web dnsPointers',
    'shop/web backup',
    'shop/orphan dnsPointers',
  ]);
});

it('carries out the approval of a superseded stack that a neighbour claims too', async () => {
  const neighbours = { claims: [{ object: ingress('a/b'), relation: 'publishes', neighbour: 'green' }], unasked: [] };
  const proposalWith = async (more, shown) =>
    (await planOf({ ...inputOf(), ...more }, readerOf(evidenceOf({ neighbours })), shown)).find(
      ({ id }) => id === 'ingress:shop/moved',
    );
  const approval = approvalFor(await proposalWith({}, ['neighbours']), { by: 'me', at: NOW });

  expect((await proposalWith({ approvals: new Map([[approval.candidate, approval]]) })).step).toBe('go');
});
