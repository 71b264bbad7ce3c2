import { memoize } from 'es-toolkit';
import { destinationsOf, loadBalancerNamesFor } from '../../../aws/dns-names.js';
import { OutOfTimeError } from '../../../util/deadline.js';
import { DAY } from '../../../util/time.js';
import type { DnsPointer } from '../model.js';
import { loadBalancersOf } from '../model.js';
import type { Inventory } from '../ownership/snapshot.js';
import type { CleanupState, WatchedPointer } from '../state.js';
import { stateOf } from '../state.js';
import type { DnsAccount } from './dns-accounts.js';

/** How long a dangling pointer is reported. After that it is forgotten, even if nobody has removed it. */
const REPORTING_PERIOD = 7 * DAY;
const CHECKS_PER_RUN = 20;

/** Returns a check of whether a known pointer still exists. A pointer in an account that cannot be read counts as existing. */
function pointerChecker(accounts: DnsAccount[]): (pointer: DnsPointer) => Promise<boolean> {
  const originsIn = memoize(({ reader }: DnsAccount) => reader.cloudFrontOrigins());
  async function exists(pointer: DnsPointer, account: DnsAccount): Promise<boolean> {
    const isTarget = (name = ''): boolean =>
      pointer.address ? name === pointer.address : loadBalancerNamesFor(name).includes(pointer.target);
    if (pointer.source === 'cloudfront')
      return (await originsIn(account)).some(
        ({ distribution, vpcOriginId, domainName, endpointArn }) =>
          (pointer.distribution ? distribution === pointer.distribution : vpcOriginId === pointer.vpcOriginId) &&
          [domainName, endpointArn].some(isTarget),
      );
    return (await account.reader.dnsRecords(pointer.zoneId, pointer.name)).some(
      (record) =>
        record.type === pointer.type &&
        record.setIdentifier === pointer.setIdentifier &&
        destinationsOf(record).some(isTarget),
    );
  }
  const failed = new Set<DnsAccount>();
  return async (pointer) => {
    const account = accounts.find(({ id, isOther }) => (pointer.account ? id === pointer.account : !isOther));
    if (!account || failed.has(account)) return true;
    try {
      return await exists(pointer, account);
    } catch (error) {
      if (error instanceof OutOfTimeError) throw error;
      failed.add(account);
      return true;
    }
  };
}

/**
 * Tracks the DNS pointers to load balancers that the warden deletes. A pointer dangles from when its load balancer is
 * gone until somebody removes it. A run checks only `CHECKS_PER_RUN` pointers and moves them to the end of the list, so
 * that all are checked in rotation.
 */
export async function trackDanglingPointers(
  state: CleanupState,
  inventory: Inventory,
  accounts: DnsAccount[],
  now: number,
): Promise<WatchedPointer[]> {
  const { watchedPointers } = state;
  const existing = new Set(loadBalancersOf(inventory).map(({ dnsName }) => dnsName));
  const newer = watchedPointers.flatMap((entry) => {
    if (entry.danglingSince !== undefined) return [];
    if (!existing.has(entry.pointer.target)) return [{ ...entry, danglingSince: now }];
    return stateOf(state, entry.stack).deletion ? [entry] : [];
  });
  const dangling = watchedPointers.filter(({ danglingSince = -Infinity }) => now - danglingSince < REPORTING_PERIOD);
  const stillExists = pointerChecker(accounts);
  const checked: WatchedPointer[] = [];
  for (const entry of dangling.slice(0, CHECKS_PER_RUN)) if (await stillExists(entry.pointer)) checked.push(entry);
  return [...dangling.slice(CHECKS_PER_RUN), ...checked, ...newer];
}
