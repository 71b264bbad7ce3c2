import { expect, it } from 'vitest';
import { TIMING } from '../../../lib/config/timing.js';
import { cleanupStateSchema } from '../../../lib/reconcilers/cleanup/state.js';
import { putDocument } from '../../../lib/store/documents.js';
import { LeasedState, readState, stateKey } from '../../../lib/store/leased-state.js';
import { FORMAT } from '../../../lib/store/table.js';
import { Deadline } from '../../../lib/util/deadline.js';
import { StrictTable } from '../../simulation/strict-table.js';

const key = stateKey('cluster#prod', 'cleanup');

function readBack(state, changes) {
  const table = new StrictTable();
  table.write([{ put: { ...putDocument(key, { state, findings: {} })[0].put, ...changes } }]);
  return readState(table, key, cleanupStateSchema);
}

it('names the field of a document that was edited by hand', async () => {
  await expect(readBack({ candidates: 'none' })).rejects.toThrow(/state#cleanup[\s\S]*state.candidates/);
});

it('refuses an item of a later format', async () => {
  await expect(readBack({}, { format: FORMAT + 1 })).rejects.toThrow('upgrade ingress-warden');
});

it('saves more than one transaction holds, by bytes and by count', async () => {
  const [table, clock] = [new StrictTable(), { now: () => 0 }];
  const deadline = new Deadline(clock, TIMING.cleanup);
  const request = { pk: key.pk, name: 'cleanup', runId: 'run', deadline, schema: cleanupStateSchema };
  const leased = await LeasedState.acquire({ table, clock }, request);
  const items = (pk, length, body) => Array.from({ length }, (_, index) => ({ put: { pk, sk: `${index}`, body } }));
  await leased.save([...items('large', 15, 'x'.repeat(350_000)), ...items('small', 150, 'x')]);
  expect(['large', 'small'].map((pk) => table.query(pk, '').length)).toEqual([15, 150]);
});
