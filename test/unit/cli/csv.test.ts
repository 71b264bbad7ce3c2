import { expect, it } from 'vitest';
import { csvLines } from '../../../lib/cli/output/csv.js';

it.each(['=1+1', '+1', '-1', '@SUM(A1)', '\t=1', ' =1', '012345678901', '1-2', '1e5'])(
  'keeps %j text in a spreadsheet',
  (text) => expect(csvLines([[text]])).toEqual([`"'${text}"`]),
);

it('leaves other text and numbers as they are, each in one cell', () => {
  expect(csvLines([['a;=1', 'say "no", twice', 23.73, undefined]])).toEqual(['"a;=1","say ""no"", twice",23.73,']);
});
