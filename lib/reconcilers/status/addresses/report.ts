import { compact, uniq } from 'es-toolkit';
import type { ClassEntry } from '../../../controllers/discovery/classes.js';
import { disagreementsOf } from '../../../controllers/discovery/classes.js';
import type { ControllerScope } from '../../../controllers/discovery/scope.js';
import { groupOf } from '../../../controllers/profiles/lbc/objects.js';
import { causeOf } from '../../../controllers/warnings.js';
import { describeAddresses } from '../../../findings/catalogue/addresses.js';
import type { Finding } from '../../../findings/catalogue/index.js';
import { findingOf } from '../../../findings/catalogue/index.js';
import type { Ingress, Service } from '../../../kube/model.js';
import { labelOf, namesIn } from '../../../kube/model.js';
import { isExcused, waitCountsFrom } from '../outage.js';
import type { Repair, StatusInput, StatusOutcome, StatusPlan } from './model.js';
import { sourceOfEntry } from './sources/class.js';

export const describeRepair = ({ object, addresses }: Repair): string =>
  `${describeAddresses(object.statusAddresses)} → ${describeAddresses(addresses)}`;

/**
 * True when the controller has had `repairAfter` to provision a load balancer. A repair can be due sooner (with no
 * leader), but a finding about a missing route or address must wait.
 */
function isPastRepairAfter({ driftingSince }: StatusOutcome, { config, outage, now }: StatusInput): boolean {
  const dueAt = (driftingSince ?? now) + config.status.repairAfter;
  return dueAt <= now && !isExcused(outage, dueAt, now);
}

/** True when an Ingress gets neither a repair nor a finding yet, because its controller still has time. */
export function isWaiting(outcome: StatusOutcome, input: StatusInput): boolean {
  const { object, verdict, warning } = outcome;
  const lacksRule = verdict.type === 'not-routed' && !verdict.dead?.length;
  return (
    object.kind === 'Ingress' &&
    (verdict.type === 'waiting' || (lacksRule && !warning && !isPastRepairAfter(outcome, input)))
  );
}

/** Undefined where another finding covers the Ingress: a missing source is reported once, for its class. */
function ingressFinding(ingress: Ingress, outcome: StatusOutcome, input: StatusInput): Finding | undefined {
  const { verdict, warning } = outcome;
  const facts = { cluster: input.config, ingress };
  if (isWaiting(outcome, input)) return undefined;
  switch (verdict.type) {
    case 'class-conflict':
      return findingOf('class-conflict', facts);
    case 'unserved':
      return findingOf('not-served', { ...facts, why: verdict.why });
    case 'rejected':
      // The health check reports what stops a whole group.
      return verdict.freezesGroup ? undefined : findingOf('ingress-rejected', { ...facts, warning: verdict.warning });
    case 'contested':
      return findingOf('address-contested', { ...facts, services: verdict.services });
    case 'fight':
      return findingOf('status-fight', { ...facts, until: verdict.until });
    case 'not-routed': {
      const { reason: why, dead: deadNames = [] } = verdict;
      if (deadNames.length > 0) return findingOf('dead-address', { ...facts, why, deadNames });
      // The health check reports a Warning that is about a group or about the controller.
      const isReportedByHealthCheck = warning && (groupOf(ingress) || causeOf(warning, ingress).culprit !== 'unknown');
      return isReportedByHealthCheck ? undefined : findingOf('not-routed', { ...facts, why, unknownWarning: warning });
    }
    default:
      return undefined;
  }
}

function serviceFinding(service: Service, outcome: StatusOutcome, input: StatusInput): Finding | undefined {
  const { verdict, warning, served, driftingSince = 0 } = outcome;
  const { config, outage, isSinglePass, now } = input;
  if (!['rejected', 'not-routed', 'no-source', 'fight'].includes(verdict.type)) return undefined;
  const nlb = served?.loadBalancer;
  const { stallAfter } = config.status;
  const since = waitCountsFrom(outage, Math.max(service.changedAt, isSinglePass ? 0 : driftingSince), stallAfter);
  if (!warning && !(nlb && isPastRepairAfter(outcome, input)) && now - since < stallAfter) return undefined;
  return findingOf('service-pending', { cluster: config, service, controller: served?.controller, nlb, warning });
}

function sharedClassFinding(scope: ControllerScope, outcomes: StatusOutcome[]): Finding | undefined {
  const shared = outcomes.flatMap(({ object, verdict }) => (verdict.type === 'shared' ? [{ object, ...verdict }] : []));
  if (shared.length === 0) return undefined;
  const installs = uniq(shared.flatMap(({ rivals }) => rivals));
  return findingOf('shared-class', { scope, installs, ingresses: shared.map(({ object }) => object) });
}

function classEntryFindings(entry: ClassEntry, input: StatusInput): Finding[] {
  const { config: cluster, map, scope, services, sources } = input;
  const {
    install,
    config: { publishService: serviceId },
  } = entry;
  if (install?.scaledToZero) return [];
  const differences = entry.isDiscovered ? [] : disagreementsOf(scope, entry, map.ingressClasses);
  const names = namesIn(sourceOfEntry(entry, input).addresses);
  const goneName = names.find((name) => input.goneNames.includes(name));
  const hasNoAddress = serviceId !== undefined && names.length === 0;
  const isContradicted = !entry.fillOnly && install && sources.get(labelOf(install.workload))?.trust === 'contradicted';
  return compact([
    differences.length > 0 && findingOf('parameter-mismatch', { cluster, scope, differences }),
    hasNoAddress && findingOf('source-unavailable', { cluster, scope, serviceId, service: services.get(serviceId) }),
    goneName && findingOf('source-unavailable', { scope, goneName }),
    isContradicted && !hasNoAddress && findingOf('source-unknown', { scope, contradicted: install }),
  ]);
}

/** The findings about a scope's sources, and about the objects that its plan leaves as they are. */
export const scopeFindings = ({ outcomes }: StatusPlan, input: StatusInput): Finding[] =>
  compact([
    ...outcomes
      .filter(({ verdict }) => verdict.type !== 'right' && verdict.type !== 'repair')
      .map((outcome) => {
        const { object } = outcome;
        // The health check reports a Gateway that has no address.
        if (object.kind === 'Gateway') return undefined;
        return object.kind === 'Ingress'
          ? ingressFinding(object, outcome, input)
          : serviceFinding(object, outcome, input);
      }),
    ...(input.map.classes.get(input.scope) ?? []).flatMap((entry) => classEntryFindings(entry, input)),
    sharedClassFinding(input.scope, outcomes),
  ]);
