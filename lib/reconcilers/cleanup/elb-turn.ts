import type { ClusterConfig } from '../../config/model.js';
import { Lease } from '../../store/lease.js';
import { leaseSortKey } from '../../store/leased-state.js';
import { FORMAT } from '../../store/table.js';
import { OutOfTimeError } from '../../util/deadline.js';
import { SECOND } from '../../util/time.js';
import type { CleanupRun, ElbTurn } from './apply/run.js';

/** ELB gives an account ten calls a second in each region. Two runs take six, and the controllers need the rest. */
const TURNS = ['0', '1'];
const ASK_EVERY = 5 * SECOND;
/** From here on, a waiting run asks the others to stop. Otherwise two runs that never finish would keep it out for good. */
const PATIENCE = 90 * SECOND;
/** A run that gets its turn later would have little time to use it. */
const LONGEST_WAIT = 150 * SECOND;
const WAITING = 'waiting';

/** Waits until fewer than two runs are working through ELB in the cluster's account and region. */
export async function takeElbTurn(
  { id: holder, table, clock, leased }: CleanupRun,
  { account, region }: ClusterConfig,
): Promise<ElbTurn> {
  const { deadline } = leased.lease;
  const pk = `elb#${account}#${region}`;
  const startedAt = clock.now();

  async function noteWaiting(at: number): Promise<void> {
    await table.update(
      { pk, sk: WAITING },
      { set: { format: FORMAT, at }, ifAny: [{ absent: 'at' }, { attribute: 'at', below: at }] },
    );
  }

  async function isWanted(takenAt: number): Promise<boolean> {
    if (clock.now() - takenAt < PATIENCE) return false;
    const [waiting] = await table.query(pk, WAITING);
    return clock.now() - Number(waiting?.at ?? 0) < 2 * ASK_EVERY;
  }

  while (clock.now() - startedAt < LONGEST_WAIT) {
    for (const turn of TURNS) {
      deadline.requireTimeToWork();
      const now = clock.now();
      const lease = await Lease.acquire({ table, key: { pk, sk: leaseSortKey(turn) }, holder, now, deadline });
      if (lease) return { waited: now - startedAt, isWanted: () => isWanted(now), release: () => lease.release() };
    }
    if (clock.now() - startedAt >= PATIENCE) await noteWaiting(clock.now());
    await clock.sleep(ASK_EVERY);
  }
  throw new OutOfTimeError();
}
