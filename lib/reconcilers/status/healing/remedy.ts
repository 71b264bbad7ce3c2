import { hostOf } from '../../../controllers/leases.js';
import { mayTargetPods } from '../../../controllers/profiles/lbc/objects.js';
import type { Install } from '../../../controllers/profiles/profile.js';
import type { Service } from '../../../kube/model.js';
import { labelOf } from '../../../kube/model.js';
import type { DisruptionBudget, Pod, Workload } from '../../../kube/workload-model.js';
import { deploymentOfPod, matchesSelector } from '../../../kube/workload-model.js';
import type { OpenRemedy } from '../health/state.js';
import type { LeaderFault, NoRemedy } from './limits.js';
import { forbid, waitBriefly, waitFor } from './limits.js';

/** What healing can do to a controller. */
export type Remedy = { type: 'evict'; pod: Pod; workload: Workload } | { type: 'restart'; workload: Workload };

export const isRemedy = (choice: Remedy | NoRemedy): choice is Remedy =>
  choice.type === 'evict' || choice.type === 'restart';

/** A remedy as it is stored: its type, and the pod or workload that it is applied to. */
export function toStored(remedy: Remedy): OpenRemedy['remedy'] {
  const { kind, namespace, name } = remedy.type === 'evict' ? { ...remedy.pod, kind: 'Pod' } : remedy.workload;
  return { type: remedy.type, target: { kind, namespace, name } };
}

/** A pod or workload that was re-created under its name is another. */
export function isSameRemedy(a: Remedy, b: Remedy): boolean {
  const uidOf = (remedy: Remedy): string => (remedy.type === 'evict' ? remedy.pod : remedy.workload).uid;
  return a.type === b.type && uidOf(a) === uidOf(b);
}

/** A pod on the host's network has its node's host name, which may lack the domain. */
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
  // A restart would go around the budget, so its refusal is final.
  if (covering.some(({ disruptionsAllowed }) => disruptionsAllowed < 1))
    return forbid(`the disruption budget ${names} allows no eviction`);
  return { type: 'evict', pod, workload };
}

/** With instance targets and the Cluster policy, every node forwards to a new pod as soon as it is Ready. */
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

/** The least disruptive remedy that is safe: evicting the leader beside a serving sibling, or else a rolling restart. */
export function chooseRemedy(
  fault: LeaderFault,
  install: Install,
  holder: string,
  current: ControllerPods,
): Remedy | NoRemedy {
  const { workload, serving, holderIsForeign } = current;
  const [leader, twin] = podsNamedBy(holder, current);
  // The last holder of a Lease that nobody took may be long gone.
  const wasItsPod = fault === 'no-leader' && (holder === '' || deploymentOfPod(hostOf(holder)) === workload.name);
  if (holderIsForeign || (!leader && !wasItsPod))
    return forbid(`the Lease's holder ${hostOf(holder)} is no pod of ${labelOf(workload)}`);
  if (workload.rollout === 'paused') return forbid('its rollouts are paused');
  if (workload.rollout || leader?.terminating) return waitFor('a rollout is under way');
  if (current.hasNewPod) return waitBriefly('one of its pods has only just been created');
  if (twin) return forbid(`two of its pods are on ${hostOf(holder)}, and either could be the leader`);
  return leader && serving.some((uid) => uid !== leader.uid) ? evict(leader, current) : restart(install, current);
}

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
