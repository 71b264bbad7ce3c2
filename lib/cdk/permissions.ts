import { Aws, CfnJson, Stack, Token, Validations } from 'aws-cdk-lib';
import type { IManagedPolicy } from 'aws-cdk-lib/aws-iam';
import { type IRole, ManagedPolicy, PermissionsBoundary, PolicyStatement } from 'aws-cdk-lib/aws-iam';
import type { IConstruct } from 'constructs';
import { compact } from 'es-toolkit';
import { clusterStatements, clusterTagStatement } from '../access/iam.js';
import { CLUSTER_TAG } from '../config/schema.js';

const THIS_ACCOUNT = { partition: Aws.PARTITION, account: Aws.ACCOUNT_ID };

/** IAM's default quota per role. The CDK moves statements that overflow the inline policy into managed policies. */
const MAX_MANAGED_POLICIES = 10;

export function allowClusterTags(role: IRole, clusterTags: string[]): void {
  for (const tag of clusterTags) {
    if (!Token.isUnresolved(tag) && !CLUSTER_TAG.test(tag))
      throw new Error(
        `${JSON.stringify(tag)} in clusterTags cannot be part of a tag's key; list each cluster's exact name as an item of its own`,
      );
    const statement = clusterTagStatement(THIS_ACCOUNT, tag);
    // CloudFormation allows no token in a key, so CfnJson builds such a condition at deploy time.
    const conditions = Token.isUnresolved(tag)
      ? {
          Null: new CfnJson(
            role,
            `ClusterTag${role.node.children.filter((child) => child instanceof CfnJson).length}`,
            { value: statement.Condition?.Null },
          ),
        }
      : statement.Condition;
    role.addToPrincipalPolicy(PolicyStatement.fromJson({ ...statement, Condition: conditions }));
  }
}

/** Grants what a role needs in a cluster's account. The role is the warden's own, or a member role. */
export function allowClusters(
  role: IRole,
  { readOnly, clusterTags }: { readOnly: boolean; clusterTags: string[] },
): void {
  for (const statement of clusterStatements({ ...THIS_ACCOUNT, readOnly, clusterTags: [] }))
    role.addToPrincipalPolicy(PolicyStatement.fromJson(statement));
  if (!readOnly) allowClusterTags(role, clusterTags);
  acknowledgeClusterWildcards(role);
  role.node.addValidation({
    validate: () =>
      role.node.children.filter((child) => child instanceof ManagedPolicy).length > MAX_MANAGED_POLICIES
        ? [
            "the role's policies would exceed IAM's limits; list fewer clusterTags, such as only those of clusters with Classic load balancers or with node groups that EKS did not make",
          ]
        : [],
  });
}

export function acknowledge(scope: IConstruct, rule: string, reason: string): void {
  Validations.of(scope).acknowledge({ id: `AwsSolutions-${rule}`, reason });
}

function acknowledgeClusterWildcards(role: IConstruct): void {
  acknowledge(
    role,
    'IAM5[Resource::*]',
    'These are reads. Most have no resource-level permissions, and any hosted zone or web ACL may concern a load balancer.',
  );
  for (const [service, resource] of [
    ['eks', 'cluster'],
    ['elasticloadbalancing', 'loadbalancer'],
    ['elasticloadbalancing', 'targetgroup'],
    ['ec2', 'security-group'],
  ]) {
    const arn = `arn:<AWS::Partition>:${service}:*:<AWS::AccountId>:${resource}/*`;
    acknowledge(
      role,
      `IAM5[Resource::${arn}]`,
      'Clusters are added after deployment, and controllers choose the names. Every delete carries a tag condition.',
    );
  }
}

/**
 * Applies the permissions boundary. A cluster tag that is a token needs CfnJson's helper function, whose role belongs
 * to the stack and not to this construct, so the boundary is applied to the helper too.
 */
export function applyBoundary(scope: IConstruct, boundary: IManagedPolicy | undefined): void {
  const hasHelper = scope.node.findAll().some((child) => child instanceof CfnJson);
  const helper = hasHelper && Stack.of(scope).node.tryFindChild('AWSCDKCfnUtilsProviderCustomResourceProvider');
  if (boundary) for (const target of compact([scope, helper])) PermissionsBoundary.of(target).apply(boundary);
}
