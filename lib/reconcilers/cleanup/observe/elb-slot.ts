import type { ClusterConfig } from '../../../config/model.js';
import { Lease } from '../../../store/lease.js';
import { leaseSortKey } from '../../../store/leased-state.js';
import { OutOfTimeError } from '../../../util/deadline.js';
import { SECOND } from '../../../util/time.js';
import type { CleanupRun } from '../run.js';

/** ELB allows an account ten API calls a second in each region. Two runs use six, and the controllers need the rest. */
const SLOTS = ['0', '1'];
const RETRY_INTERVAL = 5 * SECOND;
/** A run that waited longer for a slot would have too little time left to use it. */
const SLOT_TIMEOUT = 150 * SECOND;

/** Waits for one of the two ELB slots of the cluster's account and region. Throws `OutOfTimeError` on timeout. */
export async function takeElbSlot(
  { id: holder, table, clock, leased }: CleanupRun,
  { account, region }: ClusterConfig,
): Promise<Lease> {
  const { deadline } = leased.lease;
  const giveUpAt = clock.now() + SLOT_TIMEOUT;
  while (clock.now() < giveUpAt) {
    for (const slot of SLOTS) {
      deadline.requireTimeToWork();
      const key = { pk: `elb#${account}#${region}`, sk: leaseSortKey(slot) };
      const lease = await Lease.acquire({ table, key, holder, now: clock.now(), deadline });
      if (lease) return lease;
    }
    await clock.sleep(RETRY_INTERVAL);
  }
  throw new OutOfTimeError();
}
