import type { ClusterConfig } from '../../../config/model.js';
import { Lease } from '../../../store/lease.js';
import { leaseSortKey } from '../../../store/leased-state.js';
import { OutOfTimeError } from '../../../util/deadline.js';
import { SECOND } from '../../../util/time.js';
import type { CleanupRun } from '../run.js';

/** ELB gives an account ten calls a second in each region. Two runs take six, and the controllers need the rest. */
const SLOTS = ['0', '1'];
const ASK_EVERY = 5 * SECOND;
/** A run that gets its turn later would have little time to use it. */
const LONGEST_WAIT = 150 * SECOND;

/** Waits until fewer than two runs are working through ELB in the cluster's account and region. */
export async function takeElbSlot(
  { id: holder, table, clock, leased }: CleanupRun,
  { account, region }: ClusterConfig,
): Promise<Lease> {
  const { deadline } = leased.lease;
  const giveUpAt = clock.now() + LONGEST_WAIT;
  while (clock.now() < giveUpAt) {
    for (const turn of SLOTS) {
      deadline.requireTimeToWork();
      const key = { pk: `elb#${account}#${region}`, sk: leaseSortKey(turn) };
      const lease = await Lease.acquire({ table, key, holder, now: clock.now(), deadline });
      if (lease) return lease;
    }
    await clock.sleep(ASK_EVERY);
  }
  throw new OutOfTimeError();
}
