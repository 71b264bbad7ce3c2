import { once } from 'es-toolkit';
import type { KnownExternalDns } from '../../../store/records.js';
import type { ClusterAccess, Job } from '../../run/platform.js';
import type { CleanupRun } from '../run.js';
import type { ClusterContext } from './cluster.js';
import { openAndRecordCluster } from './cluster-record.js';
import type { DnsAccount } from './dns-accounts.js';
import { dnsAccountsOf } from './dns-accounts.js';
import { externalDnsOf } from './external-dns.js';
import type { ZonesRead } from './hosted-zones.js';
import { readSharedZones, readZones } from './hosted-zones.js';
import type { ClusterRegistry } from './neighbours.js';
import { readPublishedNotices } from './notices.js';

/** A cluster's context, with the reads that show what DNS says about its load balancers. */
export interface CleanupContext extends ClusterContext {
  /** Reads the cluster's workloads on first use. */
  externalDns(): Promise<KnownExternalDns>;
  dnsAccounts: DnsAccount[];
  /** Returns an account's hosted zones, which may be a copy that is a few minutes old. */
  sharedZones(account: DnsAccount): Promise<ZonesRead>;
}

/** Opens everything that a cleanup run reads from. Returns undefined if cleanup does not apply to the cluster. */
export async function openContext(
  run: CleanupRun,
  job: Job,
  access: ClusterAccess,
  registry: ClusterRegistry,
): Promise<CleanupContext | undefined> {
  const context = await openAndRecordCluster(run, job, access, registry);
  if (!context) return undefined;
  // A command shows a person what is there now, and reads with that person's credentials.
  const isCommand = job.origin === 'operator' || access.cloudGate.isClosed;
  return {
    ...context,
    facts: { ...context.facts, publishedNotices: await readPublishedNotices(run, job.config.id) },
    externalDns: once(() => externalDnsOf(context)),
    dnsAccounts: dnsAccountsOf(job.config, access),
    sharedZones: (account) => (isCommand ? readZones(account, run.clock) : readSharedZones(run, account)),
  };
}
