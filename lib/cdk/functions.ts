import { fileURLToPath } from 'node:url';
import { ArnFormat, type Duration, RemovalPolicy, Stack } from 'aws-cdk-lib';
import type { ISecurityGroup } from 'aws-cdk-lib/aws-ec2';
import { type IRole, PolicyStatement, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { Architecture, Code, Function as LambdaFunction, Runtime } from 'aws-cdk-lib/aws-lambda';
import { LogGroup, RetentionDays } from 'aws-cdk-lib/aws-logs';
import type { Construct } from 'constructs';
import { acknowledge } from './permissions.js';
import type { IngressWardenProps } from './props.js';

export interface HandlerOptions {
  props: IngressWardenProps;
  role: IRole;
  securityGroups?: ISecurityGroup[];
  environment: Record<string, string>;
  timeout: Duration;
  description: string;
}

/** Adds a Lambda function from its prebuilt bundle, with its log group. */
export function addHandler(
  scope: Construct,
  id: 'Dispatch' | 'Status' | 'Cleanup',
  { props, role, ...options }: HandlerOptions,
): LambdaFunction {
  const {
    encryptionKey,
    vpc,
    vpcSubnets,
    memorySize = 512,
    logRetention = RetentionDays.THREE_MONTHS,
    removalPolicy = RemovalPolicy.RETAIN,
  } = props;
  const stack = Stack.of(scope);
  const logGroup = new LogGroup(scope, `${id}Logs`, { retention: logRetention, encryptionKey, removalPolicy });
  logGroup.grantWrite(role);
  encryptionKey?.addToResourcePolicy(
    new PolicyStatement({
      principals: [new ServicePrincipal(`logs.${stack.region}.amazonaws.com`)],
      actions: ['kms:Encrypt', 'kms:Decrypt', 'kms:ReEncrypt*', 'kms:GenerateDataKey*', 'kms:DescribeKey'],
      resources: ['*'],
      conditions: {
        ArnLike: {
          'kms:EncryptionContext:aws:logs:arn': stack.formatArn({
            service: 'logs',
            resource: 'log-group',
            resourceName: '*',
            arnFormat: ArnFormat.COLON_RESOURCE_NAME,
          }),
        },
      },
    }),
  );
  const handler = new LambdaFunction(scope, id, {
    ...options,
    // Stack traces then name the files and lines of the source.
    environment: { ...options.environment, NODE_OPTIONS: '--enable-source-maps' },
    role,
    vpc,
    vpcSubnets,
    logGroup,
    runtime: Runtime.NODEJS_24_X,
    architecture: Architecture.ARM_64,
    memorySize,
    handler: 'index.handler',
    // This file and the bundle made from it both lie two folders below the package root.
    code: Code.fromAsset(fileURLToPath(new URL(`../../dist/functions/${id.toLowerCase()}`, import.meta.url))),
  });
  acknowledge(handler, 'L1', 'The runtime is pinned to the Node version that the bundles are built for.');
  return handler;
}
