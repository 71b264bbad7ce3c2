import { difference } from 'es-toolkit';
import { expect, it } from 'vitest';
import { UNVALIDATED } from '../sandbox/template.js';
import { LATEST, lostFrom, released } from './compare.js';
import { publicSurface } from './surface.js';

Object.assign(process.env, UNVALIDATED);
const current = publicSurface();

it.each(Object.entries(released(LATEST, 'surface')))('still has the %s of the latest release', (name, names) => {
  expect(names.length).toBeGreaterThan(0);
  expect(difference(names, current[name])).toEqual([]);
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
