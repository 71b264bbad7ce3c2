import { compact, maxBy } from 'es-toolkit';
import * as z from 'zod';
import { CLOCK_SKEW } from '../config/timing.js';
import type { KubeReader } from '../kube/clients.js';
import { tryRead } from '../kube/failed-calls.js';
import type { ControllerLease } from '../kube/model.js';
import type { FailedRead } from '../util/read.js';
import type { Clock } from '../util/time.js';
import { SECOND } from '../util/time.js';
import type { Controller } from './discovery/controller-map.js';

// The Leases with which controllers elect their leaders.

export interface LeaseReading {
  lease?: ControllerLease;
  /** Why `lease` is not set. */
  missing?: string;
  unread?: FailedRead;
  sighting?: LeaseSighting;
  /** True when the Lease looks expired, and no earlier read shows yet that it has stopped changing. */
  isExpiryUnproven?: boolean;
}

/** Returns the Lease that the install's workload names or, if no install is known, the Lease in the parameter. */
export const leaseIdOf = ({ install, classConfig }: Controller): string | undefined => (install ?? classConfig)?.lease;

/**
 * Reads a controller's Lease. An API error does not throw: the Lease is only for diagnosis and must block no repair.
 */
export async function readLease(kube: KubeReader, controller: Controller): Promise<LeaseReading> {
  const id = leaseIdOf(controller);
  const name = controller.install ? undefined : controller.profile?.defaultLease;
  if (!id && !name) return { missing: controller.install ? 'it elects no leader' : 'the class names no lease' };
  const { value: found, unread } = await tryRead(
    id ? kube.lease(id).then((lease) => compact([lease])) : kube.leasesNamed(name ?? ''),
  );
  if (unread) return { missing: `its Lease cannot be read: ${unread.why}`, unread };
  // An uninstalled controller leaves its Lease behind. So if there are several, the freshest is the one in use.
  const lease = maxBy(found, ({ renewedAt }) => renewedAt ?? 0);
  if (lease?.renewedAt !== undefined) return { lease };
  return { missing: `Lease ${id ?? name} ${lease ? 'has never had a holder' : 'does not exist'}` };
}

/** Returns how long a Lease has been expired. `renewTime` comes from the holder's clock, not ours. */
export const expiredFor = (lease: ControllerLease | undefined, now: number): number =>
  lease?.renewedAt === undefined ? 0 : Math.max(0, now - lease.renewedAt - lease.duration);

/** True when a Lease has been expired for longer than a margin, since a standby needs a few seconds to take over. */
export const isExpired = (lease: ControllerLease | undefined, now: number): boolean =>
  expiredFor(lease, now) > CLOCK_SKEW;

/** A Lease's holder is a pod's host name, which an underscore and a UUID may follow. */
export const hostOf = (holder: string): string => holder.split('_')[0] ?? holder;

export const leaseSightingSchema = z.object({ renewedAt: z.number(), at: z.number() });

/** A Lease's `renewTime`, and when the warden first read that value. */
export type LeaseSighting = z.infer<typeof leaseSightingSchema>;

/** Returns the sighting to remember. A fresh Lease has none, so that a quiet run has no new state to store. */
function sightingOf(
  lease: ControllerLease,
  earlier: LeaseSighting | undefined,
  now: number,
): LeaseSighting | undefined {
  const { renewedAt } = lease;
  if (renewedAt === undefined || expiredFor(lease, now) === 0) return undefined;
  return earlier?.renewedAt === renewedAt ? earlier : { renewedAt, at: now };
}

/** Every controller renews its Lease at least this often. */
const renewsWithin = ({ duration }: ControllerLease): number => duration / 3;

/**
 * What an earlier read proves about a Lease that looks expired. `renewTime` is on the holder's clock, which may be slow,
 * so only a value that has not changed shows that nobody renews the Lease.
 */
function renewalOf(
  lease: ControllerLease,
  earlier: LeaseSighting | undefined,
  now: number,
): 'stopped' | 'renewed-by-slow-clock' | 'unproven' {
  const { renewedAt = 0 } = lease;
  if (!earlier) return 'unproven';
  if (earlier.renewedAt === renewedAt) return now - earlier.at >= renewsWithin(lease) ? 'stopped' : 'unproven';
  // The Lease was renewed after the earlier read, but says that it was renewed before.
  return renewedAt > earlier.renewedAt && renewedAt < earlier.at - CLOCK_SKEW ? 'renewed-by-slow-clock' : 'unproven';
}

/** Returns a reading in the light of an earlier one. A Lease that a slow clock renews counts as renewed just now. */
export function comparedWith(reading: LeaseReading, earlier: LeaseSighting | undefined, now: number): LeaseReading {
  const { lease } = reading;
  if (!lease) return { ...reading, sighting: earlier };
  const sighting = sightingOf(lease, earlier, now);
  const renewal = isExpired(lease, now) ? renewalOf(lease, earlier, now) : undefined;
  return renewal === 'renewed-by-slow-clock'
    ? { lease: { ...lease, renewedAt: now }, sighting }
    : { lease, sighting, isExpiryUnproven: renewal === 'unproven' };
}

const LONGEST_WAIT_FOR_RENEWAL = 10 * SECOND;

/** Waits for one renewal and reads a suspect Lease again, for a command that has no later run to do that. */
export async function readLeaseAgain(
  kube: KubeReader,
  controller: Controller,
  first: ControllerLease,
  clock: Clock,
): Promise<LeaseReading> {
  await clock.sleep(Math.min(renewsWithin(first), LONGEST_WAIT_FOR_RENEWAL));
  const reading = await readLease(kube, controller);
  const { lease } = reading;
  return lease && lease.renewedAt !== first.renewedAt ? { lease: { ...lease, renewedAt: clock.now() } } : reading;
}
