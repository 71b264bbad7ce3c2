import { ACCOUNT, REGION } from './aws-proxy.js';

const ELB = `arn:aws:elasticloadbalancing:${REGION}:${ACCOUNT}`;
const PAGE = 400;

const fields = (values) =>
  Object.entries(values)
    .map(([name, value]) => `<${name}>${value}</${name}>`)
    .join('');
const members = (items) => items.map((item) => `<member>${fields(item)}</member>`).join('');
const reply = (action, values) => ({
  status: 200,
  body: fields({ [`${action}Response`]: fields({ [`${action}Result`]: fields(values) }) }),
});

/** Adds other clusters' load balancers and target groups to the VPC. The proxy answers for them, since moto would take minutes to make them. */
export function addCrowd({ account, aws }, counts) {
  const VpcId = account.vpcId;
  const tagsOf = new Map();
  function make(length, path, describe) {
    return Array.from({ length }, (_, index) => {
      const ResourceARN = `${ELB}:${path}/crowd${index}/1`;
      tagsOf.set(ResourceARN, [
        { Key: 'elbv2.k8s.aws/cluster', Value: 'other' },
        { Key: 'ingress.k8s.aws/stack', Value: `crowd/web${index}` },
      ]);
      aws.index.set(ResourceARN, { ResourceARN, Tags: tagsOf.get(ResourceARN) });
      return { VpcId, ...describe(ResourceARN, `crowd${index}`) };
    });
  }
  const lists = {
    LoadBalancers: make(counts.loadBalancers, 'loadbalancer/app', (LoadBalancerArn, name) => ({
      LoadBalancerArn,
      LoadBalancerName: name,
      Type: 'application',
      DNSName: `${name}.elb.example.com`,
    })),
    TargetGroups: make(counts.targetGroups, 'targetgroup', (TargetGroupArn, TargetGroupName) => ({
      TargetGroupArn,
      TargetGroupName,
    })),
  };

  async function describeTags(call) {
    const asked = Object.values(call.params).filter((value) => value.startsWith('arn:'));
    const ResourceArns = asked.filter((arn) => !tagsOf.has(arn));
    if (ResourceArns.length === asked.length) return undefined;
    const real = ResourceArns.length > 0 ? (await account.elb.describeTags({ ResourceArns })).TagDescriptions : [];
    const all = [
      ...real,
      ...asked.filter((arn) => tagsOf.has(arn)).map((ResourceArn) => ({ ResourceArn, Tags: tagsOf.get(ResourceArn) })),
    ];
    return reply(call.action, {
      TagDescriptions: members(all.map(({ ResourceArn, Tags }) => ({ ResourceArn, Tags: members(Tags) }))),
    });
  }

  aws.intercept = async (call, answer) => {
    const { action, params } = call;
    if (params.Version !== '2015-12-01') return undefined;
    if (action === 'DescribeTags') return describeTags(call);
    const name = action.replace('Describe', '');
    if (!lists[name]) return undefined;
    if (!params.Marker) {
      const real = await answer();
      return { ...real, body: String(real.body).replace(`</${action}Result>`, '<NextMarker>0</NextMarker>$&') };
    }
    const to = Number(params.Marker) + PAGE;
    return reply(action, {
      [name]: members(lists[name].slice(to - PAGE, to)),
      ...(to < lists[name].length && { NextMarker: to }),
    });
  };
}
