import type { Manifest } from '../kube/model.js';
import { GATEWAY_GROUP } from '../kube/model.js';
import { PROBE_LABEL, PROBE_PREFIX } from '../kube/probe-model.js';
import { RESTART_ANNOTATION } from '../kube/workload-model.js';
import { KUBERNETES_GROUP } from './rbac.js';

// RBAC cannot limit a patch to certain fields, so a ValidatingAdmissionPolicy does. Without the policy, `patch` on a
// Deployment would let the warden run any image.

/** Returns a CEL expression: the map at `path` is the same in the old and new object, except for `key`. */
const sameExcept = (path: (root: string) => string, key: string): string => {
  const [now, before] = [path('object'), path('oldObject')];
  return [
    `${now}.all(key, key == '${key}' || (key in ${before} && ${now}[key] == ${before}[key]))`,
    `${before}.all(key, key == '${key}' || key in ${now})`,
  ].join(' && ');
};

const unchanged = (field: string, ifAbsent: string): string =>
  `object.metadata.?${field}.orValue(${ifAbsent}) == oldObject.metadata.?${field}.orValue(${ifAbsent})`;

const ONLY_RESTARTS = [
  sameExcept((root) => `dyn(${root}.spec)`, 'template'),
  sameExcept((root) => `dyn(${root}).spec.template`, 'metadata'),
  sameExcept((root) => `dyn(${root}).spec.template.metadata`, 'annotations'),
  sameExcept((root) => `dyn(${root}).spec.template.metadata.?annotations.orValue({})`, RESTART_ANNOTATION),
];

const addressesOf = (root: string): string => `dyn(${root}).?status.?loadBalancer.?ingress.orValue([])`;

export const BY_THE_WARDEN = {
  name: 'by-the-warden',
  expression: `'${KUBERNETES_GROUP}' in request.userInfo.?groups.orValue([])`,
};

/** Returns a CEL expression that is true for a probe. Probes have a separate policy. */
export const isProbe = (root: string): string =>
  `request.resource.resource in ['ingresses', 'httproutes'] && ${root}.metadata.name.startsWith('${PROBE_PREFIX}') && '${PROBE_LABEL}' in ${root}.metadata.?labels.orValue({})`;

export function policyAndBinding(name: string, spec: object): Manifest[] {
  const named = { apiVersion: 'admissionregistration.k8s.io/v1', metadata: { name } };
  return [
    { kind: 'ValidatingAdmissionPolicy', ...named, spec: { failurePolicy: 'Fail', ...spec } },
    { kind: 'ValidatingAdmissionPolicyBinding', ...named, spec: { policyName: name, validationActions: ['Deny'] } },
  ];
}

const RESOURCES = {
  'networking.k8s.io': ['ingresses', 'ingresses/status'],
  '': ['services', 'services/status'],
  [GATEWAY_GROUP]: ['gateways', 'gateways/status', 'httproutes'],
  'elbv2.k8s.aws': ['targetgroupbindings'],
  apps: ['deployments'],
};

/**
 * Returns the policy that limits the warden's updates to statuses, the restart annotation, and removing these
 * finalizers from terminating objects. A finalizer that ends in a slash is a prefix.
 */
export function admissionPolicyObjects(finalizers: string[]): Manifest[] {
  const isRemovable = finalizers.map((name) =>
    name.endsWith('/') ? `name.startsWith('${name}')` : `name == '${name}'`,
  );
  const spec = {
    matchConstraints: {
      resourceRules: Object.entries(RESOURCES).map(([group, resources]) => ({
        apiGroups: [group],
        apiVersions: ['*'],
        operations: ['UPDATE'],
        resources,
      })),
    },
    matchConditions: [BY_THE_WARDEN, { name: 'no-probe', expression: `!(${isProbe('oldObject')})` }],
    variables: [
      { name: 'finalizers', expression: 'object.metadata.?finalizers.orValue([])' },
      { name: 'oldFinalizers', expression: 'oldObject.metadata.?finalizers.orValue([])' },
      { name: 'removed', expression: 'variables.oldFinalizers.filter(name, !(name in variables.finalizers))' },
      { name: 'isDeployment', expression: "request.resource.resource == 'deployments'" },
    ],
    validations: [
      {
        message: 'The warden may not change labels, annotations or owners.',
        expression: [
          unchanged('labels', '{}'),
          unchanged('annotations', '{}'),
          unchanged('ownerReferences', '[]'),
        ].join(' && '),
      },
      {
        message: 'The warden may not add a finalizer.',
        expression: 'variables.finalizers.all(name, name in variables.oldFinalizers)',
      },
      {
        message: "The warden may remove only an ingress controller's finalizer, and only from a terminating object.",
        expression: `variables.removed.all(name, has(oldObject.metadata.deletionTimestamp) && (${isRemovable.join(' || ')}))`,
      },
      {
        message: 'The warden may not change a spec.',
        expression: 'variables.isDeployment || object.?spec.orValue({}) == oldObject.?spec.orValue({})',
      },
      {
        // Whoever can write an IP address there can intercept the cluster's traffic to that address (CVE-2020-8554).
        message: "The warden may not write an IP address into a Service's status.",
        expression: `request.resource.resource != 'services' || ${addressesOf('object')}.all(entry, !has(entry.ip) || entry in ${addressesOf('oldObject')})`,
      },
      {
        message: "The warden may change nothing in a Gateway's status but its addresses.",
        expression: `request.resource.resource != 'gateways' || (${sameExcept((root) => `dyn(${root}).?status.orValue({})`, 'addresses')})`,
      },
      ...ONLY_RESTARTS.map((expression) => ({
        message: "The warden may change nothing in a Deployment but its pods' restart annotation.",
        expression: `!variables.isDeployment || (${expression})`,
      })),
    ],
  };
  return policyAndBinding(KUBERNETES_GROUP, spec);
}
