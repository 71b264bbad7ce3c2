import { Aws } from 'aws-cdk-lib';
import type { ITable } from 'aws-cdk-lib/aws-dynamodb';
import { Effect, type IRole, PolicyStatement } from 'aws-cdk-lib/aws-iam';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import { uniq } from 'es-toolkit';
import { clustersPath, fleetsPath } from '../config/model.js';
import { PAGE_EVENT_SOURCE } from '../findings/delivery/page-event.js';
import { JOURNAL_PREFIX } from '../store/journal.js';
import type { Reach } from './clusters.js';
import { acknowledge, allowClusters } from './permissions.js';
import type { IngressWardenProps } from './props.js';

// Every permission of the functions' shared role, except for writing logs.

const QUEUE_ACTIONS = ['sqs:SendMessage', 'sqs:ReceiveMessage', 'sqs:DeleteMessage', 'sqs:GetQueueAttributes'];
const TABLE_ACTIONS = ['Query', 'Scan', 'UpdateItem', 'PutItem', 'DeleteItem', 'ConditionCheckItem'].map(
  (action) => `dynamodb:${action}`,
);
const VPC_ACTIONS = [
  'CreateNetworkInterface',
  'DescribeNetworkInterfaces',
  'DescribeSubnets',
  'DeleteNetworkInterface',
  'AssignPrivateIpAddresses',
  'UnassignPrivateIpAddresses',
].map((action) => `ec2:${action}`);

export const parameterArns = (path: string): string[] =>
  [path, `${path}/*`].map((name) => `arn:${Aws.PARTITION}:ssm:${Aws.REGION}:${Aws.ACCOUNT_ID}:parameter${name}`);

function allow(role: IRole, actions: string[], resources: string[], conditions?: Record<string, unknown>): void {
  role.addToPrincipalPolicy(new PolicyStatement({ actions, resources, conditions }));
}

export function grantOwnServices(
  role: IRole,
  { encryptionKey, vpc, topic }: IngressWardenProps,
  { prefix, table, topics, queues }: { prefix: string; table: ITable; topics: ITopic[]; queues: IQueue[] },
): void {
  allow(
    role,
    QUEUE_ACTIONS,
    queues.map(({ queueArn }) => queueArn),
  );
  role.addToPrincipalPolicy(
    new PolicyStatement({
      actions: ['events:PutEvents'],
      resources: [`arn:${Aws.PARTITION}:events:${Aws.REGION}:${Aws.ACCOUNT_ID}:event-bus/default`],
      conditions: { 'ForAllValues:StringEquals': { 'events:source': PAGE_EVENT_SOURCE } },
    }),
  );
  allow(role, TABLE_ACTIONS, [table.tableArn]);
  // The journal is append-only. ForAllValues keeps this Deny from matching a transaction that adds a journal entry and
  // deletes another item.
  const onlyJournal = {
    'ForAllValues:StringLike': { 'dynamodb:LeadingKeys': [`${JOURNAL_PREFIX}*`] },
    Null: { 'dynamodb:LeadingKeys': 'false' },
  };
  role.addToPrincipalPolicy(
    new PolicyStatement({
      effect: Effect.DENY,
      actions: ['dynamodb:DeleteItem', 'dynamodb:UpdateItem'],
      resources: [table.tableArn],
      conditions: onlyJournal,
    }),
  );
  allow(
    role,
    ['sns:Publish'],
    topics.map(({ topicArn }) => topicArn),
  );
  for (const path of [clustersPath(prefix), fleetsPath(prefix)]) {
    allow(role, ['ssm:GetParametersByPath', 'ssm:GetParameter'], parameterArns(path));
    acknowledge(
      role,
      `IAM5[Resource::arn:<AWS::Partition>:ssm:<AWS::Region>:<AWS::AccountId>:parameter${path}/*]`,
      'Each cluster or fleet is one parameter under this path.',
    );
  }
  if (encryptionKey) allow(role, ['kms:Decrypt', 'kms:GenerateDataKey'], [encryptionKey.keyArn]);
  // The KMS key of a topic that was passed in is not known here. So allow any key, but only for SNS's use on that
  // topic.
  if (topic)
    allow(role, ['kms:Decrypt', 'kms:GenerateDataKey*'], ['*'], {
      StringEquals: { 'kms:EncryptionContext:aws:sns:topicArn': topic.topicArn },
    });
  if (topic)
    acknowledge(
      role,
      'IAM5[Action::kms:GenerateDataKey*]',
      'The SNS documentation requires this action for publishers.',
    );
  // Lambda needs these actions to attach the functions to the VPC. `lambda:SourceFunctionArn` is set only on calls from
  // function code, so the condition keeps our own code from using them.
  if (vpc) allow(role, VPC_ACTIONS, ['*'], { Null: { 'lambda:SourceFunctionArn': 'true' } });
}

export function allowAssuming(role: IRole, roleArns: string[]): void {
  if (roleArns.length > 0) allow(role, ['sts:AssumeRole'], uniq(roleArns));
}

export function grantClusters(
  role: IRole,
  { clusterTags = [], assumableRoles = [], readOnly = false }: IngressWardenProps,
  declared: Reach,
): void {
  allowAssuming(role, [...assumableRoles.map(({ roleArn }) => roleArn), ...declared.roleArns]);
  allowClusters(role, { readOnly, clusterTags: uniq([...clusterTags, ...declared.clusterTags]) });
}
