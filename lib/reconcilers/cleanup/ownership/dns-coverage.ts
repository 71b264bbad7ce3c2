import { compact } from 'es-toolkit';
import { accountOfRole } from '../../../config/parse.js';
import type { ExternalDns } from '../../../controllers/external-dns.js';
import { ownershipIn, writesToRoute53 } from '../../../controllers/external-dns.js';
import type { KnownExternalDns } from '../../../store/records.js';
import type { Zone } from './dns-graph.js';

/** The Route 53 that the warden reads for a cluster. */
export interface ReadableDns {
  accounts: string[];
  /** The hosted zones of those accounts. Not set if a read failed, since a missing TXT record then proves nothing. */
  zones?: Zone[];
}

/**
 * Returns where a cluster's external-dns writes that the warden cannot read. An install with no role in its flags may
 * still write to another account, through its pod's own role, so only its TXT records show that the warden reads its
 * zones.
 */
export function unreadDestinationsOf(
  { installs, whyUnread }: KnownExternalDns,
  { accounts, zones }: ReadableDns,
): string[] {
  if (whyUnread) return [`the cluster's workloads cannot be read, so an external-dns may write anywhere: ${whyUnread}`];
  const ownerIds = new Set(
    zones?.flatMap(({ records }) => compact(records.map((record) => ownershipIn(record)?.ownerId))),
  );

  function whereUnread(install: ExternalDns): string | undefined {
    const { whyDestinationUnknown, provider, roleArn, ownerId } = install;
    if (whyDestinationUnknown) return `may write anywhere, since ${whyDestinationUnknown}`;
    if (!writesToRoute53(install)) return `writes to the provider ${provider}`;
    if (roleArn && !accounts.includes(accountOfRole(roleArn) ?? ''))
      return `writes through ${roleArn}, and cleanup.dnsRoles has no role in that account`;
    if (!ownerId) return 'has no TXT record that the warden can recognise, so its zones are unknown';
    return zones && !ownerIds.has(ownerId)
      ? `has no TXT record of the owner ${ownerId} in any zone that the warden reads`
      : undefined;
  }
  return installs.flatMap((install) => {
    const where = whereUnread(install);
    return where ? [`external-dns (${install.workload}) ${where}`] : [];
  });
}
