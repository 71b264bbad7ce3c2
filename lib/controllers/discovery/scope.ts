import type { NamedObject } from '../../kube/model.js';
import { idOf } from '../../kube/model.js';
import { profileWithId } from '../profiles/index.js';
import { lbc } from '../profiles/lbc/profile.js';

/**
 * Names the set of objects that one controller is responsible for: a class name, or a profile's id in parentheses. With
 * several installs of a profile, the parentheses also hold the workload's namespace/name. LBC_SCOPE and each class have
 * their own lease, state and findings.
 */
export type ControllerScope = string;

export const scopeOfProfile = (id: string, workload?: NamedObject): ControllerScope =>
  workload ? `(${id} ${idOf(workload)})` : `(${id})`;

/** The scope of the AWS Load Balancer Controller, which needs no `status.classes` entry. Not a valid class name. */
export const LBC_SCOPE: ControllerScope = scopeOfProfile(lbc.id);

export function describeScope(scope: ControllerScope): string {
  const [, id, workload = ''] = /^\((\S+?)( \S+)?\)$/.exec(scope) ?? [];
  return id ? `${profileWithId(id)?.title ?? id}${workload}` : `class ${scope}`;
}
