import { App, RemovalPolicy, Stack, Validations } from 'aws-cdk-lib';
import { Annotations, Match, Template } from 'aws-cdk-lib/assertions';
import { Vpc } from 'aws-cdk-lib/aws-ec2';
import { CfnCluster } from 'aws-cdk-lib/aws-eks';
import { AccountRootPrincipal, ManagedPolicy, Role } from 'aws-cdk-lib/aws-iam';
import { Key } from 'aws-cdk-lib/aws-kms';
import { Secret } from 'aws-cdk-lib/aws-secretsmanager';
import { Topic } from 'aws-cdk-lib/aws-sns';
import { AwsSolutionsChecks } from 'cdk-nag';
import { describe, expect, it } from 'vitest';
import { IngressWardenStack } from '../../lib/cdk/stack.js';
import { IngressWarden, IngressWardenDnsRole, IngressWardenMember } from '../../lib/index.js';
import { resolve } from '../sandbox/template.js';

function build(props = () => ({})) {
  const stack = new Stack(new App(), 'Test');
  return { stack, warden: new IngressWarden(stack, 'Warden', props(stack)) };
}
const propertiesOf = (stack, type) =>
  Object.values(Template.fromStack(stack).findResources(type)).map(({ Properties }) => Properties);
const statementsOf = (stack) =>
  ['AWS::IAM::Policy', 'AWS::IAM::ManagedPolicy']
    .flatMap((type) => propertiesOf(stack, type))
    .flatMap(({ PolicyDocument }) => PolicyDocument.Statement);
const isDestructive = ({ Effect, Action }) =>
  Effect === 'Allow' && [Action].flat().some((action) => /^(ec2|elasticloadbalancing):(?!Describe|Get)/.test(action));
const importedVpc = (stack) =>
  Vpc.fromVpcAttributes(stack, 'Vpc', {
    vpcId: 'vpc-0abc1234',
    availabilityZones: ['a'],
    privateSubnetIds: ['subnet-1'],
    privateSubnetRouteTableIds: ['rtb-1'],
  });

describe('the construct', () => {
  it('may assume the DNS roles of what it declares, and a DNS role can only list', () => {
    const arn = (name) => `arn:aws:iam::444455556666:role/${name}`;
    const { stack, warden } = build(() => ({
      clusters: { prod: { cleanup: { dnsRoles: [arn('a')] } } },
      fleets: { ci: { match: { names: ['ci-*'] }, cleanup: { dnsRoles: [arn('b')] } } },
    }));
    const other = new Stack(stack.node.root, 'Dns');
    new IngressWardenDnsRole(other, 'Dns', { wardenRole: Role.fromRoleArn(other, 'Warden', arn('warden')) });
    const { roleArn } = new IngressWardenDnsRole(stack, 'Dns', { wardenRole: warden.role }).role;
    warden.addCluster('blue', { clusterName: 'blue' }, { cleanup: { dnsRoles: [roleArn] } });

    const assumable = statementsOf(stack).filter(({ Action }) => Action === 'sts:AssumeRole');
    expect(assumable.flatMap(({ Resource }) => Resource)).toEqual([arn('a'), arn('b'), stack.resolve(roleArn)]);
    expect(statementsOf(other).flatMap(({ Action }) => Action)).toEqual([
      'cloudfront:ListDistributions',
      'cloudfront:ListVpcOrigins',
      'route53:ListHostedZones',
      'route53:ListResourceRecordSets',
    ]);
  });

  it('lets people invoke only the function that takes no job from its caller', () => {
    const { stack, warden } = build();
    warden.grantOperate(new Role(stack, 'Operator', { assumedBy: new AccountRootPrincipal() }));
    const invokes = statementsOf(stack).filter(({ Action }) => [Action].flat().includes('lambda:InvokeFunction'));
    expect([...new Set(JSON.stringify(invokes).match(/Warden(Dispatch|Status|Cleanup)/g))]).toEqual(['WardenDispatch']);
  });

  it('keeps the logical ids of stateful resources', () => {
    const { Resources } = Template.fromStack(
      new IngressWardenStack(new App({ context: { clusters: { prod: {} } } })),
    ).toJSON();
    const stateful = Object.keys(Resources).filter((id) =>
      /DynamoDB|LogGroup|SNS::Topic$|SQS::Queue$|IAM::Role|SSM/.test(Resources[id].Type),
    );
    expect(stateful.sort()).toMatchInlineSnapshot(`
      [
        "WardenCleanupLogsF58C8FB3",
        "WardenCleanupQueue7EE9A9B2",
        "WardenClusterprod525F2E8C",
        "WardenDeploymentParameter5A0F5289",
        "WardenDispatchLogs2B8CED1F",
        "WardenPagesTopic11DD88C4",
        "WardenPeopleTopicE704AE2A",
        "WardenRole9805B947",
        "WardenStatusLogs4C52BEB6",
        "WardenStatusQueueEB42099B",
        "WardenTable15C15FF6",
        "WardenTableParameter6D509260",
        "WardenTopicBFC07F6A",
      ]
    `);
  });

  it('ticks each minute into bounded queues, and gives every alarm an action and a runbook entry', () => {
    const { stack } = build();
    expect(propertiesOf(stack, 'AWS::Lambda::Function')).toMatchObject(
      Array(3).fill({ Runtime: 'nodejs24.x', Architectures: ['arm64'] }),
    );
    expect(propertiesOf(stack, 'AWS::Events::Rule')).toMatchObject([{ ScheduleExpression: 'rate(1 minute)' }]);
    expect(propertiesOf(stack, 'AWS::Lambda::EventSourceMapping')).toMatchObject(
      Array(2).fill({ BatchSize: 1, ScalingConfig: { MaximumConcurrency: 10 } }),
    );
    expect(propertiesOf(stack, 'AWS::Logs::LogGroup')).toMatchObject(Array(3).fill({ RetentionInDays: 90 }));
    const topicsOf = (actions) => actions.map(({ Ref }) => /Warden(\w*)Topic/.exec(Ref)[1] || 'Programs').join();
    expect(
      propertiesOf(stack, 'AWS::CloudWatch::Alarm').map(({ AlarmActions, OKActions }) =>
        [AlarmActions, OKActions].map(topicsOf),
      ),
    ).toEqual(
      [...Array(5).fill('Programs,People,Pages'), ...Array(7).fill('Programs'), 'Pages'].map((topics) => [
        topics,
        topics,
      ]),
    );
    for (const { AlarmDescription } of propertiesOf(stack, 'AWS::CloudWatch::Alarm'))
      expect(JSON.stringify(AlarmDescription)).toContain('Runbook: https://');
    expect(JSON.stringify(propertiesOf(stack, 'AWS::CloudWatch::Dashboard'))).toContain('### no-leader');
    expect(
      propertiesOf(stack, 'AWS::CloudWatch::Alarm').filter(({ WarmUpConfiguration }) => WarmUpConfiguration),
    ).toMatchObject([
      {
        Metrics: [{ Expression: 'FILL(ticks, 0)' }, { MetricStat: { Metric: { MetricName: 'Ticks' }, Period: 60 } }],
        WarmUpConfiguration: { OnlyStartEvaluatingAfterWarmUpPeriodEnds: true },
      },
    ]);
    expect(propertiesOf(stack, 'AWS::SQS::Queue')).toMatchObject(
      [6 * 58, 6 * 250].map((VisibilityTimeout) => ({ VisibilityTimeout })),
    );
    expect(JSON.stringify(propertiesOf(stack, 'AWS::SNS::TopicPolicy'))).toContain('cloudwatch.amazonaws.com');
  });

  it('may put page events without PagerDuty, and with it bounds their age and rate and keeps what fails', () => {
    expect(statementsOf(build().stack).filter(({ Action }) => Action === 'events:PutEvents')).toHaveLength(1);
    const { stack } = build((scope) => ({ pagerDuty: { secret: Secret.fromSecretNameV2(scope, 'Key', 'key') } }));
    const rules = propertiesOf(stack, 'AWS::Events::Rule').filter(({ EventPattern }) => EventPattern);
    expect(rules.flatMap(({ Targets }) => Targets)).toMatchObject(
      [600, 3600, 3600, 3600].map((age) => ({
        RetryPolicy: { MaximumEventAgeInSeconds: age },
        DeadLetterConfig: { Arn: { 'Fn::GetAtt': [expect.stringContaining('UndeliveredPages'), 'Arn'] } },
      })),
    );
    expect(propertiesOf(stack, 'AWS::Events::ApiDestination')).toMatchObject([{ InvocationRateLimitPerSecond: 1 }]);
  });

  it.each([
    ['aws', 'console.aws.amazon.com'],
    ['aws-cn', 'console.amazonaws.cn'],
    ['aws-us-gov', 'console.amazonaws-us-gov.com'],
  ])('links to the console of the partition %s', (partition, host) => {
    const { stack } = build();
    const { Conditions } = Template.fromStack(stack).toJSON();
    const lookUp = (name) => (name in Conditions ? Conditions[name]['Fn::Equals'][1] === partition : name);
    for (const { AlarmDescription } of resolve(propertiesOf(stack, 'AWS::CloudWatch::Alarm'), lookUp))
      expect(AlarmDescription).toContain(`Runbook: https://${host}/cloudwatch/`);
  });

  it('opens the dashboard with what is down and what is sick, and names no column after a function', () => {
    const [{ DashboardBody }] = resolve(propertiesOf(build().stack, 'AWS::CloudWatch::Dashboard'), (name) => name);
    const [first, second] = JSON.parse(DashboardBody).widgets.map(({ properties }) => properties);
    expect([first, second]).toMatchObject([
      {
        title: 'Entry points that are down',
        query: expect.stringContaining('"finding still open" and alarm = "EntryPointsDown"'),
      },
      {
        title: 'Controllers that are sick',
        query: expect.stringContaining('"finding still open" and alarm = "SickControllers"'),
      },
    ]);
    expect(DashboardBody).not.toContain(' as now');
  });

  it('puts a tag condition on every destructive permission, and leaves them all out when read-only', () => {
    const destructive = statementsOf(build().stack).filter(isDestructive);
    expect(destructive.map(({ Condition }) => Object.keys(Condition.Null)[0].split('/')[0])).toEqual(
      Array(5).fill('aws:ResourceTag'),
    );
    expect(statementsOf(build(() => ({ readOnly: true, clusters: { prod: {} } })).stack).filter(isDestructive)).toEqual(
      [],
    );
  });

  it.each([
    ['by default', () => ({})],
    [
      'with every option',
      (stack) => ({
        vpc: importedVpc(stack),
        encryptionKey: new Key(stack, 'Key', { enableKeyRotation: true }),
        emails: ['ops@example.com'],
        topic: Topic.fromTopicArn(stack, 'Ops', 'arn:aws:sns:eu-west-1:111122223333:ops'),
        pagerDuty: { secret: Secret.fromSecretNameV2(stack, 'PagerDuty', 'pagerduty') },
        parameterPrefix: '/team/warden',
        removalPolicy: RemovalPolicy.DESTROY,
        clusters: Object.fromEntries(Array.from({ length: 30 }, (_, index) => [`cluster-${index}`, {}])),
      }),
    ],
  ])('is clean under cdk-nag %s', (_, props) => {
    const { stack, warden } = build(props);
    new IngressWardenMember(stack, 'Member', { wardenRole: warden.role, clusterNames: ['far'] });
    const app = App.of(stack);
    Validations.of(app).addPlugins(new AwsSolutionsChecks(app));
    expect(() => app.synth()).not.toThrow();
  });

  it.each([
    [{ concurrency: 1 }, 'concurrency must be'],
    [{ parameterPrefix: 'warden/' }, 'parameterPrefix'],
    [{ parameterPrefix: '/'.padEnd(119, 'a') }, 'at most 118'],
    [{ vpcSubnets: {} }, 'need a vpc'],
    [{ memorySize: 128 }, 'memorySize must be'],
    [{ roleName: 'a b' }, 'roleName'],
    [{ fleets: { ci: { match: {} } } }, 'fleet ci: match'],
    [{ emails: ['ops'] }, '"ops" in emails is not an e-mail'],
    [{ peopleEmails: ['ops'] }, '"ops" in peopleEmails is not an e-mail'],
    [{ clusters: { prod: { cleanup: { stuckAfter: '30' } } } }, 'cluster prod: cleanup.stuckAfter: 30 has no unit'],
    [{ clusters: { a: { name: 'prod' }, prod: {} } }, 'name the same cluster'],
  ])('refuses %j at synth', (props, message) => {
    expect(() => build(() => props)).toThrow(message);
  });

  it('warns about risky settings, takes tokens, grants, and shares an account only under another prefix', () => {
    const { stack, warden } = build((scope) => ({
      clusters: { prod: { name: scope.stackId, cleanup: { orphanGrace: '0s' } } },
    }));
    warden.grantOperate(new Role(stack, 'Operator', { assumedBy: new AccountRootPrincipal() }));
    const second = new IngressWarden(stack, 'Second', { parameterPrefix: '/second' });
    expect(second.metricStatusRepairs().dimensions).toEqual({ Warden: '/second' });
    Annotations.fromStack(stack).hasWarning('*', Match.stringLikeRegexp('orphanGrace'));
    expect(JSON.stringify(statementsOf(stack))).toContain('lambda:InvokeFunction');
    expect(() => new IngressWarden(stack, 'Third')).toThrow('its own parameterPrefix');
    expect(() => warden.connections).toThrow('set vpc');
  });

  it('takes fleets, a role name, and a cluster that the same app makes', () => {
    const { stack, warden } = build(() => ({
      roleName: 'warden',
      memorySize: 1024,
      fleets: { ci: { match: { names: ['ci-*'] } } },
    }));
    const cluster = new CfnCluster(stack, 'Eks', {
      roleArn: 'arn:aws:iam::111122223333:role/eks',
      resourcesVpcConfig: { subnetIds: ['subnet-0abc1234', 'subnet-0abc1235'] },
    });
    warden.addCluster('prod', { clusterName: cluster.ref });
    new IngressWardenMember(stack, 'Member', { wardenRole: warden.role, clusterNames: [cluster.ref] });
    expect(propertiesOf(stack, 'AWS::EKS::AccessEntry')).toMatchObject(Array(2).fill({ ClusterName: { Ref: 'Eks' } }));
    expect(propertiesOf(stack, 'AWS::SSM::Parameter').map(({ Name }) => Name)).toEqual(
      expect.arrayContaining(['/ingress-warden/fleets/ci', '/ingress-warden/clusters/prod']),
    );
    expect(propertiesOf(stack, 'AWS::IAM::Role')[0].RoleName).toBe('warden');
    expect(propertiesOf(stack, 'AWS::Lambda::Function')[0].MemorySize).toBe(1024);
  });

  it("refuses more cluster tags than a role's policies can hold", () => {
    const { stack } = build(() => ({ clusterTags: Array.from({ length: 300 }, (_, index) => `cluster-${index}`) }));
    expect(() => Template.fromStack(stack)).toThrow('list fewer clusterTags');
  });

  it.each(['readonly', 'read-only', 'redOnly'])('refuses -c %s', (key) => {
    expect(() => new IngressWardenStack(new App({ context: { [key]: 'true' } }))).toThrow('did you mean readOnly?');
  });

  it("refuses a -c key that does nothing, and takes the CDK's own", () => {
    const stackWith = (context) => () => new IngressWardenStack(new App({ context }));
    expect(stackWith({ mode: 'enforce' })).toThrow('the -c setting mode is unknown');
    expect(stackWith({ pagerDutyUrl: 'https://events.eu.pagerduty.com/v2/enqueue' })).toThrow(
      'needs pagerDutySecretArn',
    );
    expect(stackWith({ '@aws-cdk/core:checkSecretUsage': true, 'acknowledged-issue-numbers': [1] })).not.toThrow();
  });

  it("takes the user's topic only in its own region, and may use that topic's key", () => {
    function statementsWithTopicIn(region) {
      const stack = new Stack(new App(), 'Test', { env: { region: 'eu-west-1' } });
      new IngressWarden(stack, 'Warden', {
        topic: Topic.fromTopicArn(stack, 'Ops', `arn:aws:sns:${region}:111122223333:ops`),
      });
      return statementsOf(stack);
    }
    expect(() => statementsWithTopicIn('us-east-1')).toThrow('use a topic in eu-west-1');
    expect(statementsWithTopicIn('eu-west-1').filter(({ Action }) => Action.includes('kms:Decrypt'))).toMatchObject([
      {
        Action: ['kms:Decrypt', 'kms:GenerateDataKey*'],
        Condition: { StringEquals: { 'kms:EncryptionContext:aws:sns:topicArn': expect.stringMatching(/:ops$/) } },
      },
    ]);
  });

  it('puts the permissions boundary on every role', () => {
    const { stack, warden } = build((scope) => ({
      permissionsBoundary: ManagedPolicy.fromManagedPolicyName(scope, 'Boundary', 'boundary'),
      pagerDuty: { secret: Secret.fromSecretNameV2(scope, 'PagerDuty', 'pagerduty') },
    }));
    warden.addCluster('prod', { clusterName: stack.stackId });
    const roles = propertiesOf(stack, 'AWS::IAM::Role');
    expect([roles.length > 1, roles.filter(({ PermissionsBoundary }) => !PermissionsBoundary)]).toEqual([true, []]);
  });

  it('takes the same settings from -c', () => {
    const context = {
      vpcId: 'vpc-0abc1234',
      subnetIds: 'subnet-1,subnet-2',
      securityGroupIds: 'sg-0abc1234',
      readOnly: 'true',
      concurrency: '40',
      logRetention: '14',
      topicArn: 'arn:aws:sns:eu-west-1:111122223333:ops',
      encryptionKeyArn: 'arn:aws:kms:eu-west-1:111122223333:key/1234abcd-12ab-34cd-56ef-1234567890ab',
      removalPolicy: 'destroy',
    };
    const stack = new IngressWardenStack(new App({ context }));
    expect(propertiesOf(stack, 'AWS::Lambda::Function')[0].VpcConfig).toEqual({
      SecurityGroupIds: ['sg-0abc1234'],
      SubnetIds: ['subnet-1', 'subnet-2'],
    });
    expect(propertiesOf(stack, 'AWS::Logs::LogGroup')[0]).toEqual({
      RetentionInDays: 14,
      KmsKeyId: context.encryptionKeyArn,
    });
    expect([
      propertiesOf(stack, 'AWS::SNS::Topic').length,
      JSON.stringify(statementsOf(stack)).includes('DeleteLoadBalancer'),
    ]).toEqual([2, false]);
    expect(() => new IngressWardenStack(new App({ context: { readOnly: 'ture' } }))).toThrow('readOnly');
  });
});
