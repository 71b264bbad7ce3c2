import * as z from 'zod';
import type { Snoozes } from '../findings/model.js';
import { putDocument, readDocuments } from './documents.js';
import type { Change, Key, Table } from './table.js';

const snoozeSchema = z.object({
  /** Id of the snoozed finding, or the `clusterSnoozeId` of a whole cluster. */
  id: z.string(),
  cluster: z.string(),
  kind: z.string(),
  object: z.string(),
  by: z.string(),
  reason: z.string(),
  at: z.number(),
  until: z.number(),
});

/** Mutes the alarm, page and notifications of one finding, or of a cluster, for a time. Repairs, healing and cleanup are not affected. */
export type Snooze = z.infer<typeof snoozeSchema>;

export const clusterSnoozeId = (cluster: string): string => `cluster:${cluster}`;

const keyOf = (id: string): Key => ({ pk: 'snoozes', sk: `snooze#${id}` });

export const putSnooze = (snooze: Snooze): Change[] =>
  putDocument(keyOf(snooze.id), snooze, { expiresAt: snooze.until });

export const deleteSnooze = (id: string): Change => ({ delete: keyOf(id) });

/** Returns the snoozes that are in force. */
export async function readSnoozes(table: Table, now: number): Promise<Snooze[]> {
  return (await readDocuments(table, 'snoozes', 'snooze#', snoozeSchema)).filter(({ until }) => until > now);
}

/**
 * Returns the snoozes of these findings, their own or their cluster's. A failed read counts as no snoozes, because an
 * extra page is safer than a missed one.
 */
export async function snoozesFor(
  table: Table,
  findings: { id: string; cluster?: string }[],
  now: number,
): Promise<Snoozes> {
  const snoozes = findings.length > 0 ? await readSnoozes(table, now).catch((): Snooze[] => []) : [];
  const ends = new Map(snoozes.map(({ id, until }) => [id, until]));
  const endOf = (id: string | undefined): number => (id && ends.get(id)) || 0;
  return new Map(
    findings
      .map(({ id, cluster }) => [id, Math.max(endOf(id), endOf(cluster && clusterSnoozeId(cluster)))] as const)
      .filter(([, until]) => until > 0),
  );
}
