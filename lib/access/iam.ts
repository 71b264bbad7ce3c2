import { AUTO_SCALING_READ, CLOUDFRONT_READS, ROUTE_53_READS, WEB_ACL_READS } from '../aws/iam-actions.js';
import {
  CLOUDFORMATION_TAG,
  CLUSTER_TAG_PREFIX,
  EKS_GROUP_TAG,
  KEEP_TAG,
  LBC_CLUSTER_TAG,
  SERVICE_TAG,
  V1_CLUSTER_TAG,
  V1_INGRESS_TAG,
} from '../aws/tags.js';

export interface Statement {
  Effect: 'Allow' | 'Deny';
  Action: string[];
  Resource: string[];
  Condition?: Record<string, Record<string, string>>;
}

export interface PolicyOptions {
  partition: string;
  account: string;
  readOnly: boolean;
  clusterTags: string[];
}

const READS = [
  AUTO_SCALING_READ,
  ...CLOUDFRONT_READS,
  'cloudwatch:GetMetricData',
  'ec2:DescribeNetworkInterfaces',
  'ec2:DescribeSecurityGroups',
  'ec2:DescribeVpcEndpointServiceConfigurations',
  'eks:ListClusters',
  'elasticloadbalancing:DescribeInstanceHealth',
  'elasticloadbalancing:DescribeListenerAttributes',
  'elasticloadbalancing:DescribeListenerCertificates',
  'elasticloadbalancing:DescribeListeners',
  'elasticloadbalancing:DescribeLoadBalancerAttributes',
  'elasticloadbalancing:DescribeLoadBalancerPolicies',
  'elasticloadbalancing:DescribeLoadBalancers',
  'elasticloadbalancing:DescribeRules',
  'elasticloadbalancing:DescribeTags',
  'elasticloadbalancing:DescribeTargetGroupAttributes',
  'elasticloadbalancing:DescribeTargetGroups',
  'elasticloadbalancing:DescribeTargetHealth',
  'tag:GetResources',
  ...ROUTE_53_READS,
  ...WEB_ACL_READS,
];

/** All that a role in `cleanup.dnsRoles` needs. */
export const DNS_STATEMENT: Statement = {
  Effect: 'Allow',
  Action: [...CLOUDFRONT_READS, ...ROUTE_53_READS],
  Resource: ['*'],
};

const hasTag = (tag: string): Statement['Condition'] => ({ Null: { [`aws:ResourceTag/${tag}`]: 'false' } });

/**
 * Allows changes to the security groups whose only identifying tag is kubernetes.io/cluster/<name>: a Classic load
 * balancer's group, and the nodes' groups.
 */
export const clusterTagStatement = (
  { partition, account }: Pick<PolicyOptions, 'partition' | 'account'>,
  clusterTag: string,
): Statement => ({
  Effect: 'Allow',
  Action: ['ec2:DeleteSecurityGroup', 'ec2:RevokeSecurityGroupIngress'],
  Resource: [`arn:${partition}:ec2:*:${account}:security-group/*`],
  Condition: hasTag(`${CLUSTER_TAG_PREFIX}${clusterTag}`),
});

/**
 * Returns the IAM statements for a cluster's account. The tag conditions are a second line of defence: they hold even
 * if the planner is wrong.
 */
export function clusterStatements({ partition, account, readOnly, clusterTags }: PolicyOptions): Statement[] {
  const all = (service: string, type: string): string => `arn:${partition}:${service}:*:${account}:${type}/*`;
  const reads: Statement[] = [
    { Effect: 'Allow', Action: READS, Resource: ['*'] },
    { Effect: 'Allow', Action: ['eks:DescribeCluster'], Resource: [all('eks', 'cluster')] },
  ];
  if (readOnly) return reads;

  const groups = [all('ec2', 'security-group')];
  const deletes = {
    Action: [
      'elasticloadbalancing:DeleteLoadBalancer',
      'elasticloadbalancing:DeleteTargetGroup',
      'ec2:DeleteSecurityGroup',
    ],
    Resource: [all('elasticloadbalancing', 'loadbalancer'), all('elasticloadbalancing', 'targetgroup'), ...groups],
  };
  const deleteGroup = { Action: ['ec2:DeleteSecurityGroup'], Resource: groups };
  const revoke = { Action: ['ec2:RevokeSecurityGroupIngress'], Resource: groups };
  const when = (Effect: Statement['Effect'], what: typeof deletes, ...tags: string[]): Statement[] =>
    tags.map((tag) => ({ Effect, ...what, Condition: hasTag(tag) }));
  return [
    ...reads,
    ...when('Allow', deletes, LBC_CLUSTER_TAG, V1_CLUSTER_TAG, V1_INGRESS_TAG, SERVICE_TAG),
    ...when('Allow', revoke, EKS_GROUP_TAG),
    ...clusterTags.map((tag) => clusterTagStatement({ partition, account }, tag)),
    ...when('Deny', { ...deletes, Action: [...deletes.Action, ...revoke.Action] }, KEEP_TAG),
    ...when('Deny', deletes, CLOUDFORMATION_TAG),
    ...when('Deny', deleteGroup, EKS_GROUP_TAG),
  ];
}
