import type { StatusConfig } from '../../../config/model.js';
import { isFailure } from '../../../controllers/warnings.js';
import type { KubeEvent } from '../../../kube/model.js';
import { idOf, labelOf } from '../../../kube/model.js';
import { indexBy } from '../../../util/collections.js';
import { SECOND } from '../../../util/time.js';
import type { ControllerActivity } from './history.js';
import type { Failure, Failures, ServedObject } from './model.js';

/** Returns the stack whose changes are blocked when this object fails. */
export const stackNameOf = (object: Failure['involvedObject']): string => object.group ?? idOf(object);

/** Returns the objects with pending work that no Warning explains. A controller that reports an error is alive. */
export function unexplainedWork(objects: ServedObject[], { all, blocking }: Failures): ServedObject[] {
  if (blocking.length > 0 || all.some(({ cause }) => cause.culprit === 'controller')) return [];
  const failing = [
    ...all.map(({ involvedObject }) => involvedObject),
    ...objects.filter(({ breaksGroup }) => breaksGroup),
  ];
  const stacks = new Set(failing.map((object) => `${object.kind} ${stackNameOf(object)}`));
  return objects.filter(
    (object) => object.work && !object.warning && !stacks.has(`${object.kind} ${stackNameOf(object)}`),
  );
}

export const noActivity = (objects: ServedObject[]): ControllerActivity => ({
  objectCount: objects.length,
  lastSignAt: 0,
  lastStampAt: 0,
  lastAnsweredChangeAt: 0,
  missed: [],
  unanswered: [],
});

/** Sorts a controller's objects into signs of life, work that it missed and work that still waits. */
export function activityOf(
  objects: ServedObject[],
  { failures, fromLeader }: { failures: Failures; fromLeader: KubeEvent[] },
  status: StatusConfig,
  now: number,
): ControllerActivity {
  const eventsByUid = indexBy(fromLeader, ({ uid }) => [uid]);
  const eventsOn = ({ uid }: ServedObject): KubeEvent[] => eventsByUid.get(uid) ?? [];
  const wasApplied = (object: ServedObject): boolean =>
    object.terminatingSince === undefined &&
    eventsOn(object).some(
      ({ reason, at }) => object.controller.profile?.events.applied.includes(reason) && at >= object.changedAt,
    );
  // A controller that fails at a deletion has answered it, and may back off for longer than `stallAfter`.
  const failedToDelete = (object: ServedObject): boolean =>
    eventsOn(object).some(
      (event) => isFailure(object.controller.profile, event) && event.at >= (object.terminatingSince ?? Infinity),
    );
  const waiting = new Set(
    unexplainedWork(objects, failures).filter((object) => !wasApplied(object) && !failedToDelete(object)),
  );

  const activity: ControllerActivity = noActivity(objects);
  for (const object of objects) {
    const eventAt = Math.max(0, ...eventsOn(object).map(({ at }) => at));
    const stampedAt = Math.max(object.answeredAt, eventAt);
    activity.lastStampAt = Math.max(activity.lastStampAt, stampedAt);
    if (!object.work || !waiting.has(object)) {
      activity.lastSignAt = Math.max(activity.lastSignAt, stampedAt);
      if (stampedAt >= object.changedAt)
        activity.lastAnsweredChangeAt = Math.max(activity.lastAnsweredChangeAt, object.changedAt);
      continue;
    }
    // An Event on the waiting object itself says only that the leader began on it.
    const { since, arrivedAt = since, deletesStack } = object.work;
    const work = {
      label: labelOf(object),
      since: Math.max(since, eventAt),
      arrivedAt: Math.max(arrivedAt, eventAt),
      deletesStack,
    };
    if (!object.wasRepaired) activity.unanswered.push(work);
    if (object.wasRepaired && wasOverdue(object, status, now)) activity.missed.push(work);
  }
  return activity;
}

/** A healthy controller's write may be under way for this long. */
const WRITE_TIME = 10 * SECOND;

/**
 * True when a healthy controller would have done the work by now. Only such work counts as missed after a repair,
 * because the repair leaves the controller nothing to answer.
 */
export function wasOverdue(
  { controller: { profile }, work, changedAt }: ServedObject,
  { repairAfter }: StatusConfig,
  now: number,
): boolean {
  if (!work) return false;
  if (!profile) return now - work.since >= repairAfter;
  return now - work.since >= profile.writesStatusWithin && now - changedAt >= profile.writesStatusWithin + WRITE_TIME;
}
