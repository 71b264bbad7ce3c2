import { compact, memoize } from 'es-toolkit';
import { installsIn } from '../../../controllers/discovery/installs.js';
import { hostOf } from '../../../controllers/leases.js';
import type { Install } from '../../../controllers/profiles/profile.js';
import type { KubeReader, Service } from '../../../kube/model.js';
import type { DisruptionBudget, Pod, Workload } from '../../../kube/workload-model.js';
import { matchesSelector } from '../../../kube/workload-model.js';
import type { Clock } from '../../../util/time.js';
import { MINUTE } from '../../../util/time.js';

/** Time for a new pod to start and take a free Lease. */
const START_TIME = 2 * MINUTE;

/** A controller's workload and pods as they are now: all that a remedy is chosen from. */
export interface ControllerPods {
  workload: Workload;
  /** Only those that the workload controls. */
  pods: Pod[];
  /** The UIDs of those that are Ready, not terminating, and on a node that is Ready. */
  serving: string[];
  /** One has only just been created, and may yet cure the controller. */
  hasNewPod: boolean;
  /** A pod that is not the workload's has the name of the Lease's holder. */
  holderIsForeign: boolean;
  budgets: DisruptionBudget[];
  /** The Services through which a load balancer reaches its pods. Read only if they carry traffic. */
  services: Service[];
}

async function readServices(kube: KubeReader, { publishes }: Install, pods: Pod[]): Promise<Service[]> {
  const selectsThem = ({ namespace, selector }: Service): boolean =>
    Object.keys(selector).length > 0 &&
    pods.some((pod) => pod.namespace === namespace && matchesSelector({ matchLabels: selector }, pod.labels));
  const published = publishes.type === 'service' ? await kube.service(publishes.id) : undefined;
  return [...compact([published]), ...(await kube.loadBalancerServices()).filter(selectsThem)];
}

/** Undefined if the workload is gone, or no longer runs a controller with this Lease. */
export async function readControllerPods(
  { kube, clock }: { kube: KubeReader; clock: Clock },
  install: Install,
  holder: string,
): Promise<ControllerPods | undefined> {
  const workload = await kube.workload(install.workload);
  const current = workload && (await installsIn(workload, kube));
  if (
    !workload ||
    !current?.some(({ lease, carriesTraffic }) => lease === install.lease && carriesTraffic === install.carriesTraffic)
  )
    return undefined;
  const owners = workload.kind === 'Deployment' ? await kube.replicaSetsOf(workload) : [workload.uid];
  const pods = (await kube.podsLike(workload)).filter(({ ownerUid = '' }) => owners.includes(ownerUid));

  const isNodeReady = memoize((name) => kube.isNodeReady(name), { getCacheKey: (name: string) => name });
  const serving: string[] = [];
  // A pod can stay Ready for minutes after its node has died.
  for (const { uid, ready, terminating, node } of pods)
    if (ready && !terminating && node && (await isNodeReady(node))) serving.push(uid);
  const host = hostOf(holder);
  const isOwn = host === '' || pods.some(({ name }) => name === host);
  return {
    workload,
    pods,
    serving,
    hasNewPod: pods.some(({ createdAt }) => clock.now() - createdAt < START_TIME),
    holderIsForeign: !isOwn && (await kube.pod(`${workload.namespace}/${host}`)) !== undefined,
    budgets: await kube.disruptionBudgets(workload.namespace),
    services: install.carriesTraffic ? await readServices(kube, install, pods) : [],
  };
}
