import pMap from 'p-map';
import { toFailedRead } from '../../aws/errors.js';
import type { ClusterConfig } from '../../config/model.js';
import { findingOf } from '../../findings/catalogue/index.js';
import type { KubeReader } from '../../kube/clients.js';
import type { DnsAccount } from '../../reconcilers/cleanup/observe/dns-accounts.js';
import { dnsAccountsOf } from '../../reconcilers/cleanup/observe/dns-accounts.js';
import { readExternalDns } from '../../reconcilers/cleanup/observe/external-dns.js';
import { unreadDestinationsOf } from '../../reconcilers/cleanup/ownership/dns-coverage.js';
import type { ClusterAccess } from '../../reconcilers/run/platform.js';
import type { CheckResult } from './check.js';

/** Makes each kind of call once. Reading every zone for every cluster would take external-dns's share of the quota. */
async function checkDnsRole(cluster: ClusterConfig, { id, roleArn, reader }: DnsAccount): Promise<CheckResult> {
  const name = `Route 53 and CloudFront of account ${id} can be read`;
  try {
    const [zone] = await reader.hostedZones();
    if (zone) await reader.dnsRecords(zone.id, zone.name);
    await reader.cloudFrontOrigins();
    return { name };
  } catch (error) {
    return { name, finding: findingOf('dns-unread', { cluster, roleArn, error: toFailedRead('DNS', error).why }) };
  }
}

/** Checks each of `cleanup.dnsRoles`, and that they cover the accounts which external-dns's flags name. */
export async function checkDns(
  access: ClusterAccess,
  kube: KubeReader,
  cluster: ClusterConfig,
): Promise<CheckResult[]> {
  if (cluster.cleanup.mode === 'off') return [];
  const accounts = dnsAccountsOf(cluster, access);
  const others = accounts.filter(({ isOther }) => isOther);
  const roleChecks = await pMap(others, (account) => checkDnsRole(cluster, account), { concurrency: 5 });
  const externalDns = await readExternalDns(kube);
  if (externalDns.installs.length === 0 && !externalDns.whyUnread) return roleChecks;
  const destinations = unreadDestinationsOf(externalDns, { accounts: accounts.map(({ id }) => id) });
  const finding = destinations.length > 0 ? findingOf('dns-unread', { cluster, destinations }) : undefined;
  return [...roleChecks, { name: "external-dns's flags name only DNS that the warden reads", finding }];
}
