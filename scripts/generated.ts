import * as z from 'zod';
import { clusterStatements } from '../lib/aws/policy.js';
import { parameterSchema } from '../lib/config/schema.js';
import { grantObjects, toYaml } from '../lib/controllers/grant.js';

const json = (value) => `${JSON.stringify(value, null, 2)}\n`;

export const generatedFiles = () => ({
  'rbac/observe.yaml': toYaml(grantObjects('observe')),
  'rbac/enforce.yaml': toYaml(grantObjects('enforce')),
  'schema/cluster.schema.json': json({
    title: 'ingress-warden cluster parameter',
    ...z.toJSONSchema(parameterSchema, { io: 'input', target: 'draft-7' }),
  }),
  'examples/member-policy.json': json({
    Version: '2012-10-17',
    Statement: clusterStatements({ partition: 'aws', account: '*', readOnly: false, clusterTags: ['CLUSTER_NAME'] }),
  }),
});
