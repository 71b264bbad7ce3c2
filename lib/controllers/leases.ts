import { compact } from 'es-toolkit';
import { CLOCK_SKEW } from '../config/timing.js';
import { KubeError } from '../kube/errors.js';
import type { ControllerLease, KubeReader } from '../kube/model.js';
import type { Controller } from './discovery/controller-map.js';

// The Leases with which controllers elect their leaders.

export interface LeaseReading {
  lease?: ControllerLease;
  /** Why `lease` is not set. */
  missing?: string;
  /** True when the read failed with an error that may be transient. Permission denied does not count. */
  failed?: boolean;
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
  try {
    // An uninstalled controller leaves its Lease behind. So if there are several, the freshest is the one in use.
    const found = id ? compact([await kube.lease(id)]) : await kube.leasesNamed(name ?? '');
    const [lease] = found.sort((a, b) => (b.renewedAt ?? 0) - (a.renewedAt ?? 0));
    if (lease?.renewedAt !== undefined) return { lease };
    return { missing: `Lease ${id ?? name} ${lease ? 'has never had a holder' : 'does not exist'}` };
  } catch (error) {
    if (!(error instanceof KubeError)) throw error;
    return { missing: `its Lease cannot be read: ${error.message}`, failed: error.status !== 403 };
  }
}

/** Returns how long a Lease has been expired. `renewTime` comes from the holder's clock, not ours. */
export const expiredFor = (lease: ControllerLease | undefined, now: number): number =>
  lease?.renewedAt === undefined ? 0 : Math.max(0, now - lease.renewedAt - lease.duration);

/** True when a Lease has been expired for longer than a margin, since a standby needs a few seconds to take over. */
export const isExpired = (lease: ControllerLease | undefined, now: number): boolean =>
  expiredFor(lease, now) > CLOCK_SKEW;

/** A Lease's holder is a pod's host name, which an underscore and a UUID may follow. */
export const hostOf = (holder: string): string => holder.split('_')[0] ?? holder;
