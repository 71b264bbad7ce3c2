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
  /** The call that RBAC refuses, such as "list deployments". No install is known then. */
  forbidden: z.string().optional(),
  /** Every read so far has failed, for a reason that may pass. */
  unknown: z.literal(true).optional(),
  /** Why the last read failed. */
  error: z.string().optional(),
  /** The installs whose workloads were deleted, and that nothing known has replaced. */
  gone: z.array(z.object({ install: installSchema, since: z.number() })).default([]),
});

/** The installs, as the cluster's workloads last showed them. */
export type KnownInstalls = z.infer<typeof knownInstallsSchema>;

/** Listing every workload is the largest read of a status run, and controllers change rarely. */
const READ_EVERY = 3 * MINUTE;

type LeaseFinder = KubeReader['lease'];

const MOST_GONE = 20;

/** An install under another name that serves the same class, as after a Helm release was renamed, takes the other's place. */
const replaces = (install: Install, old: Install): boolean =>
  install.profile === old.profile &&
  (isEqual(install.workload, old.workload) ||
    (install.classAnnotation === old.classAnnotation && isEqual(install.namespaces, old.namespaces)));

function advance(before: KnownInstalls | undefined, current: Install[], now: number): KnownInstalls {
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
    gone: vanished.filter(({ install: old }) => !found.some((install) => replaces(install, old))).slice(-MOST_GONE),
  };
}

/** Whether an install whose Lease has expired has been deleted or scaled to zero. That must be known before it is blamed. */
async function hasOneStopped(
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

/** Reads the workloads again if that is due. If the read fails, what was known stays until the next is due. */
export async function refreshInstalls(
  kube: KubeReader,
  before: KnownInstalls | undefined,
  leaseWithId: LeaseFinder,
  now: number,
): Promise<KnownInstalls> {
  try {
    if (before && now - before.readAt < READ_EVERY && !(await hasOneStopped(kube, before, leaseWithId, now)))
      return before;
    return advance(before, await readInstalls(kube), now);
  } catch (error) {
    if (hasStatus(error, 403)) return { readAt: now, found: [], gone: [], forbidden: error.operation };
    if (!(error instanceof KubeError || error instanceof OutOfTimeError)) throw error;
    return { ...(before ?? { found: [], gone: [], unknown: true }), readAt: now, error: error.message };
  }
}

/** Reads the namespaces that label selectors match, and puts the map together. What RBAC refuses is added to `forbidden`. */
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
