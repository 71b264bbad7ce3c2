import type { Finding, Subject } from '../../../findings/model.js';
import { objectSubject } from '../../../findings/model.js';
import { isNamespaceGone, isPolicyDenial, isWebhookDown } from '../../../kube/errors.js';
import type { Kubectl } from '../../../kube/kubectl.js';
import type { Binding, Owner, WriteResult } from '../../../kube/model.js';
import { formatDuration, MINUTE } from '../../../util/time.js';
import type { Blocker } from '../model.js';

// Findings about deletions that are allowed, but that AWS or the cluster holds up.

/** How long a transient blocker may last before it is reported as one that will not pass. An ALB's interfaces can take 35 minutes. */
const TRANSIENT_FOR = 45 * MINUTE;

const GENERAL_ADVICE =
  "Remove or correct what is named, and the next run goes on. If AWS denied the call, add the cluster's name to the clusterTags prop of the warden's construct and deploy, or do that step by hand.";

/** `waited` is the time since the deletion began. */
export function describeBlocker(subject: Subject, blocker: Blocker, waited = 0): Finding {
  const about = { subject, evidence: blocker.reasons.slice(0, 20) };
  if (blocker.transient && waited < TRANSIENT_FOR)
    return {
      kind: 'deletion-waiting',
      ...about,
      summary: `Waiting for ${blocker.waitingFor}.`,
      next: 'No action is needed; the next run goes on.',
    };
  return {
    kind: 'deletion-blocked',
    ...about,
    summary: blocker.transient
      ? `The deletion has been waiting for ${blocker.waitingFor} for over ${formatDuration(TRANSIENT_FOR)}.`
      : 'The deletion cannot go on without help.',
    next: (!blocker.transient && blocker.next) || GENERAL_ADVICE,
  };
}

export function describeRefusal(
  kubectl: Kubectl,
  object: Owner | Binding,
  { reason, webhook }: Extract<WriteResult, { result: 'refused' }>,
  refusedAct = 'the removal of the finalizer',
): Finding {
  const about = { subject: objectSubject(object), evidence: [reason] };
  if (isNamespaceGone(reason)) {
    return {
      kind: 'deletion-blocked',
      ...about,
      summary: 'Its namespace was removed by force, so the API server refuses every change to it.',
      next: `Bring the namespace back, and the next run goes on: ${kubectl`create namespace ${object.namespace}`}`,
    };
  }
  if (!webhook) {
    const byPolicy = isPolicyDenial(reason);
    return {
      kind: 'webhook-refused',
      ...about,
      summary: `${byPolicy ? 'An admission policy' : 'The API server'} refuses ${refusedAct}.`,
      next: byPolicy
        ? `Let the group ingress-warden past the policy that is named. To find it: ${kubectl`get validatingadmissionpolicies`}`
        : 'Correct what the message names, and the next run goes on.',
    };
  }
  const remedy = isWebhookDown(reason)
    ? "Bring the webhook's pods back"
    : 'Restore what it asks for, such as the IngressClass';
  return {
    kind: 'webhook-refused',
    ...about,
    summary: `Admission webhook ${webhook} refuses ${refusedAct}.`,
    next: `${remedy} or, if its controller is uninstalled, delete its configuration. To find it: ${kubectl`get validatingwebhookconfigurations,mutatingwebhookconfigurations`}`,
  };
}
