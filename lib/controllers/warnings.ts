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
  /** These two show the object as it was when the Warning was first seen. */
  generation: z.number(),
  digest: z.string().optional(),
  /** The object has changed since. The Warning is kept all the same, or its Event would count as new in the next run. */
  isOutdated: z.literal(true).optional(),
});

/** A controller's last word on an object, when that was a failure. It is stored, since Events expire after an hour. */
export type Warning = z.infer<typeof warningSchema>;

/** For software that is not recognised, the Events of every known controller count. */
const eventsOf = (profile: Profile | undefined, sort: 'failed' | 'applied'): string[] =>
  (profile ? [profile] : PROFILES).flatMap(({ events }) => events[sort]);

/** A controller that is being shut down fails the work in hand, which is nobody's fault. */
export const isFailure = (profile: Profile | undefined, { reason, message }: KubeEvent): boolean =>
  eventsOf(profile, 'failed').includes(reason) && !/context cancell?ed/.test(message);

/** Shows changes that the generation does not: those to annotations, and to a Service, which has no generation. */
export const digestOf = (object: Owner): string =>
  createHash('sha256')
    .update(
      JSON.stringify([object.annotations, object.otherAnnotationsDigest, object.kind === 'Service' && object.ports]),
    )
    .digest('base64url')
    .slice(0, 12);

/** Whether an object was written to after a time. */
export const hasChangedSince = ({ generation, createdAt, changedAt }: Revision, time: number): boolean =>
  changedAt > time && (generation > 1 || changedAt > createdAt);

const latest = (events: KubeEvent[], reasons: string[]): KubeEvent | undefined =>
  events.filter(({ reason }) => reasons.includes(reason)).sort((a, b) => b.at - a.at)[0];

/** A Warning stands, however old it is, until the object changes or the controller applies it. */
export function standingWarning(
  object: Revision & { digest?: string },
  profile: Profile | undefined,
  events: KubeEvent[],
  known?: Warning,
): Warning | undefined {
  const { generation, digest } = object;
  const event = latest(
    events.filter((other) => isFailure(profile, other)),
    eventsOf(profile, 'failed'),
  );
  const isNew = event !== undefined && event.at > (known?.at ?? -1);
  const warning: Warning | undefined = isNew
    ? { generation, digest, at: event.at, reason: event.reason, message: event.message }
    : known;
  if (!warning || (latest(events, eventsOf(profile, 'applied'))?.at ?? 0) > warning.at) return undefined;
  const changed =
    warning.generation !== generation ||
    (isNew || warning.digest === undefined ? hasChangedSince(object, warning.at) : warning.digest !== digest);
  return changed ? { ...warning, isOutdated: true } : warning;
}

export const stands = (warning: Warning | undefined): warning is Warning =>
  warning !== undefined && !warning.isOutdated;

export const quoteWarning = ({ reason, message }: Pick<Warning, 'reason' | 'message'>): string =>
  `${reason}: ${message}`;

/** The Events that `standingWarning` needs. Successes are read only if there is a Warning for them to end. */
export async function readEventsOn(
  finder: EventFinder,
  object: Pick<ObjectRef, 'kind' | 'namespace' | 'uid'>,
  profile: Profile | undefined,
  known?: Warning,
): Promise<KubeEvent[]> {
  const warnings = await finder.on(object, [{ type: 'Warning', kind: object.kind }]);
  if (!known && !warnings.some((event) => isFailure(profile, event))) return [];
  const successes = eventsOf(profile, 'applied').map((reason) => ({ reason }));
  return [...warnings, ...(await finder.on(object, successes))];
}

/** Whom a Warning is about. Outside a group, what would be the group's fault is the carrier's. */
export function causeOf(
  { reason, message }: Pick<Warning, 'reason' | 'message'>,
  carrier: NamedObject & { group?: string },
): Cause {
  const profile = PROFILES.find(({ events }) => events.failed.includes(reason));
  const cause = profile?.causeOf?.(message) ?? { culprit: 'carrier' };
  return (cause.culprit === 'group' || cause.culprit === 'members') && !carrier.group ? { culprit: 'carrier' } : cause;
}

export const isNamedIn = (ids: string[], object: NamedObject): boolean =>
  ids.includes(idOf(object)) || ids.includes(object.name);

/** Whether the carrier itself has to be corrected. */
export const blamesCarrier = (cause: Cause, carrier: NamedObject): boolean =>
  cause.culprit === 'carrier' || (cause.culprit === 'members' && cause.ids.includes(idOf(carrier)));
