import { setTimeout as sleep } from 'node:timers/promises';
import type { ClusterConfig } from '../config/model.js';
import { leaseLength, TIMING } from '../config/timing.js';
import { listProbes } from '../kube/gateway-api.js';
import type { Probe } from '../kube/model.js';
import { idOf } from '../kube/model.js';
import type { Platform } from '../reconcilers/run/platform.js';
import { HEALTH_LEASE, readHealthState, remembersProbes } from '../reconcilers/status/health/state.js';
import { ownProbes } from '../reconcilers/status/probes/names.js';
import { removeProbe } from '../reconcilers/status/probes/send.js';
import { Lease } from '../store/lease.js';
import { leaseSortKey } from '../store/leased-state.js';
import { PauseWatch } from '../store/pauses.js';
import { clusterPartition } from '../store/table.js';
import { Deadline } from '../util/deadline.js';
import { listSome } from '../util/text.js';
import { SECOND } from '../util/time.js';
import type { WardenSession } from './caller.js';
import { withAccess } from './clusters/access.js';

/** Long enough to remove the probes, and then to outlast the status runs that are already queued. */
const TIME_LIMITS = { ...TIMING.status, runTime: TIMING.status.runTime + TIMING.status.interval };

/** Takes the lease under which probes are sent. Waits for a run that holds it. */
async function takeHealthLease(
  { table, clock, newRunId, interrupt }: Platform,
  { arn }: ClusterConfig,
): Promise<Lease> {
  const key = { pk: clusterPartition(arn), sk: leaseSortKey(HEALTH_LEASE) };
  const giveUpAt = clock.now() + leaseLength('status');
  do {
    const deadline = new Deadline(clock, TIME_LIMITS, interrupt);
    const lease = await Lease.acquire({ table, key, holder: newRunId(), now: clock.now(), deadline });
    if (lease) return lease;
    await sleep(SECOND, undefined, { signal: interrupt });
  } while (clock.now() < giveUpAt);
  throw new Error('another run keeps the health lease');
}

function removeUnder(lease: Lease, { platform, changes }: WardenSession, config: ClusterConfig): Promise<string[]> {
  return withAccess(platform, config, async (access) => {
    const cluster = await access.cloud.cluster(config.name);
    if (!cluster) return [];
    const { kube, kubeGate } = access.connectKube(cluster);
    const list = async (): Promise<Probe[]> =>
      ownProbes(await listProbes(kube), platform.table, { hasBeenProbing: true });
    const pause = new PauseWatch(platform, config);
    const writer = kubeGate.open({ lease, pause, mode: 'observe', approved: true });
    const probes = await list();
    for (const probe of probes) {
      const { result } = await removeProbe(writer, probe);
      if (result === 'done') changes.entries.push(`deleted the probe ${idOf(probe)}`);
    }
    const left = probes.length > 0 ? await list() : [];
    if (left.length > 0) throw new Error(`a finalizer or an admission policy keeps ${listSome(left.map(idOf))}`);
    return probes.map(idOf);
  });
}

/**
 * Removes a cluster's probes with the caller's credentials. Returns their ids and the health lease, which keeps runs
 * from sending new ones. Returns undefined if the warden has no probes in the cluster.
 */
export async function clearProbes(
  warden: WardenSession,
  config: ClusterConfig,
): Promise<{ removed: string[]; lease: Lease } | undefined> {
  const { platform } = warden;
  const hasProbed = async (): Promise<boolean> => remembersProbes(await readHealthState(platform.table, config.arn));
  if (config.probe.every === 'off' && !(await hasProbed())) return undefined;
  const lease = await takeHealthLease(platform, config);
  try {
    const removed = await removeUnder(lease, warden, config).catch(async (error: unknown) => {
      // A cluster that the warden has never probed need not be reachable.
      if (await hasProbed()) throw error;
      return [];
    });
    return { removed, lease };
  } catch (error) {
    await lease.release();
    throw error;
  }
}
