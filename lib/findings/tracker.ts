import { createHash } from 'node:crypto';
import { DAY, iso } from '../util/time.js';
import type { Finding } from './catalogue/index.js';
import { entryOf } from './catalogue/index.js';
import type { AnnouncedDeletion, ClosedFinding, Ending, ReportedFinding, Snoozes, TrackedFinding } from './model.js';
import { alarmOf, findingKey, holdsAlarm, isNotice, toReported } from './model.js';
import { subjectKey } from './subject.js';

interface OpenFinding {
  finding: TrackedFinding;
  /** True once a notification has announced the finding. */
  announced?: boolean;
  /** When the finding last counted towards `NewLeaks`. */
  raisedAt?: number;
}

export interface StoredFindings {
  open: OpenFinding[];
  /** Closed, and not yet announced as closed. */
  closed: ClosedFinding[];
  /** The deletions that have not been announced yet. */
  deletions?: AnnouncedDeletion[];
  /** Hash of the alarming findings that were last stored for the dispatcher, to skip the write when nothing changed. */
  alarmsDigest?: string;
}

export interface FindingChanges {
  opened: TrackedFinding[];
  closed: ClosedFinding[];
  deletions: AnnouncedDeletion[];
}

export const withSnooze = <F extends ReportedFinding>(finding: F, snoozes: Snoozes): F => {
  const until = snoozes.get(finding.id);
  return until === undefined ? finding : { ...finding, snoozedUntil: iso(until) };
};

/** What one run found, and where it looked. */
export interface RunFindings {
  findings: Finding[];
  /** True when the run checked this finding's subject. A finding that the run did not check stays open. */
  covers(finding: Finding): boolean;
  /** Returns how a closing finding ended, if the warden caused that. */
  endingOf?(finding: Finding): Ending | undefined;
}

/** A leak that stays open is counted again daily, as a reminder. */
const REMIND_AFTER = DAY;

/** Unannounced deletions pile up only when the CLI deletes in a cluster that has no scheduled runs. */
const MAX_DELETIONS = 500;

const isPastQuietTime = ({ finding }: OpenFinding, now: number): boolean =>
  !finding.remedyPending && now - Date.parse(finding.since) >= (entryOf(finding.kind).quietFor ?? 0);

/** True when a finding should be announced again: it has a new deletion time or remedy, or has begun to page or alarm. */
const hasNews = (finding: TrackedFinding, published: TrackedFinding): boolean =>
  (finding.deletesAt !== undefined && finding.deletesAt !== published.deletesAt) ||
  (finding.remedyAt !== undefined && finding.remedyAt !== published.remedyAt) ||
  (finding.severity === 'critical' && published.severity !== 'critical') ||
  (holdsAlarm(finding) && !holdsAlarm(published));

/** Tracks one lease's findings across runs, so that each is announced once when it opens and once when it closes. */
export class FindingTracker {
  constructor(private stored: StoredFindings = { open: [], closed: [] }) {}

  get open(): TrackedFinding[] {
    return this.stored.open.map(({ finding }) => finding);
  }

  /** True when no finding is open and nothing is left to announce. */
  get isEmpty(): boolean {
    const { open, closed, deletions = [] } = this.stored;
    return open.length + closed.length + deletions.length === 0;
  }

  toStored(): StoredFindings {
    return this.stored;
  }

  /** Records a run's findings, and returns the findings that opened and closed as a result. */
  update({ findings, covers, endingOf }: RunFindings, cluster: string, now: number): Omit<FindingChanges, 'deletions'> {
    const before = new Map(this.stored.open.map((entry) => [findingKey(entry.finding), entry]));
    const unannounced = new Map(this.stored.closed.map((finding) => [findingKey(finding), finding]));
    // A cluster that fails in a different way each run has still been failing all along.
    const failingSince = new Map(
      this.open
        .filter(({ kind }) => entryOf(kind).alarm === 'FailingClusters')
        .map(({ subject, since }) => [subjectKey(subject), since]),
    );
    const open = new Map<string, OpenFinding>();
    const changes: Omit<FindingChanges, 'deletions'> = { opened: [], closed: [] };

    for (const found of findings) {
      const key = findingKey(found);
      const known = before.get(key);
      const since = known?.finding.since ?? failingSince.get(subjectKey(found.subject)) ?? iso(now);
      const finding = { ...toReported(found, cluster), cluster, since };
      // If the closing was never announced, do not announce the reopening either.
      const published = unannounced.get(key) ?? (known?.announced ? known.finding : undefined);
      unannounced.delete(key);
      open.set(key, { ...known, finding, announced: (published && !hasNews(finding, published)) || undefined });
      if (!known) changes.opened.push(finding);
    }
    const reopened = new Set(changes.opened.map(({ subject }) => subjectKey(subject)));
    for (const [key, entry] of before) {
      if (open.has(key)) continue;
      if (!covers(entry.finding)) {
        open.set(key, entry);
        continue;
      }
      const ending =
        endingOf?.(entry.finding) ?? (reopened.has(subjectKey(entry.finding.subject)) ? 'replaced' : 'resolved');
      const closed = { ...entry.finding, ending };
      changes.closed.push(closed);
      if (entry.announced) unannounced.set(key, closed);
    }
    this.stored = { ...this.stored, open: [...open.values()], closed: [...unannounced.values()] };
    return changes;
  }

  /** The open findings that have been published, or put into the outbox. */
  get announced(): TrackedFinding[] {
    return this.stored.open.filter(({ announced }) => announced).map(({ finding }) => finding);
  }

  /** Makes open findings due to be announced once more. */
  announceAgain(findings: TrackedFinding[]): void {
    const again = new Set(findings);
    const open = this.stored.open.map((entry) =>
      again.has(entry.finding) ? { ...entry, announced: undefined } : entry,
    );
    this.stored = { ...this.stored, open };
  }

  noteDeletion(deletion: AnnouncedDeletion): void {
    this.stored = { ...this.stored, deletions: [...(this.stored.deletions ?? []), deletion].slice(-MAX_DELETIONS) };
  }

  /** Returns the findings that hold an alarm, or undefined if they have not changed since the last call. */
  changedAlarms(now: number): TrackedFinding[] | undefined {
    const alarming = this.stored.open
      .filter((entry) => holdsAlarm(entry.finding) && isPastQuietTime(entry, now))
      .map(({ finding }) => finding);
    const keys = alarming.map((finding) => `${finding.id} ${alarmOf(finding)} ${finding.severity}`).sort();
    const alarmsDigest = keys.length > 0 ? createHash('sha256').update(keys.join()).digest('base64url') : undefined;
    if (alarmsDigest === this.stored.alarmsDigest) return undefined;
    this.stored = { ...this.stored, alarmsDigest };
    return alarming;
  }

  /** Returns the changes that are due to be announced. */
  unannounced(now: number, snoozes: Snoozes): FindingChanges {
    const { open, closed, deletions = [] } = this.stored;
    const isSilenced = ({ finding }: OpenFinding): boolean => snoozes.has(finding.id) && !isNotice(finding);
    const due = open.filter((entry) => !entry.announced && isPastQuietTime(entry, now) && !isSilenced(entry));
    return { opened: due.map(({ finding }) => finding), closed, deletions };
  }

  markAnnounced({ opened, closed, deletions }: FindingChanges): void {
    const published = new Set<unknown>([...opened, ...closed, ...deletions]);
    const unpublished = <T>(all: T[] = []): T[] => all.filter((item) => !published.has(item));
    const open = this.stored.open.map((entry) =>
      published.has(entry.finding) ? { ...entry, announced: true } : entry,
    );
    const left = unpublished(this.stored.deletions);
    this.stored = {
      ...this.stored,
      open,
      closed: unpublished(this.stored.closed),
      deletions: left.length > 0 ? left : undefined,
    };
  }

  /** Returns the findings that count towards `NewLeaks` in this run, and notes that they did. */
  raise(now: number, snoozes: Snoozes): TrackedFinding[] {
    const raised: TrackedFinding[] = [];
    const open = this.stored.open.map((entry) => {
      const recent = entry.raisedAt !== undefined && now - entry.raisedAt < REMIND_AFTER;
      if (
        alarmOf(entry.finding) !== 'NewLeaks' ||
        recent ||
        !isPastQuietTime(entry, now) ||
        snoozes.has(entry.finding.id)
      )
        return entry;
      raised.push(entry.finding);
      return { ...entry, raisedAt: now };
    });
    this.stored = { ...this.stored, open };
    return raised;
  }
}
