import type { NamedObject } from '../kube/model.js';
import type { Cause } from './profiles/profile.js';
import type { Warning } from './warnings.js';
import { causeOf } from './warnings.js';

// Advice for the operator when an ingress controller's calls to AWS fail.

type ControllerPart = Extract<Cause, { culprit: 'controller' }>['part'];

export const CONTROLLER_FAULTS: Record<ControllerPart, { summary: string; next: string }> = {
  role: {
    summary: "AWS refuses the controller's IAM role.",
    next: "Fix the controller's IAM role: its trust policy, its link to the service account, or the permission that is named.",
  },
  quota: {
    summary: 'The controller has reached an AWS quota.',
    next: 'Raise the quota that is named, in Service Quotas, or free some of it.',
  },
  subnets: {
    summary: 'The controller finds no subnets that it can use.',
    next: 'Tag subnets in two zones with kubernetes.io/role/elb or kubernetes.io/role/internal-elb, with free addresses in each, or name the subnets in an annotation.',
  },
  network: {
    summary: 'The controller cannot reach AWS.',
    next: "Check its pods' way to the address that is named: DNS, the NAT gateway or VPC endpoints, a proxy, and network policies.",
  },
  webhook: {
    summary: "An admission webhook fails the controller's own writes.",
    next: "Fix the webhook that is named. For x509, the caBundle of its configuration no longer matches its pods' certificate: install the chart again.",
  },
  other: {
    summary: 'The controller fails on unrelated objects with one and the same error.',
    next: "Read the error, and the controller's log.",
  },
  throttling: {
    summary: "AWS throttles the controller's calls.",
    next: "Find what else uses up the account's API rate. The controller tries again by itself.",
  },
};

export const UNKNOWN_ERROR_ADVICE =
  "The warden does not know this error, or whose fault it is. Read it, and the controller's log.";

/** Returns the next step for a Warning. Undefined when the involved object or its group is at fault. */
export function adviceOnWarning(warning: Warning | undefined, involvedObject: NamedObject): string | undefined {
  const cause = warning && causeOf(warning, involvedObject);
  if (cause?.culprit === 'unknown') return UNKNOWN_ERROR_ADVICE;
  return cause?.culprit === 'controller' ? CONTROLLER_FAULTS[cause.part].next : undefined;
}
