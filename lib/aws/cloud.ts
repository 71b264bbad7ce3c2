import { CloudWatchClient } from '@aws-sdk/client-cloudwatch';

import { EKSClient } from '@aws-sdk/client-eks';
import { ElasticLoadBalancingClient } from '@aws-sdk/client-elastic-load-balancing';
import { ElasticLoadBalancingV2Client } from '@aws-sdk/client-elastic-load-balancing-v2';
import { paginateGetResources, ResourceGroupsTaggingAPIClient } from '@aws-sdk/client-resource-groups-tagging-api';
import type { Home } from '../config/model.js';
import { chunks, collect, lazy } from '../util/collections.js';
import type { Deadline } from '../util/deadline.js';
import type { Clock } from '../util/time.js';
import { ClassicElb } from './classic-elb.js';
import { connect, required, type Session, toTags } from './client.js';
import { describeCluster } from './eks.js';
import { Elb } from './elb.js';
import { unlessGone } from './errors.js';
import type { CloudReader, CloudWriter } from './model.js';
import { isClassicArn, isTargetGroupArn, type Tags } from './model.js';
import { ELB_RATE, pace } from './rate-limit.js';
import { readTraffic } from './traffic.js';

const TAG_BATCH = 20;

/** One vanished resource fails its whole batch. Halving finds it in fewer calls than asking one by one. */
async function tagsOfSurvivors(api: Elb | ClassicElb, arns: string[]): Promise<[string, Tags][]> {
  const found = await unlessGone(api.tags(arns));
  if (found || arns.length === 1) return found ?? [];
  const half = Math.ceil(arns.length / 2);
  return [...(await tagsOfSurvivors(api, arns.slice(0, half))), ...(await tagsOfSurvivors(api, arns.slice(half)))];
}

async function readTagIndex(client: ResourceGroupsTaggingAPIClient): Promise<Map<string, Tags>> {
  const ResourceTypeFilters = ['elasticloadbalancing:loadbalancer', 'elasticloadbalancing:targetgroup'];
  const all = await collect(
    paginateGetResources({ client, pageSize: 100 }, { ResourceTypeFilters }),
    (page) => page.ResourceTagMappingList,
  );
  return new Map(all.map((entry) => [required(entry.ResourceARN, 'ResourceARN'), toTags(entry.Tags)]));
}

/** The AWS side of one run: one deadline and one ELB rate limit for all its calls. */
export function connectCloud(
  session: Session,
  home: Home,
  { withTimeout }: Deadline,
  clock: Clock,
): { reader: CloudReader; writer: CloudWriter } {
  const takeTurn = pace(clock, ELB_RATE);
  const paced =
    <Input, Output>(next: (input: Input) => Promise<Output>) =>
    async (input: Input): Promise<Output> => {
      await takeTurn();
      return next(input);
    };
  const v1 = connect(ElasticLoadBalancingClient, session, withTimeout);
  const v2 = connect(ElasticLoadBalancingV2Client, session, withTimeout);
  // This step runs inside the SDK's retry loop, so retries are paced too.
  v1.middlewareStack.add(paced, { step: 'deserialize' });
  v2.middlewareStack.add(paced, { step: 'deserialize' });

  const classic = new ClassicElb(v1, home);
  const elb = new Elb(v2);
  // Loaded late: EC2's is by far the largest client, and a status run never calls it.
  const ec2 = lazy(async () => new (await import('./ec2.js')).Ec2(session, withTimeout));
  const apiFor = (arn: string): Elb | ClassicElb => (isClassicArn(arn) ? classic : elb);

  const reader: CloudReader = {
    cluster: (name) => describeCluster(connect(EKSClient, session, withTimeout), name),
    tagIndex: () => readTagIndex(connect(ResourceGroupsTaggingAPIClient, session, withTimeout)),
    async tagsOf(ids) {
      const tags: [string, Tags][] = [];
      // A batch holds one type of resource.
      const others = ids.filter((id) => !isClassicArn(id) && !isTargetGroupArn(id));
      for (const batch of [ids.filter(isClassicArn), ids.filter(isTargetGroupArn), others].flatMap((sort) =>
        chunks(sort, TAG_BATCH),
      )) {
        tags.push(...(await tagsOfSurvivors(apiFor(batch[0] ?? ''), batch)));
      }
      return new Map(tags);
    },
    loadBalancers: () => elb.loadBalancers(),
    classicLoadBalancers: () => classic.loadBalancers(),
    targetGroups: () => elb.targetGroups(),
    securityGroups: async (vpcId) => (await ec2()).securityGroups(vpcId),
    interfacesUsing: async (groupId) => (await ec2()).interfacesUsing(groupId),
    endpointServices: async () => (await ec2()).endpointServices(),
    // A Classic load balancer has no deletion protection, and its listeners are part of its description.
    attributes: async ({ id }) => (isClassicArn(id) ? {} : elb.attributes(id)),
    listeners: async (loadBalancer) => (isClassicArn(loadBalancer.id) ? [] : elb.listeners(loadBalancer)),
    targets: (id) => apiFor(id).targets(id),
    traffic: (loadBalancer, from, to) =>
      readTraffic(connect(CloudWatchClient, session, withTimeout), loadBalancer, from, to),
  };
  const writer: CloudWriter = {
    deleteLoadBalancer: ({ id }) => apiFor(id).deleteLoadBalancer(id),
    deleteTargetGroup: (id) => elb.deleteTargetGroup(id),
    deleteSecurityGroup: async (id) => (await ec2()).deleteSecurityGroup(id),
    revokeRule: async (groupId, rule) => (await ec2()).revokeRule(groupId, rule),
  };
  return { reader, writer };
}
