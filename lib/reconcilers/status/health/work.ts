import type { StatusConfig } from '../../../config/model.js';
import { TIMING } from '../../../config/timing.js';
import type { Controller } from '../../../controllers/discovery/controller-map.js';
import {
  asksForProtection,
  extraProvisioningTime,
  groupOf,
  hasInvalidGroupName,
  lacksTargetType,
  stacksWithFinalizerOn,
  whyGroupCannotLoad,
} from '../../../controllers/profiles/lbc/objects.js';
import type { Ingress, Owner, Service } from '../../../kube/model.js';
import { FIELD_MANAGER } from '../../../kube/model.js';
import { HOUR, MINUTE, SECOND } from '../../../util/time.js';
import type { Outcome, PlannedScope, Served } from '../addresses/model.js';
import type { ClusterView } from '../cluster-reads.js';
import type { ServedObject, Work } from './model.js';

// Derives a controller's work from the status plan's outcomes. Only drift that a healthy controller would have fixed counts.

/** Drift that first shows this soon after a change comes from that change, and not from a write to the status. */
const CAUSED_BY_CHANGE = 3 * MINUTE;

/** How long Kubernetes keeps the Event that would show that the controller did answer. */
const EVENTS_LAST = HOUR;

/** For the controllers that publish one source's address on every Ingress. */
function workInClass(ingress: Ingress, { controller, source }: Served, seenSince: number): Work | undefined {
  const publishes = controller?.install?.publishes.type;
  const hasAddressToWrite =
    publishes === 'node-ips' ||
    (Boolean(source?.addresses.length) && publishes !== 'nothing' && publishes !== 'unknown');
  const neverAnswered = ingress.statusAddresses.length === 0 && seenSince - ingress.changedAt < CAUSED_BY_CHANGE;
  return hasAddressToWrite && ((controller?.profile?.rewritesStatus ?? true) || neverAnswered)
    ? { since: seenSince }
    : undefined;
}

/** For LBC and the cloud provider, which first add their finalizer, then build, and write the status only once. */
function workToBuild(
  object: Owner,
  finalizer: 'added' | 'missing',
  seenSince: number,
  { looksOnce }: ClusterView,
): Work | undefined {
  const { changedAt, finalizersWrittenAt = 0, statusAddresses } = object;
  const countsFrom = looksOnce ? 0 : seenSince;
  if (finalizer === 'missing') return { since: Math.max(changedAt, countsFrom) };
  const begunAt = Math.max(changedAt, finalizersWrittenAt);
  if (statusAddresses.length > 0 || seenSince - begunAt > EVENTS_LAST) return undefined;
  return { since: Math.max(begunAt, countsFrom) + extraProvisioningTime(object), isBegun: true };
}

function workOnService(
  service: Service,
  { controller, loadBalancer }: Served,
  seenSince: number,
  view: ClusterView,
): Work | undefined {
  const { writesServiceStatusOnce, serviceFinalizer = '' } = controller?.profile ?? {};
  if (lacksTargetType(service) || (loadBalancer && writesServiceStatusOnce)) return undefined;
  return workToBuild(service, service.finalizers.includes(serviceFinalizer) ? 'added' : 'missing', seenSince, view);
}

/** For an Ingress of LBC's whose ALB still exists. Once that is gone, LBC has answered, even if it cannot finish. */
function workOnDeletion(ingress: Ingress, { config: { status, cleanup } }: ClusterView, now: number): Work | undefined {
  const { terminatingSince: since } = ingress;
  if (since === undefined || asksForProtection(ingress)) return undefined;
  // One interval early, so that it is on record before cleanup acts.
  const isDue = now - since >= Math.max(cleanup.stuckAfter - TIMING.status.interval, status.stallAfter);
  return isDue && cleanup.mode === 'enforce' ? { since, takenOver: true } : { since };
}

function workOf(
  { object, verdict, driftingSince }: Outcome,
  served: Served,
  view: ClusterView,
  now: number,
): Work | undefined {
  const seenSince = driftingSince ?? now;
  if (verdict.type === 'terminating')
    return object.kind === 'Ingress' && served.alb ? workOnDeletion(object, view, now) : undefined;
  if (!['repair', 'not-routed', 'no-source'].includes(verdict.type)) return undefined;
  if (object.kind === 'Service') return workOnService(object, served, seenSince, view);
  if (served.by === 'class') return workInClass(object, served, seenSince);
  // Once LBC has built all that was asked for, it does not look at the status again, and so owes nothing.
  if (verdict.type !== 'not-routed' || served.fillOnly || hasInvalidGroupName(object)) return undefined;
  return workToBuild(object, stacksWithFinalizerOn(object).length > 0 ? 'added' : 'missing', seenSince, view);
}

/** A status counts as the controller's answer only if it is right, and not our own repair. */
export function toServedObject(object: Owner, controller: Controller, status: 'right' | 'wrong'): ServedObject {
  const { kind, namespace, name, uid, generation, createdAt, changedAt, terminatingSince, statusWriter } = object;
  const answeredAt = status === 'right' && statusWriter && statusWriter.manager !== FIELD_MANAGER ? statusWriter.at : 0;
  return { kind, namespace, name, uid, generation, createdAt, changedAt, terminatingSince, controller, answeredAt };
}

/** Each object that has a controller, with the work that it gives that controller. */
export function servedObjectsOf(planned: PlannedScope[], view: ClusterView, now: number): ServedObject[] {
  const repaired = new Set(planned.flatMap(({ done }) => done.map(({ object }) => object.uid)));
  const outcomes = planned.flatMap(({ plan }) => plan.outcomes);
  return outcomes.flatMap((outcome) => {
    const { object, served, verdict, warning, driftingSince } = outcome;
    if (!served?.controller) return [];
    const found = Object.assign(
      toServedObject(object, served.controller, verdict.type === 'right' ? 'right' : 'wrong'),
      {
        warning,
        driftingSince,
        work: workOf(outcome, served, view, now),
        wasRepaired: repaired.has(object.uid),
      },
    );
    if (object.kind !== 'Ingress' || served.by !== 'alb') return found;
    found.group = groupOf(object);
    found.hasAlb = served.alb !== undefined;
    if (stacksWithFinalizerOn(object).length > 0 && verdict.type !== 'terminating') {
      found.answeredAt = Math.max(found.answeredAt, object.finalizersWrittenAt ?? 0);
      found.breaksGroup = whyGroupCannotLoad(object, view.map.ingressClasses);
    }
    return found;
  });
}

/** A healthy controller's write may be under way for this long. */
const WRITE_TIME = 10 * SECOND;

/** Our repair leaves the controller nothing to answer. So repaired work counts only if a healthy one would have done it first. */
export function wasOverdue(
  { controller: { profile }, work, changedAt }: ServedObject,
  { repairAfter }: StatusConfig,
  now: number,
): boolean {
  if (!work) return false;
  if (!profile) return now - work.since >= repairAfter;
  return now - work.since >= profile.writesStatusWithin && now - changedAt >= profile.writesStatusWithin + WRITE_TIME;
}
