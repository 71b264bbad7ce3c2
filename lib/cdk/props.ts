import type { RemovalPolicy } from 'aws-cdk-lib';
import type { ISecurityGroup, IVpc, SubnetSelection } from 'aws-cdk-lib/aws-ec2';
import type { IManagedPolicy, IRole } from 'aws-cdk-lib/aws-iam';
import type { IKey } from 'aws-cdk-lib/aws-kms';
import type { RetentionDays } from 'aws-cdk-lib/aws-logs';
import type { ISecret } from 'aws-cdk-lib/aws-secretsmanager';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import type { ClusterSettings, FleetSettings } from './settings.js';

/** An EKS cluster, such as one that is created in the same app. The name may be a token. */
export interface EksCluster {
  readonly clusterName: string;
}

export interface PagerDutyProps {
  /** A secret whose whole value is the integration key of an Events API v2 integration. Read at deploy time. */
  readonly secret: ISecret;
  /** @default 'https://events.pagerduty.com/v2/enqueue' */
  readonly url?: string;
}

export interface IngressWardenProps {
  /**
   * The path prefix of the SSM parameters. Each warden in an account and region needs its own.
   * @default '/ingress-warden'
   */
  readonly parameterPrefix?: string;
  /**
   * Clusters to declare here, by id. More can be added as SSM parameters at any time.
   * @default - none
   */
  readonly clusters?: Record<string, ClusterSettings>;
  /**
   * Fleets to declare here, by id. Each fleet enrols the EKS clusters that match it.
   * @default - none
   */
  readonly fleets?: Record<string, FleetSettings>;
  /**
   * A fixed name for the role, so that other code can name it before it exists.
   * @default - CloudFormation chooses one
   */
  readonly roleName?: string;
  /**
   * The permissions boundary of every role that the construct makes.
   * @default - none
   */
  readonly permissionsBoundary?: IManagedPolicy;
  /**
   * The cluster tags for which the warden may delete a Classic load balancer's security group, and revoke rules in the
   * nodes' security groups. The groups carry the cluster's name in a tag key, which IAM cannot match with a wildcard.
   * The tags of the clusters in `clusters` are added automatically.
   * @default - none
   */
  readonly clusterTags?: string[];
  /**
   * Roles in other accounts that the warden may assume. The roles named in `clusters` are added automatically.
   * @default - none
   */
  readonly assumableRoles?: IRole[];
  /**
   * Leave out every permission to delete or revoke in this account.
   * @default false
   */
  readonly readOnly?: boolean;
  /**
   * The VPC from which to reach private cluster endpoints. The VPC needs a NAT gateway, or VPC endpoints for the AWS
   * APIs.
   * @default - no VPC
   */
  readonly vpc?: IVpc;
  /** @default - the VPC's private subnets */
  readonly vpcSubnets?: SubnetSelection;
  /** @default - a new group, when there is a VPC */
  readonly securityGroups?: ISecurityGroup[];
  /**
   * The topic for alarms, and for findings as JSON. The topic must be in the stack's region, and must allow CloudWatch
   * to publish. If it is encrypted, its key's policy must admit CloudWatch and this account's roles.
   * @default - a new topic
   */
  readonly topic?: ITopic;
  /**
   * E-mail addresses to subscribe to `topic`, which sends JSON. People will prefer `peopleEmails`.
   * @default - none
   */
  readonly emails?: string[];
  /**
   * E-mail addresses to subscribe to `peopleTopic`, which has findings in plain words, and the alarms about the warden
   * itself.
   * @default - none
   */
  readonly peopleEmails?: string[];
  /**
   * Opens and resolves an incident for each page, and for each alarm about the warden itself except
   * `UndeliveredPages`.
   * @default - none
   */
  readonly pagerDuty?: PagerDutyProps;
  /**
   * The page that alarms and pages link to, such as your own copy of the runbook.
   * @default - the dashboard, which has the runbook
   */
  readonly runbookUrl?: string;
  /**
   * The memory of each function in MB, from 512 to 10240. Lambda gives CPU in proportion: a whole core at 1769.
   * @default 512
   */
  readonly memorySize?: number;
  /**
   * Encrypts the table, queues, logs and a new topic, and may decrypt SecureString parameters. An imported key's policy
   * must admit CloudWatch and CloudWatch Logs.
   * @default - keys owned by AWS; the topic is not encrypted at rest
   */
  readonly encryptionKey?: IKey;
  /** @default RetentionDays.THREE_MONTHS */
  readonly logRetention?: RetentionDays;
  /**
   * The maximum number of concurrent runs of each reconciler, from 2 to 1000.
   * @default 10
   */
  readonly concurrency?: number;
  /**
   * What happens to the table, which holds the journal, and to the logs when the construct is removed.
   * @default RemovalPolicy.RETAIN
   */
  readonly removalPolicy?: RemovalPolicy;
}
