import { DAY, iso } from '../util/time.js';
import type { Finding, TrackedFinding } from './kinds.js';
import { infoOf } from './kinds.js';

interface Entry {
  finding: TrackedFinding;
  announced?: boolean;
  raisedAt?: number;
}

/** The open findings of one lease, and the closed ones that nobody has been told about yet. */
export interface Ledger {
  open: Entry[];
  closed: TrackedFinding[];
}

export interface News {
  opened: TrackedFinding[];
  closed: TrackedFinding[];
}

export interface Sight {
  observations: Finding[];
  /** Whether the run looked at this finding's subject. One that it did not reach stays open. */
  covers(finding: TrackedFinding): boolean;
}

/** An alarm clears by itself, so that it can fire for the next finding. One that stays open is raised again daily. */
const REMIND_AFTER = DAY;

const keyOf = ({ kind, object }: Finding): string => `${kind} ${object}`;

const isDue = ({ finding }: Entry, now: number): boolean =>
  now - Date.parse(finding.since) >= (infoOf(finding.kind).quietFor ?? 0);

export function updateLedger(
  ledger: Ledger,
  sight: Sight,
  cluster: string,
  now: number,
): { ledger: Ledger; changes: News } {
  const before = new Map(ledger.open.map((entry) => [keyOf(entry.finding), entry]));
  const unannounced = new Map(ledger.closed.map((finding) => [keyOf(finding), finding]));
  // A cluster that fails in a different way each run has still been failing all along.
  const failingSince = new Map(
    ledger.open
      .filter(({ finding }) => infoOf(finding.kind).alarm === 'FailingClusters')
      .map(({ finding }) => [finding.object, finding.since]),
  );
  const open = new Map<string, Entry>();
  const changes: News = { opened: [], closed: [] };

  for (const observation of sight.observations) {
    const key = keyOf(observation);
    const known = before.get(key);
    const since = known?.finding.since ?? failingSince.get(observation.object) ?? iso(now);
    const finding = { ...observation, cluster, since };
    // Subscribers who never heard that it closed need not hear that it opened again.
    open.set(key, { ...(unannounced.delete(key) ? { announced: true } : known), finding });
    if (!known) changes.opened.push(finding);
  }
  for (const [key, entry] of before) {
    if (open.has(key)) continue;
    if (!sight.covers(entry.finding)) {
      open.set(key, entry);
      continue;
    }
    changes.closed.push(entry.finding);
    if (entry.announced) unannounced.set(key, entry.finding);
  }
  return { ledger: { open: [...open.values()], closed: [...unannounced.values()] }, changes };
}

export const newsOf = (ledger: Ledger, now: number): News => ({
  opened: ledger.open.filter((entry) => !entry.announced && isDue(entry, now)).map(({ finding }) => finding),
  closed: ledger.closed,
});

export const markAnnounced = (ledger: Ledger, now: number): Ledger => ({
  open: ledger.open.map((entry) => (isDue(entry, now) ? { ...entry, announced: true } : entry)),
  closed: [],
});

/** Picks the findings that count towards an alarm in this run. */
export function raise(ledger: Ledger, now: number): { ledger: Ledger; raised: TrackedFinding[] } {
  const raised: TrackedFinding[] = [];
  const open = ledger.open.map((entry) => {
    const recent = entry.raisedAt !== undefined && now - entry.raisedAt < REMIND_AFTER;
    if (!infoOf(entry.finding.kind).alarm || recent || !isDue(entry, now)) return entry;
    raised.push(entry.finding);
    return { ...entry, raisedAt: now };
  });
  return { ledger: { ...ledger, open }, raised };
}
