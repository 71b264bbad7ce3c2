// Findings about one Ingress or Service whose status the warden does not repair.

import { compact, uniq } from 'es-toolkit';
import { KUBERNETES_GROUP } from '../../access/rbac.js';
import type { LoadBalancer } from '../../aws/model.js';
import type { ClusterConfig } from '../../config/model.js';
import type { Controller } from '../../controllers/discovery/controller-map.js';
import { forceReconcileCommand, lacksTargetType } from '../../controllers/profiles/lbc/objects.js';
import type { Warning } from '../../controllers/warnings.js';
import { quoteWarning } from '../../controllers/warnings.js';
import { describeCommand, kubectlFor } from '../../kube/kubectl.js';
import type { Address, Ingress, Service, StatusObject } from '../../kube/model.js';
import { CLASS_ANNOTATION, namesIn } from '../../kube/model.js';
import type { Message } from '../../util/message.js';
import { msg } from '../../util/message.js';
import { iso, MINUTE } from '../../util/time.js';
import { objectSubject } from '../subject.js';
import { adviceOnWarning, UNKNOWN_ERROR_ADVICE } from './advice.js';
import { entry } from './entry.js';

export const describeAddresses = (addresses: Address[]): string => namesIn(addresses).join(', ') || 'no address';

const statusOf = ({ statusAddresses }: StatusObject): string => `its status has ${describeAddresses(statusAddresses)}`;

export interface IngressFacts {
  cluster: ClusterConfig;
  ingress: Ingress;
}

export interface DriftFacts {
  object: StatusObject;
  /** The addresses that the status should have. Not set if no address source was found. */
  addresses?: Address[];
  /** Set when a pause holds the repair back. */
  whyPaused?: Message;
  inScan?: boolean;
}

function nextStepForDrift({ addresses, whyPaused, inScan }: DriftFacts): Message {
  if (!addresses) return 'Check that a controller serves its class.';
  if (inScan) return 'Deploy the warden to repair this status.';
  return whyPaused
    ? msg`Nothing is written, since ${whyPaused}`
    : 'Set status.mode to enforce, and the warden writes it.';
}

export interface PendingServiceFacts {
  cluster: ClusterConfig;
  service: Service;
  controller?: Controller;
  nlb?: LoadBalancer;
  warning?: Warning;
}

function nextStepForService({ cluster, service, controller, nlb, warning }: PendingServiceFacts): string {
  if (warning) return 'Correct what the Warning names.';
  if (!controller) return 'Check that a controller serves its loadBalancerClass in its namespace.';
  if (lacksTargetType(service))
    return 'Add the annotation for its NLB target type. Without it, no controller serves the Service.';
  if (nlb && controller.profile?.writesServiceStatusOnce && !cluster.status.services)
    return 'Set status.services, and the warden writes that name.';
  return `Check that the ${controller.profile?.title} works.`;
}

const WARNING = { check: 'addresses', severity: 'warning' } as const;

export const ADDRESS_FINDINGS = {
  'status-drift': entry<DriftFacts>({
    ...WARNING,
    headline: (object) => `${object} lacks its address`,
    describe: (facts) => ({
      subject: objectSubject(facts.object),
      summary: facts.addresses
        ? `The address should be ${describeAddresses(facts.addresses)}.`
        : 'The Ingress has no address, and no source for one was found.',
      evidence: facts.addresses ? [statusOf(facts.object)] : [],
      next: nextStepForDrift(facts),
    }),
  }),

  'status-refused': entry<{ object: StatusObject; refusal: string }>({
    ...WARNING,
    headline: (object) => `the status of ${object} cannot be written`,
    describe: ({ object, refusal }) => ({
      subject: objectSubject(object),
      summary: 'The API server refused the repaired status.',
      evidence: [refusal],
      next: `Change the policy or webhook named in the error, so that the group ${KUBERNETES_GROUP} may write statuses.`,
    }),
  }),

  'not-served': entry<IngressFacts & { why: string }>({
    ...WARNING,
    quietFor: 5 * MINUTE,
    headline: (object) => `no controller serves ${object}`,
    describe: ({ ingress, why }) => ({
      subject: objectSubject(ingress),
      summary: 'No single controller serves the Ingress, so the warden gives it no address.',
      evidence: [statusOf(ingress), why],
      next: 'Give the Ingress a class and a namespace that one controller serves, or widen what the controller watches.',
    }),
  }),

  'class-conflict': entry<IngressFacts>({
    ...WARNING,
    headline: (object) => `${object} names two classes`,
    describe: ({ cluster, ingress }) => ({
      subject: objectSubject(ingress),
      summary: "The Ingress's class field and class annotation disagree, so its status is left alone.",
      evidence: [
        `spec.ingressClassName is ${ingress.className}`,
        `${CLASS_ANNOTATION} is ${ingress.annotations[CLASS_ANNOTATION]}`,
      ],
      next: msg`If the field is right, run: ${kubectlFor(cluster)`-n ${ingress.namespace} annotate ingress ${ingress.name} ${`${CLASS_ANNOTATION}-`}`}`,
    }),
  }),

  'ingress-rejected': entry<IngressFacts & { warning: Warning }>({
    ...WARNING,
    headline: (object) => `the controller rejected ${object}`,
    describe: ({ cluster, ingress, warning }) => ({
      subject: objectSubject(ingress),
      summary: 'The controller rejected the Ingress, so its status is left alone.',
      evidence: [quoteWarning(warning)],
      next: msg`Correct the Ingress. See: ${describeCommand(cluster, ingress)}`,
    }),
  }),

  'address-contested': entry<IngressFacts & { services: string[] }>({
    ...WARNING,
    headline: (object) => `${object} has another Service's address`,
    describe: ({ ingress, services }) => ({
      subject: objectSubject(ingress),
      summary: 'The Ingress has the address of another Service. Replacing it would move live traffic.',
      evidence: [
        statusOf(ingress),
        `published by Service ${uniq(services).join(', ')}`,
        `last written by ${ingress.statusWriter?.manager ?? 'an unknown writer'}`,
      ],
      next: "Check the class's publishService, and that no other controller serves this class. If the config is right, set status.takeOver.",
    }),
  }),

  'status-fight': entry<IngressFacts & { until: number }>({
    ...WARNING,
    headline: (object) => `something undoes the repairs of ${object}`,
    describe: ({ ingress, until }) => ({
      subject: objectSubject(ingress),
      summary: `Another writer keeps undoing the repair, so the warden leaves the status alone until ${iso(until)}.`,
      evidence: [
        statusOf(ingress),
        `the other writer's field manager: ${ingress.statusWriter?.manager ?? 'none on record (clearing a status leaves none)'}`,
      ],
      next: "Give each controller its own class and controller value, or correct the class's source in the parameter.",
    }),
  }),

  'dead-address': entry<IngressFacts & { deadNames: string[]; why: string }>({
    ...WARNING,
    quietFor: 2 * MINUTE,
    headline: (object) => `${object} has the address of a deleted load balancer`,
    describe: ({ cluster, ingress, deadNames, why }) => ({
      subject: objectSubject(ingress),
      summary: `The address ${deadNames.join(', ')} is dead: that load balancer no longer exists, and the controller has not noticed.`,
      evidence: [why],
      next: msg`Make the controller reconcile, and it builds a new load balancer under a new name: ${forceReconcileCommand(kubectlFor(cluster), ingress)}`,
    }),
  }),

  /** `unknownWarning` is a Warning on the Ingress that the warden does not recognise. */
  'not-routed': entry<IngressFacts & { why: string; unknownWarning?: Warning }>({
    ...WARNING,
    // Long enough for a stalled leader, the likelier root cause, to be reported and restarted first.
    quietFor: 10 * MINUTE,
    headline: (object) => `${object} is not routed`,
    describe: ({ cluster, ingress, why, unknownWarning }) => ({
      subject: objectSubject(ingress),
      summary: 'Nothing shows that the Ingress is routed, so there is no address to publish.',
      evidence: compact([statusOf(ingress), why, unknownWarning && quoteWarning(unknownWarning)]),
      next: unknownWarning
        ? UNKNOWN_ERROR_ADVICE
        : msg`Only the controller can route it. See: ${describeCommand(cluster, ingress)}`,
    }),
  }),

  'service-pending': entry<PendingServiceFacts>({
    ...WARNING,
    headline: (object) => `${object} has no address`,
    describe(facts) {
      const { cluster, service, nlb, warning } = facts;
      return {
        subject: objectSubject(service),
        summary: nlb
          ? `The Service has no address, although its NLB exists: ${nlb.dnsName}.`
          : 'The Service has no address, and no NLB was found for it.',
        evidence: compact([warning && quoteWarning(warning), nlb && `${nlb.id} has its tags`]),
        next:
          adviceOnWarning(warning, service) ??
          msg`${nextStepForService(facts)} See: ${describeCommand(cluster, service)}`,
      };
    },
  }),
};
