import { createHash } from 'node:crypto';
import { DAY, iso } from '../util/time.js';
import type { Finding } from './catalogue/index.js';
import { entryOf } from './catalogue/index.js';
import type { AnnouncedDeletion, ClosedFinding, Ending, ReportedFinding, Snoozes, TrackedFinding } from './model.js';
import { alarmOf, findingKey, needsPerson, toReported } from './model.js';
import { subjectKey } from './subject.js';

interface OpenFinding {
  finding: TrackedFinding;
  /** Whether a notification has said that it opened. */
  announced?: boolean;
  /** When it last counted towards `NewLeaks`. */
  raisedAt?: number;
}

export interface StoredFindings {
  open: OpenFinding[];
  /** Closed, and not yet announced as closed. */
  closed: ClosedFinding[];
  /** Not yet announced either. */
  deletions?: AnnouncedDeletion[];
  /** Of the alarming findings as they were last stored for the dispatcher. */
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
  /** Whether the run looked at this finding's subject. One that it did not reach stays open. */
  covers(finding: Finding): boolean;
  /** How a finding that closes has ended, if that was the warden's doing. */
  endingOf?(finding: Finding): Ending | undefined;
}

/** A leak that stays open is counted again daily, as a reminder. */
const REMIND_AFTER = DAY;

/** Only a command's deletions can pile up, in a cluster that has no scheduled runs. */
const MOST_DELETIONS = 500;

const isPastQuietTime = ({ finding }: OpenFinding, now: number): boolean =>
  !finding.remedyPending && now - Date.parse(finding.since) >= (entryOf(finding.kind).quietFor ?? 0);

/** What makes a finding worth announcing a second time. */
const hasNews = ({ deletesAt, remedyAt, severity }: TrackedFinding, told: TrackedFinding): boolean =>
  (deletesAt !== undefined && deletesAt !== told.deletesAt) ||
  (remedyAt !== undefined && remedyAt !== told.remedyAt) ||
  (severity === 'critical' && told.severity !== 'critical');

/** Follows the findings of one lease from run to run, so that each is announced once as it opens and once as it closes. */
export class FindingTracker {
  constructor(private stored: StoredFindings = { open: [], closed: [] }) {}

  get open(): TrackedFinding[] {
    return this.stored.open.map(({ finding }) => finding);
  }

  /** Nothing is open, and nothing is left to announce. */
  get isEmpty(): boolean {
    const { open, closed, deletions = [] } = this.stored;
    return open.length + closed.length + deletions.length === 0;
  }

  toStored(): StoredFindings {
    return this.stored;
  }

  /** Takes in a run's findings, and returns what that opened and closed. */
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
      // Subscribers who never heard that it closed need not hear that it opened again.
      const told = unannounced.get(key) ?? (known?.announced ? known.finding : undefined);
      unannounced.delete(key);
      open.set(key, { ...known, finding, announced: (told && !hasNews(finding, told)) || undefined });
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

  noteDeletion(deletion: AnnouncedDeletion): void {
    this.stored = { ...this.stored, deletions: [...(this.stored.deletions ?? []), deletion].slice(-MOST_DELETIONS) };
  }

  /** The findings that need a person. Undefined if they are the same as when this was last asked. */
  changedAlarms(now: number): TrackedFinding[] | undefined {
    const alarming = this.stored.open
      .filter((entry) => needsPerson(entry.finding) && isPastQuietTime(entry, now))
      .map(({ finding }) => finding);
    const keys = alarming.map((finding) => `${finding.id} ${alarmOf(finding)}`).sort();
    const alarmsDigest = keys.length > 0 ? createHash('sha256').update(keys.join()).digest('base64url') : undefined;
    if (alarmsDigest === this.stored.alarmsDigest) return undefined;
    this.stored = { ...this.stored, alarmsDigest };
    return alarming;
  }

  /** What subscribers have yet to be told. */
  unannounced(now: number, snoozes: Snoozes): FindingChanges {
    const { open, closed, deletions = [] } = this.stored;
    const due = open.filter(
      (entry) => !entry.announced && isPastQuietTime(entry, now) && !snoozes.has(entry.finding.id),
    );
    return { opened: due.map(({ finding }) => finding), closed, deletions };
  }

  markAnnounced({ opened, closed, deletions }: FindingChanges): void {
    const told = new Set<unknown>([...opened, ...closed, ...deletions]);
    const untold = <T>(all: T[] = []): T[] => all.filter((one) => !told.has(one));
    const open = this.stored.open.map((entry) => (told.has(entry.finding) ? { ...entry, announced: true } : entry));
    const left = untold(this.stored.deletions);
    this.stored = {
      ...this.stored,
      open,
      closed: untold(this.stored.closed),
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
