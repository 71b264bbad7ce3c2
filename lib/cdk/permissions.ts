import { Aws, Validations } from 'aws-cdk-lib';
import { Effect, PolicyStatement } from 'aws-cdk-lib/aws-iam';
import type { IConstruct } from 'constructs';
import { clusterStatements } from '../aws/policy.js';

/** What a role needs in a cluster's account: the warden's own, or a member role. */
export const clusterPolicy = (options: { readOnly: boolean; clusterTags: string[] }): PolicyStatement[] =>
  clusterStatements({ ...options, partition: Aws.PARTITION, account: Aws.ACCOUNT_ID }).map(
    ({ Effect: effect, Action, Resource, Condition }) =>
      new PolicyStatement({
        effect: effect === 'Deny' ? Effect.DENY : Effect.ALLOW,
        actions: Action,
        resources: Resource,
        conditions: Condition,
      }),
  );

export function acknowledge(scope: IConstruct, rule: string, reason: string): void {
  Validations.of(scope).acknowledge({ id: `AwsSolutions-${rule}`, reason });
}

export function acknowledgeClusterWildcards(role: IConstruct): void {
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
