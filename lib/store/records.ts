import type { ClusterConfig } from '../config/model.js';
import { DAY, SECOND } from '../util/time.js';
import { putDocument, readDocument, readDocuments } from './documents.js';
import type { Change, Key, Table } from './table.js';

/** Terraform destroys a cluster and its parameter together, so the record has to outlive both. */
const OUTLIVES_PARAMETER = 7 * DAY;

/** What the warden must still know about a cluster once EKS has forgotten it. */
export interface ClusterRecord {
  config: ClusterConfig;
  vpcId: string;
  createdAt: number;
  /** When the parameter was last seen. */
  configuredAt: number;
}

const keyOf = (arn: string): Key => ({ pk: 'records', sk: `record#${arn}` });

/** DynamoDB removes expired items some days late. */
const isCurrent = (record: ClusterRecord, now: number): boolean => now - record.configuredAt < OUTLIVES_PARAMETER;

export const putRecord = (record: ClusterRecord): Change[] =>
  putDocument(keyOf(record.config.arn), record, {
    ttl: Math.ceil((record.configuredAt + OUTLIVES_PARAMETER) / SECOND),
  });

export async function readRecord(table: Table, arn: string, now: number): Promise<ClusterRecord | undefined> {
  const record = (await readDocument<ClusterRecord>(table, keyOf(arn)))?.value;
  return record && isCurrent(record, now) ? record : undefined;
}

export async function readRecords(table: Table, now: number): Promise<ClusterRecord[]> {
  return (await readDocuments<ClusterRecord>(table, 'records', 'record#'))
    .map(({ value }) => value)
    .filter((record) => isCurrent(record, now));
}
