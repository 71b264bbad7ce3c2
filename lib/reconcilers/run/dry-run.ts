// A dry run is the ordinary run with closed write gates and a table that discards writes. The CLI uses it to show what
// the next run would do. A dry run cannot write, because it is never handed a writer.

import { pick } from 'es-toolkit';
import { TIMING } from '../../config/timing.js';
import { WriteGate } from '../../store/gate.js';
import { MemoryTable } from '../../store/memory-table.js';
import type { Table } from '../../store/table.js';
import { Deadline } from '../../util/deadline.js';
import { HOUR } from '../../util/time.js';
import type { ClusterAccess, ClusterConnector, Platform } from './platform.js';
import { SILENT_LOG } from './platform.js';

/** A write that a dry run would have made. */
export interface PlannedChange {
  type: 'repair-status' | 'heal' | 'delete' | 'remove-finalizer';
  object: string;
  detail: string;
  resources?: string[];
}

/** Without a table, a dry run starts as the first run of a new deployment would. */
export type DryRunServices = ClusterConnector & { table?: Table };

/**
 * Outside a real run, a command holds no lease that could expire, so it gets an hour. Each call keeps its usual
 * timeout.
 */
export const commandDeadline = ({ clock, interrupt }: Pick<ClusterConnector, 'clock' | 'interrupt'>): Deadline =>
  new Deadline(clock, { ...TIMING.cleanup, runTime: HOUR }, interrupt);

/** Reads the real table, grants every lease from memory, and drops every write. */
function discardingTable(table: Table | undefined): Table {
  const leases = new MemoryTable();
  return {
    name: table?.name ?? '',
    query: async (pk, skPrefix) => (await table?.query(pk, skPrefix)) ?? [],
    async *scroll(pk, range) {
      if (table) yield* table.scroll(pk, range);
    },
    scanKeys: async (pkPrefix, after) => (await table?.scanKeys(pkPrefix, after)) ?? { keys: [] },
    update: async (key, update) => leases.update(key, update),
    write: async () => true,
  };
}

export const withClosedGates = (access: ClusterAccess): ClusterAccess => ({
  ...access,
  cloudGate: new WriteGate(),
  connectKube: (cluster) => ({ kube: access.connectKube(cluster).kube, kubeGate: new WriteGate() }),
});

export const dryRunPlatform = (services: DryRunServices): Platform => ({
  ...pick(services, ['clock', 'interrupt', 'enrolledClusters']),
  access: (config, deadline) => withClosedGates(services.access(config, deadline)),
  table: discardingTable(services.table),
  log: SILENT_LOG,
  newRunId: () => 'dry-run',
});
