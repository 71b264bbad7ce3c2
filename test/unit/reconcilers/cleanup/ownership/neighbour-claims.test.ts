import { expect, it } from 'vitest';
import { neighbourClaimFinder } from '../../../../../lib/reconcilers/cleanup/ownership/neighbour-claims.js';
import {
  ALB,
  binding,
  candidateOf,
  FINALIZER,
  ingress,
  service,
  snapshotOf,
  TARGETS,
  terminating,
} from '../../../fixtures.js';

const { stack } = candidateOf([ALB, TARGETS]);
const NAME = 'web.elb.example.com';

it.each([
  ['publishes its name', [ingress('a/b', { publishes: NAME })], [], ['publishes'], ['publishes']],
  ['points at its name', [service('a/b', { externalName: `DualStack.${NAME}.` })], [], ['publishes'], ['publishes']],
  ['binds its target group', [], [binding('a/b', { targetGroupArn: TARGETS.id })], ['binds'], ['binds']],
  ['has its finalizer under the same name', [ingress('shop/web', { finalizers: [FINALIZER] })], [], [], ['holds']],
  ['only has the same name', [ingress('shop/web', { className: 'nginx' })], [], [], []],
  ['publishes its name while terminating', [terminating('a/b', 5, { publishes: NAME })], [], [], []],
])("a neighbour's object that %s", (_, owners, bindings, underOwnTag, underOurTag) => {
  const { objects } = snapshotOf([], owners, { bindings });
  const relations = (sharesClusterTag) =>
    neighbourClaimFinder({ name: 'green', sharesClusterTag }, objects)(stack).map(({ relation }) => relation);
  expect([relations(false), relations(true)]).toEqual([underOwnTag, underOurTag]);
});
