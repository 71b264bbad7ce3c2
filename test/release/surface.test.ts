import { difference } from 'es-toolkit';
import { expect, it } from 'vitest';
import { REASONS } from '../../lib/findings/kinds.js';
import { UNVALIDATED } from '../sandbox/template.js';
import { lostFrom, RELEASES, released } from './compare.js';
import { publicSurface } from './surface.js';

Object.assign(process.env, UNVALIDATED);
const current = publicSurface();

const lists = RELEASES.flatMap((release) =>
  Object.entries(released(release, 'surface')).map((list) => [release, ...list]),
);

/** The changelog has an upgrade step for each. */
const REMOVED = [
  'outdated-role',
  'auto-mode',
  'remedy-applied',
  ...REASONS,
  ...['Test', 'IngressWarden'].map((stack) => `${stack}/WardenDeadLetters0C3DB9D4 AWS::SQS::Queue`),
];

it.each(lists)('still has what %s had of %s', (_, name, names) => {
  expect(names.length).toBeGreaterThan(0);
  expect(difference(names, [...current[name], ...REMOVED])).toEqual([]);
});

it.each([
  ['a key', { runs: [{ outcome: 'complete' }] }, { runs: [{ result: 'complete' }] }],
  ['a value', { runs: [{ outcome: 'complete' }] }, { runs: [{ outcome: 'done' }] }],
  ['an element', { runs: [{ outcome: 'complete' }] }, { runs: [] }],
  ['the type of a sentence', { next: 'Run it.' }, { next: ['Run it.'] }],
])('the comparison with the release notices when %s is lost', (_, before, after) => {
  expect(lostFrom(before, after, ['next'])).toHaveLength(1);
});

it('compares a command that has the name of a field that may differ', () => {
  const before = { run: { code: 0, run: 'a' } };
  expect(lostFrom(before, { run: { code: 1, run: 'b' } }, ['run'])).toEqual(['.run.code was 0 and is 1']);
});
