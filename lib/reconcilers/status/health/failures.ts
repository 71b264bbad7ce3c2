import { compact, maxBy, memoize, uniq } from 'es-toolkit';
import type { Controller } from '../../../controllers/discovery/controller-map.js';
import type { Profile } from '../../../controllers/profiles/profile.js';
import {
  causeOf,
  hasChangedSince,
  isCurrentWarning,
  isFailure,
  isNamedIn,
  latestWarning,
  readEventsOn,
} from '../../../controllers/warnings.js';
import type { KubeEvent } from '../../../kube/model.js';
import { labelOf } from '../../../kube/model.js';
import { indexBy } from '../../../util/collections.js';
import { MINUTE } from '../../../util/time.js';
import type { ClusterReads } from '../cluster-reads.js';
import { stackNameOf } from './activity.js';
import type { ControllerHistory } from './history.js';
import type { Failure, Failures, ServedObject } from './model.js';

// Reads the Warnings with which a controller says that it cannot do its work.

/** A controller that cannot push its config repeats the Warning every five minutes. */
const BLOCK_REPEATS_WITHIN = 15 * MINUTE;

const toFailure = (involvedObject: Failure['involvedObject'], warning: Failure['warning']): Failure => ({
  involvedObject,
  warning,
  cause: causeOf(warning, involvedObject),
});

/**
 * Reads the Warnings of Ingresses for which the status plan has none. The plan covers only objects that drift, but a
 * group can also fail while all its members have an address.
 */
async function failuresNotInPlan(
  { events }: ClusterReads,
  profile: Profile,
  objects: ServedObject[],
): Promise<Failure[]> {
  const others = objects.filter(
    ({ kind, warning, terminatingSince }) => kind === 'Ingress' && !warning && !terminatingSince,
  );
  if (others.length === 0) return [];
  const warned = await events.all([{ type: 'Warning', kind: 'Ingress' }]);
  const uids = new Set(warned.filter((event) => isFailure(profile, event)).map(({ uid }) => uid));
  const failures: Failure[] = [];
  for (const object of others.filter(({ uid }) => uids.has(uid))) {
    const warning = latestWarning(object, profile, await readEventsOn(events, object, profile));
    if (isCurrentWarning(warning)) failures.push(toFailure(object, warning));
  }
  return failures;
}

/**
 * Reads the Warnings that block every config push. The object at fault can be of any kind, and may still have an
 * address from before.
 */
async function blockingFailures(
  { events, map, clock }: ClusterReads,
  { install }: Controller,
  { blocksAll, applied }: Profile['events'],
  objects: ServedObject[],
): Promise<Failure[]> {
  if (!blocksAll || objects.length === 0) return [];
  const isOnControllerPod = ({ object }: KubeEvent): boolean =>
    object.kind === 'Pod' && object.namespace === (install?.workload.namespace ?? object.namespace);
  function concernsController(event: KubeEvent): boolean {
    const { object, uid, at } = event;
    if (object.kind === 'Ingress') return objects.some((own) => own.uid === uid && !hasChangedSince(own, at));
    const isWatched = !install || !object.namespace || !map.whyNotWatching(install, object.namespace);
    return object.kind !== 'Pod' && isWatched && clock.now() - at < BLOCK_REPEATS_WITHIN;
  }
  const refused = (await events.all([{ reason: blocksAll }])).filter(
    (event) => concernsController(event) || (isOnControllerPod(event) && clock.now() - event.at < BLOCK_REPEATS_WITHIN),
  );
  if (refused.length === 0) return [];
  const pushes = (await events.all(applied.map((reason) => ({ reason })))).filter(isOnControllerPod);
  const lastPushAt = Math.max(0, ...pushes.map(({ at }) => at));
  return refused
    .filter(({ at }) => at >= lastPushAt)
    .map(({ object, reason, message, at }) => toFailure(object, { reason, message, at }));
}

/** A member that was corrected or deleted no longer fails its group, even before the others' Warnings are replaced. */
function isCurrent({ cause, involvedObject, warning }: Failure, objects: ServedObject[]): boolean {
  if (cause.culprit !== 'members') return true;
  const named = objects.filter((object) => object.group === involvedObject.group && isNamedIn(cause.ids, object));
  return named.length > 0 && !named.some((member) => hasChangedSince(member, warning.at));
}

/** Returns the error message without the parts that vary between calls and objects, such as ids and paths. */
const normalisedMessageOf = ({ warning }: Failure): string => warning.message.replace(/\S*[\d/]\S*/g, '');

/** Blames an unrecognised error on the controller when the same error hits more than one stack. */
function blameControllerIfWidespread(failures: Failure[]): Failure[] {
  const unknown = indexBy(failures, (failure) =>
    failure.cause.culprit === 'unknown' ? [normalisedMessageOf(failure)] : [],
  );
  const isWidespread = memoize(
    (message: string) =>
      uniq((unknown.get(message) ?? []).map(({ involvedObject }) => stackNameOf(involvedObject))).length > 1,
  );
  return failures.map((failure) =>
    failure.cause.culprit === 'unknown' && isWidespread(normalisedMessageOf(failure))
      ? { ...failure, cause: { culprit: 'controller', part: 'other' } }
      : failure,
  );
}

/**
 * Returns the Warning that the controller's proxy rejected a config, unless a later Event shows a successful reload.
 */
export async function readReloadFailure(
  { events, config }: ClusterReads,
  { profile, install }: Controller,
  objects: ServedObject[],
  known: ControllerHistory['reloadFailure'],
): Promise<ControllerHistory['reloadFailure']> {
  const { reloadFailed, applied = [] } = profile?.events ?? {};
  if (!reloadFailed || !install || config.heal.mode === 'off' || !config.heal.dataPlane) return known;
  const uids = new Set(objects.map(({ uid }) => uid));
  const { namespace, name } = install.workload;
  const concernsController = ({ uid, object }: KubeEvent): boolean =>
    uids.has(uid) || (object.kind === 'Pod' && object.namespace === namespace && object.name.startsWith(name));
  const reloads = (await events.all([{ reason: reloadFailed }])).filter(concernsController);
  const failures = reloads
    .filter(({ type }) => type === 'Warning')
    .map(({ object, message, at }) => ({ message: `${labelOf(object)}: ${message}`, at }));
  const failure = maxBy(compact([known, ...failures]), ({ at }) => at);
  if (!failure) return undefined;
  const successes = [
    ...reloads.filter(({ type }) => type !== 'Warning'),
    ...(await events.all(applied.map((reason) => ({ reason })))).filter(concernsController),
  ];
  return successes.some(({ at }) => at > failure.at) ? undefined : failure;
}

export async function readFailures(
  reads: ClusterReads,
  controller: Controller,
  objects: ServedObject[],
): Promise<Failures> {
  const profile = reads.map.profileOf(controller);
  const known = objects.flatMap((object) => (object.warning ? [toFailure(object, object.warning)] : []));
  const others = profile?.groupsIngresses ? await failuresNotInPlan(reads, profile, objects) : [];
  return {
    all: blameControllerIfWidespread([...known, ...others].filter((failure) => isCurrent(failure, objects))),
    blocking: profile ? await blockingFailures(reads, controller, profile.events, objects) : [],
  };
}
