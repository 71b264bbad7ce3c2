import type { ControllerScope } from '../controllers/discovery/scope.js';
import { describeScope } from '../controllers/discovery/scope.js';
import type { ObjectRef } from '../kube/model.js';
import { idOf, ROUTE_KINDS } from '../kube/model.js';

export const SUBJECT_TYPES = [
  'Ingress',
  'Service',
  'Gateway',
  ...ROUTE_KINDS,
  'TargetGroupBinding',
  'stack',
  'security-group',
  'entry-point',
  'controller',
  'controller-run',
  'run',
  'cluster',
  'cluster-tag',
  'cluster-role',
  'parameter',
  'pause',
  'deployment',
] as const;

/** What a finding is about. The name of a `controller` or `controller-run` is its ControllerScope. */
export interface Subject {
  type: (typeof SUBJECT_TYPES)[number];
  name: string;
}

export const objectSubject = (object: Pick<ObjectRef, 'kind' | 'namespace' | 'name'>): Subject => ({
  type: object.kind,
  name: idOf(object),
});

export const stackSubject = (id: string): Subject => ({ type: 'stack', name: id });

export const subjectKey = ({ type, name }: Subject): string => `${type} ${name}`;

const isKubernetesObject = ({ type }: Subject): boolean =>
  ['Ingress', 'Service', 'Gateway', ...ROUTE_KINDS, 'TargetGroupBinding'].includes(type);

/**
 * Returns the subject's namespace. In a stack id, namespace/name follows the kind, or the group for a leaving member.
 */
export const namespaceOf = (subject: Subject): string | undefined =>
  subject.type === 'stack' || isKubernetesObject(subject) ? /([a-z0-9-]+)\//.exec(subject.name)?.[1] : undefined;

export function describeSubject(subject: Subject): string {
  const { type, name } = subject;
  if (type === 'controller') return describeScope(name);
  if (type === 'controller-run') return `status of ${describeScope(name)}`;
  if (type === 'cluster-role') return `ClusterRole ${name}`;
  return isKubernetesObject(subject) ? `${type} ${name}` : name;
}

export const controllerSubject = (scope: ControllerScope): Subject => ({ type: 'controller', name: scope });
