import { cloudProviderProfile } from '../../controllers/cloud-provider.js';
import type { Controller } from '../../controllers/controller-map.js';
import type { Cause } from '../../controllers/profile.js';
import type { Warning } from '../../controllers/warnings.js';
import { causeOf } from '../../controllers/warnings.js';
import type { Kubectl } from '../../kube/kubectl.js';
import type { ControllerLease, NamedObject, Service } from '../../kube/model.js';
import { splitId } from '../../kube/model.js';
import { deploymentOfPod } from '../../kube/workload-model.js';
import { hostOf } from './history.js';

// What to tell a person to do about a controller.

type ControllerPart = Extract<Cause, { culprit: 'controller' }>['part'];

export const CONTROLLER_FAULTS: Record<ControllerPart, { summary: string; next: string }> = {
  role: {
    summary: "AWS refuses the controller's IAM role.",
    next: "Mend the controller's IAM role: its trust policy, its link to the service account, or the permission that is named.",
  },
  quota: {
    summary: 'The controller has reached an AWS quota.',
    next: 'Raise the quota that is named, in Service Quotas, or free some of it.',
  },
  subnets: {
    summary: 'The controller finds no subnets that it can use.',
    next: 'Tag subnets in two zones with kubernetes.io/role/elb or kubernetes.io/role/internal-elb, with free addresses in each, or correct the subnets that are named.',
  },
  throttling: {
    summary: "AWS throttles the controller's calls.",
    next: "Find what else uses up the account's API rate. The controller tries again by itself.",
  },
};

/** The next step for an object whose Warning is the controller's own fault. Undefined for any other. */
export function adviceOnWarning(warning: Warning | undefined, carrier: NamedObject): string | undefined {
  const cause = warning && causeOf(warning, carrier);
  return cause?.culprit === 'controller' ? CONTROLLER_FAULTS[cause.part].next : undefined;
}

interface RestartHints {
  controller: Controller;
  lease?: ControllerLease;
  /** The Service whose address it publishes. */
  service?: Service;
}

/** Always a rolling restart: deleting a controller's only pod drops its traffic, or the webhooks that it serves. */
export function restartAdvice(
  kubectl: Kubectl,
  { controller: { install, profile }, lease, service }: RestartHints,
): string {
  if (install) {
    const { kind, namespace, name } = install.workload;
    const command = kubectl`-n ${namespace} rollout restart ${`${kind.toLowerCase()}/${name}`}`;
    return install.carriesTraffic && kind !== 'Deployment'
      ? `restart it at a quiet time, since a ${kind} stops each pod before it starts the next: ${command}`
      : `restart it: ${command}`;
  }
  if (profile === cloudProviderProfile) return 'ask AWS Support to restart it, since EKS runs it outside the cluster.';
  const deployment = deploymentOfPod(hostOf(lease?.holder ?? ''));
  if (lease && deployment)
    return `restart its Deployment, whose name is a guess from the pod's: ${kubectl`-n ${splitId(lease.id).namespace} rollout restart ${`deployment/${deployment}`}`}`;
  const selector = Object.entries(service?.selector ?? {})
    .map((pair) => pair.join('='))
    .join(',');
  if (service && selector)
    return `restart it: ${kubectl`-n ${service.namespace} rollout restart deployment,daemonset,statefulset -l ${selector}`}`;
  const find = lease
    ? kubectl`-n ${splitId(lease.id).namespace} get deployment,daemonset,statefulset`
    : kubectl`get deployment,daemonset,statefulset --all-namespaces`;
  return `give its workload a rollout restart. To find it: ${find}`;
}
