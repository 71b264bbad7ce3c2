import type { Controller } from '../../controllers/controller-map.js';
import { KubeError } from '../../kube/errors.js';
import type { ControllerLease, KubeReader } from '../../kube/model.js';
import { splitId } from '../../kube/model.js';
import { present } from '../../util/collections.js';
import { messageOf } from '../../util/text.js';
import { hostOf } from './history.js';
import type { ClusterReads } from './model.js';

export interface LeaseReading {
  lease?: ControllerLease;
  /** Why there is none. */
  missing?: string;
  /** The read failed for a reason that passes, unlike a missing permission. */
  failed?: boolean;
}

/** A workload knows its Lease better than the parameter does. */
export const leaseIdOf = ({ install, classConfig }: Controller): string | undefined => (install ?? classConfig)?.lease;

/** The Lease is for diagnosis only, so failing to read it blocks no repair. */
export async function readLease(kube: KubeReader, controller: Controller): Promise<LeaseReading> {
  const id = leaseIdOf(controller);
  const name = controller.install ? undefined : controller.profile?.defaultLease;
  if (!id && !name) return { missing: controller.install ? 'it elects no leader' : 'the class names no lease' };
  try {
    // An uninstalled controller leaves its Lease behind, so of several the freshest is the one in use.
    const found = id ? present([await kube.lease(id)]) : await kube.leasesNamed(name ?? '');
    const [lease] = found.sort((a, b) => (b.renewedAt ?? 0) - (a.renewedAt ?? 0));
    if (lease?.renewedAt !== undefined) return { lease };
    return { missing: `Lease ${id ?? name} ${lease ? 'has never had a holder' : 'does not exist'}` };
  } catch (error) {
    if (!(error instanceof KubeError)) throw error;
    return { missing: `its Lease cannot be read: ${messageOf(error)}`, failed: error.status !== 403 };
  }
}

/** The other class, if any, whose Service the holder of this controller's Lease stands behind. */
export async function otherClassOf(
  { kube, map }: ClusterReads,
  controller: Controller,
  lease: ControllerLease | undefined,
): Promise<string | undefined> {
  if (!lease?.holder) return undefined;
  const serving: Controller[] = [];
  for (const other of map.controllers) {
    const service = other.classConfig?.publishService;
    if (!service || splitId(service).namespace !== splitId(lease.id).namespace) continue;
    const pods = await kube.podsBehind(service).catch((): string[] => []);
    if (pods.includes(hostOf(lease.holder))) serving.push(other);
  }
  return serving.includes(controller) ? undefined : serving[0]?.key;
}
