import { CloudWatchClient } from '@aws-sdk/client-cloudwatch';
import { EKSClient } from '@aws-sdk/client-eks';
import { ElasticLoadBalancingClient } from '@aws-sdk/client-elastic-load-balancing';
import { ElasticLoadBalancingV2Client } from '@aws-sdk/client-elastic-load-balancing-v2';
import { paginateGetResources, ResourceGroupsTaggingAPIClient } from '@aws-sdk/client-resource-groups-tagging-api';
import { parse as parseArn } from '@aws-sdk/util-arn-parser';
import { chunk, memoize, once } from 'es-toolkit';
import type { Home } from '../config/model.js';
import { collect, indexBy } from '../util/collections.js';
import type { Deadline } from '../util/deadline.js';
import type { Clock } from '../util/time.js';
import { ClassicElb } from './classic-elb.js';
import { connect, required, type Session, toTags } from './client.js';
import { describeCluster, listClusterNames } from './eks.js';
import { Elb } from './elb.js';
import { unlessGone } from './errors.js';
import type { CloudReader, CloudWriter } from './model.js';
import { isClassicArn, type Tags } from './model.js';
import { ELB_RATE, pacingMiddleware } from './rate-limit.js';
import { SettingsReader } from './settings.js';
import { readTraffic } from './traffic.js';

const TAG_BATCH = 20;
const PARTITIONS_WITH_CLOUDFRONT = ['aws', 'aws-cn'];

const resourceTypeIn = (arn: string): string => parseArn(arn).resource.split('/')[0] ?? '';

/**
 * Reads tags, skipping deleted resources. A single deleted resource fails its whole batch, and bisecting the batch
 * finds it in fewer calls than asking for each ARN.
 */
async function tagsOfExisting(api: Elb | ClassicElb, arns: string[]): Promise<[string, Tags][]> {
  const found = await unlessGone(api.tags(arns));
  if (found || arns.length === 1) return found ?? [];
  const half = Math.ceil(arns.length / 2);
  return [...(await tagsOfExisting(api, arns.slice(0, half))), ...(await tagsOfExisting(api, arns.slice(half)))];
}

async function readTagIndex(client: ResourceGroupsTaggingAPIClient, types: string[]): Promise<Map<string, Tags>> {
  const ResourceTypeFilters = types.map((type) => `elasticloadbalancing:${type}`);
  const all = await collect(
    paginateGetResources({ client, pageSize: 100 }, { ResourceTypeFilters }),
    (page) => page.ResourceTagMappingList,
  );
  return new Map(all.map((entry) => [required(entry.ResourceARN, 'ResourceARN'), toTags(entry.Tags)]));
}

/** Returns the AWS reader and writer for one run. All their calls share one deadline and one ELB rate limit. */
export function connectCloud(
  session: Session,
  home: Home,
  { withTimeout }: Deadline,
  clock: Clock,
): { reader: CloudReader; writer: CloudWriter } {
  const rateLimit = pacingMiddleware(clock, ELB_RATE);
  const v1 = connect(ElasticLoadBalancingClient, session, withTimeout);
  const v2 = connect(ElasticLoadBalancingV2Client, session, withTimeout);

  v1.middlewareStack.add(rateLimit, { step: 'deserialize' });
  v2.middlewareStack.add(rateLimit, { step: 'deserialize' });

  const classic = new ClassicElb(v1, home);
  const elb = new Elb(v2);
  // The clients below are imported lazily: they are large, and most runs never call them.
  const route53 = once(async () => new (await import('./route53.js')).Route53(session, withTimeout, clock));
  const ec2 = once(async () => new (await import('./ec2.js')).Ec2(session, withTimeout));
  const apiFor = (arn: string): Elb | ClassicElb => (isClassicArn(arn) ? classic : elb);

  const settingsReader = (): SettingsReader =>
    new SettingsReader({
      classic: v1,
      elb: v2,
      tagsOf: reader.tagsOf,
      webAclOf: async (arn) => (await import('./waf.js')).readWebAcl(session, withTimeout, arn),
    });

  const tagIndex = memoize(
    (types: string[]) => readTagIndex(connect(ResourceGroupsTaggingAPIClient, session, withTimeout), types),
    { getCacheKey: String },
  );

  const reader: CloudReader = {
    cluster: (name) => describeCluster(connect(EKSClient, session, withTimeout), name),
    clusterNames: () => listClusterNames(session, withTimeout),
    tagIndex: (only) => tagIndex(only ? [only] : ['loadbalancer', 'targetgroup']),
    async tagsOf(ids) {
      const tags: [string, Tags][] = [];
      // A batch holds one type of resource.
      const byType = indexBy(ids, (id) => [isClassicArn(id) ? 'classic' : resourceTypeIn(id)]);
      for (const batch of [...byType.values()].flatMap((ofOneType) => chunk(ofOneType, TAG_BATCH))) {
        tags.push(...(await tagsOfExisting(apiFor(batch[0] ?? ''), batch)));
      }
      return new Map(tags);
    },
    loadBalancers: () => elb.loadBalancers(),
    classicLoadBalancers: () => classic.loadBalancers(),
    targetGroups: (loadBalancerId) => elb.targetGroups(loadBalancerId),
    securityGroups: async (vpcId) => (await ec2()).securityGroups('vpc-id', vpcId),
    interfacesIn: async (vpcId) => (await ec2()).interfaces('vpc-id', vpcId),
    interfacesUsing: async (groupId) => (await ec2()).interfaces('group-id', groupId),
    endpointServices: async () => (await ec2()).endpointServices(),
    autoScalingGroups: async () => (await import('./auto-scaling.js')).readAutoScalingGroups(session, withTimeout),
    // A Classic load balancer has no deletion protection, and its listeners are part of its description.
    attributes: async ({ id }) => (isClassicArn(id) ? {} : elb.attributes(id)),
    listeners: async (loadBalancer) => (isClassicArn(loadBalancer.id) ? [] : elb.listeners(loadBalancer)),
    targets: (id) => apiFor(id).targets(id),
    traffic: (loadBalancer, from, to) =>
      readTraffic(connect(CloudWatchClient, session, withTimeout), loadBalancer, from, to),
    loadBalancerSettings: (loadBalancer, listeners) => settingsReader().ofLoadBalancer(loadBalancer, listeners),
    targetGroupSettings: (id) => settingsReader().ofTargetGroup(id),
    hostedZones: async () => (await route53()).hostedZones(),
    dnsRecords: async (zoneId, name) => (await route53()).records(zoneId, name),
    cloudFrontOrigins: async () =>
      PARTITIONS_WITH_CLOUDFRONT.includes(home.partition)
        ? (await import('./cloudfront.js')).readOrigins(session, withTimeout)
        : [],
  };
  const writer: CloudWriter = {
    deleteLoadBalancer: ({ id }) => apiFor(id).deleteLoadBalancer(id),
    deleteTargetGroup: (id) => elb.deleteTargetGroup(id),
    deleteSecurityGroup: async (id) => (await ec2()).deleteSecurityGroup(id),
    deleteInterface: async (id) => (await ec2()).deleteInterface(id),
    revokeRule: async (groupId, rule) => (await ec2()).revokeRule(groupId, rule),
  };
  return { reader, writer };
}
