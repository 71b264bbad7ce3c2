// The advice that several kinds of finding share.

import { isTargetGroupArn } from '../../aws/model.js';
import type { ClusterConfig } from '../../config/model.js';
import type { Controller } from '../../controllers/discovery/controller-map.js';
import { hostOf } from '../../controllers/leases.js';
import type { Cause } from '../../controllers/profiles/profile.js';
import type { Warning } from '../../controllers/warnings.js';
import { causeOf } from '../../controllers/warnings.js';
import { describeCommand, kubectlFor } from '../../kube/kubectl.js';
import type { ControllerLease, NamedObject, Service } from '../../kube/model.js';
import { splitId } from '../../kube/model.js';
import type { PodFailure } from '../../kube/workload-model.js';
import { deploymentOfPod, selectorTextOf } from '../../kube/workload-model.js';
import type { Message } from '../../util/message.js';
import { command, msg, wardenCommand } from '../../util/message.js';

const grantCommand = ({ id }: Pick<ClusterConfig, 'id'>): Message => wardenCommand`cluster grant --cluster ${id}`;

/** The next step when a cluster lacks the warden's access entry, its RBAC or the namespace for probes. */
export const applyGrant = (cluster: Pick<ClusterConfig, 'id'>): Message =>
  msg`apply the grant that this command prints: ${grantCommand(cluster)}`;

/** The next step when an approved deletion needs a write that a parameter which enforces nothing does not call for. */
export const allowApprovals = ({ id }: Pick<ClusterConfig, 'id'>): Message =>
  msg`To let the warden finish approved deletions, apply the grant that this command prints: ${wardenCommand`cluster grant --cluster ${id} --allow-approvals`}`;

export const listWebhooksCommand = (cluster: ClusterConfig): Message =>
  kubectlFor(cluster)`get validatingwebhookconfigurations,mutatingwebhookconfigurations`;

export const snoozeCommand = (id: string): Message =>
  wardenCommand`snooze ${id} --for 1d --reason ${'being looked at'}`;

type ControllerPart = Extract<Cause, { culprit: 'controller' }>['part'];

/** The summary and next step for each dependency of a controller that can make its calls fail. */
export const CONTROLLER_ERRORS: Record<ControllerPart, { summary: string; next: string }> = {
  role: {
    summary: "AWS denies access to the controller's IAM role.",
    next: "Fix the controller's IAM role: its trust policy, its link to the service account, or the permission named in the error.",
  },
  quota: {
    summary: 'The controller has reached an AWS quota.',
    next: 'Raise the quota named in the error in Service Quotas, or delete unused resources.',
  },
  subnets: {
    summary: 'The controller finds no subnets that it can use.',
    next: 'Tag subnets in two zones with kubernetes.io/role/elb or kubernetes.io/role/internal-elb, with free addresses in each, or name the subnets in an annotation.',
  },
  network: {
    summary: 'The controller cannot reach AWS.',
    next: "Check the network path from the controller's pods to the address in the error: DNS, the NAT gateway or VPC endpoints, a proxy, and network policies.",
  },
  webhook: {
    summary: "The controller's writes fail because an admission webhook cannot be called.",
    next: "Fix the webhook named in the error. An x509 error means that its caBundle no longer matches its pods' certificate: reinstall the chart.",
  },
  other: {
    summary: 'The controller fails on unrelated objects with the same error.',
    next: "Read the error and the controller's log.",
  },
  throttling: {
    summary: "AWS throttles the controller's calls.",
    next: "Find what else is using up the account's API rate limit. The controller retries automatically.",
  },
};

export const UNKNOWN_ERROR_ADVICE =
  "The warden does not recognise this error. Read the error and the controller's log.";

/** Returns the next step for a Warning. Undefined when the involved object or its group is at fault. */
export function adviceOnWarning(warning: Warning | undefined, involvedObject: NamedObject): string | undefined {
  const cause = warning && causeOf(warning, involvedObject);
  if (cause?.culprit === 'unknown') return UNKNOWN_ERROR_ADVICE;
  return cause?.culprit === 'controller' ? CONTROLLER_ERRORS[cause.part].next : undefined;
}

/** What is known of a controller that may have to be restarted. */
export interface RestartFacts {
  cluster: ClusterConfig;
  controller: Controller;
  lease?: ControllerLease;
  /** The Service whose address the controller publishes. */
  service?: Service;
}

/**
 * Returns advice on restarting a controller. The advice is always a rollout restart, because deleting a controller's
 * only pod drops its traffic or its webhooks.
 */
export function restartAdvice({ cluster, controller: { install, profile }, lease, service }: RestartFacts): Message {
  const kubectl = kubectlFor(cluster);
  if (install) {
    const { kind, namespace, name } = install.workload;
    const restart = kubectl`-n ${namespace} rollout restart ${`${kind.toLowerCase()}/${name}`}`;
    if (install.whyNoRestart) return msg`weigh a restart, since ${install.whyNoRestart}: ${restart}`;
    return install.carriesTraffic && kind !== 'Deployment'
      ? msg`restart it at a quiet time, since a ${kind} stops each pod before it starts the next: ${restart}`
      : msg`restart it: ${restart}`;
  }
  if (profile?.runByEks) return 'ask AWS Support to restart it, since EKS runs it outside the cluster.';
  const deployment = deploymentOfPod(hostOf(lease?.holder ?? ''));
  if (lease && deployment)
    return msg`restart its Deployment, whose name is a guess from the pod's: ${kubectl`-n ${splitId(lease.id).namespace} rollout restart ${`deployment/${deployment}`}`}`;
  const selector = selectorTextOf(service?.selector ?? {});
  if (service && selector)
    return msg`restart it: ${kubectl`-n ${service.namespace} rollout restart deployment,daemonset,statefulset -l ${selector}`}`;
  const find = lease
    ? kubectl`-n ${splitId(lease.id).namespace} get deployment,daemonset,statefulset`
    : kubectl`get deployment,daemonset,statefulset --all-namespaces`;
  return msg`give its workload a rollout restart. To find the workload, run: ${find}`;
}

/** The next step for a parameter that does not match its cluster. */
export const correctParameter = ({ id }: ClusterConfig): Message =>
  msg`Correct the parameter. To see what the workloads show, run: ${wardenCommand`cluster add ${id}`}`;

export function deleteCommand(id: string, region: string): Message {
  if (id.startsWith('sg-')) return command`aws ec2 delete-security-group --region ${region} --group-id ${id}`;
  return isTargetGroupArn(id)
    ? command`aws elbv2 delete-target-group --region ${region} --target-group-arn ${id}`
    : command`aws elbv2 delete-load-balancer --region ${region} --load-balancer-arn ${id}`;
}

export function podFailureAdvice(cluster: ClusterConfig, { pod, crashedContainer }: PodFailure): Message {
  return crashedContainer
    ? msg`Correct what the log of the last crash says: ${kubectlFor(cluster)`-n ${pod.namespace} logs ${pod.name} -c ${crashedContainer} --previous`}`
    : msg`Correct what keeps the pod from starting: ${describeCommand(cluster, { kind: 'Pod', ...pod })}`;
}
