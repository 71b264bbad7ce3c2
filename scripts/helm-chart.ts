import { readFileSync } from 'node:fs';
import { stringify } from 'yaml';
import { labelled, policyObjects, toYaml } from '../lib/access/grant.js';
import {
  ALL_POWERS,
  clusterRoleObjects,
  configMapRoleObjects,
  healingRoleObjects,
  probeObjects,
} from '../lib/access/rbac.js';

// The grant as a Helm chart. Its templates are the objects that `cluster grant` prints, with values in place of names.

const { version } = JSON.parse(readFileSync('package.json', 'utf8'));

const VALUES = `# Each power brings its own verbs. Switch on those that the cluster's parameter has.
powers:
  # status.mode: enforce
  status: true
  # status.services: true
  services: false
  # status.gateways: true
  gateways: false
  # cleanup.mode: enforce, or approvals in observe mode
  cleanup: true
  # heal.mode: enforce
  heal: false
  # heal.mode: enforce, or probe.every
  probe: false

# probe.namespace, and whether the chart creates it. If so, it is deleted with the chart.
probeNamespace: ingress-warden
createProbeNamespace: true

# The controllers whose pods the warden may read and, with powers.heal, restart. Each is like:
# {kind: Deployment, namespace: kube-system, name: aws-load-balancer-controller}
controllers: []

# Without powers.status, the ConfigMaps that hold a controller's settings. Each is like:
# {namespace: nginx-ingress, name: nginx-config}
configMaps: []
`;

const NAME = { type: 'string', pattern: '^[a-z0-9][a-z0-9.-]*$' };
const exactly = (properties) => ({
  type: 'object',
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
});
const valuesSchema = exactly({
  powers: exactly(Object.fromEntries(ALL_POWERS.map((power) => [power, { type: 'boolean' }]))),
  probeNamespace: NAME,
  createProbeNamespace: { type: 'boolean' },
  controllers: {
    type: 'array',
    items: exactly({ kind: { enum: ['Deployment', 'DaemonSet', 'StatefulSet'] }, namespace: NAME, name: NAME }),
  },
  configMaps: { type: 'array', items: exactly({ namespace: NAME, name: NAME }) },
});
// Helm passes this to a chart that is part of another.
valuesSchema.properties.global = { type: 'object' };

const PLACEHOLDERS = { PROBE_NAMESPACE: '$.Values.probeNamespace', ITS_NAMESPACE: '.namespace', ITS_NAME: '.name' };
const PLACEHOLDER = Object.keys(PLACEHOLDERS).join('|');

/** A name that is a whole YAML value is quoted, or the namespace 2024 would become a number. */
const documents = (objects) =>
  `---\n${toYaml(labelled(objects))}`
    .replace(new RegExp(`(?<=[:-] )(${PLACEHOLDER})$`, 'gm'), (name) => `{{ ${PLACEHOLDERS[name]} | quote }}`)
    .replace(new RegExp(PLACEHOLDER, 'g'), (name) => `{{ ${PLACEHOLDERS[name]} }}`);

const block = (head, text) => `{{- ${head} }}\n${text}{{- end }}\n`;

/** The rules that need no power, and after them those that each power adds. */
function clusterRole() {
  const [role, binding] = clusterRoleObjects([]);
  const rulesOf = (power) =>
    clusterRoleObjects([power])[0].rules.filter(
      (rule) => !role.rules.some((base) => stringify(base) === stringify(rule)),
    );
  const added = ALL_POWERS.filter((power) => rulesOf(power).length > 0).map((power) =>
    block(`if .Values.powers.${power}`, stringify(rulesOf(power)).replace(/^(?=.)/gm, '  ')),
  );
  return documents([role]) + added.join('') + documents([binding]);
}

function controllerRoles() {
  const rolesOf = (kind, powers) =>
    documents(healingRoleObjects({ kind, namespace: 'ITS_NAMESPACE', name: 'ITS_NAME' }, powers));
  const ofKind = (kind) =>
    block('if $.Values.powers.heal', `${rolesOf(kind, ['heal'])}{{- else }}\n${rolesOf(kind, [])}`);
  return block(
    'range .Values.controllers',
    block('if eq .kind "Deployment"', `${ofKind('Deployment')}{{- else }}\n${ofKind('DaemonSet')}`),
  );
}

function probes() {
  const [namespace, ...others] = probeObjects('PROBE_NAMESPACE');
  return block('if .Values.createProbeNamespace', documents([namespace])) + documents(others);
}

export const helmChart = () => ({
  'Chart.yaml': stringify({
    apiVersion: 'v2',
    name: 'ingress-warden-grant',
    description: 'What an EKS cluster grants ingress-warden.',
    version,
    kubeVersion: '>=1.30.0-0',
  }),
  'values.yaml': VALUES,
  'values.schema.json': `${JSON.stringify(valuesSchema, null, 2)}\n`,
  'templates/cluster-role.yaml': clusterRole(),
  'templates/policies.yaml': block('if has true (values .Values.powers)', documents(policyObjects('PROBE_NAMESPACE'))),
  'templates/controllers.yaml': controllerRoles(),
  'templates/config-maps.yaml': block(
    'range .Values.configMaps',
    documents(configMapRoleObjects('ITS_NAMESPACE/ITS_NAME')),
  ),
  'templates/probes.yaml': block('if .Values.powers.probe', probes()),
});
