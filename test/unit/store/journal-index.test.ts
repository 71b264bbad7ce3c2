import { randomBytes } from 'node:crypto';
import { expect, it } from 'vitest';
import { entriesOf } from '../../../lib/operator/journals.js';
import { aboutStack, isJournalItem, JournalWriter } from '../../../lib/store/journal.js';
import { findJournals, indexOlderEntries } from '../../../lib/store/journal-index.js';
import { collect } from '../../../lib/util/collections.js';
import { StrictTable } from '../../simulation/strict-table.js';

/** A table whose scans return two keys a page, and take a millisecond each. */
function tableWithOlderEntries(evidenceByCluster) {
  const table = Object.assign(new StrictTable(), { scans: 0 });
  const clock = { now: () => table.scans };
  const keys = Object.entries(evidenceByCluster)
    .flatMap(([arn, evidence], at) =>
      new JournalWriter({ id: arn, arn }, 'run', clock).entry({
        at,
        event: 'deleted',
        subject: aboutStack('web'),
        decidedBy: 'the rule',
        evidence: [evidence],
      }),
    )
    .filter(({ put }) => isJournalItem(put) && table.write([{ put }]))
    .map(({ put: { pk, sk } }) => ({ pk, sk }));
  table.scanKeys = async (_, after) => {
    table.scans++;
    const from = keys.findIndex(({ pk, sk }) => pk === after?.pk && sk === after.sk) + 1;
    return { keys: keys.slice(from, from + 2), last: from + 2 < keys.length ? keys[from + 1] : undefined };
  };
  return { table, clock };
}

it('resumes indexing where the last tick stopped, and is not trusted before its end', async () => {
  const { table, clock } = tableWithOlderEntries({ a: '', b: '', c: '', d: '', e: '' });
  const tick = () => indexOlderEntries(table, clock, clock.now() + 1);
  await tick();
  expect((await findJournals(table, {})).arns).toEqual(['a', 'b', 'c', 'd', 'e']);

  table.scans = 0;
  for (let ticks = 0; ticks < 5; ticks++) await tick();
  expect([(await findJournals(table, { latest: 4 })).arns, table.scans]).toEqual([['e', 'd', 'c', 'b'], 2]);
});

it('counts an entry of several items once, and opens it whole', async () => {
  const large = randomBytes(400_000).toString('hex');
  const { table, clock } = tableWithOlderEntries({ a: '', b: 'small', c: large });
  await indexOlderEntries(table, clock, 100);
  const entries = entriesOf({ table, ...(await findJournals(table, { latest: 2 })) });
  expect(await collect(entries, ({ entry }) => entry.evidence)).toEqual([large, 'small']);
});
