import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runSimulation } from '@cloud-copilot/iam-simulate';
import { App, Stack } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { Role } from 'aws-cdk-lib/aws-iam';
import { beforeAll, describe, expect, inject, it } from 'vitest';
import { IngressWardenMember } from '../lib/index.js';
import { ACCOUNT } from './sandbox/aws-proxy.js';
import { readTemplate, resolve, UNVALIDATED } from './sandbox/template.js';

Object.assign(process.env, UNVALIDATED);
const { programs, scratch, assembly } = inject('shared');
const MEMBER = '444455556666';
const PREFIXES = { monitoring: 'cloudwatch', tagging: 'tag' };

/** The IAM requests that one API call amounts to. */
function requestsOf({ service, action, params, url, region, account, tags = {} }) {
  const arn = (resource) => `arn:aws:${service}:${region}:${account}:${resource}`;
  const request = (name, resource = '*') => ({
    action: `${PREFIXES[service] ?? service}:${name}`,
    resource,
    account,
    tags: resource === '*' ? {} : tags,
  });
  if (action === 'TransactWriteItems')
    return params.TransactItems.flatMap(Object.entries).map(([type, { TableName, Key, Item = Key }]) => ({
      ...request(`${type}Item`, arn(`table/${TableName}`)),
      context: { 'dynamodb:LeadingKeys': [Item.pk.S.replace(/#.*/, '#any')] },
    }));
  if (action === 'PutEvents')
    return [{ ...request(action, arn('event-bus/default')), context: { 'events:source': [params.Entries[0].Source] } }];
  if (service === 'dynamodb') return [request(action, arn(`table/${params.TableName}`))];
  if (service === 'sqs') return [request(action.replace('Batch', ''), arn(params.QueueUrl.split('/').at(-1)))];
  if (service === 'ssm') return [request(action, arn(`parameter${params.Path ?? params.Name}`))];
  if (action === 'ListClusters') return [request(action)];
  if (action === 'ListResourceRecordSets')
    return [request(action, `arn:aws:route53:::hostedzone/${url.split('/')[3]}`)];
  if (action === 'GetWebACLForResource') {
    const webAcl = arn('regional/webacl/any/1');
    const onLoadBalancer = {
      ...request(action),
      action: 'elasticloadbalancing:GetLoadBalancerWebACL',
      resource: params.ResourceArn,
    };
    return [request(action, webAcl), request('GetWebACL', webAcl), onLoadBalancer];
  }
  if (service === 'eks') return [request(action, arn(`cluster/${url.split('/')[2]}`))];
  if (action.startsWith('Describe')) return [request(action)];
  const named = params.GroupId
    ? arn(`security-group/${params.GroupId}`)
    : params.LoadBalancerName && arn(`loadbalancer/${params.LoadBalancerName}`);
  return [
    request(action, named ?? params.LoadBalancerArn ?? params.TargetGroupArn ?? params.TopicArn ?? params.RoleArn),
  ];
}

async function verdict(Statement, { action, resource, account = ACCOUNT, tags = {}, context }) {
  const contextVariables = Object.fromEntries(
    Object.entries(tags).map(([key, value]) => [`aws:ResourceTag/${key}`, value]),
  );
  const request = {
    principal: `arn:aws:iam::${account}:role/warden`,
    action,
    resource: { resource, accountId: account },
    contextVariables: { ...contextVariables, ...context },
  };
  // Assuming a role also takes its trust policy, which is the member account's side.
  const resourcePolicy =
    action === 'sts:AssumeRole'
      ? {
          Version: '2012-10-17',
          Statement: [{ Effect: 'Allow', Action: action, Principal: { AWS: `arn:aws:iam::${account}:root` } }],
        }
      : undefined;
  const result = await runSimulation(
    {
      request,
      resourcePolicy,
      identityPolicies: [{ name: 'warden', policy: { Version: '2012-10-17', Statement } }],
      serviceControlPolicies: [],
      resourceControlPolicies: [],
    },
    {},
  );
  if (result.resultType === 'error') throw new Error(`${action} on ${resource}: ${JSON.stringify(result.errors)}`);
  return result.overallResult;
}

describe.skipIf(!programs)('the synthesized policies', () => {
  const policies = {};
  let requests;

  beforeAll(() => {
    const recordings = readdirSync(scratch)
      .filter((file) => file.startsWith('calls-'))
      .map((file) => JSON.parse(readFileSync(join(scratch, file), 'utf8')));
    if (recordings.length === 0)
      throw new Error('This suite judges the calls of the sandbox suites. Run it with them: npm run test:scenarios');
    const distinct = new Set(
      recordings.flatMap(({ calls }) => calls.flatMap(requestsOf)).map((request) => JSON.stringify(request)),
    );
    requests = [...distinct].map((text) => JSON.parse(text));

    const statements = (documents, names) =>
      resolve(documents, (name) => names[name] ?? `arn:aws:logs:eu-west-1:${ACCOUNT}:log-group:${name}`).flatMap(
        ({ PolicyDocument }) => PolicyDocument.Statement,
      );
    const template = readTemplate(assembly);
    policies[ACCOUNT] = statements(
      [...template.ofType('AWS::IAM::Policy'), ...template.ofType('AWS::IAM::ManagedPolicy')].filter(({ id }) =>
        id.startsWith('WardenRole'),
      ),
      recordings[0].names,
    );
    const stack = new Stack(new App(), 'Member');
    new IngressWardenMember(stack, 'Member', {
      wardenRole: Role.fromRoleArn(stack, 'Warden', `arn:aws:iam::${ACCOUNT}:role/warden`),
      clusterNames: ['far'],
    });
    policies[MEMBER] = statements(
      Object.values(Template.fromStack(stack).findResources('AWS::IAM::Policy')).map(({ Properties }) => Properties),
      { 'AWS::Partition': 'aws', 'AWS::AccountId': MEMBER },
    );
  });

  it('allow every call that the sandbox suites recorded', async () => {
    const refused = [];
    for (const request of requests)
      if ((await verdict(policies[request.account], request)) !== 'Allowed') refused.push(request);
    expect(refused).toEqual([]);
  });

  it('hold no permission that goes unused, but for those that Lambda itself uses', () => {
    const granted = new Set(
      policies[ACCOUNT].filter(({ Effect }) => Effect === 'Allow').flatMap(({ Action }) => Action),
    );
    const unused = [...granted].filter((action) => !requests.some((request) => request.action === action));
    expect(unused.sort()).toEqual(['logs:CreateLogStream', 'logs:PutLogEvents', 'sqs:GetQueueAttributes']);
  });

  it('deny deleting or updating a journal entry, and allow adding one', async () => {
    const { resource } = requests.find(({ action }) => action === 'dynamodb:PutItem');
    const context = { 'dynamodb:LeadingKeys': ['journal#arn:aws:eks:eu-west-1:123456789012:cluster/prod'] };
    const verdicts = ['Delete', 'Update', 'Put'].map((verb) =>
      verdict(policies[ACCOUNT], { action: `dynamodb:${verb}Item`, resource, context }),
    );
    expect(await Promise.all(verdicts)).toEqual(['ExplicitlyDenied', 'ExplicitlyDenied', 'Allowed']);
  });

  const balancer = [
    'elasticloadbalancing:DeleteLoadBalancer',
    `arn:aws:elasticloadbalancing:eu-west-1:${ACCOUNT}:loadbalancer/app/web/1`,
  ];
  const targetGroup = [
    'elasticloadbalancing:DeleteTargetGroup',
    `arn:aws:elasticloadbalancing:eu-west-1:${ACCOUNT}:targetgroup/web/1`,
  ];
  const group = ['ec2:DeleteSecurityGroup', `arn:aws:ec2:eu-west-1:${ACCOUNT}:security-group/sg-1`];
  const ours = { 'elbv2.k8s.aws/cluster': 'prod' };

  it.each([balancer, targetGroup, group])(
    'allow %s on a tagged resource, and not on an untagged or keep-tagged one',
    async (action, resource) => {
      const verdicts = await Promise.all(
        [ours, {}, { ...ours, 'ingress-warden/keep': '' }].map((tags) =>
          verdict(policies[ACCOUNT], { action, resource, tags }),
        ),
      );
      expect(verdicts).toEqual(['Allowed', 'ImplicitlyDenied', 'ExplicitlyDenied']);
    },
  );

  it("deny deleting the cluster's own security group, and modifying a load balancer", async () => {
    const tags = { 'kubernetes.io/cluster/prod': 'owned', 'aws:eks:cluster-name': 'prod' };
    expect(await verdict(policies[ACCOUNT], { action: group[0], resource: group[1], tags })).toBe('ExplicitlyDenied');
    expect(
      await verdict(policies[ACCOUNT], {
        action: 'elasticloadbalancing:ModifyLoadBalancerAttributes',
        resource: balancer[1],
        tags: ours,
      }),
    ).toBe('ImplicitlyDenied');
  });
});
