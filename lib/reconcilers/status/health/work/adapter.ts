import type { Controller } from '../../../../controllers/discovery/controller-map.js';
import type { ServedGateway } from '../../../../controllers/discovery/gateways.js';
import { extraProvisioningTime } from '../../../../controllers/profiles/lbc/objects.js';
import type { Warning } from '../../../../controllers/warnings.js';
import type { Finding } from '../../../../findings/catalogue/index.js';
import type { GatewayRoute, Meta, Owner, Revision, StatusObject } from '../../../../kube/model.js';
import { FIELD_MANAGER } from '../../../../kube/model.js';
import { HOUR } from '../../../../util/time.js';
import type { ObjectServing, PlannedScope, StatusOutcome } from '../../addresses/model.js';
import type { ClusterView } from '../../cluster-reads.js';
import { waitCountsFrom } from '../../outage.js';
import type { ServedObject, Work } from '../model.js';

/** What a status run knows when it asks for the controllers' work. */
export interface WorkContext {
  reads: ClusterView;
  /** The scopes whose addresses were planned in this run. */
  planned: PlannedScope[];
  /** The live Gateways by namespace/name, and the routes. Either is empty while it is unread. */
  gateways: ReadonlyMap<string, ServedGateway>;
  routes: GatewayRoute[];
  /** The current Warning of each pending Gateway, by UID. */
  gatewayWarnings: ReadonlyMap<string, Warning>;
  /** When the warden first saw each Gateway and route that is still unanswered, by `revisionKeyOf`. */
  waitingSince: Record<string, number>;
  now: number;
}

export interface WorkList {
  objects: ServedObject[];
  /** The findings about single objects that no other phase reports. */
  findings: Finding[];
}

/** Lists the objects of one kind, each with its controller and the work that it gives that controller. */
export type WorkAdapter = (context: WorkContext) => WorkList;

/** A status counts as the controller's answer only if it is right, and not our own repair. */
export function toServedObject(object: Meta, controller: Controller, status: 'right' | 'wrong'): ServedObject {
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

/** True when an object has gone unchanged for `stallAfter`, not counting an outage of the API server. */
export const hasWaitedTooLong = (
  { changedAt }: Pick<Revision, 'changedAt'>,
  { reads: { config, outage }, now }: Pick<WorkContext, 'reads' | 'now'>,
): boolean => now - waitCountsFrom(outage, changedAt, config.status.stallAfter) >= config.status.stallAfter;

export const revisionKeyOf = ({ uid, generation }: Pick<Meta, 'uid' | 'generation'>): string => `${uid} ${generation}`;

/**
 * Returns the work of answering an object's current generation. The wait counts from when the warden first saw it, since
 * the answer may have become owed long after the change.
 */
export function answeringWork(object: Meta, { reads, waitingSince, now }: WorkContext): Work {
  const seenAt = reads.isSinglePass ? 0 : (waitingSince[revisionKeyOf(object)] ?? now);
  return { since: Math.max(object.changedAt, seenAt), arrivedAt: object.changedAt };
}
