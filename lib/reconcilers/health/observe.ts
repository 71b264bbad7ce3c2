import type { ClassConfig, StatusConfig } from '../../config/model.js';
import { LBC_LEASE } from '../../controllers/lbc.js';
import type { ControllerScope } from '../../controllers/scope.js';
import { KubeError } from '../../kube/errors.js';
import type { ControllerLease, KubeReader } from '../../kube/model.js';
import { splitId } from '../../kube/model.js';
import { messageOf } from '../../util/text.js';
import { podOf } from './history.js';

export interface LeaseReading {
  lease?: ControllerLease;
  /** Why there is none. */
  missing?: string;
  /** The read failed for a reason that passes, unlike a missing permission. */
  failed?: boolean;
}

/** The class's Lease or, without a class, LBC's. The Lease is for diagnosis only, so failing to read it blocks no repair. */
export async function readLease(kube: KubeReader, config: ClassConfig | undefined): Promise<LeaseReading> {
  if (config && !config.lease) return { missing: 'the class names no lease' };
  try {
    // An uninstalled LBC leaves its Lease behind, so of several the freshest is the one in use.
    const lease = config?.lease
      ? await kube.lease(config.lease)
      : (await kube.leasesNamed(LBC_LEASE)).sort((a, b) => b.renewedAt - a.renewedAt)[0];
    return lease ? { lease } : { missing: `Lease ${config?.lease ?? LBC_LEASE} does not exist` };
  } catch (error) {
    if (!(error instanceof KubeError)) throw error;
    return { missing: `its Lease cannot be read: ${messageOf(error)}`, failed: error.status !== 403 };
  }
}

/** The other class, if any, whose Service the holder of this scope's Lease stands behind. */
export async function otherClassOf(
  kube: KubeReader,
  { classes }: StatusConfig,
  scope: ControllerScope,
  lease: ControllerLease | undefined,
): Promise<string | undefined> {
  if (!lease?.holder) return undefined;
  const serving: string[] = [];
  for (const [name, { publishService }] of Object.entries(classes)) {
    if (!publishService || splitId(publishService).namespace !== splitId(lease.id).namespace) continue;
    const pods = await kube.podsBehind(publishService).catch((): string[] => []);
    if (pods.includes(podOf(lease.holder))) serving.push(name);
  }
  return serving.includes(scope) ? undefined : serving[0];
}
