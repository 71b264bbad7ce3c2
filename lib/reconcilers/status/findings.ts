import type { ClassConfig } from '../../config/model.js';
import type { ControllerScope } from '../../controllers/scope.js';
import type { Finding } from '../../findings/model.js';
import { objectSubject } from '../../findings/model.js';
import type { Address, Ingress, Service } from '../../kube/model.js';
import { CLASS_ANNOTATION, namesIn, splitId } from '../../kube/model.js';
import { unique } from '../../util/collections.js';
import { shell } from '../../util/text.js';
import { iso } from '../../util/time.js';
import type { DriftVerdict } from './drift.js';

export const describeAddresses = (addresses: Address[]): string => namesIn(addresses).join(', ') || 'no address';

const describeCommand = ({ namespace, name }: Ingress): string =>
  shell`kubectl -n ${namespace} describe ingress ${name}`;

const about = (ingress: Ingress): Pick<Finding, 'subject' | 'evidence'> => ({
  subject: objectSubject(ingress),
  evidence: [`its status has ${describeAddresses(ingress.statusAddresses)}`],
});

export const describeUnrepaired = ({ ingress, addresses }: { ingress: Ingress; addresses: Address[] }): Finding => ({
  kind: 'status-drift',
  ...about(ingress),
  summary: `Its address should be ${describeAddresses(addresses)}.`,
  next: 'Set status.mode to enforce, and the warden writes it.',
});

export const describeRefused = (ingress: Ingress, reason: string): Finding => ({
  kind: 'status-refused',
  subject: objectSubject(ingress),
  summary: 'The API server refused the repaired status.',
  evidence: [reason],
  next: 'Let the group ingress-warden write ingresses/status in the policy or webhook that is named.',
});

export const describeConflict = (ingress: Ingress): Finding => ({
  kind: 'class-conflict',
  subject: objectSubject(ingress),
  summary: 'Its class field and class annotation disagree, so its status is left alone.',
  evidence: [
    `spec.ingressClassName is ${ingress.className}`,
    `${CLASS_ANNOTATION} is ${ingress.annotations[CLASS_ANNOTATION]}`,
  ],
  next: `If the field is right, run: ${shell`kubectl -n ${ingress.namespace} annotate ingress ${ingress.name} ${`${CLASS_ANNOTATION}-`}`}`,
});

export function describeNoSource(
  scope: ControllerScope,
  { publishService = '' }: ClassConfig,
  service: Service | undefined,
): Finding {
  const { namespace, name } = splitId(publishService);
  return {
    kind: 'source-unavailable',
    subject: { type: 'controller', name: scope },
    summary: 'The class has no address to publish, so no Ingress of it is changed.',
    evidence: [
      service
        ? `Service ${publishService} is of type ${service.type} and has no external address`
        : `Service ${publishService} does not exist`,
    ],
    next: `Correct publishService or set addresses in the parameter, or see: ${shell`kubectl -n ${namespace} describe service ${name}`}`,
  };
}

/** The finding for an Ingress that is left as it is. A missing source is reported once, for its class. */
export function describeHeld(ingress: Ingress, verdict: DriftVerdict): Finding | undefined {
  const { subject, evidence } = about(ingress);
  switch (verdict.type) {
    case 'rejected':
      return {
        kind: 'ingress-rejected',
        subject,
        summary: 'Its controller rejected it, so its status is left alone.',
        evidence: [verdict.message],
        next: `Correct the Ingress. See: ${describeCommand(ingress)}`,
      };
    case 'contested':
      return {
        kind: 'address-contested',
        subject,
        summary: 'It has the address of another Service. Replacing that would move live traffic.',
        evidence: [
          ...evidence,
          `published by Service ${unique(verdict.services).join(', ')}`,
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
      return {
        kind: 'not-routed',
        subject,
        summary: 'No load balancer routes it, so there is no address to publish.',
        evidence: [...evidence, verdict.reason],
        next: `Only the controller can create rules. See: ${describeCommand(ingress)}`,
      };
    default:
      return undefined;
  }
}
