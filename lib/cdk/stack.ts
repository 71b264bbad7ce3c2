import { CfnOutput, RemovalPolicy, Stack } from 'aws-cdk-lib';
import { SecurityGroup, Subnet, Vpc } from 'aws-cdk-lib/aws-ec2';
import { ManagedPolicy, Role } from 'aws-cdk-lib/aws-iam';
import { Key } from 'aws-cdk-lib/aws-kms';
import { RetentionDays } from 'aws-cdk-lib/aws-logs';
import { Secret } from 'aws-cdk-lib/aws-secretsmanager';
import { Topic } from 'aws-cdk-lib/aws-sns';
import type { Construct } from 'constructs';
import { closest } from 'fastest-levenshtein';
import * as z from 'zod';
import { parseCollectionText } from '../config/document.js';
import { ConfigError } from '../config/model.js';
import { IngressWarden } from './ingress-warden.js';
import type { ClusterSettings, FleetSettings } from './settings.js';
import { requireTopicIn } from './validate.js';

/** A value is text when it comes from `-c`, and may be JSON when it comes from cdk.json. */
const fromText =
  (parse: (text: string) => unknown) =>
  (value: unknown, context: z.RefinementCtx): unknown => {
    try {
      return typeof value === 'string' ? parse(value) : value;
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
      context.addIssue({ code: 'custom', message: error.message });
      return z.NEVER;
    }
  };

const LIST_FORMS = 'write the list as a,b or as ["a","b"]';

const list = z.preprocess(
  fromText((text) => (text.trimStart().startsWith('[') ? parseCollectionText(text) : text.split(','))),
  z.array(
    z
      .string()
      .trim()
      .min(1, `an item is empty; ${LIST_FORMS}`)
      .refine((item) => !/["“”‘’[\]{}]|^'|'$/.test(item), `an item has a quote or a bracket; ${LIST_FORMS}`),
  ),
);

const byId = <Settings>(): z.ZodType<Record<string, Settings>> =>
  z.preprocess(fromText(parseCollectionText), z.record(z.string(), z.custom<Settings>()));

export const contextSchema = z
  .object({
    stackName: z.string(),
    parameterPrefix: z.string(),
    clusters: byId<ClusterSettings>(),
    fleets: byId<FleetSettings>(),
    roleName: z.string(),
    permissionsBoundaryArn: z.string(),
    clusterTags: list,
    assumableRoles: list,
    readOnly: z.union([z.boolean(), z.stringbool()], 'write true or false'),
    vpcId: z.string(),
    subnetIds: list,
    securityGroupIds: list,
    topicArn: z.string(),
    emails: list,
    peopleEmails: list,
    pagerDutySecretArn: z.string(),
    pagerDutyUrl: z.url(),
    runbookUrl: z.url(),
    memorySize: z.coerce.number(),
    encryptionKeyArn: z.string(),
    logRetention: z.coerce
      .number()
      .pipe(z.enum(RetentionDays, 'write a number of days that CloudWatch Logs offers, such as 30')),
    concurrency: z.coerce.number(),
    removalPolicy: z.enum(['retain', 'destroy']),
  })
  .partial()
  .refine(({ vpcId, subnetIds }) => !vpcId === !subnetIds, 'vpcId and subnetIds go together; set both')
  .refine(
    ({ pagerDutySecretArn, pagerDutyUrl }) => pagerDutySecretArn || !pagerDutyUrl,
    'pagerDutyUrl needs pagerDutySecretArn',
  );

/** The CDK keeps its own keys in the context too: feature flags, lookups, and a few settings of the cdk CLI. */
const CDK_KEY = /[:@]|^(acknowledged-issue-numbers|cli-telemetry|cdk-migrate)$/;

function refuseUnknown(keys: string[]): void {
  const known = Object.keys(contextSchema.shape);
  const unknown = keys.find((key) => !known.includes(key) && !CDK_KEY.test(key));
  if (unknown !== undefined)
    throw new Error(
      `the -c setting ${unknown} is unknown; did you mean ${closest(unknown, known)}? docs/deploy.md lists them all`,
    );
}

/** The stack that a checkout of this repository deploys: one warden, configured by `cdk deploy -c key=value`. */
export class IngressWardenStack extends Stack {
  constructor(scope: Construct) {
    const context = scope.node.getAllContext();
    refuseUnknown(Object.keys(context));
    const parsed = contextSchema.safeParse(context);
    if (!parsed.success) throw new Error(`a -c setting is not valid:\n${z.prettifyError(parsed.error)}`);
    const {
      stackName = 'IngressWarden',
      vpcId,
      subnetIds,
      securityGroupIds,
      topicArn,
      encryptionKeyArn,
      assumableRoles,
      removalPolicy,
      permissionsBoundaryArn,
      pagerDutySecretArn,
      pagerDutyUrl: url,
      ...plain
    } = parsed.data;
    // The stack is environment-agnostic, so the construct cannot check the topic's region itself.
    requireTopicIn(process.env.CDK_DEFAULT_REGION, topicArn);
    super(scope, stackName, { description: 'ingress-warden: a safety net for ingress on Amazon EKS' });

    const warden = new IngressWarden(this, 'Warden', {
      ...plain,
      vpc: vpcId ? Vpc.fromVpcAttributes(this, 'Vpc', { vpcId, availabilityZones: this.availabilityZones }) : undefined,
      vpcSubnets: subnetIds && { subnets: subnetIds.map((id) => Subnet.fromSubnetId(this, id, id)) },
      securityGroups: securityGroupIds?.map((id) => SecurityGroup.fromSecurityGroupId(this, id, id)),
      topic: topicArn ? Topic.fromTopicArn(this, 'Topic', topicArn) : undefined,
      encryptionKey: encryptionKeyArn ? Key.fromKeyArn(this, 'Key', encryptionKeyArn) : undefined,
      assumableRoles: assumableRoles?.map((arn, index) => Role.fromRoleArn(this, `Assumable${index}`, arn)),
      permissionsBoundary: permissionsBoundaryArn
        ? ManagedPolicy.fromManagedPolicyArn(this, 'Boundary', permissionsBoundaryArn)
        : undefined,
      pagerDuty: pagerDutySecretArn
        ? { secret: Secret.fromSecretCompleteArn(this, 'PagerDutyKey', pagerDutySecretArn), url }
        : undefined,
      removalPolicy: removalPolicy === 'destroy' ? RemovalPolicy.DESTROY : undefined,
    });
    new CfnOutput(this, 'RoleArn', {
      value: warden.role.roleArn,
      description: "The principal for each cluster's access entry",
    });
    new CfnOutput(this, 'TableName', { value: warden.table.tableName });
    new CfnOutput(this, 'TopicArn', { value: warden.topic.topicArn });
    new CfnOutput(this, 'PeopleTopicArn', { value: warden.peopleTopic.topicArn });
    new CfnOutput(this, 'PagesTopicArn', { value: warden.pagesTopic.topicArn });
  }
}
