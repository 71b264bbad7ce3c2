import { hostOf } from '../../../controllers/leases.js';
import { mayTargetPods } from '../../../controllers/profiles/lbc/objects.js';
import type { Install } from '../../../controllers/profiles/profile.js';
import type { Service } from '../../../kube/model.js';
import { labelOf } from '../../../kube/model.js';
import type { DisruptionBudget, Pod, Workload } from '../../../kube/workload-model.js';
import { deploymentOfPod, matchesSelector } from '../../../kube/workload-model.js';
import { podFailureIn } from '../health/pods.js';
import type { OpenRemedy } from '../health/state.js';
import type { LeaderFault, NoRemedy } from './limits.js';
import { forbid, waitBriefly, waitFor } from './limits.js';

/** What healing can do to a controller. */
export type Remedy = { type: 'evict'; pod: Pod; workload: Workload } | { type: 'restart'; workload: Workload };

export const isRemedy = (choice: Remedy | NoRemedy): choice is Remedy =>
  choice.type === 'evict' || choice.type === 'restart';

/** Returns the stored form of a remedy: its type, and the pod or workload that it targets. */
export function toStored(remedy: Remedy): OpenRemedy['remedy'] {
  const { kind, namespace, name } = remedy.type === 'evict' ? { ...remedy.pod, kind: 'Pod' } : remedy.workload;
  return { type: remedy.type, target: { kind, namespace, name } };
}

/** Compares by UID, so a pod or workload that was re-created under the same name is a different target. */
export function isSameRemedy(a: Remedy, b: Remedy): boolean {
  const uidOf = (remedy: Remedy): string => (remedy.type === 'evict' ? remedy.pod : remedy.workload).uid;
  return a.type === b.type && uidOf(a) === uidOf(b);
}

/**
 * Returns the pods that could be the Lease's holder. A hostNetwork pod has its node's host name, which may lack the
 * domain.
 */
function podsNamedBy(holder: string, { workload, pods }: ControllerPods): Pod[] {
  const firstLabel = (name = ''): string | undefined => name.split('.')[0];
  const host = hostOf(holder);
  return pods.filter(
    ({ name, node }) => name === host || (workload.hostNetwork && node && firstLabel(node) === firstLabel(host)),
  );
}

function evict(pod: Pod, { workload, budgets }: ControllerPods): Remedy | NoRemedy {
  const covering = budgets.filter(({ selector }) => selector && matchesSelector(selector, pod.labels));
  const names = covering.map(({ name }) => `${pod.namespace}/${name}`).join(' and ');
  if (covering.length > 1)
    return forbid(`the disruption budgets ${names} both cover its leader, so it cannot be evicted`);
  // Do not fall back to a restart, which would bypass the PodDisruptionBudget.
  if (covering.some(({ disruptionsAllowed }) => disruptionsAllowed < 1))
    return forbid(`the disruption budget ${names} allows no eviction`);
  return { type: 'evict', pod, workload };
}

/**
 * With instance targets and `externalTrafficPolicy: Cluster`, every node forwards to a new pod as soon as it is Ready.
 */
const reachesNewPodAtOnce = (service: Service): boolean =>
  service.type === 'LoadBalancer' && service.externalTrafficPolicy !== 'Local' && !mayTargetPods(service);

function restart({ carriesTraffic }: Install, { workload, pods, services }: ControllerPods): Remedy | NoRemedy {
  const refuse = (why: string): NoRemedy =>
    forbid(`an eviction needs a running leader and a second Ready pod, and ${why}`);
  if (workload.kind !== 'Deployment') return refuse(`a ${workload.kind} stops a pod before it starts the next`);
  if (!workload.startsNewPodFirst) return refuse('its strategy may stop a pod before the new one is Ready');
  const isHandoverSafe =
    workload.waitsForLoadBalancer ||
    pods.some(({ hasReadinessGate }) => hasReadinessGate) ||
    (services.length > 0 && services.every(reachesNewPodAtOnce));
  if (carriesTraffic && !isHandoverSafe)
    return refuse(
      'its load balancer might not reach a new pod before the old one goes; add a readiness gate, minReadySeconds or a preStop wait',
    );
  return { type: 'restart', workload };
}

/**
 * Returns the least disruptive safe remedy: evict the leader if another pod is serving, or else do a rolling restart.
 */
export function chooseRemedy(
  fault: LeaderFault,
  install: Install,
  holder: string,
  current: ControllerPods,
): Remedy | NoRemedy {
  const { workload, serving, holderIsForeign } = current;
  const [leader, otherMatch] = podsNamedBy(holder, current);
  // When nobody has taken over an expired Lease, its last holder may have been deleted long ago.
  const holderWasOwnPod = fault === 'no-leader' && (holder === '' || deploymentOfPod(hostOf(holder)) === workload.name);
  if (holderIsForeign || (!leader && !holderWasOwnPod))
    return forbid(`the Lease's holder ${hostOf(holder)} is not a pod of ${labelOf(workload)}`);
  const canHandOver = leader !== undefined && serving.some((uid) => uid !== leader.uid);
  const failure = podFailureIn(current.pods);
  // A new pod would fail in the same way, so only a handover to a pod that already serves can help.
  if (failure && !(canHandOver && fault === 'stalled-leader'))
    return forbid(`its pod ${failure.pod.name} is in ${failure.reason}, which a restart would not fix`);
  if (workload.rollout === 'paused') return forbid('its rollouts are paused');
  if (workload.rollout || leader?.terminating) return waitFor('a rollout is under way');
  if (current.hasNewPod) return waitBriefly('one of its pods has only just been created');
  if (otherMatch) return forbid(`two of its pods are on ${hostOf(holder)}, and either could be the leader`);
  return canHandOver ? evict(leader, current) : restart(install, current);
}

/** The current state of a controller's workload and pods, from which `chooseRemedy` decides. */
export interface ControllerPods {
  workload: Workload;
  /** Only the pods that the workload owns. */
  pods: Pod[];
  /** The UIDs of the pods that are Ready, not terminating, and on a node that is Ready. */
  serving: string[];
  /** True when a pod has only just been created, and may yet cure the controller. */
  hasNewPod: boolean;
  /** True when the Lease's holder is a pod that does not belong to the workload. */
  holderIsForeign: boolean;
  budgets: DisruptionBudget[];
  /** The Services through which a load balancer reaches the pods. Read only if the pods carry traffic. */
  services: Service[];
}
