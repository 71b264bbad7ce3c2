import { expect, it } from 'vitest';
import { UNVALIDATED } from '../sandbox/template.js';
import { lostFrom, released } from './compare.js';
import { publicSurface } from './surface.js';

Object.assign(process.env, UNVALIDATED);
const current = publicSurface();

it.each(Object.entries(released('surface')))('still has the released %s', (name, names) => {
  expect(names.length).toBeGreaterThan(0);
  expect(current[name]).toEqual(expect.arrayContaining(names));
});

it.each([
  ['a key', { runs: [{ outcome: 'complete' }] }, { runs: [{ result: 'complete' }] }],
  ['a value', { runs: [{ outcome: 'complete' }] }, { runs: [{ outcome: 'done' }] }],
  ['an element', { runs: [{ outcome: 'complete' }] }, { runs: [] }],
  ['the type of a sentence', { next: 'Run it.' }, { next: ['Run it.'] }],
])('the comparison with the release notices when %s is lost', (_, before, after) => {
  expect(lostFrom(before, after, ['next'])).toHaveLength(1);
});
