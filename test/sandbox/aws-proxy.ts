import http from 'node:http';
import { resolve } from 'node:path';
import { isRefusedByAws } from './aws-refusals.js';
import { answerForEks } from './eks.js';
import { json, send, serve } from './http.js';
import { freePort, listen, shut, start, until } from './processes.js';

export const ACCOUNT = '123456789012';
export const REGION = 'eu-west-1';

export const xml = (body, status = 200) => ({ status, headers: { 'content-type': 'text/xml' }, body });
const textsIn = (body, tag) =>
  [...String(body).matchAll(new RegExp(`<${tag}>([^<]*)</${tag}>`, 'g'))].map((match) => match[1]);

/** An error in the protocol of the call's service. */
export function awsError({ service, params }, code, status = 400) {
  const error = `<Error><Code>${code}</Code><Message>${code} from the sandbox</Message></Error>`;
  if (service === 'ec2') return xml(`<Response><Errors>${error}</Errors></Response>`, status);
  if (params.Action || ['route53', 'cloudfront'].includes(service))
    return xml(`<ErrorResponse>${error}</ErrorResponse>`, status);
  return json({ __type: code, message: `${code} from the sandbox` }, status, { 'x-amzn-errortype': code });
}

function paramsOf({ headers, body }, service) {
  const type = headers['content-type'] ?? '';
  if (type.includes('form-urlencoded')) return Object.fromEntries(new URLSearchParams(body.toString()));
  return type.includes('json') && body.length > 0 && service !== 's3' ? JSON.parse(body) : {};
}

/** The actions of the REST APIs, by their paths. */
const REST_ACTIONS = [
  [/\/access-entries$/, 'CreateAccessEntry'],
  [/\/access-entries\//, 'AccessEntry'],
  [/\/account-settings/, 'GetAccountSettings'],
  [/^\/clusters\/./, 'DescribeCluster'],
  [/^\/clusters/, 'ListClusters'],
  [/\/invocations$/, 'Invoke'],
  [/\/rrset/, 'ListResourceRecordSets'],
  [/\/hostedzone/, 'ListHostedZones'],
  [/\/vpc-origin/, 'ListVpcOrigins'],
  [/\/distribution/, 'ListDistributions'],
];

function describeCall(request, identities) {
  const { method, url, headers, body } = request;
  const [, keyId, region, service] =
    /Credential=([^/]+)\/\d+\/([^/]+)\/([^/]+)/.exec(headers.authorization ?? '') ?? [];
  const params = paramsOf(request, service);
  const action =
    params.Action ??
    headers['x-amz-target']?.split('.').at(-1) ??
    REST_ACTIONS.find(([path]) => path.test(url))?.[1] ??
    /\/operation\/(\w+)/.exec(url)?.[1] ??
    method;
  const { who, account = ACCOUNT } = identities.get(keyId) ?? {};
  return {
    who,
    keyId,
    account,
    region,
    service,
    action,
    params,
    url,
    method,
    payload: action === 'Invoke' ? JSON.parse(body) : undefined,
    at: Date.now(),
  };
}

/** moto, behind a proxy that restores what it gets wrong, answers for EKS, records every call and injects faults. */
export async function startAws(programs, scratch, identities) {
  const motoUrl = `http://127.0.0.1:${await freePort()}`;
  const moto = start(programs.moto_server, ['-H', '127.0.0.1', '-p', new URL(motoUrl).port], {
    HOME: scratch,
    PYTHONPATH: resolve('test/sandbox/python'),
    MOTO_IAM_LOAD_MANAGED_POLICIES: 'true',
    MOTO_DISABLE_GLOBAL_CORS: 'true',
    MOTO_EC2_LOAD_DEFAULT_AMIS: 'false',
  });
  await until(
    () => `moto: ${moto.output.stderr.slice(-2000)}`,
    async () => (await send(`${motoUrl}/moto-api/`, {})).status === 200,
  );

  // `lingering` makes a deleted load balancer's interfaces stay. `frozenIndex` stops the tagging API from learning.
  const blank = () => ({
    calls: [],
    clusters: new Map(),
    interfaces: [],
    balancerVpcs: new Map(),
    deleted: new Set(),
    index: new Map(),
    lingering: false,
    lambdaLimit: 1000,
    frozenIndex: false,
    intercept: undefined,
    invoke: undefined,
  });
  const aws = blank();
  let dynamoTurn = Promise.resolve();

  /** moto has the interfaces that tests make. Those of load balancers, and hidden ones, are added here. */
  async function describeInterfaces({ params }, forward) {
    const key = { 'group-id': 'group', 'vpc-id': 'vpcId' }[params['Filter.1.Name']];
    const items = aws.interfaces
      .filter((found) => found[key] === params['Filter.1.Value.1'] && (!found.hidden || params.IncludeManagedResources))
      .map(
        ({ id, description, group }) =>
          `<item><networkInterfaceId>${id}</networkInterfaceId><description>${description}</description><status>in-use</status><groupSet><item><groupId>${group}</groupId></item></groupSet></item>`,
      );
    const reply = await forward();
    const body = String(reply.body).replace(/<networkInterfaceSet ?\/>/, '<networkInterfaceSet></networkInterfaceSet>');
    return { ...reply, body: body.replace('<networkInterfaceSet>', `$&${items.join('')}`) };
  }

  /** What AWS would say depends on a security group or a VPC that is to be deleted. */
  async function dependentsOf({ action, params: { GroupId, VpcId } }, ask) {
    const find = async (Action, tag, filter, value) =>
      textsIn((await ask(Action, { 'Filter.1.Name': filter, 'Filter.1.Value.1': value })).body, tag);
    if (action === 'DeleteSecurityGroup')
      return [
        ...aws.interfaces.filter(({ group }) => group === GroupId),
        ...(await find('DescribeNetworkInterfaces', 'networkInterfaceId', 'group-id', GroupId)),
        ...(await find('DescribeSecurityGroups', 'groupId', 'ip-permission.group-id', GroupId)).filter(
          (id) => id !== GroupId,
        ),
      ];
    if (action !== 'DeleteVpc') return [];
    return [
      ...[...aws.balancerVpcs].filter(([id, vpcId]) => vpcId === VpcId && !aws.deleted.has(id)),
      ...(await find('DescribeNetworkInterfaces', 'networkInterfaceId', 'vpc-id', VpcId)),
      ...(await find('DescribeSecurityGroups', 'groupName', 'vpc-id', VpcId)).filter((name) => name !== 'default'),
    ];
  }

  async function ec2(call, forward, ask) {
    if (call.action === 'DescribeNetworkInterfaces') return describeInterfaces(call, forward);
    return (await dependentsOf(call, ask)).length > 0 ? awsError(call, 'DependencyViolation') : forward();
  }

  async function elb(call, forward, ask) {
    const { action, params } = call;
    const values = (prefix) =>
      Object.keys(params)
        .filter((key) => key.startsWith(prefix))
        .map((key) => params[key]);
    const target = params.LoadBalancerArn ?? params.TargetGroupArn ?? params.LoadBalancerName;
    if (action === 'DescribeTags') {
      const asked = [...values('ResourceArns.'), ...values('LoadBalancerNames.')];
      if (asked.length > 20) return awsError(call, 'ValidationError');
      const missing = asked.find((id) => aws.deleted.has(id));
      if (missing)
        return awsError(call, missing.includes(':targetgroup/') ? 'TargetGroupNotFound' : 'LoadBalancerNotFound');
    }
    if (action === 'DeleteLoadBalancer' && params.LoadBalancerArn) {
      const { body } = await ask('DescribeLoadBalancerAttributes', { LoadBalancerArn: target });
      if (/deletion_protection\.enabled<\/Key>\s*<Value>true/.test(body))
        return awsError(call, 'OperationNotPermitted');
    }
    const reply = await forward();
    if (reply.status !== 200) return reply;
    if (action === 'CreateLoadBalancer') {
      const balancer = textsIn(reply.body, 'LoadBalancerArn')[0] ?? params.LoadBalancerName;
      aws.deleted.delete(balancer);
      // Each test has one VPC for its clusters. Only a Classic load balancer's reply does not name its own.
      const vpcId = textsIn(reply.body, 'VpcId')[0] ?? [...aws.clusters.values()][0]?.vpcId;
      aws.balancerVpcs.set(balancer, vpcId);
      // AWS gives a Classic load balancer a health check, and the cloud provider counts on it.
      if (params.LoadBalancerName)
        await ask('ConfigureHealthCheck', {
          LoadBalancerName: balancer,
          'HealthCheck.Target': 'TCP:80',
          'HealthCheck.Interval': 30,
          'HealthCheck.Timeout': 5,
          'HealthCheck.HealthyThreshold': 10,
          'HealthCheck.UnhealthyThreshold': 2,
        });
      for (const group of values('SecurityGroups.'))
        aws.interfaces.push({
          id: `eni-${group.slice(3)}`,
          group,
          balancer,
          vpcId,
          description: `ELB ${balancer.split(':loadbalancer/').at(-1)}`,
        });
    }
    if (action === 'DeleteLoadBalancer' || action === 'DeleteTargetGroup') {
      aws.deleted.add(target);
      if (!aws.lingering) aws.interfaces = aws.interfaces.filter(({ balancer }) => balancer !== target);
    }
    if (action === 'DescribeTargetGroups')
      reply.body = String(reply.body).replace(/<member>(arn:[^<]+)<\/member>/g, (member, arn) =>
        aws.deleted.has(arn) ? '' : member,
      );
    return reply;
  }

  /** Like the real one, it goes on listing what has been deleted. */
  async function tagging(call, forward) {
    let token;
    while (!aws.frozenIndex && token !== '') {
      const page = JSON.parse((await forward(JSON.stringify({ ...call.params, PaginationToken: token }))).body);
      for (const entry of page.ResourceTagMappingList) aws.index.set(entry.ResourceARN, entry);
      token = page.PaginationToken ?? '';
    }
    const all = [...aws.index.values()].filter(({ ResourceARN }) =>
      call.params.ResourceTypeFilters.some((type) =>
        ResourceARN.includes(`:${call.region}:${call.account}:${type.split(':')[1]}/`),
      ),
    );
    const from = Number(call.params.PaginationToken || 0);
    return json({
      ResourceTagMappingList: all.slice(from, from + 100),
      PaginationToken: from + 100 < all.length ? String(from + 100) : '',
    });
  }

  /** Some versions of moto leave the origins out of a distribution's summary. */
  async function restoreOrigins(reply) {
    const headers = { authorization: `AWS4-HMAC-SHA256 Credential=ADMIN/20300101/us-east-1/cloudfront/aws4_request` };
    if (String(reply.body).includes('<Origins>')) return;
    for (const id of textsIn(reply.body, 'Id')) {
      const { body } = await send(`${motoUrl}/2020-05-31/distribution/${id}/config`, { headers });
      reply.body = String(reply.body).replace(`<Id>${id}</Id>`, `$&${/<Origins>.*<\/Origins>/s.exec(body)[0]}`);
    }
  }

  async function route(call, forward, ask) {
    const { service, action, params } = call;
    if (await isRefusedByAws(call, ask)) return awsError(call, 'ValidationError');
    if (service === 'eks') return answerForEks(call, [...aws.clusters.values()]);
    if (action === 'GetAccountSettings')
      return json({ AccountLimit: { UnreservedConcurrentExecutions: aws.lambdaLimit } });
    // The emulator has no VPC origins.
    if (action === 'ListVpcOrigins') return xml('<VpcOriginList><IsTruncated>false</IsTruncated></VpcOriginList>');
    // Tests read the events from `calls`.
    if (action === 'PutEvents')
      return json({ Entries: params.Entries.map((_, index) => ({ EventId: String(index) })) });
    if (service === 'ec2') return ec2(call, forward, ask);
    if (service === 'elasticloadbalancing') return elb(call, forward, ask);
    if (service === 'tagging') return tagging(call, forward);
    if (action === 'Invoke' && aws.invoke) return json((await aws.invoke(call.payload)) ?? null);
    if (service === 'dynamodb') {
      // moto's conditional writes are atomic only when they come one at a time.
      const reply = dynamoTurn.then(() => forward());
      dynamoTurn = reply.catch(() => {});
      return reply;
    }
    if (params.TemplateURL)
      return forward(
        String(
          new URLSearchParams({ ...params, TemplateURL: `http://localhost${new URL(params.TemplateURL).pathname}` }),
        ),
      );

    const reply = await forward();
    if (action === 'ListDistributions') await restoreOrigins(reply);
    if (action === 'AssumeRole') {
      const [[keyId], [secret]] = [textsIn(reply.body, 'AccessKeyId'), textsIn(reply.body, 'SecretAccessKey')];
      identities.set(keyId, {
        secret,
        principal: params.RoleArn,
        account: params.RoleArn.split(':')[4],
        who: call.who,
      });
    }
    return reply;
  }

  const agent = new http.Agent({ keepAlive: true });
  const proxy = http.createServer(
    serve(async (request) => {
      const call = describeCall(request, identities);
      const forward = (body) =>
        send(motoUrl + request.url, {
          method: request.method,
          headers: request.headers,
          body: body ? Buffer.from(body) : request.body,
          agent,
        });
      const ask = (Action, more) =>
        forward(String(new URLSearchParams({ Action, Version: call.params.Version, ...more })));
      const answer = () => route(call, forward, ask);
      if (call.who === 'admin') return answer();
      aws.calls.push(call);
      return (await aws.intercept?.(call, answer)) ?? answer();
    }),
  );
  return Object.assign(aws, {
    url: `http://127.0.0.1:${await listen(proxy)}`,
    reset: () => Object.assign(aws, blank()),
    async stop() {
      shut(proxy);
      await moto.stop();
    },
  });
}
