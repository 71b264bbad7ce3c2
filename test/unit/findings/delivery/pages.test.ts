import { expect, it } from 'vitest';
import { advancePages, pageOf } from '../../../../lib/findings/delivery/pages.js';
import { toReported } from '../../../../lib/findings/model.js';

function page(kind, type, name, more) {
  const finding = { kind, subject: { type, name }, summary: '', evidence: [], next: '', ...more };
  return pageOf({ ...toReported(finding, 'prod'), cluster: 'prod' });
}
const held = (name) => page('leak-held', 'stack', name, { reason: 'breaker', alarm: 'BreakerTrips' });
const [stalled, gaveUp] = ['stalled-leader', 'healing-gave-up'].map((kind) => page(kind, 'controller', 'nginx'));
const NO_SNOOZE = new Map();

it.each([
  ['both reconcilers fail', ['status', 'cleanup'].map((name) => page('run-failed', 'run', name)), 1],
  ['the breaker holds three stacks', ['a', 'b', 'c'].map(held), 1],
  ['two classes share a lock', ['a', 'b'].map((name) => page('shared-lock', 'controller', name)), 1],
  ['healing has given up', [stalled, gaveUp], 1],
  ['two controllers stall', [stalled, page('stalled-leader', 'controller', 'kong')], 2],
  [
    '101 deletions are stuck',
    Array.from({ length: 101 }, (_, index) => page('deletion-stuck', 'stack', `${index}`)),
    100,
  ],
])('the pages when %s', (_, candidates, count) => {
  expect(advancePages([], candidates, NO_SNOOZE)).toHaveLength(count);
});

it('keeps a page open when its finding gives way to another about the same controller', () => {
  expect(advancePages([stalled], [gaveUp], NO_SNOOZE)).toEqual([stalled]);
});

it("takes one snooze for all that the breaker holds, and not for a controller's next fault", () => {
  const snoozes = new Map([held('a'), stalled].map(({ id }) => [id, 1]));
  expect(advancePages([], [held('a'), held('b'), stalled, gaveUp], snoozes)).toEqual([gaveUp]);
});
