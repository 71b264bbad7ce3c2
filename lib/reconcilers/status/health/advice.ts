import type { Controller } from '../../../controllers/discovery/controller-map.js';
import { hostOf } from '../../../controllers/leases.js';
import type { Kubectl } from '../../../kube/kubectl.js';
import type { ControllerLease, Service } from '../../../kube/model.js';
import { splitId } from '../../../kube/model.js';
import { deploymentOfPod } from '../../../kube/workload-model.js';

interface RestartHints {
  controller: Controller;
  lease?: ControllerLease;
  /** The Service whose address it publishes. */
  service?: Service;
}

/** How a person should restart a controller. It is always a rolling restart, since deleting a controller's only pod drops its traffic, or the webhooks that it serves. */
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
  if (profile?.runByEks) return 'ask AWS Support to restart it, since EKS runs it outside the cluster.';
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
