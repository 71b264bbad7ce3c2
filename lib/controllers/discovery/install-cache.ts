import { compact, isEqual, uniq } from 'es-toolkit';
import * as z from 'zod';
import type { StatusConfig } from '../../config/model.js';
import type { KubeReader } from '../../kube/clients.js';
import type { FailedCalls } from '../../kube/failed-calls.js';
import { tryRead } from '../../kube/failed-calls.js';
import type { IngressClass } from '../../kube/model.js';
import { failedReadSchema, isDenial } from '../../util/read.js';
import { MINUTE } from '../../util/time.js';
import { isExpired } from '../leases.js';
import type { Install } from '../profiles/profile.js';
import { installSchema } from '../profiles/profile.js';
import { ControllerMap } from './controller-map.js';
import { readInstalls } from './installs.js';

export const knownInstallsSchema = z.object({
  readAt: z.number(),
  found: z.array(installSchema),
  /** Set when the last read failed. `found` and `gone` are then what was last known. */
  unread: failedReadSchema.optional(),
  /** Set until a read succeeds. */
  neverRead: z.literal(true).optional(),
  /** The installs whose workloads were deleted, and that no known install has replaced. */
  gone: z.array(z.object({ install: installSchema, since: z.number() })).default([]),
});

/** The installs that were found when the cluster's workloads were last read. */
export type KnownInstalls = z.infer<typeof knownInstallsSchema>;

/**
 * True when RBAC has always denied the workloads, which a cluster may do to keep their settings private. The parameter
 * is then trusted. This is the only unread input that takes no action away.
 */
export const areWorkloadsPrivate = ({ unread, neverRead }: KnownInstalls): boolean =>
  neverRead === true && unread !== undefined && isDenial(unread);

/** True when the installs may have changed unseen. What was last known then permits no status write and no remedy. */
export const areInstallsUnread = (installs: KnownInstalls): boolean =>
  installs.unread !== undefined && !areWorkloadsPrivate(installs);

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

/** Fills in, from the last read of the same workload, what the current read does not show. */
function withLastKnown(install: Install, last: Install): Install {
  const { scaledToZero, hasUnreadConfigMap, isSourceUnproven } = install;
  if (hasUnreadConfigMap) return { ...last, scaledToZero, hasUnreadConfigMap };
  // Until a rollout has finished, pods still publish the source of the template before.
  return isSourceUnproven && !last.isSourceUnproven
    ? { ...install, publishes: last.publishes, isSourceUnproven: undefined }
    : install;
}

function mergeInstalls(before: KnownInstalls | undefined, current: Install[], now: number): KnownInstalls {
  const { found: earlier = [], gone = [] } = before ?? {};
  const absent = [...earlier.filter(({ scaledToZero }) => scaledToZero), ...gone.map(({ install }) => install)];
  const found = current.map((install) => {
    const last = earlier.find(({ workload, scaledToZero }) => !scaledToZero && isEqual(workload, install.workload));
    const hasReturned = !last && !install.scaledToZero && absent.some((old) => replaces(install, old));
    const startedAt = Math.max(install.startedAt ?? 0, hasReturned ? now : (last?.startedAt ?? 0));
    return { ...(last ? withLastKnown(install, last) : install), startedAt };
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
    if (!lease || !isExpired((await tryRead(leaseWithId(lease))).value, now)) continue;
    const workload = await kube.workload(ref);
    if (!workload || workload.replicas === 0) return true;
  }
  return false;
}

/** Re-reads the workloads when a refresh is due, and in every run while they are unread. */
export async function refreshInstalls(
  kube: KubeReader,
  before: KnownInstalls | undefined,
  leaseWithId: LeaseFinder,
  now: number,
): Promise<KnownInstalls> {
  async function refresh(): Promise<KnownInstalls> {
    const isRecent = before && !areInstallsUnread(before) && now - before.readAt < READ_EVERY;
    if (isRecent && !(await hasAnyInstallStopped(kube, before, leaseWithId, now))) return before;
    return mergeInstalls(before, await readInstalls(kube), now);
  }
  const { value, unread } = await tryRead(refresh());
  return value ?? { ...(before ?? { found: [], gone: [], neverRead: true }), readAt: now, unread };
}

/** Resolves the namespace selectors and builds the ControllerMap. */
export async function readControllerMap(
  kube: KubeReader,
  status: StatusConfig,
  { installs, classes }: { installs: Install[]; classes: IngressClass[] },
  failedCalls: FailedCalls,
): Promise<ControllerMap> {
  const selected = new Map<string, string[]>();
  const selectors = [...Object.values(status.classes), ...installs].map(({ namespaceSelector }) => namespaceSelector);
  for (const selector of uniq(compact(selectors))) {
    const { value: namespaces } = await failedCalls.read(kube.namespacesMatching(selector));
    if (namespaces) selected.set(selector, namespaces);
  }
  return new ControllerMap(status, installs, classes, selected);
}
