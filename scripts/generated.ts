import { mapKeys } from 'es-toolkit';
import * as z from 'zod';
import { clusterWideObjects, labelled, toYaml } from '../lib/access/grant.js';
import { clusterStatements, DNS_STATEMENT } from '../lib/access/iam.js';
import { ALL_POWERS, healingRoleObjects, probeObjects } from '../lib/access/rbac.js';
import { clusterParameter, DEFAULT_PROBE_NAMESPACE, fleetParameter } from '../lib/config/schema.js';
import { apiReference } from './api-reference.js';
import { constructSettings } from './construct-settings.js';
import { helmChart } from './helm-chart.js';

const json = (value) => `${JSON.stringify(value, null, 2)}\n`;

const ANY_DEPLOYMENT = { kind: 'Deployment', namespace: 'DEPLOYMENT_NAMESPACE', name: 'DEPLOYMENT_NAME' };

const memberPolicy = (options) => ({
  Version: '2012-10-17',
  Statement: clusterStatements({ partition: 'aws', account: '*', clusterTags: ['CLUSTER_NAME'], ...options }),
});

export const generatedFiles = () => ({
  'lib/cdk/settings.ts': constructSettings(),
  'docs/api.md': apiReference(),
  'rbac/observe.yaml': toYaml(clusterWideObjects([])),
  'rbac/enforce.yaml': toYaml(clusterWideObjects(ALL_POWERS)),
  ...mapKeys(helmChart(), (_, path) => `rbac/chart/${path}`),
  'schema/cluster.schema.json': json({
    title: 'ingress-warden cluster parameter',
    ...z.toJSONSchema(clusterParameter.parameter, { io: 'input', target: 'draft-7' }),
  }),
  'schema/fleet.schema.json': json({
    title: 'ingress-warden fleet parameter',
    ...z.toJSONSchema(fleetParameter.parameter, { io: 'input', target: 'draft-7' }),
  }),
  'examples/member-policy.json': json(memberPolicy({ readOnly: false })),
  'examples/terraform/member-role/policies.json': json({
    observe: memberPolicy({ readOnly: true }),
    enforce: memberPolicy({ readOnly: false }),
  }),
  'examples/terraform/dns-role/policy.json': json({ Version: '2012-10-17', Statement: [DNS_STATEMENT] }),
  'examples/terraform/generated.json': json({
    grant: { observe: clusterWideObjects([]), enforce: clusterWideObjects(ALL_POWERS) },
    healingRole: {
      observe: labelled(healingRoleObjects(ANY_DEPLOYMENT, [])),
      enforce: labelled(healingRoleObjects(ANY_DEPLOYMENT, ['heal'])),
    },
    probes: labelled(probeObjects(DEFAULT_PROBE_NAMESPACE)),
  }),
});
