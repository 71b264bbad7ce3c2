import { uniq } from 'es-toolkit';
import type { ClusterConfig } from '../../../../config/model.js';
import { disagreementsOf } from '../../../../controllers/discovery/classes.js';
import { describeInstall, describePublishing } from '../../../../controllers/discovery/installs.js';
import type { ControllerScope } from '../../../../controllers/discovery/scope.js';
import type { Install } from '../../../../controllers/profiles/profile.js';
import type { Finding } from '../../../../findings/model.js';
import type { Kubectl } from '../../../../kube/kubectl.js';
import { describeCommand, kubectlFor } from '../../../../kube/kubectl.js';
import type { Service } from '../../../../kube/model.js';
import { idOf, labelOf, splitId } from '../../../../kube/model.js';
import { count, listSome, shell } from '../../../../util/text.js';
import type { Outcome, StatusInput } from '../model.js';
import { sourceOfEntry } from './class.js';

// Findings about where a class gets its addresses.

const describeMismatch = (name: string, disagreements: string[], { id }: ClusterConfig): Finding => ({
  kind: 'parameter-mismatch',
  subject: { type: 'controller', name },
  summary:
    "The class's entry in the parameter disagrees with its controller. While the source differs, no address is replaced.",
  evidence: disagreements,
  next: `Correct or remove the entry. This prints what the workloads show: ${shell`ingress-warden cluster add ${id}`}`,
});

function whyNoAddress(service: Service | undefined): string {
  if (!service) return 'does not exist';
  return service.terminatingSince ? 'is terminating' : `is of type ${service.type} and has no external address`;
}

function describeNoSource(scope: ControllerScope, id: string, service: Service | undefined, kubectl: Kubectl): Finding {
  return {
    kind: 'source-unavailable',
    subject: { type: 'controller', name: scope },
    summary: 'The class has no address to publish, so no Ingress of it is changed.',
    evidence: [`Service ${id} ${whyNoAddress(service)}`],
    next: `Correct publishService or set addresses in the parameter, or see: ${describeCommand(kubectl, { kind: 'Service', ...splitId(id) })}`,
  };
}

function describeSharedClass(scope: ControllerScope, outcomes: Outcome[]): Finding | undefined {
  const shared = outcomes.flatMap(({ object, verdict }) => (verdict.type === 'shared' ? [{ object, ...verdict }] : []));
  if (shared.length === 0) return undefined;
  return {
    kind: 'shared-class',
    subject: { type: 'controller', name: scope },
    summary: `Several controllers publish their own address on ${count(shared.length, 'Ingress', 'Ingresses')} of this class, so DNS follows whichever wrote last. The warden writes none.`,
    evidence: [
      ...uniq(shared.flatMap(({ rivals }) => rivals)).map(
        (install) => `${describeInstall(install)} ${describePublishing(install.publishes)}`,
      ),
      `Ingresses: ${listSome(shared.map(({ object }) => idOf(object)))}`,
    ],
    next: 'Let only one of them publish, or give each a class of its own.',
  };
}

const describeContradicted = (scope: ControllerScope, install: Install): Finding => ({
  kind: 'source-unknown',
  subject: { type: 'controller', name: scope },
  summary:
    "The addresses on its Ingresses are not the one that its controller's flags name, so the warden writes none.",
  evidence: [`by its flags, ${describeInstall(install)} ${describePublishing(install.publishes)}`],
  next: 'If those flags are right, give the class an entry under status.classes.',
});

export function describeSources(outcomes: Outcome[], input: StatusInput): (Finding | undefined)[] {
  const { config, map, scope, services, sources } = input;
  const ofEntries = (map.classes.get(scope) ?? []).flatMap((entry) => {
    const {
      install,
      config: { publishService: id },
    } = entry;
    if (install?.scaledToZero) return [];
    const disagreements = entry.isDiscovered ? [] : disagreementsOf(scope, entry, map.ingressClasses);
    const hasNoAddress = id !== undefined && sourceOfEntry(entry, input).addresses.length === 0;
    const isContradicted =
      !entry.fillOnly && install && sources.get(labelOf(install.workload))?.trust === 'contradicted';
    return [
      disagreements.length > 0 ? describeMismatch(scope, disagreements, config) : undefined,
      hasNoAddress ? describeNoSource(scope, id, services.get(id), kubectlFor(config)) : undefined,
      isContradicted && !hasNoAddress ? describeContradicted(scope, install) : undefined,
    ];
  });
  return [...ofEntries, describeSharedClass(scope, outcomes)];
}
