import { asksForProtection, stacksHeldBy } from '../../controllers/lbc.js';
import type { Address, Ingress, IngressEvent } from '../../kube/model.js';
import { FIELD_MANAGER, idOf, isIgnored, namesIn } from '../../kube/model.js';
import { hasClassConflict } from './ingress-scope.js';
import { isRight, type Source } from './source.js';
import type { Track } from './state.js';
import { FIGHT_PAUSE, FIGHT_ROUNDS, FIGHT_WINDOW } from './state.js';

/** What is kept of a scope's Ingresses as the pages go by. Those that are right leave next to nothing behind. */
export interface Tally {
  members: number;
  drifting: Ingress[];
  conflicted: Ingress[];
  /** Deletions that LBC has left unfinished for too long. */
  stuck: string[];
  /** When the controller last wrote an address that is right, by the API server's clock. */
  controllerWroteAt: number;
  /** Whether the controller has mended drift that the last run saw. */
  controllerMended: boolean;
}

export const blankTally = (): Tally => ({
  members: 0,
  drifting: [],
  conflicted: [],
  stuck: [],
  controllerWroteAt: 0,
  controllerMended: false,
});

export interface Sorting {
  sourceOf(ingress: Ingress): Source | undefined;
  tracks: Record<string, Track>;
  /** In LBC's scope: deletions asked for before this time are stuck. */
  stuckBefore?: number;
}

export function tallyPage(tally: Tally, page: Ingress[], { sourceOf, tracks, stuckBefore }: Sorting): void {
  for (const ingress of page.filter((candidate) => !isIgnored(candidate))) {
    tally.members++;
    if (ingress.deletedAt !== undefined) {
      const held = stacksHeldBy(ingress).length > 0 && !asksForProtection(ingress);
      if (held && stuckBefore !== undefined && ingress.deletedAt <= stuckBefore) tally.stuck.push(idOf(ingress));
      continue;
    }
    const source = sourceOf(ingress);
    const writer = ingress.statusWriter;
    if (hasClassConflict(ingress)) tally.conflicted.push(ingress);
    else if (!source || !isRight(ingress.published, source)) tally.drifting.push(ingress);
    else if (writer && writer.manager !== FIELD_MANAGER) {
      tally.controllerWroteAt = Math.max(tally.controllerWroteAt, writer.at);
      tally.controllerMended ||= tracks[ingress.uid]?.since !== undefined;
    }
  }
}

/** Starts the clock of new drift, counts the repairs that were undone, and forgets what has been right for a while. */
export function advanceTracks(before: Record<string, Track>, drifting: Ingress[], now: number): Record<string, Track> {
  const isRecent = (track: Track): boolean => track.repairedAt !== undefined && now - track.repairedAt < FIGHT_WINDOW;
  const tracks: Record<string, Track> = {};
  for (const [uid, track] of Object.entries(before)) {
    const { repairedAt, undone, pausedUntil = 0 } = track;
    // In a fight the status is right half of the time, which must not end the pause.
    if (pausedUntil > now) tracks[uid] = { pausedUntil };
    else if (isRecent(track)) tracks[uid] = { repairedAt, undone };
  }
  for (const { uid } of drifting) {
    const { repairedAt, ...track } = before[uid] ?? {};
    const undone =
      repairedAt === undefined ? track.undone : isRecent({ repairedAt }) ? (track.undone ?? 0) + 1 : undefined;
    const pause =
      undone !== undefined && undone >= FIGHT_ROUNDS
        ? { pausedUntil: now + FIGHT_PAUSE, undone: undefined }
        : { undone };
    tracks[uid] = { ...track, since: track.since ?? now, ...pause };
  }
  return tracks;
}

export const REJECTIONS = [
  'Rejected',
  'AddedOrUpdatedWithError',
  'FailedBuildModel',
  'FailedDeployModel',
  'KongConfigurationTranslationFailed',
  'KongConfigurationApplyFailed',
];
export const ACCEPTANCES = ['AddedOrUpdated', 'SuccessfullyReconciled'];

/** A rejection stands until the controller accepts the Ingress or its spec changes. */
export function rejectionOf(ingress: Ingress, known: Track['rejection'], events: IngressEvent[]): Track['rejection'] {
  const latest = (reasons: string[]): IngressEvent | undefined =>
    events.filter(({ reason }) => reasons.includes(reason)).sort((a, b) => b.at - a.at)[0];
  const event = latest(REJECTIONS);
  const rejection =
    event && event.at > (known?.at ?? -1)
      ? { generation: ingress.generation, at: event.at, message: `${event.reason}: ${event.message}` }
      : known;
  return rejection && rejection.at >= (latest(ACCEPTANCES)?.at ?? 0) ? rejection : undefined;
}

export type Verdict =
  | { type: 'repair'; addresses: Address[] }
  | { type: 'rejected'; message: string }
  | { type: 'contested'; services: string[] }
  | { type: 'fight'; until: number }
  | { type: 'not-routed'; reason: string }
  | { type: 'no-source' };

export interface Drift {
  ingress: Ingress;
  track: Track;
  source?: Source;
  /** The Services that publish each name. */
  publishers: Map<string, string[]>;
  /** Why the load balancer cannot be published for this Ingress. */
  unrouted?: string;
  takeOver: boolean;
  now: number;
}

/** Lasting drift is the trigger. With no leader there is nobody to wait for, but only an empty status is safe to hurry. */
export const isDue = (
  { published }: Ingress,
  { since }: Track,
  wait: { repairAfter: number; leaderless: boolean; now: number },
): boolean =>
  (wait.leaderless && namesIn(published).length === 0) || wait.now - (since ?? wait.now) >= wait.repairAfter;

export function judgeDrift({ ingress, track, source, publishers, unrouted, takeOver, now }: Drift): Verdict {
  if (track.rejection?.generation === ingress.generation) return { type: 'rejected', message: track.rejection.message };
  if (unrouted) return { type: 'not-routed', reason: unrouted };
  if (!source || source.addresses.length === 0) return { type: 'no-source' };

  const ours = source.accepted.flat();
  const services = namesIn(ingress.published).flatMap((name) =>
    ours.includes(name) ? [] : (publishers.get(name) ?? []),
  );
  if (services.length > 0 && !takeOver) return { type: 'contested', services };
  if (track.pausedUntil !== undefined && track.pausedUntil > now) return { type: 'fight', until: track.pausedUntil };
  return { type: 'repair', addresses: source.addresses };
}
