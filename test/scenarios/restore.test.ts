import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { CompositeEngine, TemplateContent } from '@aws/cloudformation-validate';
import { ACM } from '@aws-sdk/client-acm';
import { CloudFormation } from '@aws-sdk/client-cloudformation';
import { WAFV2 } from '@aws-sdk/client-wafv2';
import { afterAll, expect, it } from 'vitest';
import { sandboxSuite } from '../sandbox/suite.js';
import { approveCandidate, enforce, expectGone } from './helpers.js';

const LBC_RULE = 'elbv2.k8s.aws/targetGroupBinding=shared';

const ofType = ({ Resources }, type) =>
  Object.values(Resources)
    .filter(({ Type }) => Type.endsWith(`::${type}`))
    .map(({ Properties }) => Properties);

sandboxSuite('the way back', (sandbox) => {
  let validator;
  afterAll(() => validator?.free());

  /** Runs the command, and holds its template to CloudFormation's own resource schemas. */
  async function restore(...args) {
    const { code, stdout, stderr } = await sandbox.cli('restore', ...args, '--cluster', 'prod');
    expect(code, stderr).toBe(0);
    validator ??= new CompositeEngine();
    const { diagnostics } = validator.validateTemplate(new TemplateContent(stdout));
    expect(diagnostics.filter(({ severity }) => /fatal|error/i.test(severity))).toEqual([]);
    return { template: JSON.parse(stdout), notes: stderr };
  }

  const deploy = (template) =>
    sandbox
      .client(CloudFormation)
      .createStack({ StackName: `restored-${randomUUID()}`, TemplateBody: JSON.stringify(template) });

  /** What the emulator's CloudFormation makes of a template. It ignores tags, attributes, targets and rules' descriptions. */
  async function describeDeployable(name) {
    const { elb, ec2 } = sandbox.account;
    const [balancer] = (await elb.describeLoadBalancers({ Names: [name] })).LoadBalancers;
    const { LoadBalancerArn, Type: type, Scheme, AvailabilityZones, SecurityGroups } = balancer;
    const { TargetGroups } = await elb.describeTargetGroups({});
    const toAction = ({
      Type,
      ForwardConfig,
      TargetGroupArn = ForwardConfig?.TargetGroups[0].TargetGroupArn,
      FixedResponseConfig,
    }) => {
      const { TargetGroupName, Protocol, Port, TargetType, HealthCheckPath, HealthCheckProtocol } =
        TargetGroups.find((group) => group.TargetGroupArn === TargetGroupArn) ?? {};
      return {
        Type,
        FixedResponseConfig,
        TargetGroupName,
        Protocol,
        Port,
        TargetType,
        HealthCheckPath,
        HealthCheckProtocol,
      };
    };
    const listeners = [];
    for (const { ListenerArn, Port, Protocol, Certificates } of (await elb.describeListeners({ LoadBalancerArn }))
      .Listeners) {
      const { Rules } = await elb.describeRules({ ListenerArn });
      const rules = Rules.map(({ Priority, Conditions, Actions }) => ({
        Priority,
        Conditions,
        actions: Actions.map(toAction),
      }));
      listeners.push({ Port, Protocol, certificate: Certificates?.[0]?.CertificateArn, rules });
    }
    const [group] = (await ec2.describeSecurityGroups({ GroupIds: SecurityGroups })).SecurityGroups;
    const subnets = AvailabilityZones.map(({ SubnetId }) => SubnetId).sort();
    const inbound = group.IpPermissions.map((rule) => ({
      ...rule,
      IpRanges: rule.IpRanges.map(({ CidrIp }) => CidrIp),
    }));
    return { type, Scheme, subnets, listeners, group: [group.Description, inbound, group.VpcId] };
  }

  async function deleted(stack) {
    await enforce(sandbox);
    await sandbox.cleanup(2);
    await expectGone(sandbox, stack);
  }

  const approvedAndDeleted = async (id, stack) => {
    await enforce(sandbox);
    await approveCandidate(sandbox, id);
    await deleted(stack);
  };

  it('re-creates an ALB', async () => {
    const { account } = sandbox;
    const { elb } = account;
    const stack = await account.stack('shop/web', { name: 'web', tags: { team: '{{resolve:ssm:secret}}' } });
    const forward = [{ Type: 'forward', TargetGroupArn: stack.targets[0] }];
    const certificateFor = async (DomainName) => ({
      CertificateArn: (await sandbox.client(ACM).requestCertificate({ DomainName })).CertificateArn,
    });
    const [main, sni] = [await certificateFor('web.example.com'), await certificateFor('shop.example.com')];
    const https = { LoadBalancerArn: stack.arn, Protocol: 'HTTPS', Port: 443, DefaultActions: forward };
    const { Listeners } = await elb.createListener({ ...https, Certificates: [main] });
    const { ListenerArn } = Listeners[0];
    await elb.addListenerCertificates({ ListenerArn, Certificates: [sni] });
    const attribute = (Key, Value) => [{ Key, Value }];
    const [idle, drain, server] = [
      attribute('idle_timeout.timeout_seconds', '120'),
      attribute('deregistration_delay.timeout_seconds', '7'),
      attribute('routing.http.response.server.enabled', 'false'),
    ];
    await elb.modifyLoadBalancerAttributes({ LoadBalancerArn: stack.arn, Attributes: idle });
    await elb.modifyTargetGroupAttributes({ TargetGroupArn: stack.targets[0], Attributes: drain });
    await elb.modifyListenerAttributes({ ListenerArn, Attributes: server });
    await account.registerTarget(stack);
    await account.allow(stack.group, '0.0.0.0/0', 'the internet', 443);
    const nodes = await account.securityGroup({ 'aws:eks:cluster-name': 'prod' }, 'nodes');
    await account.allow(nodes, stack.group, LBC_RULE, 8080);
    const waf = sandbox.client(WAFV2);
    const VisibilityConfig = { SampledRequestsEnabled: false, CloudWatchMetricsEnabled: false, MetricName: 'web' };
    const { Summary } = await waf.createWebACL({
      Name: randomUUID(),
      Scope: 'REGIONAL',
      DefaultAction: { Allow: {} },
      VisibilityConfig,
    });
    await waf.associateWebACL({ WebACLArn: Summary.ARN, ResourceArn: stack.arn });
    const original = await describeDeployable('web');
    await approvedAndDeleted('ingress:shop/web', stack);
    expect(await account.sourcesOf(nodes)).toEqual([]);

    const { template, notes } = await restore('shop/web', '--ip-targets');
    expect(notes.toLowerCase()).toMatch(new RegExp(`^the dns name ${stack.dnsName} cannot be restored`));
    expect(ofType(template, 'LoadBalancer')).toMatchObject([
      {
        Type: 'application',
        LoadBalancerAttributes: expect.arrayContaining(idle),
        Tags: expect.arrayContaining([
          ...attribute('team', '{{ resolve:ssm:secret}}'),
          ...attribute('ingress-warden/keep', 'restored'),
        ]),
      },
    ]);
    expect(ofType(template, 'TargetGroup')).toMatchObject([
      { TargetGroupAttributes: expect.arrayContaining(drain), Targets: [{ Id: '10.0.0.7', Port: 8080 }] },
    ]);
    expect(ofType(template, 'Listener')[1].ListenerAttributes).toEqual(expect.arrayContaining(server));
    expect(ofType(template, 'SecurityGroup')).toMatchObject([
      { SecurityGroupIngress: [{ Description: 'the internet' }] },
    ]);
    expect(ofType(template, 'ListenerCertificate')).toMatchObject([{ Certificates: [sni] }]);
    expect(ofType(template, 'WebACLAssociation')).toMatchObject([{ WebACLArn: Summary.ARN }]);
    expect(ofType((await restore(stack.dnsName, '--no-targets')).template, 'TargetGroup')[0].Targets).toBeUndefined();

    await deploy(template);
    expect(await describeDeployable('web')).toEqual(original);
    const [{ SecurityGroups }] = (await elb.describeLoadBalancers({ Names: ['web'] })).LoadBalancers;
    expect(await account.sourcesOf(nodes)).toEqual(SecurityGroups);
  });

  it('re-creates an NLB', async () => {
    const stack = await sandbox.account.stack('shop/db', { prefix: 'service.k8s.aws', type: 'network', name: 'db' });
    const original = await describeDeployable('db');
    await deleted(stack);
    const { template } = await restore('service:shop/db');
    expect(ofType(template, 'LoadBalancer')).toMatchObject([{ Name: 'db', Type: 'network' }]);
    await deploy(template);
    expect(await describeDeployable('db')).toEqual(original);
  });

  it('has the attributes and policies of a Classic load balancer', async () => {
    const { account } = sandbox;
    const stack = await account.cloudProvider('shop/old', randomUUID(), 'classic');
    const LoadBalancerName = stack.name;
    const LoadBalancerAttributes = {
      ConnectionSettings: { IdleTimeout: 300 },
      CrossZoneLoadBalancing: { Enabled: true },
    };
    await account.classic.modifyLoadBalancerAttributes({ LoadBalancerName, LoadBalancerAttributes });
    await account.classic.createLoadBalancerPolicy({
      LoadBalancerName,
      PolicyName: 'proxy',
      PolicyTypeName: 'ProxyProtocolPolicyType',
      PolicyAttributes: [{ AttributeName: 'ProxyProtocol', AttributeValue: 'true' }],
    });
    await account.classic.setLoadBalancerPoliciesForBackendServer({
      LoadBalancerName,
      InstancePort: 30080,
      PolicyNames: ['proxy'],
    });
    await deleted(stack);
    expect(ofType((await restore('shop/old')).template, 'LoadBalancer')).toMatchObject([
      {
        LoadBalancerName,
        Subnets: expect.arrayContaining(account.subnets),
        SecurityGroups: [{ 'Fn::GetAtt': ['SecurityGroup1', 'GroupId'] }],
        Listeners: [{ Protocol: 'TCP', LoadBalancerPort: '80', InstancePort: '30080' }],
        CrossZone: true,
        ConnectionSettings: { IdleTimeout: 300 },
        Policies: [
          { PolicyName: 'proxy', Attributes: [{ Name: 'ProxyProtocol', Value: 'true' }], InstancePorts: ['30080'] },
        ],
      },
    ]);
  });

  it('takes a backup of the first release, and names what that lacks', async () => {
    const { items } = JSON.parse(readFileSync('test/release/da5cb7e/table.json', 'utf8'));
    await sandbox.table.write(items.filter(({ pk }) => pk.startsWith('journal#')).map((put) => ({ put })));
    const { subject } = (await sandbox.journal()).find(({ backup }) =>
      backup?.resources.some(({ listeners }) => listeners?.length),
    );
    const { template, notes } = await restore(subject.name);
    expect([ofType(template, 'ListenerRule').length, notes]).toEqual([
      1,
      expect.stringMatching(/^The DNS name.*version 1, so it lacks: .*SNI certificates.*target ports/s),
    ]);
    expect(await sandbox.cli('restore', 'shop/never', '--cluster', 'prod')).toMatchObject({ code: 2, stdout: '' });
  });
});
