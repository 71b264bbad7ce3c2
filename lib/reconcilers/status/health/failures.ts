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

/** A controller that cannot push says so again every five minutes. */
const BLOCK_REPEATS_WITHIN = 15 * MINUTE;

const toFailure = (involvedObject: Failure['involvedObject'], warning: Failure['warning']): Failure => ({
  involvedObject,
  warning,
  cause: causeOf(warning, involvedObject),
});

/** The status plan has only the Warnings of objects that drift. A group can also fail while all its members have an address. */
async function failuresOfOthers(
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

/** The object that blocks a controller can be of any kind, or have an address from before. */
async function blockingFailures(
  { events, map, clock }: ClusterReads,
  { install }: Controller,
  { blocksAll, applied }: Profile['events'],
  objects: ServedObject[],
): Promise<Failure[]> {
  if (!blocksAll || objects.length === 0) return [];
  const isOnItsPod = ({ object }: KubeEvent): boolean =>
    object.kind === 'Pod' && object.namespace === (install?.workload.namespace ?? object.namespace);
  function concernsIt(event: KubeEvent): boolean {
    const { object, uid, at } = event;
    if (object.kind === 'Ingress') return objects.some((own) => own.uid === uid && !hasChangedSince(own, at));
    const isWatched = !install || !object.namespace || !map.whyNotWatching(install, object.namespace);
    return object.kind !== 'Pod' && isWatched && clock.now() - at < BLOCK_REPEATS_WITHIN;
  }
  const refused = (await events.all([{ reason: blocksAll }])).filter(
    (event) => concernsIt(event) || (isOnItsPod(event) && clock.now() - event.at < BLOCK_REPEATS_WITHIN),
  );
  if (refused.length === 0) return [];
  const pushes = (await events.all(applied.map((reason) => ({ reason })))).filter(isOnItsPod);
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

/** An error without what differs from call to call and from object to object. */
const gistOf = ({ warning }: Failure): string => warning.message.replace(/\S*[\d/]\S*/g, '');

/** An error that is not understood is the controller's if it hits unrelated objects alike. */
function blameControllerIfAlike(failures: Failure[]): Failure[] {
  const unknown = indexBy(failures, (failure) => (failure.cause.culprit === 'unknown' ? [gistOf(failure)] : []));
  const isWidespread = memoize(
    (gist: string) =>
      uniq((unknown.get(gist) ?? []).map(({ involvedObject }) => stackNameOf(involvedObject))).length > 1,
  );
  return failures.map((failure) =>
    failure.cause.culprit === 'unknown' && isWidespread(gistOf(failure))
      ? { ...failure, cause: { culprit: 'controller', part: 'other' } }
      : failure,
  );
}

/** The Warning that its proxy refused a config, until a later Event says that it took one. */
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
  const isItsOwn = ({ uid, object }: KubeEvent): boolean =>
    uids.has(uid) || (object.kind === 'Pod' && object.namespace === namespace && object.name.startsWith(name));
  const reloads = (await events.all([{ reason: reloadFailed }])).filter(isItsOwn);
  const failures = reloads
    .filter(({ type }) => type === 'Warning')
    .map(({ object, message, at }) => ({ message: `${labelOf(object)}: ${message}`, at }));
  const failure = maxBy(compact([known, ...failures]), ({ at }) => at);
  if (!failure) return undefined;
  const successes = [
    ...reloads.filter(({ type }) => type !== 'Warning'),
    ...(await events.all(applied.map((reason) => ({ reason })))).filter(isItsOwn),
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
  const others = profile?.groupsIngresses ? await failuresOfOthers(reads, profile, objects) : [];
  return {
    all: blameControllerIfAlike([...known, ...others].filter((failure) => isCurrent(failure, objects))),
    blocking: profile ? await blockingFailures(reads, controller, profile.events, objects) : [],
  };
}
