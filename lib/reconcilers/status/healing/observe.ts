import { compact, memoize } from 'es-toolkit';
import { installsIn } from '../../../controllers/discovery/installs.js';
import { hostOf } from '../../../controllers/leases.js';
import type { Install } from '../../../controllers/profiles/profile.js';
import { applyGrant } from '../../../findings/catalogue/advice.js';
import type { KubeReader } from '../../../kube/clients.js';
import { tryRead } from '../../../kube/failed-calls.js';
import type { ControllerLease, Service } from '../../../kube/model.js';
import type { Pod } from '../../../kube/workload-model.js';
import { matchesSelector } from '../../../kube/workload-model.js';
import type { PauseWatch } from '../../../store/pauses.js';
import { msg } from '../../../util/message.js';
import { isDenial } from '../../../util/read.js';
import type { Clock } from '../../../util/time.js';
import { MINUTE } from '../../../util/time.js';
import type { ClusterReads } from '../cluster-reads.js';
import type { Diagnosis } from '../health/model.js';
import { readOwnPods } from '../health/pods.js';
import type { HealthState } from '../health/state.js';
import type { LeaderFault, NoRemedy } from './limits.js';
import { faultOf, forbid, waitBriefly, waitFor } from './limits.js';
import { healingKeyOf, planHealing } from './plan.js';
import type { ControllerPods, Remedy } from './remedy.js';
import { chooseRemedy } from './remedy.js';

/** Time for a new pod to start and take a free Lease. */
const START_TIME = 2 * MINUTE;

async function readServices(kube: KubeReader, { publishes }: Install, pods: Pod[]): Promise<Service[]> {
  const selectsPods = ({ namespace, selector }: Service): boolean =>
    Object.keys(selector).length > 0 &&
    pods.some((pod) => pod.namespace === namespace && matchesSelector({ matchLabels: selector }, pod.labels));
  const published = publishes.type === 'service' ? await kube.service(publishes.id) : undefined;
  return [...compact([published]), ...(await kube.loadBalancerServices()).filter(selectsPods)];
}

/** Undefined if the workload is gone, or no longer runs a controller with this Lease. */
async function readControllerPods(
  { kube, clock }: { kube: KubeReader; clock: Clock },
  install: Install,
  holder: string,
): Promise<ControllerPods | undefined> {
  const workload = await kube.workload(install.workload);
  const current = workload && (await installsIn(workload, kube));
  if (
    !workload ||
    !current?.some(
      ({ lease, carriesTraffic, whyNoRestart }) =>
        lease === install.lease && carriesTraffic === install.carriesTraffic && !whyNoRestart,
    )
  )
    return undefined;
  const pods = await readOwnPods(kube, workload);

  const isNodeReady = memoize((name) => kube.isNodeReady(name), { getCacheKey: (name: string) => name });
  const serving: string[] = [];
  // A pod can stay Ready for minutes after its node has died.
  for (const { uid, ready, terminating, node } of pods)
    if (ready && !terminating && node && (await isNodeReady(node))) serving.push(uid);
  const host = hostOf(holder);
  const holderIsOwnPod = host === '' || pods.some(({ name }) => name === host);
  return {
    workload,
    pods,
    serving,
    hasNewPod: pods.some(({ createdAt }) => clock.now() - createdAt < START_TIME),
    holderIsForeign: !holderIsOwnPod && (await kube.pod(`${workload.namespace}/${host}`)) !== undefined,
    budgets: await kube.disruptionBudgets(workload.namespace),
    services: install.carriesTraffic ? await readServices(kube, install, pods) : [],
  };
}

/** Reads an unhealthy controller's pods and chooses its remedy. There is no remedy if the pods cannot be read. */
export async function readAndChoose(
  { kube, clock, config }: ClusterReads,
  fault: LeaderFault,
  install: Install,
  { holder }: ControllerLease,
): Promise<Remedy | NoRemedy> {
  const { value: current, unread } = await tryRead(readControllerPods({ kube, clock }, install, holder));
  if (unread && isDenial(unread)) return forbid(msg`the warden may not ${unread.what}; ${applyGrant(config)}`);
  if (unread) return waitFor(`its pods cannot be read (${unread.why})`);
  return current ? chooseRemedy(fault, install, holder, current) : waitBriefly('its workload has just changed');
}

/** Returns the remedy for a controller, or why it gets none. Undefined if it needs none, or healing is off. */
export async function planRemedy(
  reads: ClusterReads,
  diagnosis: Diagnosis,
  { healing }: HealthState,
  pause: PauseWatch,
): Promise<Remedy | NoRemedy | undefined> {
  const { config, clock, outage } = reads;
  if (faultOf(diagnosis)) await pause.refresh();
  const record = healing[healingKeyOf(diagnosis.controller)];
  const plan = planHealing({ diagnosis, record, config, outage, now: clock.now() }, pause);
  return plan && 'fault' in plan ? readAndChoose(reads, plan.fault, plan.install, plan.lease) : plan;
}
