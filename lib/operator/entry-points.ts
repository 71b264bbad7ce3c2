import { compact } from 'es-toolkit';
import { plainDnsName } from '../aws/dns-names.js';
import { clusterKeyOf } from '../config/incarnation.js';
import type { EntryPointSummary } from '../reconcilers/status/entry-points/report.js';
import { summarizeEntryPoints } from '../reconcilers/status/entry-points/report.js';
import { readEntryPoints } from '../reconcilers/status/entry-points/stored.js';
import { dryRunStatus } from '../reconcilers/status/reconciler.js';
import type { WardenSession } from './caller.js';
import { withAccess } from './clusters/access.js';
import type { OperatorJob } from './clusters/incarnation.js';
import { findNamed } from './names.js';

/** True when a host name falls under an Ingress's or a listener's, which may begin with a wildcard. */
const isServedAs = (name: string, host: string): boolean =>
  host === name || (host.startsWith('*.') && name.endsWith(host.slice(1)));

/**
 * Returns the entry points that an address, a load balancer, a proxy's Service or a host name refers to. The table keeps
 * only a few host names of each, so a DNS name is looked up in the cluster, where the caller can read that.
 */
export async function findEntryPoints(
  { platform }: WardenSession,
  job: OperatorJob,
  text: string,
): Promise<EntryPointSummary[]> {
  const name = plainDnsName(text);
  const stored = await readEntryPoints(platform.table, clusterKeyOf(job.config));
  const live = /^[^/:]+\.[^/:]+$/.test(name)
    ? await withAccess(platform, job.config, (access) => dryRunStatus(platform, job, access)).catch(() => undefined)
    : undefined;
  const all =
    live?.checkedEntryPoints?.map(({ record, facts }) => ({ ...record, allHosts: facts.hosts })) ??
    stored.map((record) => ({ ...record, allHosts: record.hosts }));
  const named = findNamed(
    all,
    ({ address, loadBalancer, proxy, allHosts }) => [
      compact([address, loadBalancer?.id, loadBalancer?.name, proxy?.service]),
      allHosts,
    ],
    name,
  );
  return summarizeEntryPoints(
    named.length > 0 ? named : all.filter(({ allHosts }) => allHosts.some((host) => isServedAs(name, host))),
  );
}
