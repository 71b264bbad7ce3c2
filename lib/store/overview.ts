import type { TrackedFinding } from '../findings/kinds.js';
import { iso } from '../util/time.js';
import { readDocuments } from './documents.js';
import type { State } from './leased-state.js';
import { leaseSortKey, stateKey } from './leased-state.js';
import type { Table } from './table.js';

// The slots of one partition, as a reader without their leases sees them.

export interface LeaseState {
  name: string;
  heldBy?: string;
  lastCompleteRun?: string;
}

export async function readLeases(table: Table, pk: string, names: string[], now: number): Promise<LeaseState[]> {
  const items = await table.query(pk, leaseSortKey(''));
  return names.map((name) => {
    const item = items.find(({ sk }) => sk === leaseSortKey(name));
    return {
      name,
      heldBy: Number(item?.expiresAt) > now ? String(item?.holder) : undefined,
      lastCompleteRun: item?.completedAt ? iso(Number(item.completedAt)) : undefined,
    };
  });
}

export async function readOpenFindings(table: Table, pk: string): Promise<TrackedFinding[]> {
  const states = await readDocuments<State<unknown>>(table, pk, stateKey(pk, '').sk);
  return states.flatMap(({ value }) => value.ledger.open.map(({ finding }) => finding));
}
