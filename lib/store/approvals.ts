import { DAY, SECOND } from '../util/time.js';
import { putDocument, readDocument, readDocuments } from './documents.js';
import type { Change, Key, Table } from './table.js';
import { clusterPartition } from './table.js';

/** A person's word that a stack may go, as they saw it. */
export interface Approval {
  /** The id of the case. */
  stack: string;
  by: string;
  at: number;
  /** Which life of the cluster it was given in. */
  incarnation: string;
  resources: string[];
  guards: string[];
  claims: string[];
}

const keyOf = (arn: string, stack: string): Key => ({ pk: clusterPartition(arn), sk: `approval#${stack}` });

/** The expiry only tidies up; an approval lapses long before. */
export const putApproval = (arn: string, approval: Approval): Change[] =>
  putDocument(keyOf(arn, approval.stack), approval, { ttl: Math.ceil((approval.at + 7 * DAY) / SECOND) });

export const deleteApproval = (arn: string, stack: string): Change => ({ delete: keyOf(arn, stack) });

export async function readApproval(table: Table, arn: string, stack: string): Promise<Approval | undefined> {
  return (await readDocument<Approval>(table, keyOf(arn, stack)))?.value;
}

export async function readApprovals(table: Table, arn: string): Promise<Map<string, Approval>> {
  const stored = await readDocuments<Approval>(table, clusterPartition(arn), 'approval#');
  return new Map(stored.map(({ value }) => [value.stack, value]));
}
