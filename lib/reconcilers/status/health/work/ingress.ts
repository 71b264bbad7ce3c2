// Only the drift that a healthy controller would have fixed counts as work.

import {
  asksForProtection,
  groupOf,
  hasInvalidGroupName,
  stacksWithFinalizerOn,
  whyGroupCannotLoad,
} from '../../../../controllers/profiles/lbc/objects.js';
import type { Ingress } from '../../../../kube/model.js';
import { MINUTE } from '../../../../util/time.js';
import type { ObjectServing } from '../../addresses/model.js';
import type { Work } from '../model.js';
import type { ServedOutcome, WorkAdapter, WorkContext } from './adapter.js';
import { fromAddressPlans, lacksAnswer, provisioningWork } from './adapter.js';

/** Drift that first shows this soon after a change comes from that change, and not from a write to the status. */
const CAUSED_BY_CHANGE = 3 * MINUTE;

/** Returns the work for a controller that publishes the same address on every Ingress of its class. */
function workInClass(ingress: Ingress, { controller, source }: ObjectServing, seenSince: number): Work | undefined {
  const publishes = controller?.install?.publishes.type;
  const hasAddressToWrite =
    publishes === 'node-ips' ||
    (Boolean(source?.addresses.length) && publishes !== 'nothing' && publishes !== 'unknown');
  const neverAnswered = ingress.statusAddresses.length === 0 && seenSince - ingress.changedAt < CAUSED_BY_CHANGE;
  return hasAddressToWrite && ((controller?.profile?.rewritesStatus ?? true) || neverAnswered)
    ? { since: seenSince }
    : undefined;
}

/**
 * Returns the work of deleting an LBC Ingress whose ALB still exists. Once the ALB is gone, LBC has answered, even if
 * it cannot finish.
 */
function workOnDeletion(ingress: Ingress, stack: string): Work | undefined {
  const { terminatingSince: since } = ingress;
  return since === undefined || asksForProtection(ingress) ? undefined : { since, deletesStack: `ingress:${stack}` };
}

function workOf(outcome: ServedOutcome<'Ingress'>, { reads, now }: WorkContext): Work | undefined {
  const { object, served, verdict, driftingSince = now } = outcome;
  if (verdict.type === 'terminating') return served.alb ? workOnDeletion(object, served.alb.stack) : undefined;
  if (!lacksAnswer(outcome)) return undefined;
  if (served.by === 'class') return workInClass(object, served, driftingSince);
  // Once LBC has provisioned everything, it does not check the status again, so a wrong status is not pending work.
  if (verdict.type !== 'not-routed' || served.fillOnly || hasInvalidGroupName(object)) return undefined;
  return provisioningWork(object, stacksWithFinalizerOn(object).length > 0 ? 'added' : 'missing', driftingSince, reads);
}

export const ingressWork: WorkAdapter = (context) =>
  fromAddressPlans('Ingress', context, (outcome, { answeredAt }) => {
    const { object, served, verdict } = outcome;
    const work = workOf(outcome, context);
    if (served.by !== 'alb') return { work };
    const isBuilt = stacksWithFinalizerOn(object).length > 0 && verdict.type !== 'terminating';
    return {
      work,
      group: groupOf(object),
      hasAlb: served.alb !== undefined,
      // LBC's finalizer is an answer too.
      answeredAt: isBuilt ? Math.max(answeredAt, object.finalizersWrittenAt ?? 0) : answeredAt,
      breaksGroup: isBuilt ? whyGroupCannotLoad(object, context.reads.map.ingressClasses) : undefined,
    };
  });
