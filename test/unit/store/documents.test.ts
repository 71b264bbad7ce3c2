import { describe, expect, it } from 'vitest';
import { CLEANUP_FORMAT } from '../../../lib/reconcilers/cleanup/state.js';
import { SCOPE_FORMAT } from '../../../lib/reconcilers/status/state.js';
import { messageSchema } from '../../../lib/runtime/dispatcher.js';
import { readApprovals } from '../../../lib/store/approvals.js';
import { putDocument } from '../../../lib/store/documents.js';
import { scrollJournal } from '../../../lib/store/journal.js';
import { readState, stateKey } from '../../../lib/store/leased-state.js';
import { readOpenFindings } from '../../../lib/store/overview.js';
import { readRecords } from '../../../lib/store/records.js';
import { collect } from '../../../lib/util/collections.js';
import { lostFrom, released } from '../../release/compare.js';
import { StrictTable } from '../../simulation/strict-table.js';

const ARN = 'arn:aws:eks:eu-west-1:123456789012:cluster/prod';
const pk = `cluster#${ARN}`;

function tableWith(...items) {
  const table = new StrictTable();
  for (const put of items) table.write([{ put }]);
  return table;
}
const readJournal = (table, arn) =>
  collect(scrollJournal({ scroll: (key) => table.query(key, 'entry#') }, arn), (entry) => [entry]);
const documentsIn = (items, prefix) =>
  items.filter(({ sk }) => sk.startsWith(prefix)).map(({ body }) => JSON.parse(body));

describe('what the release stored', () => {
  const { at, items } = released('table');
  const table = tableWith(...items);

  it.each([
    ['cleanup', CLEANUP_FORMAT],
    ['status#edge', SCOPE_FORMAT],
    ['status#(alb)', SCOPE_FORMAT],
  ])('the state of %s opens whole, and is stored under the same keys', async (name, format) => {
    const state = await readState(table, stateKey(pk, name), format);
    expect(lostFrom(documentsIn(items, `state#${name}`)[0].memory, format.toStored(state))).toEqual([]);
  });

  it('findings open whole, and gain an id', async () => {
    const before = documentsIn(items, 'state#').flatMap(({ ledger }) => ledger.open.map(({ finding }) => finding));
    const findings = await readOpenFindings(table, pk);
    expect([before.length > 3, lostFrom(before, findings)]).toEqual([true, []]);
    expect(new Set(findings.map(({ id }) => id)).size).toBe(before.length);
  });

  it.each([
    ['approval#', async () => [...(await readApprovals(table, ARN)).values()]],
    ['record#', () => readRecords(table, at)],
    ['entry#', () => readJournal(table, ARN)],
  ])('the items under %s open whole', async (prefix, read) => {
    const before = documentsIn(items, prefix);
    expect([before.length > 0, lostFrom(before, await read())]).toEqual([true, []]);
  });

  it('a gzipped and a split document open whole', async () => {
    const large = tableWith(...released('large-items'));
    const { drift } = await readState(large, stateKey(pk, 'status#edge'), SCOPE_FORMAT);
    const [{ evidence }] = await readJournal(large, ARN);
    expect(Object.keys(drift).length).toBeGreaterThan(1300);
    expect(Buffer.from(evidence.at(-1), 'base64')).toHaveLength(262_000);
  });

  it('a queue message opens whole', () => {
    const message = released('queue-message');
    expect(lostFrom(message, messageSchema.parse(message))).toEqual([]);
  });
});

const readCleanupState = (...items) => readState(tableWith(...items), stateKey(pk, 'cleanup'), CLEANUP_FORMAT);
const itemOf = (memory) => putDocument(stateKey(pk, 'cleanup'), { memory, ledger: {} })[0].put;

it('fills in a field that an earlier release did not write', async () => {
  expect(await readCleanupState(itemOf({ surveyedAt: 1 }))).toMatchObject({
    snapshotAt: 1,
    orphanTimers: {},
    breakerHeld: [],
  });
});

it('names the field of a document that was edited by hand', async () => {
  await expect(readCleanupState(itemOf({ breakerHeld: 'none' }))).rejects.toThrow(
    /state#cleanup[\s\S]*memory.breakerHeld/,
  );
});

it('refuses an item of a later format', async () => {
  await expect(readCleanupState({ ...itemOf({}), format: 2 })).rejects.toThrow('upgrade ingress-warden');
});
