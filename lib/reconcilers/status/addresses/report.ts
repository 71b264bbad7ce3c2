import { compact, uniq } from 'es-toolkit';
import type { ClusterConfig } from '../../../config/model.js';
import { adviceOnWarning, UNKNOWN_ERROR_ADVICE } from '../../../controllers/faults.js';
import { forceReconcileCommand, groupOf, lacksTargetType } from '../../../controllers/profiles/lbc/objects.js';
import { causeOf, quoteWarning } from '../../../controllers/warnings.js';
import type { Finding } from '../../../findings/model.js';
import { objectSubject } from '../../../findings/model.js';
import type { Kubectl } from '../../../kube/kubectl.js';
import { describeCommand, kubectlFor } from '../../../kube/kubectl.js';
import type { Address, Ingress, Service } from '../../../kube/model.js';
import { CLASS_ANNOTATION, namesIn } from '../../../kube/model.js';
import { iso } from '../../../util/time.js';
import { isExcused, waitCountsFrom } from '../outage.js';
import type { Outcome, Repair, StatusInput, StatusPlan, Verdict } from './model.js';
import { describeSources } from './sources/report.js';

const describeAddresses = (addresses: Address[]): string => namesIn(addresses).join(', ') || 'no address';

export const describeRepair = ({ object, addresses }: Repair): string =>
  `${describeAddresses(object.statusAddresses)} → ${describeAddresses(addresses)}`;

const about = (object: Ingress | Service): Pick<Finding, 'subject' | 'evidence'> => ({
  subject: objectSubject(object),
  evidence: [`its status has ${describeAddresses(object.statusAddresses)}`],
});

/** `whyPaused` is set when a pause holds the repair back. */
export const describeUnrepaired = ({ object, addresses }: Repair, whyPaused?: string): Finding => ({
  kind: 'status-drift',
  ...about(object),
  summary: `Its address should be ${describeAddresses(addresses)}.`,
  next: whyPaused ? `Nothing is written, since ${whyPaused}` : 'Set status.mode to enforce, and the warden writes it.',
});

const describeUnserved = (ingress: Ingress, why: string): Finding => ({
  kind: 'not-served',
  subject: objectSubject(ingress),
  summary: 'No single controller serves it, so the warden gives it no address.',
  evidence: [...about(ingress).evidence, why],
  next: 'Give the Ingress a class and a namespace that one controller serves, or widen what the controller watches.',
});

export const describeRefused = (object: Ingress | Service, reason: string): Finding => ({
  kind: 'status-refused',
  subject: objectSubject(object),
  summary: 'The API server refused the repaired status.',
  evidence: [reason],
  next: 'Change the policy or webhook that is named, so that the group ingress-warden may write statuses.',
});

const describeConflict = (ingress: Ingress, kubectl: Kubectl): Finding => ({
  kind: 'class-conflict',
  subject: objectSubject(ingress),
  summary: 'Its class field and class annotation disagree, so its status is left alone.',
  evidence: [
    `spec.ingressClassName is ${ingress.className}`,
    `${CLASS_ANNOTATION} is ${ingress.annotations[CLASS_ANNOTATION]}`,
  ],
  next: `If the field is right, run: ${kubectl`-n ${ingress.namespace} annotate ingress ${ingress.name} ${`${CLASS_ANNOTATION}-`}`}`,
});

/** The finding for an Ingress that is left as it is. A missing source is reported once, for its class. */
function describeHeld(ingress: Ingress, verdict: Verdict, kubectl: Kubectl): Finding | undefined {
  const { subject, evidence } = about(ingress);
  switch (verdict.type) {
    case 'class-conflict':
      return describeConflict(ingress, kubectl);
    case 'unserved':
      return describeUnserved(ingress, verdict.why);
    case 'rejected':
      return {
        kind: 'ingress-rejected',
        subject,
        summary: 'Its controller rejected it, so its status is left alone.',
        evidence: [quoteWarning(verdict.warning)],
        next: `Correct the Ingress. See: ${describeCommand(kubectl, ingress)}`,
      };
    case 'contested':
      return {
        kind: 'address-contested',
        subject,
        summary: 'It has the address of another Service. Replacing that would move live traffic.',
        evidence: [
          ...evidence,
          `published by Service ${uniq(verdict.services).join(', ')}`,
          `last written by ${ingress.statusWriter?.manager ?? 'an unknown writer'}`,
        ],
        next: "Check the class's publishService, and that no other controller serves this class. If the config is right, set status.takeOver.",
      };
    case 'fight':
      return {
        kind: 'status-fight',
        subject,
        summary: `Another writer keeps undoing the repair, so the warden leaves it alone until ${iso(verdict.until)}.`,
        evidence: [
          ...evidence,
          `the other writer's field manager: ${ingress.statusWriter?.manager ?? 'none on record (clearing a status leaves none)'}`,
        ],
        next: "Give each controller its own class and controller value, or correct the class's source in the parameter.",
      };
    case 'not-routed':
      if (verdict.dead?.length)
        return {
          kind: 'dead-address',
          subject,
          summary: `Its address ${verdict.dead.join(', ')} is dead: that load balancer no longer exists, and the controller has not noticed.`,
          evidence: [verdict.reason],
          next: `Make the controller look again, and it builds a new one under a new name: ${forceReconcileCommand(kubectl, ingress)}`,
        };
      return {
        kind: 'not-routed',
        subject,
        summary: 'Nothing shows that it is routed, so there is no address to publish.',
        evidence: [...evidence, verdict.reason],
        next: `Only the controller can route it. See: ${describeCommand(kubectl, ingress)}`,
      };
    default:
      return undefined;
  }
}

/** Whether the controller has had `repairAfter` to build a load balancer. A repair can be due sooner; this finding cannot. */
function isPastRepairAfter({ driftingSince }: Outcome, { config, outage, now }: StatusInput): boolean {
  const dueAt = (driftingSince ?? now) + config.status.repairAfter;
  return dueAt <= now && !isExcused(outage, dueAt, now);
}

/** Whether nothing is done or said about an Ingress yet, because its controller still has time. */
export function isWaiting(outcome: Outcome, input: StatusInput): boolean {
  const { object, verdict, warning } = outcome;
  const lacksRule = verdict.type === 'not-routed' && !verdict.dead?.length;
  return (
    object.kind === 'Ingress' &&
    (verdict.type === 'waiting' || (lacksRule && !warning && !isPastRepairAfter(outcome, input)))
  );
}

function describeIngress(ingress: Ingress, outcome: Outcome, input: StatusInput): Finding | undefined {
  const { verdict, warning } = outcome;
  // The health check reports what stops a whole group, or the controller.
  if (verdict.type === 'rejected' && verdict.freezesGroup) return undefined;
  if (verdict.type === 'not-routed' && !verdict.dead?.length && warning) {
    const isOwnMatter = !groupOf(ingress) && causeOf(warning, ingress).culprit === 'unknown';
    const finding = isOwnMatter ? describeHeld(ingress, verdict, kubectlFor(input.config)) : undefined;
    return (
      finding && { ...finding, evidence: [...finding.evidence, quoteWarning(warning)], next: UNKNOWN_ERROR_ADVICE }
    );
  }
  return isWaiting(outcome, input) ? undefined : describeHeld(ingress, verdict, kubectlFor(input.config));
}

function stepForPending(service: Service, { served, warning }: Outcome, { status }: ClusterConfig): string {
  const { controller, loadBalancer } = served ?? {};
  if (warning) return 'Correct what the Warning names.';
  if (!controller) return 'Check that a controller serves its loadBalancerClass in its namespace.';
  if (lacksTargetType(service))
    return 'Give it the annotation for its NLB target type: without one, no controller takes it.';
  if (loadBalancer && controller.profile?.writesServiceStatusOnce && !status.services)
    return 'Set status.services, and the warden writes that name.';
  return `Check that the ${controller.profile?.title} works.`;
}

function describeService(service: Service, outcome: Outcome, input: StatusInput): Finding | undefined {
  const { verdict, warning, served, driftingSince = 0 } = outcome;
  const { config, outage, looksOnce, now } = input;
  if (!['rejected', 'not-routed', 'no-source', 'fight'].includes(verdict.type)) return undefined;
  const nlb = served?.loadBalancer;
  const { stallAfter } = config.status;
  const since = waitCountsFrom(outage, Math.max(service.changedAt, looksOnce ? 0 : driftingSince), stallAfter);
  if (!warning && !(nlb && isPastRepairAfter(outcome, input)) && now - since < stallAfter) return undefined;
  return {
    kind: 'service-pending',
    subject: objectSubject(service),
    summary: nlb
      ? `It has no address, although its NLB exists: ${nlb.dnsName}.`
      : 'It has no address, and no NLB was found for it.',
    evidence: compact([warning && quoteWarning(warning), nlb && `${nlb.id} has its tags`]),
    next:
      adviceOnWarning(warning, service) ??
      `${stepForPending(service, outcome, config)} See: ${describeCommand(kubectlFor(config), service)}`,
  };
}

/** The findings about a scope's sources, and about the objects that its plan leaves as they are. */
export const describePlan = ({ outcomes }: StatusPlan, input: StatusInput): Finding[] =>
  compact([
    ...outcomes
      .filter(({ verdict }) => verdict.type !== 'right' && verdict.type !== 'repair')
      .map((outcome) => {
        const { object } = outcome;
        return object.kind === 'Ingress'
          ? describeIngress(object, outcome, input)
          : describeService(object, outcome, input);
      }),
    ...describeSources(outcomes, input),
  ]);
