import { ClusterNotFoundError, isDenied } from '../../aws/errors.js';
import type { ClusterConfig } from '../../config/model.js';
import type { Finding, Subject } from '../../findings/model.js';
import { KubeError } from '../../kube/errors.js';
import { kubectlFor } from '../../kube/kubectl.js';
import { messageOf, shell } from '../../util/text.js';

type Cause = Pick<Finding, 'kind' | 'reason' | 'summary' | 'next'>;

function causeOf(error: unknown, config: ClusterConfig): Cause {
  const { id, name, account, region } = config;
  if (error instanceof ClusterNotFoundError) {
    const ifDeleted = error.pinnedId
      ? `run: ${shell`ingress-warden sweep --cluster ${error.pinnedId}`}`
      : `the warden has no record of its VPC, so pass --vpc to sweep. This prints the command: ${shell`ingress-warden scan --region ${region}`}`;
    return {
      kind: 'cluster-not-found',
      summary: `EKS knows no cluster ${name} in account ${account}, region ${region}.`,
      next: `Check name, region and roleArn in the parameter. If the cluster was deleted, ${ifDeleted}`,
    };
  }
  // Reads come first, so the server was there. A webhook may take 30 s, which is longer than we wait.
  if (error instanceof KubeError && error.status === undefined && /^(patch|delete) \w+$/.test(error.operation)) {
    return {
      kind: 'cluster-unreachable',
      summary: `The API server did not answer a request to ${error.operation}.`,
      next: `If this lasts, look for an admission webhook that hangs: ${kubectlFor(config)`get validatingwebhookconfigurations,mutatingwebhookconfigurations`}`,
    };
  }
  if (error instanceof KubeError && error.status === undefined) {
    return {
      kind: 'cluster-unreachable',
      summary: 'The API server did not answer.',
      next: "If its endpoint is private or limited by address, deploy the warden in a VPC that reaches it, and admit the warden to the cluster's security group on port 443. Otherwise the API server is down.",
    };
  }
  if (error instanceof KubeError && error.status === 401) {
    return {
      kind: 'access-denied',
      reason: 'cluster-unauthorized',
      summary:
        'The API server does not know this IAM principal: its access entry is missing, or the role was re-created.',
      next: `Create the access entry. This prints the command: ${shell`ingress-warden cluster grant --cluster ${id}`}`,
    };
  }
  if (error instanceof KubeError && error.status === 403) {
    return {
      kind: 'access-denied',
      reason: 'cluster-forbidden',
      summary: `RBAC does not let the warden ${error.operation}.`,
      next: `Check that the access entry has the group ingress-warden, and apply what this prints: ${shell`ingress-warden cluster grant --cluster ${id}`}`,
    };
  }
  if (isDenied(error)) {
    return {
      kind: 'access-denied',
      reason: 'aws-denied',
      summary: 'AWS denied a call.',
      next: "Check the role's policy, and for another account its trust policy, externalId and the stack's assumableRoles.",
    };
  }
  return {
    kind: 'run-failed',
    summary: 'The run failed.',
    next: 'The next run tries again. If this lasts, read the evidence and run: ingress-warden doctor',
  };
}

export const describeFailure = (error: unknown, config: ClusterConfig, subject: Subject): Finding => ({
  ...causeOf(error, config),
  subject,
  evidence: [messageOf(error)],
});

/** For a cluster that a fleet enrols, and that has never let the warden in. */
export const describeNotGranted = (error: unknown, { id }: ClusterConfig, subject: Subject): Finding => ({
  kind: 'not-granted',
  subject,
  summary: 'A fleet enrols the cluster, but it has not granted the warden access.',
  evidence: [messageOf(error)],
  next: `Run what this prints, or narrow the fleet's match: ${shell`ingress-warden cluster grant --cluster ${id}`}`,
});

export const describeUnfinished = (subject: Subject): Finding => ({
  kind: 'run-unfinished',
  subject,
  summary: 'The run reached its deadline and left the rest to the next.',
  evidence: [],
  next: 'Nothing, if it closes by itself. If it lasts, see the limits in docs/performance.md.',
});
