// Findings about deletions that are allowed, but that AWS or the cluster blocks.

import { KUBERNETES_GROUP } from '../../access/rbac.js';
import type { ClusterConfig } from '../../config/model.js';
import { OWN_CLUSTER_TAG_ADVICE } from '../../controllers/profiles/lbc/objects.js';
import { isPolicyDenial, isWebhookDown } from '../../kube/errors.js';
import { kubectlFor } from '../../kube/kubectl.js';
import type { Owner, TargetGroupBinding } from '../../kube/model.js';
import { command, msg } from '../../util/message.js';
import { formatDuration, iso, MINUTE } from '../../util/time.js';
import type { Subject } from '../subject.js';
import { objectSubject, stackSubject } from '../subject.js';
import { listWebhooksCommand } from './advice.js';
import type { Description } from './entry.js';
import { entry } from './entry.js';
import { BLOCKED_DELETION } from './stacks.js';

const STEPS_BY_CAUSE = {
  'other-cluster-tag': msg`If that stack is this cluster's, correct clusterTag. If it is a living cluster's, give that cluster a parameter with its clusterTag. If its cluster is gone, run this in the cluster's account and region to print the command that sweeps it: ${command`ingress-warden scan`}`,
  'foreign-load-balancer':
    "That load balancer is outside this stack, perhaps in another VPC, and may be serving. If it is this object's, delete it by hand. If it is not, remove the finalizer by hand.",
  other:
    "Remove or correct what the evidence names, and the next run continues. If AWS denied the call, add the cluster's name to the clusterTags prop of the warden's construct and deploy, or do that step by hand.",
};

export type BlockerCause = keyof typeof STEPS_BY_CAUSE;

export interface BlockerFacts {
  subject: Subject;
  reasons: string[];
}

/** A permanent blocker, or a transient one that has lasted longer than `limit`. */
type LastingBlocker = BlockerFacts & ({ cause: BlockerCause } | { waitingFor: string; limit: number });

/** Kubernetes refuses every change to an object whose namespace was removed by force. */
export interface NamespaceGone {
  cluster: ClusterConfig;
  object: Owner | TargetGroupBinding;
  namespaceError: string;
}

export interface RefusalFacts {
  cluster: ClusterConfig;
  object: Owner | TargetGroupBinding;
  write: 'remove-finalizer' | 'delete';
  refusal: string;
  webhook?: string;
}

function describeRefusal({ cluster, write, refusal, webhook }: RefusalFacts): Pick<Description, 'summary' | 'next'> {
  const refuses = `refuses ${write === 'delete' ? 'its deletion' : 'the removal of the finalizer'}.`;
  if (webhook) {
    const remedy = isWebhookDown(refusal)
      ? "Bring the webhook's pods back"
      : 'Restore what it asks for, such as the IngressClass';
    return {
      summary: `Admission webhook ${webhook} ${refuses}`,
      next: msg`${remedy} or, if its controller is uninstalled, delete its configuration. To find it, run: ${listWebhooksCommand(cluster)}`,
    };
  }
  if (isPolicyDenial(refusal))
    return {
      summary: `An admission policy ${refuses}`,
      next: msg`Exempt the group ${KUBERNETES_GROUP} from the policy named in the error. To find it, run: ${kubectlFor(cluster)`get validatingadmissionpolicies`}`,
    };
  return { summary: `The API server ${refuses}`, next: 'Correct what the message names, and the next run continues.' };
}

const MAX_REASONS = 20;

export const DELETION_FINDINGS = {
  'deletion-waiting': entry<BlockerFacts & { waitingFor: string }>({
    check: 'cleanup',
    severity: 'info',
    headline: (object) => `the deletion of ${object} is under way`,
    describe: ({ subject, reasons, waitingFor }) => ({
      subject,
      summary: `Waiting for ${waitingFor}.`,
      evidence: reasons.slice(0, MAX_REASONS),
      next: 'No action is needed; the next run continues.',
    }),
  }),

  'deletion-blocked': entry<LastingBlocker | NamespaceGone>({
    ...BLOCKED_DELETION,
    headline: (object) => `the deletion of ${object} is blocked`,
    describe(facts) {
      if ('namespaceError' in facts)
        return {
          subject: objectSubject(facts.object),
          summary: "The object's namespace was removed by force, so the API server refuses every change to the object.",
          evidence: [facts.namespaceError],
          next: msg`Create the namespace again, and the next run continues: ${kubectlFor(facts.cluster)`create namespace ${facts.object.namespace}`}`,
        };
      return {
        subject: facts.subject,
        summary:
          'cause' in facts
            ? 'The deletion cannot continue without help.'
            : `The deletion has been waiting for ${facts.waitingFor} for over ${formatDuration(facts.limit)}.`,
        evidence: facts.reasons.slice(0, MAX_REASONS),
        next: STEPS_BY_CAUSE['cause' in facts ? facts.cause : 'other'],
      };
    },
  }),

  'webhook-refused': entry<RefusalFacts>({
    ...BLOCKED_DELETION,
    headline: (object) => `admission blocks the deletion of ${object}`,
    describe: (facts) => ({
      subject: objectSubject(facts.object),
      evidence: [facts.refusal],
      ...describeRefusal(facts),
    }),
  }),

  'foreign-finalizer': entry<{ cluster: ClusterConfig; object: Owner }>({
    ...BLOCKED_DELETION,
    headline: (object) => `${object} waits for another finalizer`,
    describe: ({ cluster, object }) => ({
      subject: objectSubject(object),
      summary: 'The deletion waits for a finalizer that the warden never removes.',
      evidence: [
        `terminating since ${iso(object.terminatingSince ?? 0)}`,
        ...object.finalizers.map((finalizer) => `finalizer ${finalizer}`),
      ],
      next: msg`Fix the controller that owns the finalizer or, if it is gone for good, remove the finalizer: ${kubectlFor(cluster)`-n ${object.namespace} edit ${object.kind.toLowerCase()} ${object.name}`}`,
    }),
  }),

  'shared-cluster-tag': entry<{ clusterTag: string; vpcId: string; others: string[] }>({
    check: 'cleanup',
    severity: 'warning',
    headline: (object) => `another cluster has the tag ${object} too`,
    describe: ({ clusterTag, vpcId, others }) => ({
      subject: { type: 'cluster-tag', name: clusterTag },
      summary: 'Another cluster in the VPC uses the same cluster tag, so cleanup only observes.',
      evidence: others.map((name) => `cluster ${name} is in ${vpcId} too`),
      next: OWN_CLUSTER_TAG_ADVICE,
    }),
  }),

  'dns-dangling': entry<{ stack: string; pointers: { pointer: string; target: string }[] }>({
    check: 'dangling-pointers',
    severity: 'warning',
    // Long enough for external-dns to remove its own records.
    quietFor: 10 * MINUTE,
    headline: (object) => `DNS still points at the deleted ${object}`,
    describe: ({ stack, pointers }) => ({
      subject: stackSubject(stack),
      summary: 'The load balancer is deleted, but DNS records or CloudFront origins still point at it.',
      evidence: pointers
        .map(({ pointer, target }) => `${pointer} points at ${target}`)
        .sort()
        .slice(0, MAX_REASONS),
      next: 'Delete them, or point them elsewhere. external-dns deletes its own only while it runs with --policy=sync.',
    }),
  }),
};
