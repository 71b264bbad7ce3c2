import type { ClusterConfig } from '../config/model.js';
import type { Manifest } from '../kube/model.js';
import { GATEWAY_GROUP, pluralOf, ROUTE_KINDS, splitId } from '../kube/model.js';
import { PROBE_LABEL, PROBE_SERVICE } from '../kube/probe-model.js';
import type { WorkloadRef } from '../kube/workload-model.js';

/** The Kubernetes group in the warden's access entry, and the name of its ClusterRole and binding. */
export const KUBERNETES_GROUP = 'ingress-warden';

/** A feature for which the warden may be granted write access. Each power has its own RBAC verbs. */
export type Power = 'status' | 'services' | 'gateways' | 'cleanup' | 'heal' | 'probe';

export const ALL_POWERS: Power[] = ['status', 'services', 'gateways', 'cleanup', 'heal', 'probe'];

/**
 * Returns the powers that a cluster's parameter needs. An approved deletion also runs in observe mode, so cleanup gets
 * its write verbs in that mode too, unless the parameter enforces nothing at all and `allowApprovals` is not set.
 */
export function powersOf({ status, heal, probe, cleanup }: ClusterConfig, { allowApprovals = false } = {}): Power[] {
  const isOn: Record<Power, boolean> = {
    status: status.mode === 'enforce',
    services: status.mode === 'enforce' && status.services,
    gateways: status.mode === 'enforce' && status.gateways,
    cleanup: cleanup.mode !== 'off' && (allowApprovals || [status.mode, heal.mode, cleanup.mode].includes('enforce')),
    heal: heal.mode === 'enforce',
    probe: probe.every !== 'off',
  };
  return ALL_POWERS.filter((power) => isOn[power]);
}

interface Need {
  apiGroup: string;
  resource: string;
  read: string[];
  /** The verbs that are granted only with one of the powers in `by`. */
  write?: string[];
  by?: Power[];
  /**
   * A cluster may deny this permission, to keep its workloads' settings private. The warden then trusts the parameter.
   */
  exposesWorkloadSettings?: true;
  /** Without this permission the warden does all but watch routes, so a cluster that has none need not grant it. */
  isOnlyForRoutes?: true;
  /** Limits the permission to the object with this name. */
  name?: string;
}

const NEEDS: Need[] = [
  { apiGroup: 'networking.k8s.io', resource: 'ingresses', read: ['list'], write: ['patch'], by: ['cleanup'] },
  { apiGroup: 'networking.k8s.io', resource: 'ingresses/status', read: [], write: ['patch'], by: ['status'] },
  { apiGroup: 'networking.k8s.io', resource: 'ingressclasses', read: ['list'] },
  { apiGroup: '', resource: 'services', read: ['get', 'list'], write: ['patch'], by: ['cleanup'] },
  { apiGroup: '', resource: 'events', read: ['list'], write: ['create'], by: ['status', 'cleanup', 'heal'] },
  { apiGroup: 'coordination.k8s.io', resource: 'leases', read: ['get', 'list'] },
  { apiGroup: 'discovery.k8s.io', resource: 'endpointslices', read: ['list'] },
  { apiGroup: GATEWAY_GROUP, resource: 'gateways', read: ['list'], write: ['patch'], by: ['cleanup'] },
  { apiGroup: 'elbv2.k8s.aws', resource: 'ingressclassparams', read: ['list'] },
  {
    apiGroup: 'elbv2.k8s.aws',
    resource: 'targetgroupbindings',
    read: ['list'],
    write: ['patch', 'delete'],
    by: ['cleanup'],
  },
  { apiGroup: 'eks.amazonaws.com', resource: 'targetgroupbindings', read: ['list'] },
  { apiGroup: 'apps', resource: 'deployments', read: ['get', 'list'], exposesWorkloadSettings: true },
  { apiGroup: 'apps', resource: 'daemonsets', read: ['get', 'list'], exposesWorkloadSettings: true },
  { apiGroup: 'apps', resource: 'statefulsets', read: ['get', 'list'], exposesWorkloadSettings: true },
  { apiGroup: '', resource: 'configmaps', read: [], write: ['get'], by: ['status'], exposesWorkloadSettings: true },
  { apiGroup: '', resource: 'namespaces', read: ['list'] },
  { apiGroup: '', resource: 'nodes', read: ['get', 'list'] },
  { apiGroup: '', resource: 'services/status', read: [], write: ['patch'], by: ['services'] },
  { apiGroup: GATEWAY_GROUP, resource: 'gatewayclasses', read: ['list'] },
  { apiGroup: GATEWAY_GROUP, resource: 'gateways/status', read: [], write: ['patch'], by: ['gateways'] },
  ...ROUTE_KINDS.map(
    (kind): Need => ({ apiGroup: GATEWAY_GROUP, resource: pluralOf(kind), read: ['list'], isOnlyForRoutes: true }),
  ),
];

/** The pod permissions cover the whole namespace: RBAC cannot limit them to one workload's pods, whose names change. */
const healingNeedsOf = ({ kind, name }: WorkloadRef): Need[] => [
  { apiGroup: '', resource: 'pods', read: ['get', 'list'] },
  { apiGroup: '', resource: 'pods/eviction', read: [], write: ['create'], by: ['heal' as const] },
  { apiGroup: 'policy', resource: 'poddisruptionbudgets', read: ['list'] },
  ...(kind === 'Deployment'
    ? [
        { apiGroup: 'apps', resource: 'replicasets', read: ['list'] },
        { apiGroup: 'apps', resource: 'deployments', read: [], write: ['patch'], by: ['heal' as const], name },
      ]
    : []),
];

export type Permission = Omit<Need, 'read' | 'write' | 'by'> & { verbs: string[] };

const withPowers = (needs: Need[], powers: Power[]): Permission[] =>
  needs
    .map(({ read, write = [], by = [], ...need }) => ({
      ...need,
      verbs: by.some((power) => powers.includes(power)) ? [...read, ...write] : read,
    }))
    .filter(({ verbs }) => verbs.length > 0);

/** Returns the permissions of the ClusterRole. */
export const permissionsOf = (powers: Power[]): Permission[] => withPowers(NEEDS, powers);

/** True for an operation, such as "patch ingresses", that the cluster's grant has only with `allowApprovals`. */
export function needsApprovalGrant(config: ClusterConfig, operation: string): boolean {
  const allows = (powers: Power[]): boolean =>
    permissionsOf(powers).some(({ verbs, resource }) => verbs.some((verb) => `${verb} ${resource}` === operation));
  return allows(powersOf(config, { allowApprovals: true })) && !allows(powersOf(config));
}

/** Returns the permissions of the healing Role in one controller's namespace. */
export const healingPermissionsOf = (workload: WorkloadRef, powers: Power[]): Permission[] =>
  withPowers(healingNeedsOf(workload), powers);

/**
 * The permissions of the Role in the probe namespace. The admission policy lets a Service be created only as a dry run.
 */
const PROBE_PERMISSIONS: Permission[] = [
  { apiGroup: 'networking.k8s.io', resource: 'ingresses', verbs: ['create', 'patch', 'delete'] },
  { apiGroup: 'networking.k8s.io', resource: 'ingresses/status', verbs: ['patch'] },
  { apiGroup: '', resource: 'services', verbs: ['create'] },
  { apiGroup: GATEWAY_GROUP, resource: 'httproutes', verbs: ['create', 'patch', 'delete'] },
];

function roleAndBinding(
  kind: 'ClusterRole' | 'Role',
  metadata: Manifest['metadata'],
  permissions: Permission[],
): Manifest[] {
  const apiGroup = 'rbac.authorization.k8s.io';
  const named = { apiVersion: `${apiGroup}/v1`, metadata };
  const rules = permissions.map((permission) => ({
    apiGroups: [permission.apiGroup],
    resources: [permission.resource],
    resourceNames: permission.name === undefined ? undefined : [permission.name],
    verbs: permission.verbs,
  }));
  return [
    { kind, ...named, rules },
    {
      kind: `${kind}Binding`,
      ...named,
      roleRef: { apiGroup, kind, name: metadata.name },
      subjects: [{ apiGroup, kind: 'Group', name: KUBERNETES_GROUP }],
    },
  ];
}

// The object names do not depend on the powers, so applying a new grant replaces the old one.

export const clusterRoleObjects = (powers: Power[]): Manifest[] =>
  roleAndBinding('ClusterRole', { name: KUBERNETES_GROUP }, permissionsOf(powers));

export const healingRoleObjects = (workload: WorkloadRef, powers: Power[]): Manifest[] =>
  roleAndBinding(
    'Role',
    { name: `${KUBERNETES_GROUP}-heal-${workload.name}`, namespace: workload.namespace },
    healingPermissionsOf(workload, powers),
  );

/** Returns a Role to read one ConfigMap with a controller's settings, for a warden that may not read them all. */
export function configMapRoleObjects(id: string): Manifest[] {
  const { namespace, name } = splitId(id);
  return roleAndBinding('Role', { name: `${KUBERNETES_GROUP}-read-${name}`, namespace }, [
    { apiGroup: '', resource: 'configmaps', verbs: ['get'], name },
  ]);
}

export const probeObjects = (namespace: string): Manifest[] => [
  { kind: 'Namespace', apiVersion: 'v1', metadata: { name: namespace } },
  {
    kind: 'Service',
    apiVersion: 'v1',
    metadata: { name: PROBE_SERVICE, namespace },
    // The selector matches no pod. Without one there is no EndpointSlice, which Kong logs as an error.
    spec: { clusterIP: 'None', selector: { [PROBE_LABEL]: 'no-pod' }, ports: [{ port: 80 }] },
  },
  ...roleAndBinding('Role', { name: `${KUBERNETES_GROUP}-probe`, namespace }, PROBE_PERMISSIONS),
];
