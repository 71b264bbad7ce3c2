import * as z from 'zod';
import { DAY, SECOND } from '../util/time.js';
import { putDocument, readDocument, readDocuments } from './documents.js';
import type { Change, Key, Table } from './table.js';
import { clusterPartition } from './table.js';

export const approvalSchema = z.object({
  /** The id of the candidate: a stack, or a member that is leaving a group. */
  stack: z.string(),
  by: z.string(),
  at: z.number(),
  reason: z.string().optional(),
  /** The cluster's incarnation when it was given; see ClusterFacts. */
  incarnation: z.string(),
  resources: z.array(z.string()),
  guards: z.array(z.string()),
  claims: z.array(z.string()),
  /** The requests or flows an hour that its author saw. Not set by the first release. */
  traffic: z.number().optional(),
  /** The DNS pointers, and the clusters that could not be asked, that its author saw. */
  outsideUsers: z.array(z.string()).default([]),
});

/** A person's permission to delete a stack, with the resources, guards and claims that they were shown. */
export type Approval = z.infer<typeof approvalSchema>;

const keyOf = (arn: string, stack: string): Key => ({ pk: clusterPartition(arn), sk: `approval#${stack}` });

/** The expiry only tidies up; an approval lapses long before. */
export const putApproval = (arn: string, approval: Approval): Change[] =>
  putDocument(keyOf(arn, approval.stack), approval, { ttl: Math.ceil((approval.at + 7 * DAY) / SECOND) });

export const deleteApproval = (arn: string, stack: string): Change => ({ delete: keyOf(arn, stack) });

export async function readApproval(table: Table, arn: string, stack: string): Promise<Approval | undefined> {
  return (await readDocument(table, keyOf(arn, stack), approvalSchema))?.value;
}

export async function readApprovals(table: Table, arn: string): Promise<Map<string, Approval>> {
  const approvals = await readDocuments(table, { pk: clusterPartition(arn), skPrefix: 'approval#' }, approvalSchema);
  return new Map(approvals.map((approval) => [approval.stack, approval]));
}
