import { uniq } from 'es-toolkit';
import { stringify } from 'yaml';
import type { ClusterConfig } from '../config/model.js';
import { DEFAULT_PROBE_NAMESPACE } from '../config/schema.js';
import { readInstalls } from '../controllers/discovery/installs.js';
import { CLOUD_PROVIDER_FINALIZER } from '../controllers/profiles/cloud-provider.js';
import { LBC_FINALIZERS } from '../controllers/profiles/lbc/objects.js';
import { PROBE_ANNOTATIONS } from '../controllers/profiles/probes.js';
import type { Install } from '../controllers/profiles/profile.js';
import type { KubeReader } from '../kube/clients.js';
import type { Manifest } from '../kube/model.js';
import { labelOf } from '../kube/model.js';
import type { WorkloadRef } from '../kube/workload-model.js';
import { admissionPolicyObjects } from './admission-policy.js';
import { probePolicyObjects } from './probe-policy.js';
import type { Power } from './rbac.js';
import { clusterRoleObjects, configMapRoleObjects, healingRoleObjects, powersOf, probeObjects } from './rbac.js';

/** The label on every object of a grant, so that one command can delete them all. */
const GRANT_LABEL = { 'app.kubernetes.io/part-of': 'ingress-warden' };

export const labelled = (objects: Manifest[]): Manifest[] =>
  objects.map((object) => ({ ...object, metadata: { ...object.metadata, labels: GRANT_LABEL } }));

/** Returns the workloads that healing can act on: the controllers that elect a leader. */
export const healableWorkloads = (installs: Install[]): WorkloadRef[] => [
  ...new Map(installs.filter(({ lease }) => lease).map(({ workload }) => [labelOf(workload), workload])).values(),
];

export const policyObjects = (probeNamespace: string): Manifest[] => [
  ...admissionPolicyObjects([...LBC_FINALIZERS, CLOUD_PROVIDER_FINALIZER]),
  ...probePolicyObjects(probeNamespace, PROBE_ANNOTATIONS),
];

/** The part of a grant that is the same for every cluster. */
export const clusterWideObjects = (powers: Power[], probeNamespace = DEFAULT_PROBE_NAMESPACE): Manifest[] =>
  labelled([...clusterRoleObjects(powers), ...(powers.length > 0 ? policyObjects(probeNamespace) : [])]);

/** What a cluster's grant depends on, other than its parameter. */
export interface GrantFacts {
  installs: Install[];
  /**
   * True when the user created the probe namespace. The grant must not label that namespace, or removing the grant
   * would delete it.
   */
  userOwnsProbeNamespace?: boolean;
  /** Grants cleanup's write verbs although the parameter enforces nothing. */
  allowApprovals?: boolean;
}

export async function readGrantFacts(kube: KubeReader, { probe }: ClusterConfig): Promise<GrantFacts> {
  const withoutGrantLabel = Object.entries(GRANT_LABEL)
    .map((pair) => pair.join('!='))
    .join();
  return {
    installs: await readInstalls(kube),
    userOwnsProbeNamespace: (await kube.namespacesMatching(withoutGrantLabel)).includes(probe.namespace),
  };
}

/**
 * Returns the Kubernetes objects that grant the warden access to a cluster. The admission policies come before the
 * namespaced Roles, whose writes they limit.
 */
export function grantObjects(
  config: ClusterConfig,
  { installs, userOwnsProbeNamespace, allowApprovals }: GrantFacts,
): Manifest[] {
  const { heal, probe } = config;
  const powers = powersOf(config, { allowApprovals });
  const configMaps = powers.includes('status') ? [] : uniq(installs.flatMap((install) => install.configMaps));
  return labelled([
    ...clusterWideObjects(powers, probe.namespace),
    ...configMaps.flatMap(configMapRoleObjects),
    ...(heal.mode === 'off' ? [] : healableWorkloads(installs)).flatMap((workload) =>
      healingRoleObjects(workload, powers),
    ),
    ...(powers.includes('probe') ? probeObjects(probe.namespace) : []).filter(
      ({ kind }) => !(userOwnsProbeNamespace && kind === 'Namespace'),
    ),
  ]);
}

/** kubectl reads YAML 1.1, in which a namespace such as `no` or `on` is a boolean unless it is quoted. */
export const toYaml = (objects: Manifest[]): string =>
  objects.map((object) => stringify(object, { aliasDuplicateObjects: false, compat: 'yaml-1.1' })).join('---\n');
