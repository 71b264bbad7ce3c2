import * as z from 'zod';
import type { TrackedFinding } from '../findings/model.js';
import { withSnooze } from '../findings/tracker.js';
import { iso } from '../util/time.js';
import { readDocuments } from './documents.js';
import { leaseSortKey, stateDocumentSchema, stateKey } from './leased-state.js';
import { snoozesFor } from './snoozes.js';
import type { Table } from './table.js';

// The leases and findings of one cluster, as a command that holds no lease sees them.

const ANY_STATE = stateDocumentSchema(z.unknown());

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

/** Returns the open findings of a partition. With `now`, a snoozed finding also gets `snoozedUntil`. */
export async function readOpenFindings(table: Table, pk: string, now?: number): Promise<TrackedFinding[]> {
  const states = await readDocuments(table, pk, stateKey(pk, '').sk, ANY_STATE);
  const findings = states.flatMap((state) => state.findings.open.map(({ finding }) => finding));
  if (now === undefined) return findings;
  const snoozes = await snoozesFor(table, findings, now);
  return findings.map((finding) => withSnooze(finding, snoozes));
}
