import { chunk } from 'es-toolkit';
import * as z from 'zod';
import { HOUR } from '../util/time.js';
import { putDocument, readDocument } from './documents.js';
import type { Lease } from './lease.js';
import { leaseSortKey } from './leased-state.js';
import type { Key, Table } from './table.js';

// One run reads an account's hosted zones and leaves a copy here, for the runs of every other cluster.

const dnsRecordSchema = z.object({
  name: z.string(),
  type: z.string(),
  setIdentifier: z.string().optional(),
  target: z.string().optional(),
  values: z.array(z.string()),
});

const zoneCopySchema = z.object({
  /** When the read began. */
  readAt: z.number(),
  /** The role that made the read. Not set for the warden's own. */
  roleArn: z.string().optional(),
  zones: z.array(z.object({ id: z.string(), records: z.array(dnsRecordSchema) })),
  /** The failure that ended the read early, if any. */
  unread: z.array(z.object({ what: z.string(), why: z.string(), deniedActions: z.array(z.string()) })),
});

/** An account's hosted zones, as one run read them. */
export type ZoneCopy = z.infer<typeof zoneCopySchema>;

/** A transaction holds 4 MB. The document's digest shows a reader when the parts do not belong together. */
const PARTS_PER_WRITE = 8;

const keyOf = (account: string): Key => ({ pk: `dns#${account}`, sk: 'zones' });

/** The lease whose holder may replace an account's copy. */
export const zoneLeaseKey = (account: string): Key => ({ ...keyOf(account), sk: leaseSortKey('zones') });

export const readZoneCopy = async (table: Table, account: string): Promise<ZoneCopy | undefined> =>
  (await readDocument(table, keyOf(account), zoneCopySchema))?.value;

export async function saveZoneCopy(table: Table, lease: Lease, account: string, copy: ZoneCopy): Promise<void> {
  const key = keyOf(account);
  // The items are counted without opening them, so that a half-written copy is replaced too.
  const parts = (await table.query(key.pk, key.sk)).map(({ part }) => Number(part) + 1);
  const changes = putDocument(key, copy, { oldParts: Math.max(0, ...parts), expiresAt: copy.readAt + HOUR });
  for (const some of chunk(changes, PARTS_PER_WRITE)) await lease.write(some);
}
