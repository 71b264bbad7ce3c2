// Findings about where an ingress class gets its addresses.

import type { ClusterConfig } from '../../config/model.js';
import { describeInstall, describePublishing } from '../../controllers/discovery/installs.js';
import type { ControllerScope } from '../../controllers/discovery/scope.js';
import type { Install } from '../../controllers/profiles/profile.js';
import { describeCommand } from '../../kube/kubectl.js';
import type { NamedObject, Service } from '../../kube/model.js';
import { idOf, splitId } from '../../kube/model.js';
import { msg } from '../../util/message.js';
import { count, listSome } from '../../util/text.js';
import { MINUTE } from '../../util/time.js';
import { controllerSubject } from '../subject.js';
import { correctParameter } from './advice.js';
import { entry } from './entry.js';

const publishingOf = (install: Install): string =>
  `${describeInstall(install)} ${describePublishing(install.publishes)}`;

function whyNoAddress(service: Service | undefined): string {
  if (!service) return 'does not exist';
  return service.terminatingSince ? 'is terminating' : `is of type ${service.type} and has no external address`;
}

/** The controller's own writes contradict what its flags say it publishes. */
export interface ContradictedSourceFacts {
  scope: ControllerScope;
  contradicted: Install;
}

/** The controllers in a cluster whose address source cannot be derived from their workloads. */
export interface UnclearSourceFacts {
  cluster: ClusterConfig;
  vpcId: string;

  /** The installs that build their load balancers in another VPC. */
  elsewhere: Install[];
  unknown: Install[];
}

// Five minutes outlasts the cache of installs, so changing a controller together with its entry in the parameter
// notifies nobody.
const WARNING = { check: 'addresses', severity: 'warning', quietFor: 5 * MINUTE } as const;

export const ADDRESS_SOURCE_FINDINGS = {
  'parameter-mismatch': entry<{ cluster: ClusterConfig; scope: ControllerScope; differences: string[] }>({
    ...WARNING,
    headline: (object) => `the parameter disagrees with the controller of ${object}`,
    describe: ({ cluster, scope, differences }) => ({
      subject: controllerSubject(scope),
      summary:
        "The class's entry in the parameter does not match the cluster. While its address source differs from the controller's, the warden replaces no address, and fills in none that the controller's own writes do not confirm.",
      evidence: differences,
      next: correctParameter(cluster),
    }),
  }),

  'source-unavailable': entry<
    { scope: ControllerScope } & (
      | { cluster: ClusterConfig; serviceId: string; service?: Service }
      | { goneName: string }
    )
  >({
    ...WARNING,
    quietFor: 2 * MINUTE,
    headline: (object) => `${object} has no address to publish`,
    describe: (facts) => ({
      subject: controllerSubject(facts.scope),
      summary: 'The class has no address to publish, so none of its Ingresses is changed.',
      ...('goneName' in facts
        ? {
            evidence: [`the load balancer at ${facts.goneName} no longer exists`],
            next: 'Give the class a new load balancer.',
          }
        : {
            evidence: [`Service ${facts.serviceId} ${whyNoAddress(facts.service)}`],
            next: msg`Correct publishService or set addresses in the parameter, or see: ${describeCommand(facts.cluster, { kind: 'Service', ...splitId(facts.serviceId) })}`,
          }),
    }),
  }),

  'source-unknown': entry<ContradictedSourceFacts | UnclearSourceFacts>({
    ...WARNING,
    headline: (object) => `the address source for ${object} is unclear`,
    describe: (facts) =>
      'contradicted' in facts
        ? {
            subject: controllerSubject(facts.scope),
            summary:
              "The addresses on the class's Ingresses are not the one that its controller's flags name, so the warden writes none.",
            evidence: [`by its flags, ${publishingOf(facts.contradicted)}`],
            next: 'If those flags are right, give the class an entry under status.classes.',
          }
        : {
            subject: { type: 'cluster', name: facts.cluster.id },
            summary: 'The warden cannot tell what some controllers publish, so it replaces none of their addresses.',
            evidence: [
              ...facts.elsewhere.map(
                (install) => `${describeInstall(install)} builds its load balancers outside ${facts.vpcId}`,
              ),
              ...facts.unknown.map(publishingOf),
            ],
            next: 'Correct what the evidence names. An entry under status.classes still lets the warden fill an empty status.',
          },
  }),

  'shared-class': entry<{ scope: ControllerScope; installs: Install[]; ingresses: NamedObject[] }>({
    ...WARNING,
    headline: (object) => `several controllers publish on ${object}`,
    describe: ({ scope, installs, ingresses }) => ({
      subject: controllerSubject(scope),
      summary: `Several controllers publish their own address on ${count(ingresses.length, 'Ingress', 'Ingresses')} of this class, so DNS follows whichever wrote last. The warden writes none.`,
      evidence: [...installs.map(publishingOf), `Ingresses: ${listSome(ingresses.map(idOf))}`],
      next: 'Let only one of the controllers publish, or give each a class of its own.',
    }),
  }),
};
