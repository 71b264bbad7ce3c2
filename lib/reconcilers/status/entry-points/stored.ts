// Entry points have a document of their own, which the health lease guards. The health state is written in most runs,
// and this document only when an entry point changes.

import { isEqual } from 'es-toolkit';
import type { Cluster } from '../../../aws/model.js';
import { incarnationOf, isSameIncarnation } from '../../../config/incarnation.js';
import { putDocument, readDocument } from '../../../store/documents.js';
import type { Change, Key, Table } from '../../../store/table.js';
import { clusterPartition } from '../../../store/table.js';
import type { KnownLoadBalancer } from '../elb-reads.js';
import type { EntryPointRecord } from './model.js';
import { entryPointsSchema } from './model.js';

const keyOf = (arn: string): Key => ({ pk: clusterPartition(arn), sk: 'entry-points' });

export interface StoredEntryPoints {
  records: EntryPointRecord[];
  /** Returns the changes that store these records, or none if they are stored already. */
  changesFor(records: EntryPointRecord[]): Change[];
}

export const readEntryPoints = async (table: Table, arn: string): Promise<EntryPointRecord[]> =>
  (await readDocument(table, keyOf(arn), entryPointsSchema))?.value.entryPoints ?? [];

/** Opens a cluster's entry points for a run. A re-created cluster inherits none. */
export async function openEntryPoints(table: Table, arn: string, cluster: Cluster): Promise<StoredEntryPoints> {
  const stored = await readDocument(table, keyOf(arn), entryPointsSchema);
  const { incarnation, entryPoints: all = [] } = stored?.value ?? {};
  const isOwn = !incarnation || isSameIncarnation(incarnation, cluster);
  return {
    records: isOwn ? all : [],
    changesFor: (entryPoints) =>
      isOwn && isEqual(JSON.parse(JSON.stringify(entryPoints)), all)
        ? []
        : putDocument(keyOf(arn), { incarnation: incarnationOf(cluster), entryPoints }, { oldParts: stored?.parts }),
  };
}

export const loadBalancersByAddress = (records: EntryPointRecord[]): Map<string, KnownLoadBalancer> =>
  new Map(
    records.flatMap(({ address, loadBalancer }) =>
      loadBalancer ? [[address, { id: loadBalancer.id, isMissing: loadBalancer.failure !== undefined }]] : [],
    ),
  );
