import { createHash } from 'node:crypto';
import * as z from 'zod';
import type { EventFinder } from '../kube/events.js';
import type { KubeEvent, NamedObject, ObjectRef, Owner, Revision } from '../kube/model.js';
import { idOf } from '../kube/model.js';
import { PROFILES } from './profiles/index.js';
import type { Cause, Profile } from './profiles/profile.js';

export const warningSchema = z.object({
  reason: z.string(),
  message: z.string(),
  at: z.number(),
  /** `generation` and `digest` record the object as it was when the Warning was first seen. */
  generation: z.number(),
  digest: z.string().optional(),
  /**
   * Set when the object has changed since the Warning. The Warning is still stored, or else its Event would count as
   * new in the next run.
   */
  isOutdated: z.literal(true).optional(),
});

/** A controller's latest Event about an object, when that was a failure. Stored, since Events expire after an hour. */
export type Warning = z.infer<typeof warningSchema>;

/** Returns a profile's Event reasons. For an unrecognised controller, returns the reasons of every profile. */
const reasonsOf = (profile: Profile | undefined, sort: 'failed' | 'applied'): string[] =>
  (profile ? [profile] : PROFILES).flatMap(({ events }) => events[sort]);

/** True for a failure Event. "context canceled" does not count: it only means that the controller was shutting down. */
export const isFailure = (profile: Profile | undefined, { reason, message }: KubeEvent): boolean =>
  reasonsOf(profile, 'failed').includes(reason) && !/context cancell?ed/.test(message);

/** Hashes what `generation` does not track: annotations, and the ports of a Service, which has no generation. */
export const digestOf = (object: Owner): string =>
  createHash('sha256')
    .update(
      JSON.stringify([object.annotations, object.otherAnnotationsDigest, object.kind === 'Service' && object.ports]),
    )
    .digest('base64url')
    .slice(0, 12);

/** True when an object was modified after `time`. Creating the object does not count. */
export const hasChangedSince = ({ generation, createdAt, changedAt }: Revision, time: number): boolean =>
  changedAt > time && (generation > 1 || changedAt > createdAt);

const latest = (events: KubeEvent[], reasons: string[]): KubeEvent | undefined =>
  events.filter(({ reason }) => reasons.includes(reason)).sort((a, b) => b.at - a.at)[0];

/**
 * Returns the Warning that is still on an object, however old. A Warning is dropped once the controller applies the
 * object, and marked `isOutdated` once the object changes.
 */
export function latestWarning(
  object: Revision & { digest?: string },
  profile: Profile | undefined,
  events: KubeEvent[],
  known?: Warning,
): Warning | undefined {
  const { generation, digest } = object;
  const event = latest(
    events.filter((other) => isFailure(profile, other)),
    reasonsOf(profile, 'failed'),
  );
  const isNew = event !== undefined && event.at > (known?.at ?? -1);
  const warning: Warning | undefined = isNew
    ? { generation, digest, at: event.at, reason: event.reason, message: event.message }
    : known;
  if (!warning || (latest(events, reasonsOf(profile, 'applied'))?.at ?? 0) > warning.at) return undefined;
  const changed =
    warning.generation !== generation ||
    (isNew || warning.digest === undefined ? hasChangedSince(object, warning.at) : warning.digest !== digest);
  return changed ? { ...warning, isOutdated: true } : warning;
}

export const isCurrentWarning = (warning: Warning | undefined): warning is Warning =>
  warning !== undefined && !warning.isOutdated;

export const quoteWarning = ({ reason, message }: Pick<Warning, 'reason' | 'message'>): string =>
  `${reason}: ${message}`;

/** Reads the Events that `latestWarning` needs. Success Events are read only if there is a Warning to clear. */
export async function readEventsOn(
  finder: EventFinder,
  object: Pick<ObjectRef, 'kind' | 'namespace' | 'uid'>,
  profile: Profile | undefined,
  known?: Warning,
): Promise<KubeEvent[]> {
  const warnings = await finder.on(object, [{ type: 'Warning', kind: object.kind }]);
  if (!known && !warnings.some((event) => isFailure(profile, event))) return [];
  const successes = reasonsOf(profile, 'applied').map((reason) => ({ reason }));
  return [...warnings, ...(await finder.on(object, successes))];
}

/**
 * Returns who is at fault for a Warning. If the involved object is in no Ingress group, a fault of the group or its
 * members counts as the object's own.
 */
export function causeOf(
  { reason, message }: Pick<Warning, 'reason' | 'message'>,
  involvedObject: NamedObject & { group?: string },
): Cause {
  const profile = PROFILES.find(({ events }) => events.failed.includes(reason));
  const cause = profile?.causeOf?.(message) ?? { culprit: 'involved-object' };
  return (cause.culprit === 'group' || cause.culprit === 'members') && !involvedObject.group
    ? { culprit: 'involved-object' }
    : cause;
}

export const isNamedIn = (ids: string[], object: NamedObject): boolean =>
  ids.includes(idOf(object)) || ids.includes(object.name);

/** True when the involved object itself has to be corrected. */
export const blamesInvolvedObject = (cause: Cause, involvedObject: NamedObject): boolean =>
  cause.culprit === 'involved-object' || (cause.culprit === 'members' && cause.ids.includes(idOf(involvedObject)));
