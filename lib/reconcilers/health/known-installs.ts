import type { ClusterConfig, StatusConfig } from '../../config/model.js';
import { ControllerMap } from '../../controllers/controller-map.js';
import { readInstalls } from '../../controllers/installs.js';
import type { Install } from '../../controllers/profile.js';
import type { Finding } from '../../findings/model.js';
import { hasStatus, KubeError, unlessStatus } from '../../kube/errors.js';
import type { IngressClass, KubeReader } from '../../kube/model.js';
import { present, unique } from '../../util/collections.js';
import { OutOfTimeError } from '../../util/deadline.js';
import { shell } from '../../util/text.js';
import { MINUTE } from '../../util/time.js';
import type { KnownInstalls } from './state.js';

/** Listing every workload is the largest read of a status run, and controllers change rarely. */
const READ_EVERY = 3 * MINUTE;

/** Reads the workloads again if that is due. When it fails, what was known stays until the next turn. */
export async function refreshInstalls(
  kube: KubeReader,
  before: KnownInstalls | undefined,
  now: number,
): Promise<KnownInstalls> {
  if (before && now - before.readAt < READ_EVERY) return before;
  try {
    return { readAt: now, found: await readInstalls(kube) };
  } catch (error) {
    if (hasStatus(error, 403)) return { readAt: now, found: [], forbidden: error.operation };
    if (!(error instanceof KubeError || error instanceof OutOfTimeError)) throw error;
    return { ...(before ?? { found: [], unknown: true }), readAt: now };
  }
}

/** Gives undefined, and notes it, if RBAC refuses a call that the warden can do without. */
export async function unlessForbidden<T>(forbidden: Set<string>, call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (!hasStatus(error, 403)) throw error;
    forbidden.add(error.operation);
    return undefined;
  }
}

export async function readControllerMap(
  kube: KubeReader,
  status: StatusConfig,
  { installs, classes }: { installs: Install[]; classes: IngressClass[] },
  forbidden: Set<string>,
): Promise<ControllerMap> {
  const selected = new Map<string, string[]>();
  const selectors = [...Object.values(status.classes), ...installs].map(({ namespaceSelector }) => namespaceSelector);
  for (const selector of unique(present(selectors))) {
    const namespaces = await unlessForbidden(forbidden, unlessStatus(kube.namespacesMatching(selector), 400));
    if (namespaces) selected.set(selector, namespaces);
  }
  return new ControllerMap(status, installs, classes, selected);
}

const WORKLOADS =
  'checking the parameter against each controller, knowing which namespaces it watches and which Lease it uses, and status.discover';
const WOULD_ADD: Record<string, string> = {
  'list namespaces': 'serving the classes that watch namespaces by label',
  'list gatewayclasses': "telling when a Gateway's controller has stalled",
  'patch services/status': 'status.services',
};

export function describeOutdatedRole(forbidden: Set<string>, { id }: ClusterConfig): Finding[] {
  if (forbidden.size === 0) return [];
  return [
    {
      kind: 'outdated-role',
      subject: { type: 'cluster', name: id },
      summary: "The ClusterRole lacks permissions that this release's has. The warden works on without them.",
      evidence: [...forbidden]
        .sort()
        .map((operation) => `${operation} would add: ${WOULD_ADD[operation] ?? WORKLOADS}`),
      next: `Apply the ClusterRole that this prints: ${shell`ingress-warden cluster grant --cluster ${id}`}`,
    },
  ];
}
