import { createHash } from 'node:crypto';
import type { AlarmMetric, Impact, Severity } from './catalogue/entry.js';
import { LASTING_ALARMS } from './catalogue/entry.js';
import type { Finding } from './catalogue/index.js';
import { entryOf } from './catalogue/index.js';
import type { Subject } from './subject.js';
import { describeSubject, namespaceOf, subjectKey } from './subject.js';

/** A finding as it is printed and sent. */
export interface ReportedFinding extends Finding {
  /** A hash of the cluster, kind and subject, so the id is the same in every run and command. */
  id: string;
  /** The subject, in words. */
  object: string;
  severity: Severity;
  /** The namespace of the object, or of the stack's owner. */
  namespace?: string;
  /** ISO 8601. Set while a snooze lasts. */
  snoozedUntil?: string;
}

/** A finding that a run has recorded, and that stays open until a later run no longer finds it. */
export interface TrackedFinding extends ReportedFinding {
  cluster: string;
  /** ISO 8601. */
  since: string;
}

/** When each snooze that is in force ends, by the finding's id. */
export type Snoozes = ReadonlyMap<string, number>;

/** How a finding ended. */
export const ENDINGS = ['resolved', 'repaired', 'deleted', 'released', 'healed', 'replaced'] as const;
export type Ending = (typeof ENDINGS)[number];

export type ClosedFinding = TrackedFinding & { ending: Ending };

/** A stack that the warden has deleted, or begun to. */
export interface AnnouncedDeletion {
  stack: string;
  /** The time of the deletion's journal entry. */
  at?: string;
  decidedBy: string;
  resources: string[];
  /** The stack's monthly cost, which the deletion saves. */
  monthlyCost: number;
}

/** Returns the finding's alarm. An expected problem, or a stack that the warden is going to delete, raises none. */
export const alarmOf = ({ kind, expected, deletesAt, alarm }: Finding): AlarmMetric | undefined =>
  expected || deletesAt ? undefined : (alarm ?? entryOf(kind).alarm);

/** Returns the severity of the finding's kind, unless `expected`, `deletesAt` or `canWait` overrides it. */
export function severityOf({ kind, expected, deletesAt, canWait }: Finding): Severity {
  if (expected) return 'info';
  // A notice of deletion raises no alarm, but it stays a warning so that subscribers' filters pass it.
  return deletesAt || canWait ? 'warning' : entryOf(kind).severity;
}

/** Returns why the finding pages, or undefined if it does not. */
export const impactOf = (finding: Finding): Impact | undefined =>
  severityOf(finding) === 'critical' ? entryOf(finding.kind).pages : undefined;

/** True when the finding keeps an alarm in ALARM for as long as it is open. */
export const holdsAlarm = (finding: Finding): boolean => LASTING_ALARMS.some((name) => name === alarmOf(finding));

/** True for a notice of deletion, which no snooze silences and no limit cuts from a message. */
export const isNotice = <F extends Pick<Finding, 'deletesAt'>>(finding: F): finding is F & { deletesAt: string } =>
  finding.deletesAt !== undefined;

/** Identifies a finding within a cluster. A reason belongs to only one kind, so the reason can replace the kind. */
export const findingKey = ({ kind, reason, subject }: Finding): string => `${reason ?? kind} ${subjectKey(subject)}`;

export const isAbout = (finding: Finding, ...subjects: Subject[]): boolean =>
  subjects.some(({ type, name }) => finding.subject.type === type && finding.subject.name === name);

export const toReported = (finding: Finding, cluster: string): ReportedFinding => ({
  id: createHash('sha256')
    .update(`${cluster} ${findingKey(finding)}`)
    .digest('hex')
    .slice(0, 12),
  ...finding,
  object: describeSubject(finding.subject),
  severity: severityOf(finding),
  namespace: namespaceOf(finding.subject),
});

export const monthlyCostOf = (findings: Pick<Finding, 'monthlyCost'>[]): number =>
  Math.round(findings.reduce((sum, finding) => sum + (finding.monthlyCost ?? 0), 0) * 100) / 100;

export const baseHeadlineOf = ({ kind, object }: ReportedFinding): string => entryOf(kind).headline(object);

/**
 * Returns an open finding's headline, which mentions an upcoming deletion or a restart: these matter more than the
 * cause.
 */
export function headlineOf(finding: ReportedFinding): string {
  if (finding.deletesAt) return `the warden will delete ${finding.object}`;
  return finding.remedyAt ? `${baseHeadlineOf(finding)}, and got a restart` : baseHeadlineOf(finding);
}
