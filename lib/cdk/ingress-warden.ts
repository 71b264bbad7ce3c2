import { Aws, Duration, RemovalPolicy, Stack } from 'aws-cdk-lib';
import { type Alarm, type Dashboard, Metric, type MetricOptions } from 'aws-cdk-lib/aws-cloudwatch';
import { AttributeType, BillingMode, type ITable, Table, TableEncryption } from 'aws-cdk-lib/aws-dynamodb';
import { Connections, type IConnectable, type ISecurityGroup, SecurityGroup } from 'aws-cdk-lib/aws-ec2';
import { CfnAccessEntry } from 'aws-cdk-lib/aws-eks';
import { Rule, Schedule } from 'aws-cdk-lib/aws-events';
import { LambdaFunction as LambdaTarget } from 'aws-cdk-lib/aws-events-targets';
import { Grant, type IGrantable, type IPrincipal, type IRole, Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import type { IFunction } from 'aws-cdk-lib/aws-lambda';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import { StringParameter } from 'aws-cdk-lib/aws-ssm';
import { Construct } from 'constructs';
import { uniq } from 'es-toolkit';
import { KUBERNETES_GROUP } from '../access/rbac.js';
import { DEFAULT_PREFIX, deploymentPath, tablePath } from '../config/model.js';
import { leaseLength, TIMING } from '../config/timing.js';
import type { MetricName } from '../findings/delivery/metrics.js';
import { DIMENSION, NAMESPACE } from '../findings/delivery/metrics.js';
import { FORMAT } from '../store/table.js';
import { addAlarms, addUndeliveredPagesAlarm } from './alarms.js';
import { Declarations } from './clusters.js';
import { addDashboard, dashboardUrlOf } from './dashboard.js';
import { addHandler } from './functions.js';
import { addQueues, addTopics, addUndeliveredPagesQueue } from './messaging.js';
import { addPagerDuty } from './pager-duty.js';
import { allowClusterTags, applyBoundary } from './permissions.js';
import type { EksCluster, IngressWardenProps } from './props.js';
import { allowAssuming, grantClusters, grantOwnServices, parameterArns } from './role.js';
import type { ClusterSettings } from './settings.js';
import { requireTopicIn, validateProps } from './validate.js';

/** A safety net for ingress on Amazon EKS: repairs Ingress status and cleans up abandoned load balancers. */
export class IngressWarden extends Construct implements IGrantable, IConnectable {
  /** The IAM role of all the warden's functions, and the only principal that a cluster grants access to. */
  readonly role: IRole;
  /** The DynamoDB table with leases, findings, approvals and the journal (the audit log and backups). */
  readonly table: ITable;
  /** The topic for programs: alarms, and findings as JSON. */
  readonly topic: ITopic;
  /** The topic for e-mail, Slack and Teams: findings in plain words, and the alarms about the warden itself. */
  readonly peopleTopic: ITopic;
  /** The topic for a pager. It gets the alarms about the warden itself, and the alarm `Pages` for each open page. */
  readonly pagesTopic: ITopic;
  /** The fleet-wide alarms. */
  readonly alarms: Alarm[];
  /** The CloudWatch dashboard with alarms, activity and the runbook. */
  readonly dashboard: Dashboard;
  /** The path prefix of the warden's SSM parameters. */
  readonly parameterPrefix: string;
  /** The warden's role, so that the construct can be passed to any `grant` method. */
  readonly grantPrincipal: IPrincipal;
  private readonly securityGroups?: ISecurityGroup[];
  private readonly dispatchFunction: IFunction;
  private readonly declarations: Declarations;

  constructor(
    scope: Construct,
    id: string,
    private readonly props: IngressWardenProps = {},
  ) {
    super(scope, id);
    validateProps(props);
    requireTopicIn(Stack.of(this).region, props.topic?.topicArn);
    const { vpc, encryptionKey, concurrency = 10 } = props;
    this.parameterPrefix = props.parameterPrefix ?? DEFAULT_PREFIX;
    const samePrefix = Stack.of(this)
      .node.findAll()
      .find(
        (other) => other !== this && other instanceof IngressWarden && other.parameterPrefix === this.parameterPrefix,
      );
    if (samePrefix)
      throw new Error(
        `${samePrefix.node.path} already uses the prefix ${this.parameterPrefix}; give each warden its own parameterPrefix`,
      );

    this.role = new Role(this, 'Role', {
      assumedBy: new ServicePrincipal('lambda.amazonaws.com'),
      description: 'ingress-warden',
      roleName: props.roleName,
    });
    this.grantPrincipal = this.role;
    this.securityGroups =
      vpc &&
      (props.securityGroups ?? [new SecurityGroup(this, 'SecurityGroup', { vpc, description: 'ingress-warden' })]);
    this.table = new Table(this, 'Table', {
      partitionKey: { name: 'pk', type: AttributeType.STRING },
      sortKey: { name: 'sk', type: AttributeType.STRING },
      billingMode: BillingMode.PAY_PER_REQUEST,
      timeToLiveAttribute: 'ttl',
      pointInTimeRecoverySpecification: { pointInTimeRecoveryEnabled: true },
      removalPolicy: props.removalPolicy ?? RemovalPolicy.RETAIN,
      ...(encryptionKey && { encryption: TableEncryption.CUSTOMER_MANAGED, encryptionKey }),
    });
    const topics = addTopics(this, props);
    ({ topic: this.topic, peopleTopic: this.peopleTopic, pagesTopic: this.pagesTopic } = topics);
    const queues = addQueues(this, props);

    const environment = {
      WARDEN_PARTITION: Aws.PARTITION,
      WARDEN_ACCOUNT: Aws.ACCOUNT_ID,
      WARDEN_PREFIX: this.parameterPrefix,
      WARDEN_TABLE: this.table.tableName,
      WARDEN_TOPIC: this.topic.topicArn,
      WARDEN_PEOPLE_TOPIC: this.peopleTopic.topicArn,
    };
    const shared = { props, role: this.role, securityGroups: this.securityGroups, environment };
    const status = addHandler(this, 'Status', {
      ...shared,
      description: 'Repairs Ingress status',
      timeout: Duration.millis(leaseLength('status')),
    });
    const cleanup = addHandler(this, 'Cleanup', {
      ...shared,
      description: 'Cleans up load balancers',
      timeout: Duration.millis(leaseLength('cleanup')),
    });
    const runbookUrl = props.runbookUrl ?? dashboardUrlOf(this);
    const dispatch = addHandler(this, 'Dispatch', {
      ...shared,
      description: 'Queues a run for each cluster',
      timeout: Duration.millis(TIMING.status.interval),
      environment: {
        ...environment,
        WARDEN_STATUS_QUEUE: queues.status.queueUrl,
        WARDEN_CLEANUP_QUEUE: queues.cleanup.queueUrl,
        WARDEN_RUNBOOK: runbookUrl,
      },
    });
    this.dispatchFunction = dispatch;
    for (const [worker, { queueArn }] of [
      [status, queues.status],
      [cleanup, queues.cleanup],
    ] as const)
      worker.addEventSourceMapping('Queue', { eventSourceArn: queueArn, batchSize: 1, maxConcurrency: concurrency });
    // No retries: the schedule invokes the function again a minute later.
    dispatch.configureAsyncInvoke({ retryAttempts: 0, maxEventAge: Duration.minutes(1) });
    new Rule(this, 'Schedule', {
      schedule: Schedule.rate(Duration.minutes(1)),
      targets: [new LambdaTarget(dispatch, { retryAttempts: 0 })],
    });

    grantOwnServices(this.role, props, {
      prefix: this.parameterPrefix,
      table: this.table,
      topics: [this.topic, this.peopleTopic],
      queues: [queues.status, queues.cleanup],
    });
    this.declarations = new Declarations(this, this.parameterPrefix);
    grantClusters(this.role, props, this.declarations.addAll(props));
    applyBoundary(this, props.permissionsBoundary);

    const metric = (name: MetricName, options?: MetricOptions): Metric => this.metric(name, options);
    const { parameterPrefix: prefix } = this;
    const watched = { metric, prefix, topics, functions: { dispatch, status, cleanup }, runbookUrl };
    const alarms = addAlarms(this, watched);
    this.alarms = alarms.all;
    if (props.pagerDuty) {
      const alarmNames = alarms.onTheWarden.map(({ alarmName }) => alarmName);
      const deadLetterQueue = addUndeliveredPagesQueue(this, props);
      const rules = addPagerDuty(this, props.pagerDuty, { prefix, alarmNames, deadLetterQueue });
      this.alarms.push(addUndeliveredPagesAlarm(this, rules, watched));
    }
    this.dashboard = addDashboard(this, this.parameterPrefix, metric, this.alarms, [
      dispatch.logGroup,
      status.logGroup,
      cleanup.logGroup,
    ]);
    new StringParameter(this, 'TableParameter', {
      parameterName: tablePath(this.parameterPrefix),
      stringValue: this.table.tableName,
    });
    new StringParameter(this, 'DeploymentParameter', {
      parameterName: deploymentPath(this.parameterPrefix),
      stringValue: Stack.of(this).toJsonString({
        format: FORMAT,
        roleArn: this.role.roleArn,
        dispatchFunction: dispatch.functionName,
        concurrency,
        topics: { programs: this.topic.topicArn, people: this.peopleTopic.topicArn, pagers: this.pagesTopic.topicArn },
        hasPagerDuty: props.pagerDuty !== undefined,
      }),
    });
  }

  /**
   * Enrols a cluster in this account and region, such as one that the same app creates. Adds the cluster's SSM
   * parameter, access entry and IAM conditions. You still have to apply a manifest from `rbac/` to the cluster.
   */
  addCluster(
    id: string,
    { clusterName }: EksCluster,
    settings: Omit<ClusterSettings, 'name' | 'region' | 'roleArn' | 'externalId'> = {},
  ): void {
    const { clusterTags, roleArns } = this.declarations.addCluster(id, { ...settings, name: clusterName });
    allowAssuming(this.role, roleArns);
    if (!this.props.readOnly) allowClusterTags(this.role, uniq([clusterName, ...clusterTags]));
    applyBoundary(this, this.props.permissionsBoundary);
    new CfnAccessEntry(this, `Access ${id}`, {
      clusterName,
      principalArn: this.role.roleArn,
      kubernetesGroups: [KUBERNETES_GROUP],
    });
  }

  /** The warden's security groups. Use them to allow the warden into a cluster's private endpoint. */
  get connections(): Connections {
    if (!this.securityGroups) throw new Error('this warden is in no VPC, so it has no connections; set vpc');
    return new Connections({ securityGroups: this.securityGroups });
  }

  /**
   * Returns one of the warden's metrics; see docs/alarms.md.
   * @default - the sum over five minutes
   */
  metric(metricName: string, options?: MetricOptions): Metric {
    return new Metric({
      namespace: NAMESPACE,
      metricName,
      dimensionsMap: { [DIMENSION]: this.parameterPrefix },
      statistic: 'Sum',
      ...options,
    });
  }

  /** The number of statuses that the warden repaired. */
  metricStatusRepairs(options?: MetricOptions): Metric {
    return this.metric('StatusRepairs', options);
  }

  /** The number of load balancers, target groups and security groups that the warden deleted. */
  metricResourcesDeleted(options?: MetricOptions): Metric {
    return this.metric('ResourcesDeleted', options);
  }

  /** The number of runs that failed. */
  metricRunsFailed(options?: MetricOptions): Metric {
    return this.metric('RunsFailed', options);
  }

  /** The estimated cost of the load balancers in open findings, in US dollars a month at list prices. */
  metricLeakDollarsPerMonth(options?: MetricOptions): Metric {
    return this.metric('LeakDollarsPerMonth', options);
  }

  /**
   * Grants what the `status`, `history` and `doctor` commands need: reading the parameters and the table, and invoking
   * the dispatch function.
   */
  grantRead(grantee: IGrantable): Grant {
    // Only dispatch is safe to invoke: it reads its jobs from the parameters. The status and cleanup functions run
    // whatever job they are sent.
    this.dispatchFunction.grantInvoke(grantee);
    Grant.addToPrincipal({
      grantee,
      actions: ['ssm:GetParametersByPath', 'ssm:GetParameter'],
      resourceArns: parameterArns(this.parameterPrefix),
    });
    Grant.addToPrincipal({
      grantee,
      actions: ['sns:ListSubscriptionsByTopic'],
      resourceArns: [this.topic, this.peopleTopic, this.pagesTopic].map(({ topicArn }) => topicArn),
    });
    return this.table.grantReadData(grantee);
  }

  /**
   * Grants `grantRead` plus writes to the table, which `approve`, `pause`, `snooze`, `sweep` and `run` need. Anyone who
   * can approve can make the warden delete a stack.
   */
  grantOperate(grantee: IGrantable): Grant {
    return this.grantRead(grantee).combine(this.table.grantReadWriteData(grantee));
  }
}
