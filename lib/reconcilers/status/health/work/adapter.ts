import type { Controller } from '../../../../controllers/discovery/controller-map.js';
import { extraProvisioningTime } from '../../../../controllers/profiles/lbc/objects.js';
import type { Finding } from '../../../../findings/catalogue/index.js';
import type { Owner, StatusObject } from '../../../../kube/model.js';
import { FIELD_MANAGER } from '../../../../kube/model.js';
import { HOUR } from '../../../../util/time.js';
import type { ObjectServing, PlannedScope, StatusOutcome } from '../../addresses/model.js';
import type { ClusterReads, ClusterView } from '../../cluster-reads.js';
import type { ServedObject, Work } from '../model.js';

/** What a status run knows when it asks for the controllers' work. */
export interface WorkContext {
  reads: ClusterReads;
  /** The scopes whose addresses were planned in this run. */
  planned: PlannedScope[];
  now: number;
}

export interface WorkList {
  objects: ServedObject[];
  /** The findings about single objects that no other phase reports. */
  findings: Finding[];
}

/** Lists the objects of one kind, each with its controller and the work that it gives that controller. */
export type WorkAdapter = (context: WorkContext) => WorkList | Promise<WorkList>;

/** A status counts as the controller's answer only if it is right, and not our own repair. */
export function toServedObject(object: Owner, controller: Controller, status: 'right' | 'wrong'): ServedObject {
  const { kind, namespace, name, uid, generation, createdAt, changedAt, terminatingSince, statusWriter } = object;
  const answeredAt = status === 'right' && statusWriter && statusWriter.manager !== FIELD_MANAGER ? statusWriter.at : 0;
  return { kind, namespace, name, uid, generation, createdAt, changedAt, terminatingSince, controller, answeredAt };
}

/** An outcome of the address plan, for an object that has a controller. */
export interface ServedOutcome<Kind extends StatusObject['kind']> extends StatusOutcome {
  object: Extract<StatusObject, { kind: Kind }>;
  served: ObjectServing & { controller: Controller };
}

/**
 * Builds the work list for a kind whose addresses the warden plans. `detailsOf` adds the work, and any other fields
 * specific to the kind.
 */
export function fromAddressPlans<Kind extends StatusObject['kind']>(
  kind: Kind,
  { planned }: WorkContext,
  detailsOf: (outcome: ServedOutcome<Kind>, found: ServedObject) => Partial<ServedObject>,
): WorkList {
  const repaired = new Set(planned.flatMap(({ done }) => done.map(({ object }) => object.uid)));
  const isOfKind = (outcome: StatusOutcome): outcome is ServedOutcome<Kind> =>
    outcome.object.kind === kind && outcome.served?.controller !== undefined;
  const objects = planned
    .flatMap(({ plan }) => plan.outcomes)
    .filter(isOfKind)
    .map((outcome) => {
      const { object, served, verdict, warning, driftingSince } = outcome;
      const found = toServedObject(object, served.controller, verdict.type === 'right' ? 'right' : 'wrong');
      // Not a spread: V8 would give each of thousands of objects a hidden class of its own.
      return Object.assign(
        found,
        { warning, driftingSince, wasRepaired: repaired.has(object.uid) },
        detailsOf(outcome, found),
      );
    });
  return { objects, findings: [] };
}

/** True when the controller has had enough time to write the status, and the object is not at fault. */
export const lacksAnswer = ({ verdict }: StatusOutcome): boolean =>
  ['repair', 'not-routed', 'no-source'].includes(verdict.type);

/** How long Kubernetes keeps Events, unless the cluster is set otherwise. */
const DEFAULT_EVENT_TTL = HOUR;

/**
 * Returns the work of provisioning a load balancer, for LBC and the cloud provider. Both add their finalizer, then
 * provision, and write the status only once.
 */
export function provisioningWork(
  object: Owner,
  finalizer: 'added' | 'missing',
  seenSince: number,
  { isSinglePass, eventTtl = DEFAULT_EVENT_TTL }: ClusterView,
): Work | undefined {
  const { changedAt, finalizersWrittenAt = 0, statusAddresses } = object;
  const countsFrom = isSinglePass ? 0 : seenSince;
  if (finalizer === 'missing') return { since: Math.max(changedAt, countsFrom), arrivedAt: changedAt };
  const begunAt = Math.max(changedAt, finalizersWrittenAt);
  // An Event that showed the controller's answer would be gone by now.
  if (statusAddresses.length > 0 || seenSince - begunAt > eventTtl) return undefined;
  return { since: Math.max(begunAt, countsFrom) + extraProvisioningTime(object), isBegun: true };
}
