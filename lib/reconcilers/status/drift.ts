import { asksForProtection, stacksWithFinalizerOn } from '../../controllers/lbc.js';
import type { Address, Ingress, IngressEvent } from '../../kube/model.js';
import { FIELD_MANAGER, idOf, isIgnored, namesIn } from '../../kube/model.js';
import { hasClassConflict } from './ingress-scope.js';
import { type AddressSource, isRight } from './source.js';
import type { DriftRecord } from './state.js';
import { FIGHT_PAUSE, FIGHT_ROUNDS, FIGHT_WINDOW } from './state.js';

/** What is kept of a scope's Ingresses as the pages go by. Those that are right leave next to nothing behind. */
export interface IngressTally {
  ingressCount: number;
  drifting: Ingress[];
  conflicted: Ingress[];
  /** Deletions that LBC has left unfinished for too long. */
  stuck: string[];
  /** When the controller last wrote an address that is right, by the API server's clock. */
  controllerWroteAt: number;
  /** Whether the controller has mended drift that the last run saw. */
  controllerMended: boolean;
}

export const blankTally = (): IngressTally => ({
  ingressCount: 0,
  drifting: [],
  conflicted: [],
  stuck: [],
  controllerWroteAt: 0,
  controllerMended: false,
});

interface TallyOptions {
  sourceOf(ingress: Ingress): AddressSource | undefined;
  records: Record<string, DriftRecord>;
  /** In LBC's scope: deletions asked for before this time are stuck. */
  stuckBefore?: number;
}

export function tallyPage(
  tally: IngressTally,
  page: Ingress[],
  { sourceOf, records, stuckBefore }: TallyOptions,
): void {
  for (const ingress of page.filter((candidate) => !isIgnored(candidate))) {
    tally.ingressCount++;
    if (ingress.terminatingSince !== undefined) {
      const held = stacksWithFinalizerOn(ingress).length > 0 && !asksForProtection(ingress);
      if (held && stuckBefore !== undefined && ingress.terminatingSince <= stuckBefore) tally.stuck.push(idOf(ingress));
      continue;
    }
    const source = sourceOf(ingress);
    const writer = ingress.statusWriter;
    if (hasClassConflict(ingress)) tally.conflicted.push(ingress);
    else if (!source || !isRight(ingress.statusAddresses, source)) tally.drifting.push(ingress);
    else if (writer && writer.manager !== FIELD_MANAGER) {
      tally.controllerWroteAt = Math.max(tally.controllerWroteAt, writer.at);
      tally.controllerMended ||= records[ingress.uid]?.since !== undefined;
    }
  }
}

/** Starts the clock of new drift, counts the repairs that were undone, and forgets what has been right for a while. */
export function advanceDrift(
  before: Record<string, DriftRecord>,
  drifting: Ingress[],
  now: number,
): Record<string, DriftRecord> {
  const isRecent = (record: DriftRecord): boolean =>
    record.repairedAt !== undefined && now - record.repairedAt < FIGHT_WINDOW;
  const records: Record<string, DriftRecord> = {};
  for (const [uid, record] of Object.entries(before)) {
    const { repairedAt, undone, pausedUntil = 0 } = record;
    // In a fight the status is right half of the time, which must not end the pause.
    if (pausedUntil > now) records[uid] = { pausedUntil };
    else if (isRecent(record)) records[uid] = { repairedAt, undone };
  }
  for (const { uid } of drifting) {
    const { repairedAt, ...record } = before[uid] ?? {};
    const undoneAgain = isRecent({ repairedAt }) ? (record.undone ?? 0) + 1 : undefined;
    const undone = repairedAt === undefined ? record.undone : undoneAgain;
    const pause =
      undone !== undefined && undone >= FIGHT_ROUNDS
        ? { pausedUntil: now + FIGHT_PAUSE, undone: undefined }
        : { undone };
    records[uid] = { ...record, since: record.since ?? now, ...pause };
  }
  return records;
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
export function rejectionOf(
  ingress: Ingress,
  known: DriftRecord['rejection'],
  events: IngressEvent[],
): DriftRecord['rejection'] {
  const latest = (reasons: string[]): IngressEvent | undefined =>
    events.filter(({ reason }) => reasons.includes(reason)).sort((a, b) => b.at - a.at)[0];
  const event = latest(REJECTIONS);
  const rejection =
    event && event.at > (known?.at ?? -1)
      ? { generation: ingress.generation, at: event.at, message: `${event.reason}: ${event.message}` }
      : known;
  return rejection && rejection.at >= (latest(ACCEPTANCES)?.at ?? 0) ? rejection : undefined;
}

export type DriftVerdict =
  | { type: 'repair'; addresses: Address[] }
  | { type: 'rejected'; message: string }
  | { type: 'contested'; services: string[] }
  | { type: 'fight'; until: number }
  | { type: 'not-routed'; reason: string }
  | { type: 'no-source' };

/** An Ingress whose status is not right, and what is known about it. */
export interface Drift {
  ingress: Ingress;
  record: DriftRecord;
  source?: AddressSource;
  /** The Services that publish each name. */
  publishers: Map<string, string[]>;
  /** Why the load balancer cannot be published for this Ingress. */
  unrouted?: string;
  takeOver: boolean;
  now: number;
}

/** Lasting drift is the trigger. With no leader there is nobody to wait for, but only an empty status is safe to hurry. */
export const isRepairDue = (
  { statusAddresses }: Ingress,
  { since }: DriftRecord,
  wait: { repairAfter: number; leaderless: boolean; now: number },
): boolean =>
  (wait.leaderless && namesIn(statusAddresses).length === 0) || wait.now - (since ?? wait.now) >= wait.repairAfter;

export function judgeDrift({ ingress, record, source, publishers, unrouted, takeOver, now }: Drift): DriftVerdict {
  if (record.rejection?.generation === ingress.generation)
    return { type: 'rejected', message: record.rejection.message };
  if (unrouted) return { type: 'not-routed', reason: unrouted };
  if (!source || source.addresses.length === 0) return { type: 'no-source' };

  const ours = source.accepted.flat();
  const services = namesIn(ingress.statusAddresses).flatMap((name) =>
    ours.includes(name) ? [] : (publishers.get(name) ?? []),
  );
  if (services.length > 0 && !takeOver) return { type: 'contested', services };
  if (record.pausedUntil !== undefined && record.pausedUntil > now) return { type: 'fight', until: record.pausedUntil };
  return { type: 'repair', addresses: source.addresses };
}
