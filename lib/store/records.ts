import * as z from 'zod';
import { clusterKeyOf, incarnationSchema } from '../config/incarnation.js';
import type { ClusterConfig } from '../config/model.js';
import { storedConfigSchema } from '../config/stored.js';
import { externalDnsSchema } from '../controllers/external-dns.js';
import { DAY } from '../util/time.js';
import { putDocument, readDocuments } from './documents.js';
import type { Change, Key, Table } from './table.js';

/** Terraform destroys a cluster and its parameter together, so the record has to outlive both. */
const OUTLIVES_PARAMETER = 7 * DAY;

const knownExternalDnsSchema = z.object({
  installs: z.array(externalDnsSchema),
  /** Set if the workloads could not be read. An empty `installs` then proves nothing. */
  whyUnread: z.string().optional(),
  /** When the installs were first missing from the cluster. */
  uninstalledAt: z.number().optional(),
});

/** What the warden knows about a cluster's external-dns. */
export type KnownExternalDns = z.infer<typeof knownExternalDnsSchema>;

const recordSchema = z.object({
  config: storedConfigSchema,
  incarnation: incarnationSchema.required({ vpcId: true }),
  /** When the parameter was last seen. */
  configuredAt: z.number(),
  externalDns: knownExternalDnsSchema.optional(),
  /** True when the cluster and all its leftovers are gone, so it gets no more runs. */
  isCleared: z.literal(true).optional(),
});

/** What the warden must still know about a cluster once EKS has forgotten it. */
export type ClusterRecord = z.infer<typeof recordSchema>;

const keyOf = (config: ClusterConfig): Key => ({ pk: 'records', sk: `record#${clusterKeyOf(config)}` });

/** DynamoDB's TTL can remove an item days late, so check the age when reading. */
const isCurrent = (record: ClusterRecord, now: number): boolean => now - record.configuredAt < OUTLIVES_PARAMETER;

export const putRecord = (record: ClusterRecord): Change[] =>
  putDocument(keyOf(record.config), record, {
    expiresAt: record.configuredAt + OUTLIVES_PARAMETER,
  });

export const deleteRecord = (config: ClusterConfig): Change => ({ delete: keyOf(config) });

/**
 * Reads a cluster's record. A predecessor is matched by VPC, because its record stays under the plain ARN until a run
 * has seen the successor.
 */
export async function readRecord(
  table: Table,
  { arn, incarnation, hasSuccessor }: ClusterConfig,
  now: number,
): Promise<ClusterRecord | undefined> {
  const records = await readDocuments(table, 'records', `record#${arn}`, recordSchema);
  return records.find(
    (record) =>
      record.config.arn === arn &&
      (hasSuccessor ? record.incarnation.vpcId === incarnation?.vpcId : !record.config.hasSuccessor) &&
      isCurrent(record, now),
  );
}

export async function readRecords(table: Table, now: number): Promise<ClusterRecord[]> {
  const records = await readDocuments(table, 'records', 'record#arn:', recordSchema);
  return records.filter((record) => isCurrent(record, now));
}
