import { createHash } from 'node:crypto';
import { describeScope } from '../controllers/discovery/scope.js';
import type { ObjectRef } from '../kube/model.js';
import { idOf } from '../kube/model.js';
import type { AlarmMetric, FindingKind, Reason } from './kinds.js';
import { infoOf, LASTING_ALARMS } from './kinds.js';

export const SUBJECT_TYPES = [
  'Ingress',
  'Service',
  'Gateway',
  'TargetGroupBinding',
  'stack',
  'security-group',
  'controller',
  'controller-run',
  'run',
  'cluster',
  'cluster-tag',
  'cluster-role',
  'parameter',
  'pause',
] as const;

/** What a finding is about. The name of a `controller` or `controller-run` is its ControllerScope. */
export interface Subject {
  type: (typeof SUBJECT_TYPES)[number];
  name: string;
}

/** Something that an operator should know. Its kind, reason and subject say which finding it is; the rest may be reworded. */
export interface Finding {
  kind: FindingKind;
  reason?: Reason;
  subject: Subject;
  summary: string;
  evidence: string[];
  /** What to do about it. */
  next: string;
  /** Estimated from list prices, in US dollars. */
  monthlyCost?: number;
  /** ISO 8601. The earliest time at which the warden deletes it, if it will do so by rule. */
  deletesAt?: string;
  /** ISO 8601. When the warden last applied a remedy that has yet to cure the controller. */
  remedyAt?: string;
  /** A remedy is moments away, so the finding is announced with that and not before. */
  remedyPending?: true;
  /** The operator's own settings will take care of it, so it pages nobody, whatever its kind. */
  expected?: true;
  /** Set when it stands in for findings of another kind, whose alarm it then raises. */
  alarm?: AlarmMetric;
}

/** A finding as it is printed and sent. */
export interface ReportedFinding extends Finding {
  /** The same in every run and command, for one cluster, kind and subject. */
  id: string;
  /** The subject, in words. */
  object: string;
  /** `critical` keeps an alarm red, `warning` asks for action in time, and `info` for none. */
  severity: 'critical' | 'warning' | 'info';
  /** That of the object, or of the stack's owner. */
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
  /** The time of its journal entry. */
  at?: string;
  decidedBy: string;
  resources: string[];
  /** What it cost, and so what is saved. */
  monthlyCost: number;
}

/** What the warden will take care of raises no alarm. A notice of deletion is still a warning, so that filters pass it. */
export const alarmOf = ({ kind, expected, deletesAt, alarm }: Finding): AlarmMetric | undefined =>
  expected || deletesAt ? undefined : (alarm ?? infoOf(kind).alarm);

/** A plain leak is either about to be deleted, or observed because the operator chose that. */
export const needsPerson = (finding: Finding): boolean => alarmOf(finding) !== undefined && finding.kind !== 'leak';

function severityOf(finding: Finding): ReportedFinding['severity'] {
  if (finding.expected || infoOf(finding.kind).informs) return 'info';
  return LASTING_ALARMS.some((alarm) => alarm === alarmOf(finding)) ? 'critical' : 'warning';
}

/** A stack's id has namespace/name after its kind, or after its group for a leaving member. */
export const namespaceOf = (subject: Subject): string | undefined =>
  subject.type === 'stack' || isKubernetesObject(subject) ? /([a-z0-9-]+)\//.exec(subject.name)?.[1] : undefined;

export const objectSubject = (object: Pick<ObjectRef, 'kind' | 'namespace' | 'name'>): Subject => ({
  type: object.kind,
  name: idOf(object),
});
export const stackSubject = (id: string): Subject => ({ type: 'stack', name: id });

export const subjectKey = ({ type, name }: Subject): string => `${type} ${name}`;
/** A reason belongs to one kind, so it says both. */
export const findingKey = ({ kind, reason, subject }: Finding): string => `${reason ?? kind} ${subjectKey(subject)}`;

export const isAbout = (finding: Finding, ...subjects: Subject[]): boolean =>
  subjects.some(({ type, name }) => finding.subject.type === type && finding.subject.name === name);

const isKubernetesObject = ({ type }: Subject): boolean =>
  ['Ingress', 'Service', 'Gateway', 'TargetGroupBinding'].includes(type);

function describeSubject(subject: Subject): string {
  const { type, name } = subject;
  if (type === 'controller') return describeScope(name);
  if (type === 'controller-run') return `status of ${describeScope(name)}`;
  if (type === 'cluster-role') return `ClusterRole ${name}`;
  return isKubernetesObject(subject) ? `${type} ${name}` : name;
}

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
