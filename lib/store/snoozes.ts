import * as z from 'zod';
import type { Snoozes } from '../findings/model.js';
import { putDocument, readDocuments } from './documents.js';
import type { Change, Key, Table } from './table.js';

const snoozeSchema = z.object({
  /** The finding's. */
  id: z.string(),
  cluster: z.string(),
  kind: z.string(),
  object: z.string(),
  by: z.string(),
  reason: z.string(),
  at: z.number(),
  until: z.number(),
});

/** Keeps one finding from alarming and from being announced, for a time. It changes nothing that the warden does. */
export type Snooze = z.infer<typeof snoozeSchema>;

const keyOf = (id: string): Key => ({ pk: 'snoozes', sk: `snooze#${id}` });

export const putSnooze = (snooze: Snooze): Change[] =>
  putDocument(keyOf(snooze.id), snooze, { expiresAt: snooze.until });

export const deleteSnooze = (id: string): Change => ({ delete: keyOf(id) });

/** Those that are in force. */
export async function readSnoozes(table: Table, now: number): Promise<Snooze[]> {
  return (await readDocuments(table, 'snoozes', 'snooze#', snoozeSchema)).filter(({ until }) => until > now);
}

/** Reads nothing if there are no findings. If the snoozes cannot be read, none counts: a page too many is the lesser harm. */
export async function snoozesFor(table: Table, findings: unknown[], now: number): Promise<Snoozes> {
  const snoozes = findings.length > 0 ? await readSnoozes(table, now).catch((): Snooze[] => []) : [];
  return new Map(snoozes.map(({ id, until }) => [id, until]));
}
