import { destinationsOf } from '../../../aws/dns-names.js';
import { toFailedRead } from '../../../aws/errors.js';
import { ROUTE_53_READS } from '../../../aws/iam-actions.js';
import type { DnsRecord } from '../../../aws/model.js';
import { TIMING } from '../../../config/timing.js';
import { ownershipIn } from '../../../controllers/external-dns.js';
import { Lease } from '../../../store/lease.js';
import type { ZoneCopy } from '../../../store/zone-copies.js';
import { readZoneCopy, saveZoneCopy, zoneLeaseKey } from '../../../store/zone-copies.js';
import { messageOf } from '../../../util/text.js';
import type { Clock } from '../../../util/time.js';
import { formatDuration, SECOND } from '../../../util/time.js';
import type { CleanupRun } from '../run.js';
import type { DnsAccount } from './dns-accounts.js';

/**
 * The time limit for reading Route 53, which cannot be searched by target. At our request rate, this is enough for
 * about 450 zones or 135,000 records.
 */
const ROUTE_53_TIMEOUT = 90 * SECOND;

/** Just under the interval, so that no cluster sees the same copy in two runs. */
const COPY_LIFETIME = TIMING.cleanup.interval - 30 * SECOND;

const RETRY_INTERVAL = 2 * SECOND;

/** An account's hosted zones. `isCopy` is set if another run read them. */
export type ZonesRead = ZoneCopy & { isCopy?: true };

/** Drops the values that lead nowhere, such as a domain's verification tokens, so that they are never stored. */
const withoutOtherValues = (record: DnsRecord): DnsRecord =>
  destinationsOf(record).length > 0 || ownershipIn(record) ? record : { ...record, values: [] };

/** Reads all of an account's hosted zones. After a failure or timeout, returns the zones read so far, and why. */
export async function readZones({ reader, roleArn }: DnsAccount, clock: Clock): Promise<ZonesRead> {
  const read: ZonesRead = { readAt: clock.now(), roleArn, zones: [], unread: [] };
  let actions = ROUTE_53_READS;
  try {
    const listed = await reader.hostedZones();
    actions = ['route53:ListResourceRecordSets'];
    for (const { id } of listed) {
      if (clock.now() > read.readAt + ROUTE_53_TIMEOUT)
        throw new Error(`reading ${listed.length} hosted zones takes longer than ${formatDuration(ROUTE_53_TIMEOUT)}`);
      read.zones.push({ id, records: (await reader.dnsRecords(id)).map(withoutOtherValues) });
    }
  } catch (error) {
    read.unread.push(toFailedRead('Route 53', error, actions));
  }
  return read;
}

/**
 * A failed read is shared too, since a throttled account least needs every cluster to try again. A denial says nothing
 * about another role.
 */
const isUsable = (copy: ZoneCopy, { roleArn }: DnsAccount, now: number): boolean =>
  now - copy.readAt < COPY_LIFETIME &&
  (copy.roleArn === roleArn || copy.unread.every(({ deniedActions }) => deniedActions.length === 0));

/**
 * Returns the table's copy of an account's zones, or reads the zones and leaves a copy. One run reads at a time, while
 * the others wait for its copy. The copy only saves calls, so a run that cannot use the table reads for itself.
 */
export async function readSharedZones(run: CleanupRun, account: DnsAccount): Promise<ZonesRead> {
  const { id: holder, table, clock, log, leased } = run;
  const { deadline } = leased.lease;
  const warn = (error: unknown): undefined =>
    void log.warn('hosted zones cannot be shared', { account: account.id, error: messageOf(error) });
  async function usableCopy(): Promise<ZonesRead | undefined> {
    const copy = await readZoneCopy(table, account.id).catch(warn);
    return copy && isUsable(copy, account, clock.now()) ? { ...copy, isCopy: true } : undefined;
  }
  async function refresh(lease: Lease): Promise<ZonesRead> {
    // The last holder may have saved its copy just before this run took the lease.
    const copy = await usableCopy();
    if (copy) return copy;
    const read = await readZones(account, clock);
    await saveZoneCopy(table, lease, account.id, read).catch(warn);
    return read;
  }

  const giveUpAt = clock.now() + ROUTE_53_TIMEOUT;
  while (clock.now() < giveUpAt) {
    deadline.requireTimeToWork();
    const copy = await usableCopy();
    if (copy) return copy;
    let lease: Lease | undefined;
    try {
      lease = await Lease.acquire({ table, key: zoneLeaseKey(account.id), holder, now: clock.now(), deadline });
    } catch (error) {
      warn(error);
      break;
    }
    if (lease) return refresh(lease).finally(() => lease.release());
    await clock.sleep(RETRY_INTERVAL);
  }
  return readZones(account, clock);
}
