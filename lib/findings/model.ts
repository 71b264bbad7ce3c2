import { createHash } from 'node:crypto';
import { describeScope } from '../controllers/scope.js';
import type { ObjectRef } from '../kube/model.js';
import { idOf } from '../kube/model.js';
import type { FindingKind } from './kinds.js';

export const SUBJECT_TYPES = [
  'Ingress',
  'Service',
  'Gateway',
  'TargetGroupBinding',
  'stack',
  'security-group',
  'controller',
  'controller-run',
  'remedy',
  'run',
  'cluster',
  'cluster-tag',
  'parameter',
] as const;

/** What a finding is about. The name of a `controller` or `controller-run` is its ControllerScope. */
export interface Subject {
  type: (typeof SUBJECT_TYPES)[number];
  name: string;
}

/** Something that an operator should know. Its kind and subject say which finding it is; the rest may be reworded. */
export interface Finding {
  kind: FindingKind;
  subject: Subject;
  summary: string;
  evidence: string[];
  /** What to do about it. */
  next: string;
  /** Estimated from list prices, in US dollars. */
  monthlyCost?: number;
}

/** A finding as it is printed and sent. */
export interface ReportedFinding extends Finding {
  /** The same in every run and command, for one cluster, kind and subject. */
  id: string;
  /** The subject, in words. */
  object: string;
}

/** A finding that a run has recorded, and that stays open until a later run no longer finds it. */
export interface TrackedFinding extends ReportedFinding {
  cluster: string;
  /** ISO 8601. */
  since: string;
}

export const objectSubject = (object: ObjectRef): Subject => ({ type: object.kind, name: idOf(object) });
export const stackSubject = (id: string): Subject => ({ type: 'stack', name: id });

export const subjectKey = ({ type, name }: Subject): string => `${type} ${name}`;
export const findingKey = ({ kind, subject }: Finding): string => `${kind} ${subjectKey(subject)}`;

export const isAbout = (finding: Finding, ...subjects: Subject[]): boolean =>
  subjects.some(({ type, name }) => finding.subject.type === type && finding.subject.name === name);

const isKubernetesObject = ({ type }: Subject): boolean =>
  ['Ingress', 'Service', 'Gateway', 'TargetGroupBinding'].includes(type);

function describeSubject(subject: Subject): string {
  const { type, name } = subject;
  if (type === 'controller') return describeScope(name);
  if (type === 'controller-run') return `status of ${describeScope(name)}`;
  return isKubernetesObject(subject) ? `${type} ${name}` : name;
}

export const toReported = (finding: Finding, cluster: string): ReportedFinding => ({
  id: createHash('sha256')
    .update(`${cluster} ${findingKey(finding)}`)
    .digest('hex')
    .slice(0, 12),
  ...finding,
  object: describeSubject(finding.subject),
});

export const monthlyCostOf = (findings: Pick<Finding, 'monthlyCost'>[]): number =>
  Math.round(findings.reduce((sum, finding) => sum + (finding.monthlyCost ?? 0), 0) * 100) / 100;
