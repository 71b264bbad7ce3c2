import { isSameIncarnation } from '../../../config/incarnation.js';
import type { ExternalDns } from '../../../controllers/external-dns.js';
import { externalDnsIn } from '../../../controllers/external-dns.js';
import type { KubeReader } from '../../../kube/clients.js';
import { KubeError } from '../../../kube/errors.js';
import type { KnownExternalDns } from '../../../store/records.js';
import { putRecord, readRecord } from '../../../store/records.js';
import { DAY } from '../../../util/time.js';
import type { CleanupRun } from '../run.js';
import type { ClusterContext } from './cluster.js';

/** A teardown uninstalls external-dns before it deletes the cluster, so the record keeps an install for this long. */
const REMEMBER_UNINSTALLED = DAY;

/** Finds external-dns among a cluster's workloads. */
export async function readExternalDns(kube: KubeReader): Promise<KnownExternalDns> {
  const installs: ExternalDns[] = [];
  try {
    for await (const page of kube.workloads()) installs.push(...page.flatMap(externalDnsIn));
    return { installs };
  } catch (error) {
    if (!(error instanceof KubeError)) throw error;
    return { installs: [], whyUnread: error.message };
  }
}

/** Returns a live cluster's external-dns, or what the record of a deleted cluster says about it. */
export const externalDnsOf = async ({ apiServer, record }: ClusterContext): Promise<KnownExternalDns> =>
  apiServer ? readExternalDns(apiServer.kube) : (record?.externalDns ?? { installs: [] });

/** Returns what the cluster's record should say after a read. A failed read replaces nothing. */
export function externalDnsToRecord(
  before: KnownExternalDns | undefined,
  read: KnownExternalDns,
  now: number,
): KnownExternalDns {
  if (!before?.installs.length || read.installs.length > 0) return read;
  if (read.whyUnread) return before;
  const { uninstalledAt = now } = before;
  return now - uninstalledAt < REMEMBER_UNINSTALLED ? { ...before, uninstalledAt } : read;
}

/** Stores a live cluster's external-dns in its record, by which its leaks are judged once the cluster is deleted. */
export async function recordExternalDns(
  { table, clock, leased }: CleanupRun,
  { facts, record: earlier }: ClusterContext,
  read: KnownExternalDns,
): Promise<void> {
  const now = clock.now();
  const before = earlier && isSameIncarnation(earlier.incarnation, facts.incarnation) ? earlier.externalDns : undefined;
  const externalDns = externalDnsToRecord(before, read, now);
  if (JSON.stringify(externalDns) === JSON.stringify(before ?? { installs: [] })) return;
  // This run has written the record since `earlier` was read.
  const record = await readRecord(table, facts.config, now);
  if (record) await leased.save(putRecord({ ...record, externalDns }));
}
