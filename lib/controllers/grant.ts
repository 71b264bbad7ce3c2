import { stringify } from 'yaml';
import { admissionPolicyObjects } from '../kube/admission-policy.js';
import { labelOf } from '../kube/model.js';
import type { Manifest, RbacForm } from '../kube/rbac.js';
import { clusterRoleObjects, healingRoleObjects } from '../kube/rbac.js';
import type { WorkloadRef } from '../kube/workload-model.js';
import { CLOUD_PROVIDER_FINALIZER } from './cloud-provider.js';
import { LBC_FINALIZERS } from './lbc.js';
import type { Install } from './profile.js';

/** The workloads that healing can concern: those of the controllers that elect a leader. */
export const healableWorkloads = (installs: Install[]): WorkloadRef[] => [
  ...new Map(installs.filter(({ lease }) => lease).map(({ workload }) => [labelOf(workload), workload])).values(),
];

/** All that a cluster grants the warden. The policy comes before the Roles, whose `patch` it limits. */
export const grantObjects = (form: RbacForm, workloads: WorkloadRef[] = []): Manifest[] => [
  ...clusterRoleObjects(form),
  ...(form === 'enforce' ? admissionPolicyObjects([...LBC_FINALIZERS, CLOUD_PROVIDER_FINALIZER]) : []),
  ...workloads.flatMap((workload) => healingRoleObjects(workload, form)),
];

export const toYaml = (objects: Manifest[]): string => objects.map((object) => stringify(object)).join('---\n');
