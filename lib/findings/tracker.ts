import { DAY, iso } from '../util/time.js';
import { infoOf } from './kinds.js';
import type { Finding, TrackedFinding } from './model.js';
import { findingKey, subjectKey, toReported } from './model.js';

interface OpenFinding {
  finding: TrackedFinding;
  /** Whether a notification has said that it opened. */
  announced?: boolean;
  /** When it last counted towards an alarm. */
  raisedAt?: number;
}

export interface StoredFindings {
  open: OpenFinding[];
  /** Closed, and not yet announced as closed. */
  closed: TrackedFinding[];
}

export interface FindingChanges {
  opened: TrackedFinding[];
  closed: TrackedFinding[];
}

/** What one run found, and where it looked. */
export interface RunFindings {
  findings: Finding[];
  /** Whether the run looked at this finding's subject. One that it did not reach stays open. */
  covers(finding: Finding): boolean;
}

/** An alarm clears by itself, so that it can fire for the next finding. One that stays open is raised again daily. */
const REMIND_AFTER = DAY;

const isPastQuietTime = ({ finding }: OpenFinding, now: number): boolean =>
  now - Date.parse(finding.since) >= (infoOf(finding.kind).quietFor ?? 0);

/** Follows the findings of one lease from run to run, so that each is announced once as it opens and once as it closes. */
export class FindingTracker {
  constructor(private stored: StoredFindings = { open: [], closed: [] }) {}

  get open(): TrackedFinding[] {
    return this.stored.open.map(({ finding }) => finding);
  }

  toStored(): StoredFindings {
    return this.stored;
  }

  /** Moves open findings to another lease's tracker, with no announcement. */
  handOver(to: FindingTracker, belongsThere: (finding: Finding) => boolean): void {
    const known = new Set(to.open.map(findingKey));
    const moving = this.stored.open.filter(({ finding }) => belongsThere(finding));
    this.stored = { ...this.stored, open: this.stored.open.filter((entry) => !moving.includes(entry)) };
    to.stored = {
      ...to.stored,
      open: [...to.stored.open, ...moving.filter(({ finding }) => !known.has(findingKey(finding)))],
    };
  }

  /** Takes in a run's findings, and returns what that opened and closed. */
  update({ findings, covers }: RunFindings, cluster: string, now: number): FindingChanges {
    const before = new Map(this.stored.open.map((entry) => [findingKey(entry.finding), entry]));
    const unannounced = new Map(this.stored.closed.map((finding) => [findingKey(finding), finding]));
    // A cluster that fails in a different way each run has still been failing all along.
    const failingSince = new Map(
      this.open
        .filter(({ kind }) => infoOf(kind).alarm === 'FailingClusters')
        .map(({ subject, since }) => [subjectKey(subject), since]),
    );
    const open = new Map<string, OpenFinding>();
    const changes: FindingChanges = { opened: [], closed: [] };

    for (const found of findings) {
      const key = findingKey(found);
      const known = before.get(key);
      const since = known?.finding.since ?? failingSince.get(subjectKey(found.subject)) ?? iso(now);
      const finding = { ...toReported(found, cluster), cluster, since };
      // Subscribers who never heard that it closed need not hear that it opened again.
      open.set(key, { ...(unannounced.delete(key) ? { announced: true } : known), finding });
      if (!known) changes.opened.push(finding);
    }
    for (const [key, entry] of before) {
      if (open.has(key)) continue;
      if (!covers(entry.finding)) {
        open.set(key, entry);
        continue;
      }
      changes.closed.push(entry.finding);
      if (entry.announced) unannounced.set(key, entry.finding);
    }
    this.stored = { open: [...open.values()], closed: [...unannounced.values()] };
    return changes;
  }

  /** What subscribers have yet to be told. */
  unannounced(now: number): FindingChanges {
    const { open, closed } = this.stored;
    const due = open.filter((entry) => !entry.announced && isPastQuietTime(entry, now));
    return { opened: due.map(({ finding }) => finding), closed };
  }

  markAnnounced(now: number): void {
    const open = this.stored.open.map((entry) => (isPastQuietTime(entry, now) ? { ...entry, announced: true } : entry));
    this.stored = { open, closed: [] };
  }

  /** Returns the findings that count towards an alarm in this run, and notes that they did. */
  raise(now: number): TrackedFinding[] {
    const raised: TrackedFinding[] = [];
    const open = this.stored.open.map((entry) => {
      const recent = entry.raisedAt !== undefined && now - entry.raisedAt < REMIND_AFTER;
      if (!infoOf(entry.finding.kind).alarm || recent || !isPastQuietTime(entry, now)) return entry;
      raised.push(entry.finding);
      return { ...entry, raisedAt: now };
    });
    this.stored = { ...this.stored, open };
    return raised;
  }
}
