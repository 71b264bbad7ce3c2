import { compact, isEqual, uniq } from 'es-toolkit';
import * as z from 'zod';
import type { StatusConfig } from '../../config/model.js';
import { hasStatus, KubeError, unlessForbidden, unlessStatus } from '../../kube/errors.js';
import type { IngressClass, KubeReader } from '../../kube/model.js';
import { OutOfTimeError } from '../../util/deadline.js';
import { MINUTE } from '../../util/time.js';
import { isExpired } from '../leases.js';
import type { Install } from '../profiles/profile.js';
import { installSchema } from '../profiles/profile.js';
import { ControllerMap } from './controller-map.js';
import { readInstalls } from './installs.js';

export const knownInstallsSchema = z.object({
  readAt: z.number(),
  found: z.array(installSchema),
  /** The call that RBAC denied, such as "list deployments". When this is set, no install is known. */
  forbidden: z.string().optional(),
  /** Set when every read so far has failed with an error that may be transient. */
  unknown: z.literal(true).optional(),
  /** Why the last read failed. */
  error: z.string().optional(),
  /** The installs whose workloads were deleted, and that no known install has replaced. */
  gone: z.array(z.object({ install: installSchema, since: z.number() })).default([]),
});

/** The installs that were found when the cluster's workloads were last read. */
export type KnownInstalls = z.infer<typeof knownInstallsSchema>;

/** Listing every workload is the largest read of a status run, and controllers change rarely. */
const READ_EVERY = 3 * MINUTE;

type LeaseFinder = KubeReader['lease'];

const MAX_GONE = 20;

/**
 * True when `install` takes the place of `old`: it has the same workload, or serves the same class and namespaces under
 * another name, as after a Helm release is renamed.
 */
const replaces = (install: Install, old: Install): boolean =>
  install.profile === old.profile &&
  (isEqual(install.workload, old.workload) ||
    (install.classAnnotation === old.classAnnotation && isEqual(install.namespaces, old.namespaces)));

function mergeInstalls(before: KnownInstalls | undefined, current: Install[], now: number): KnownInstalls {
  const { found: earlier = [], gone = [] } = before ?? {};
  const absent = [...earlier.filter(({ scaledToZero }) => scaledToZero), ...gone.map(({ install }) => install)];
  const found = current.map((install) => {
    const last = earlier.find(({ workload, scaledToZero }) => !scaledToZero && isEqual(workload, install.workload));
    const hasReturned = !last && !install.scaledToZero && absent.some((old) => replaces(install, old));
    return { ...install, startedAt: hasReturned ? now : last?.startedAt };
  });
  const vanished = [...gone, ...earlier.map((install) => ({ install, since: now }))];
  return {
    readAt: now,
    found,
    gone: vanished.filter(({ install: old }) => !found.some((install) => replaces(install, old))).slice(-MAX_GONE),
  };
}

/**
 * True when any install with an expired Lease has been deleted or scaled to zero. The warden must notice that before it
 * reports the install as having no leader.
 */
async function hasAnyInstallStopped(
  kube: KubeReader,
  { found }: KnownInstalls,
  leaseWithId: LeaseFinder,
  now: number,
): Promise<boolean> {
  for (const { lease, workload: ref } of found.filter(({ scaledToZero }) => !scaledToZero)) {
    if (!lease || !isExpired(await leaseWithId(lease).catch(() => undefined), now)) continue;
    const workload = await kube.workload(ref);
    if (!workload || workload.replicas === 0) return true;
  }
  return false;
}

/**
 * Re-reads the workloads when a refresh is due. If the read fails, the known installs are kept until the next refresh,
 * except that permission denied clears them.
 */
export async function refreshInstalls(
  kube: KubeReader,
  before: KnownInstalls | undefined,
  leaseWithId: LeaseFinder,
  now: number,
): Promise<KnownInstalls> {
  try {
    if (before && now - before.readAt < READ_EVERY && !(await hasAnyInstallStopped(kube, before, leaseWithId, now)))
      return before;
    return mergeInstalls(before, await readInstalls(kube), now);
  } catch (error) {
    if (hasStatus(error, 403)) return { readAt: now, found: [], gone: [], forbidden: error.operation };
    if (!(error instanceof KubeError || error instanceof OutOfTimeError)) throw error;
    return { ...(before ?? { found: [], gone: [], unknown: true }), readAt: now, error: error.message };
  }
}

/** Resolves the namespace selectors and builds the ControllerMap. Calls that RBAC denies are added to `forbidden`. */
export async function readControllerMap(
  kube: KubeReader,
  status: StatusConfig,
  { installs, classes }: { installs: Install[]; classes: IngressClass[] },
  forbidden: Set<string>,
): Promise<ControllerMap> {
  const selected = new Map<string, string[]>();
  const selectors = [...Object.values(status.classes), ...installs].map(({ namespaceSelector }) => namespaceSelector);
  for (const selector of uniq(compact(selectors))) {
    const namespaces = await unlessForbidden(forbidden, unlessStatus(kube.namespacesMatching(selector), 400));
    if (namespaces) selected.set(selector, namespaces);
  }
  return new ControllerMap(status, installs, classes, selected);
}
