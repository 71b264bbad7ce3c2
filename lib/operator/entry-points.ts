import { compact } from 'es-toolkit';
import { plainDnsName } from '../aws/dns-names.js';
import { clusterKeyOf } from '../config/incarnation.js';
import { idOf, labelOf } from '../kube/model.js';
import type { CheckedEntryPoint, EntryPointSummary } from '../reconcilers/status/entry-points/report.js';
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

/** Returns the entry points as they are now, or undefined if the caller cannot read the cluster. */
async function checkEntryPoints(
  { platform }: WardenSession,
  job: OperatorJob,
): Promise<CheckedEntryPoint[] | undefined> {
  const dryRun = withAccess(platform, job.config, (access) => dryRunStatus(platform, job, access));
  return (await dryRun.catch(() => undefined))?.checkedEntryPoints;
}

/** Returns the entry points whose addresses the named Ingress or Gateway publishes. */
export async function findEntryPointsPublishedBy(
  warden: WardenSession,
  job: OperatorJob,
  text: string,
): Promise<EntryPointSummary[]> {
  const checked = text.includes('/') ? await checkEntryPoints(warden, job) : undefined;
  const named = findNamed(
    checked ?? [],
    ({ facts: { objects } }) => [[...objects.map(idOf), ...objects.map(labelOf)]],
    text,
  );
  return summarizeEntryPoints(named.map(({ record }) => record));
}

/**
 * Returns the entry points that an address, a load balancer, a proxy's Service or a host name refers to. The table keeps
 * only a few host names of each, so a DNS name is looked up in the cluster, where the caller can read that.
 */
export async function findEntryPoints(
  warden: WardenSession,
  job: OperatorJob,
  text: string,
): Promise<EntryPointSummary[]> {
  const name = plainDnsName(text);
  const stored = await readEntryPoints(warden.platform.table, clusterKeyOf(job.config));
  const live = /^[^/:]+\.[^/:]+$/.test(name) ? await checkEntryPoints(warden, job) : undefined;
  const all =
    live?.map(({ record, facts }) => ({ ...record, allHosts: facts.hosts })) ??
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
