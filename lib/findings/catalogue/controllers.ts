// Findings about a controller that is absent or that answers with errors. Each next step addresses the cause.

import { uniq } from 'es-toolkit';
import type { ClusterConfig } from '../../config/model.js';
import { describeInstall } from '../../controllers/discovery/installs.js';
import type { ControllerScope } from '../../controllers/discovery/scope.js';
import { isGroup } from '../../controllers/profiles/lbc/objects.js';
import type { Install } from '../../controllers/profiles/profile.js';
import type { Warning } from '../../controllers/warnings.js';
import { quoteWarning } from '../../controllers/warnings.js';
import { describeCommand, kubectlFor } from '../../kube/kubectl.js';
import type { Ingress, NamedObject, Service } from '../../kube/model.js';
import { idOf, labelOf } from '../../kube/model.js';
import type { Message } from '../../util/message.js';
import { msg, wardenCommand } from '../../util/message.js';
import { count, listSome } from '../../util/text.js';
import { MINUTE } from '../../util/time.js';
import { controllerSubject, objectSubject, stackSubject } from '../subject.js';
import { CONTROLLER_ERRORS, listWebhooksCommand, UNKNOWN_ERROR_ADVICE } from './advice.js';
import type { Description } from './entry.js';
import { entry } from './entry.js';
import { SICK_CONTROLLER } from './leaders.js';

/** A Warning Event, and the object that it is on. */
export interface WarningFacts {
  involvedObject: NamedObject;
  warning: Pick<Warning, 'reason' | 'message'>;
}

const labelsOf = (warnings: WarningFacts[]): string =>
  listSome(uniq(warnings.map(({ involvedObject }) => labelOf(involvedObject))));

export interface FrozenGroupFacts {
  cluster: ClusterConfig;
  /** The group's name, or the namespace/name of an Ingress that is in no group. */
  stack: string;
  members: [NamedObject, ...NamedObject[]];
  /** The members at fault. May be empty. */
  culprits: NamedObject[];
  /** The members that the AWS Load Balancer Controller (LBC) cannot load. LBC emits no Event for them. */
  unloadable: { member: NamedObject; why: string }[];
  /** Newest first. */
  warnings: WarningFacts['warning'][];
  isErrorUnknown: boolean;
  hasAlb: boolean;
  /** A member's deletion is overdue because of the freeze. */
  blocksDeletion: boolean;
}

function nextStepForFrozenGroup({ culprits, isErrorUnknown }: FrozenGroupFacts): string {
  if (culprits.length > 0) return `Correct ${listSome(culprits.map(labelOf))}.`;
  return isErrorUnknown
    ? UNKNOWN_ERROR_ADVICE
    : 'Correct what the message names. If it is a conflict, make the members agree.';
}

export interface WebhookFacts {
  cluster: ClusterConfig;
  scope: ControllerScope;
  webhook: string;
  error: string;
}

export interface BlockedProbeFacts {
  cluster: ClusterConfig;
  unsent: { install: Install; why: Message }[];
  /** Why admission refuses to delete a probe. */
  refusal?: string;
}

export const CONTROLLER_FINDINGS = {
  /** Pages and raises an alarm when the workload was deleted, but not when somebody scaled it to zero. */
  'no-controller': entry<{
    cluster: ClusterConfig;
    scope: ControllerScope;
    install: Install;
    wasDeleted: boolean;
    ingresses: NamedObject[];
  }>({
    check: 'absent-controllers',
    severity: 'critical',
    pages: 'controller',
    quietFor: 5 * MINUTE,
    headline: (object) => `no controller runs for ${object}`,
    describe({ cluster, scope, install, wasDeleted, ingresses }) {
      const { kind, namespace, name } = install.workload;
      const bringBack = wasDeleted
        ? 'install the controller again.'
        : msg`scale the controller up: ${kubectlFor(cluster)`-n ${namespace} scale ${`${kind.toLowerCase()}/${name}`} --replicas=2`}`;
      return {
        subject: controllerSubject(scope),
        summary: `No controller serves ${count(ingresses.length, 'Ingress', 'Ingresses')}: ${describeInstall(install)} ${wasDeleted ? 'was deleted' : 'has no replicas'}.`,
        evidence: [`Ingresses: ${listSome(ingresses.map(idOf))}`],
        next: msg`Move the Ingresses to another class, delete them, or ${bringBack}`,
        ...(wasDeleted ? { alarm: 'SickControllers' } : { canWait: true }),
      };
    },
  }),

  'controller-error': entry<{
    scope: ControllerScope;
    part: keyof typeof CONTROLLER_ERRORS;
    latest: WarningFacts['warning'];
    affected: NamedObject[];
  }>({
    ...SICK_CONTROLLER,
    quietFor: 2 * MINUTE,
    headline: (object) => `${object} fails with errors`,
    describe: ({ scope, part, latest, affected }) => ({
      subject: controllerSubject(scope),
      summary: `${CONTROLLER_ERRORS[part].summary} The objects are not at fault, and a restart would not help.`,
      evidence: [quoteWarning(latest), `held up: ${listSome(affected.map(labelOf))}`],
      next: CONTROLLER_ERRORS[part].next,
    }),
  }),

  /** `warnings` are newest first. If they are only on the controller's pod, the object at fault is not known. */
  'config-blocked': entry<{
    cluster: ClusterConfig;
    scope: ControllerScope;
    warnings: [WarningFacts, ...WarningFacts[]];
  }>({
    ...SICK_CONTROLLER,
    quietFor: 2 * MINUTE,
    headline: (object) => `the proxy of ${object} refuses its config`,
    describe({ cluster, scope, warnings }) {
      const [{ involvedObject: first }] = warnings;
      const culprit = first.kind === 'Pod' ? 'one object' : labelsOf(warnings);
      return {
        subject: controllerSubject(scope),
        summary: `The proxy refuses ${culprit}, and with it every change to any route.`,
        evidence: warnings
          .slice(0, 5)
          .map(({ involvedObject, warning }) => `${labelOf(involvedObject)}: ${quoteWarning(warning)}`),
        next: msg`Correct or delete ${culprit}, and restart nothing: a new proxy could start with no routes. See: ${describeCommand(cluster, first)}`,
      };
    },
  }),

  'group-frozen': entry<FrozenGroupFacts>({
    check: 'health',
    severity: 'warning',
    quietFor: 2 * MINUTE,
    headline: (object) => `no change to ${object} is applied`,
    describe(facts) {
      const { cluster, stack, members, culprits, unloadable, warnings, hasAlb, blocksDeletion } = facts;
      const frozen = isGroup(stack) ? `any member of Ingress group ${stack}` : `Ingress ${stack}`;
      return {
        subject: stackSubject(`ingress:${stack}`),
        summary: `The controller applies no change to ${frozen}. ${hasAlb ? 'Its ALB keeps the rules that it had.' : 'It has no ALB.'}`,
        evidence: [
          ...unloadable.slice(0, 5).map(({ member, why }) => `${labelOf(member)}: ${why}`),
          ...uniq(warnings.map(quoteWarning)).slice(0, 2),
          `held up: ${listSome(members.map(labelOf))}`,
        ],
        next: msg`${nextStepForFrozenGroup(facts)} See: ${describeCommand(cluster, culprits[0] ?? members[0])}`,
        alarm: blocksDeletion ? 'BlockedDeletions' : undefined,
      };
    },
  }),

  'webhook-down': entry<WebhookFacts>({
    ...SICK_CONTROLLER,
    check: 'webhooks',
    quietFor: 2 * MINUTE,
    headline: (object) => `the webhook of ${object} is down`,
    describe: ({ cluster, scope, webhook, error }) => ({
      subject: controllerSubject(scope),
      summary: `The controller's admission webhook ${webhook} does not answer and fails closed, so the API server refuses every Ingress or Service that is sent to it.`,
      evidence: [`a dry run was refused: ${error}`],
      next: msg`Bring the controller's pods back, and check that their certificate matches the webhook's caBundle and that the control plane reaches their port 9443. If the controller is uninstalled, delete its webhook configurations: ${listWebhooksCommand(cluster)}`,
    }),
  }),

  'probes-blocked': entry<BlockedProbeFacts>({
    check: 'probes',
    severity: 'warning',
    quietFor: 10 * MINUTE,
    headline: () => 'probes cannot be sent or removed',
    describe: ({ cluster, unsent, refusal }) => ({
      subject: { type: 'cluster', name: cluster.id },
      summary:
        unsent.length > 0
          ? 'Probes are on, but some controllers cannot be probed. A stall of theirs may go unseen, and gets no remedy.'
          : 'The warden cannot remove its probes.',
      evidence: [
        ...unsent.map(({ install, why }) => msg`${describeInstall(install)}: ${why}`),
        ...(refusal ? [`deleting a probe was refused: ${refusal}`] : []),
      ],
      next: msg`Correct what the evidence names. If that is a policy, exempt the namespace ${cluster.probe.namespace} from it. Then check with: ${wardenCommand`doctor --cluster ${cluster.id}`}`,
    }),
  }),

  /** Without `addresses`, the other Ingresses of the class have different addresses, so no entry could repair it. */
  'address-missing': entry<{
    cluster: ClusterConfig;
    ingress: Ingress;
    className: string;
    others: number;
    addresses?: string[];
    service?: Service;
  }>({
    check: 'unrecognised-controllers',
    severity: 'warning',
    quietFor: 2 * MINUTE,
    headline: (object) => `${object} has no address`,
    describe({ cluster, ingress, className, others, addresses, service }) {
      const source = service ? { publishService: idOf(service) } : { addresses };
      const check = msg`Check that the controller accepts the Ingress: ${describeCommand(cluster, ingress)}`;
      return {
        subject: objectSubject(ingress),
        summary: `The Ingress has no address, unlike ${count(others, 'other')} of class ${className}. The warden does not recognise that class's controller.`,
        evidence: addresses ? [`the others have ${listSome(addresses)}`] : [],
        next: addresses
          ? msg`To let the warden write the address, add ${JSON.stringify({ [className]: source })} under status.classes. ${check}`
          : check,
      };
    },
  }),
};

/** Downgrades the finding about a controller or an entry point to `info`, for a cluster that has lost its nodes and may be in teardown. */
export const duringTeardown = <F extends Description>(finding: F): F => ({
  ...finding,
  expected: true,
  evidence: [...finding.evidence, 'the cluster has no schedulable node left'],
  next: 'No action is needed if the cluster is being deleted. Otherwise give it nodes; this pages in an hour.',
});
