import type { CloudReader } from '../../../aws/model.js';
import { DAY } from '../../../util/time.js';
import { loadBalancersOf } from '../model.js';
import type { Inventory } from '../ownership/snapshot.js';
import type { CleanupState, WatchedPointer } from '../state.js';
import { stateOf } from '../state.js';
import { pointerChecker } from './dns-pointers.js';

/** How long a dangling pointer is reported. After that it is forgotten, even if nobody has removed it. */
const REPORTING_PERIOD = 7 * DAY;
const CHECKS_PER_RUN = 20;

/**
 * Tracks the DNS pointers to load balancers that the warden deletes. A pointer dangles from when its load balancer is
 * gone until somebody removes it. A run checks only `CHECKS_PER_RUN` pointers and moves them to the end of the list, so
 * that all are checked in rotation.
 */
export async function trackDanglingPointers(
  state: CleanupState,
  inventory: Inventory,
  cloud: CloudReader,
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
  const stillExists = pointerChecker(cloud);
  const checked: WatchedPointer[] = [];
  for (const entry of dangling.slice(0, CHECKS_PER_RUN)) if (await stillExists(entry.pointer)) checked.push(entry);
  return [...dangling.slice(CHECKS_PER_RUN), ...checked, ...newer];
}
