import { uniq } from 'es-toolkit';
import { groupOf } from '../../../controllers/profiles/lbc/objects.js';
import { blamesInvolvedObject, causeOf, isCurrentWarning } from '../../../controllers/warnings.js';
import type { StatusObject } from '../../../kube/model.js';
import { namesIn } from '../../../kube/model.js';
import { MINUTE } from '../../../util/time.js';
import type { AddressResolution, Publishers, StatusVerdict } from './model.js';
import type { AddressSource } from './sources/address-source.js';
import type { Contest, DriftRecord, ScopeState } from './state.js';

// The rules for one object whose status is not right.

/** How long an address stays contested after the last Service that published it is gone. */
const CONTESTED_FOR = 15 * MINUTE;

/** A repair that holds this long was not part of a fight. Controllers resync about once a minute. */
const FIGHT_WINDOW = 10 * MINUTE;
const FIGHT_ROUNDS = 3;
const FIGHT_BACK_OFF = 30 * MINUTE;

export const hasAddress = ({ statusAddresses }: StatusObject): boolean => namesIn(statusAddresses).length > 0;

/**
 * Updates the drift records: dates new drift, counts the repairs that were undone, and drops objects whose status has
 * been right for a while.
 */
export function advanceDrift(
  before: ScopeState['drift'],
  drifting: { uid: string }[],
  now: number,
): ScopeState['drift'] {
  const isRecent = (record: DriftRecord): boolean =>
    record.repairedAt !== undefined && now - record.repairedAt < FIGHT_WINDOW;
  const records: ScopeState['drift'] = {};
  for (const [uid, record] of Object.entries(before)) {
    const { repairedAt, undone, backOffUntil = 0 } = record;
    // In a fight the status is right half of the time, which must not end the back-off.
    if (backOffUntil > now) records[uid] = { backOffUntil };
    else if (isRecent(record)) records[uid] = { repairedAt, undone };
  }
  for (const { uid } of drifting) {
    const { repairedAt, ...record } = before[uid] ?? {};
    const undoneAgain = isRecent({ repairedAt }) ? (record.undone ?? 0) + 1 : undefined;
    const undone = repairedAt === undefined ? record.undone : undoneAgain;
    const fight =
      (undone ?? 0) >= FIGHT_ROUNDS ? { backOffUntil: now + FIGHT_BACK_OFF, undone: undefined } : { undone };
    records[uid] = { ...record, since: record.since ?? now, ...fight };
  }
  return records;
}

/**
 * Returns the contest if an Ingress has another Service's address, or the address that such a Service last published.
 */
export function contestOf(
  { statusAddresses }: StatusObject,
  source: AddressSource | undefined,
  known: Contest | undefined,
  { byName, ids }: Publishers,
  now: number,
): Contest | undefined {
  const foreign = namesIn(statusAddresses).filter((name) => !source?.accepted.flat().includes(name));
  const names = foreign.filter((name) => byName.has(name));
  if (names.length > 0) return { names, services: uniq(names.flatMap((name) => byName.get(name) ?? [])) };
  if (!known?.names.some((name) => foreign.includes(name))) return undefined;
  if (known.services.some((id) => ids.has(id))) return { ...known, goneSince: undefined };
  const { goneSince = now } = known;
  return now - goneSince < CONTESTED_FOR ? { ...known, goneSince } : undefined;
}

/**
 * True once drift has lasted for `repairAfter`. With no leader there is nobody to wait for, but only an empty status is
 * safe to fill at once.
 */
export const isRepairDue = (
  object: StatusObject,
  { since }: DriftRecord,
  wait: { repairAfter: number; leaderless: boolean; now: number },
): boolean => (wait.leaderless && !hasAddress(object)) || wait.now - (since ?? wait.now) >= wait.repairAfter;

/** An object whose repair is due, and what is known about it. */
export interface Drift {
  object: StatusObject;
  record: DriftRecord;
  resolution: AddressResolution;
  takeOver: boolean;
  now: number;
}

export function judgeDrift({ object, record, resolution, takeOver, now }: Drift): StatusVerdict {
  const { warning, contest, backOffUntil = 0 } = record;
  if (isCurrentWarning(warning)) {
    const cause = causeOf(warning, { ...object, group: object.kind === 'Ingress' ? groupOf(object) : undefined });
    // A Warning about another member of the group, or about the controller, does not reject this object.
    if (blamesInvolvedObject(cause, object))
      return { type: 'rejected', warning, freezesGroup: cause.culprit === 'members' };
  }
  if ('unrouted' in resolution) return { type: 'not-routed', ...resolution.unrouted };
  const { addresses } = resolution;
  if (addresses.length === 0) return { type: 'no-source' };
  if (contest && !takeOver) return { type: 'contested', services: contest.services };
  return backOffUntil > now ? { type: 'fight', until: backOffUntil } : { type: 'repair', addresses };
}
