import * as z from 'zod';
import { incarnationSchema } from '../config/incarnation.js';
import { DAY } from '../util/time.js';
import { putDocument, readDocument, readDocuments } from './documents.js';
import type { Change, Key, Table } from './table.js';
import { clusterPartition } from './table.js';

export const approvalSchema = z.object({
  /** The id of the candidate: a stack, a member that is leaving a group, or a TargetGroupBinding. */
  candidate: z.string(),
  /** The candidate's names, so that `approve --withdraw` accepts the same name as `approve` did. */
  names: z.array(z.array(z.string())),
  by: z.string(),
  at: z.number(),
  reason: z.string().optional(),
  /** The cluster as it was when the approval was given. */
  incarnation: incarnationSchema,
  resources: z.array(z.string()),
  guards: z.array(z.string()),
  claims: z.array(z.string()),
  /** Requests or flows per hour at the time of the approval. If not set, CloudWatch is queried for that time. */
  traffic: z.number().optional(),
  /** A key for each DNS pointer and each unreachable cluster that the approver was shown. */
  outsideUsers: z.array(z.string()),
});

/** A person's permission to delete a stack, with the resources, guards and claims that they were shown. */
export type Approval = z.infer<typeof approvalSchema>;

const keyOf = (clusterKey: string, candidate: string): Key => ({
  pk: clusterPartition(clusterKey),
  sk: `approval#${candidate}`,
});

/** The most approvals that can change together: DynamoDB's limit for one transaction. */
export const MAX_APPROVALS_AT_ONCE = 100;

/** The TTL only removes old items; an approval lapses long before that. */
export const putApproval = (clusterKey: string, approval: Approval): Change[] =>
  putDocument(keyOf(clusterKey, approval.candidate), approval, { expiresAt: approval.at + 7 * DAY });

export const deleteApproval = (clusterKey: string, candidate: string): Change => ({
  delete: keyOf(clusterKey, candidate),
});

export async function readApproval(table: Table, clusterKey: string, candidate: string): Promise<Approval | undefined> {
  return (await readDocument(table, keyOf(clusterKey, candidate), approvalSchema))?.value;
}

export async function readApprovals(table: Table, clusterKey: string): Promise<Map<string, Approval>> {
  const approvals = await readDocuments(table, clusterPartition(clusterKey), 'approval#', approvalSchema);
  return new Map(approvals.map((approval) => [approval.candidate, approval]));
}
