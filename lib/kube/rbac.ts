import type { V1ClusterRole, V1ClusterRoleBinding } from '@kubernetes/client-node';
import { stringify } from 'yaml';
import type { ClusterConfig } from '../config/model.js';

/** The Kubernetes group in the warden's access entry, and the name of its ClusterRole and binding. */
export const KUBERNETES_GROUP = 'ingress-warden';

export type RbacForm = 'observe' | 'enforce';

export const rbacFormFor = ({ status, cleanup }: ClusterConfig): RbacForm =>
  [status.mode, cleanup.mode].includes('enforce') ? 'enforce' : 'observe';

interface Need {
  apiGroup: string;
  resource: string;
  read: string[];
  write?: string[];
  /** The first release's ClusterRole lacks it, so the warden has to do without. */
  optional?: true;
}

const NEEDS: Need[] = [
  { apiGroup: 'networking.k8s.io', resource: 'ingresses', read: ['list'], write: ['patch'] },
  { apiGroup: 'networking.k8s.io', resource: 'ingresses/status', read: [], write: ['patch'] },
  { apiGroup: 'networking.k8s.io', resource: 'ingressclasses', read: ['list'] },
  { apiGroup: '', resource: 'services', read: ['get', 'list'], write: ['patch'] },
  { apiGroup: '', resource: 'events', read: ['list'], write: ['create'] },
  { apiGroup: 'coordination.k8s.io', resource: 'leases', read: ['get', 'list'] },
  { apiGroup: 'discovery.k8s.io', resource: 'endpointslices', read: ['list'] },
  { apiGroup: 'gateway.networking.k8s.io', resource: 'gateways', read: ['list'], write: ['patch'] },
  { apiGroup: 'elbv2.k8s.aws', resource: 'ingressclassparams', read: ['list'] },
  { apiGroup: 'elbv2.k8s.aws', resource: 'targetgroupbindings', read: ['list'], write: ['patch', 'delete'] },
  { apiGroup: 'eks.amazonaws.com', resource: 'targetgroupbindings', read: ['list'] },
  { apiGroup: 'apps', resource: 'deployments', read: ['get', 'list'], optional: true },
  { apiGroup: 'apps', resource: 'daemonsets', read: ['get', 'list'], optional: true },
  { apiGroup: 'apps', resource: 'statefulsets', read: ['get', 'list'], optional: true },
  { apiGroup: '', resource: 'configmaps', read: ['get'], optional: true },
  { apiGroup: '', resource: 'namespaces', read: ['list'], optional: true },
  { apiGroup: '', resource: 'services/status', read: [], write: ['patch'], optional: true },
  { apiGroup: 'gateway.networking.k8s.io', resource: 'gatewayclasses', read: ['list'], optional: true },
];

export const permissionsOf = (form: RbacForm): (Omit<Need, 'read' | 'write'> & { verbs: string[] })[] =>
  NEEDS.map(({ read, write = [], ...need }) => ({
    ...need,
    verbs: form === 'enforce' ? [...read, ...write] : read,
  })).filter(({ verbs }) => verbs.length > 0);

/** The ClusterRole and its binding. Both forms have one name, so applying one replaces the other. */
export function rbacObjects(form: RbacForm): { role: V1ClusterRole; binding: V1ClusterRoleBinding } {
  const apiGroup = 'rbac.authorization.k8s.io';
  const named = { apiVersion: `${apiGroup}/v1`, metadata: { name: KUBERNETES_GROUP } };
  const rules = permissionsOf(form).map((need) => ({
    apiGroups: [need.apiGroup],
    resources: [need.resource],
    verbs: need.verbs,
  }));
  return {
    role: { kind: 'ClusterRole', ...named, rules },
    binding: {
      kind: 'ClusterRoleBinding',
      ...named,
      roleRef: { apiGroup, kind: 'ClusterRole', name: KUBERNETES_GROUP },
      subjects: [{ apiGroup, kind: 'Group', name: KUBERNETES_GROUP }],
    },
  };
}

export const rbacManifest = (form: RbacForm): string =>
  Object.values(rbacObjects(form))
    .map((object) => stringify(object))
    .join('---\n');
