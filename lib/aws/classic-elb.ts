import {
  DeleteLoadBalancerCommand,
  DescribeInstanceHealthCommand,
  DescribeTagsCommand,
  type ElasticLoadBalancingClient,
  paginateDescribeLoadBalancers,
} from '@aws-sdk/client-elastic-load-balancing';
import type { Home } from '../config/model.js';
import { collectPages, required, toTags } from './client.js';
import { deleteResultOf, unlessGone } from './errors.js';
import { type DeleteResult, type LoadBalancer, nameInArn, type Tags, type Target } from './model.js';

/** Classic load balancers. The Classic API identifies them by name; callers of this class use the ARN. */
export class ClassicElb {
  constructor(
    private readonly client: ElasticLoadBalancingClient,
    private readonly home: Home,
  ) {}

  private arnOf(name: string | undefined): string {
    const { partition, region, account } = this.home;
    return `arn:${partition}:elasticloadbalancing:${region}:${account}:loadbalancer/${required(name, 'LoadBalancerName')}`;
  }

  async loadBalancers(): Promise<LoadBalancer[]> {
    const all = await collectPages(
      paginateDescribeLoadBalancers({ client: this.client }, { PageSize: 400 }),
      'LoadBalancerDescriptions',
    );
    return all.map((raw) => ({
      id: this.arnOf(raw.LoadBalancerName),
      name: required(raw.LoadBalancerName, 'LoadBalancerName'),
      type: 'classic',
      dnsName: raw.DNSName?.toLowerCase() ?? '',
      vpcId: raw.VPCId ?? '',
      failed: false,
      internetFacing: raw.Scheme === 'internet-facing',
      zones: raw.AvailabilityZones ?? [],
      securityGroups: raw.SecurityGroups ?? [],
      addresses: [],
      isDualStack: false,
      createdAt: raw.CreatedTime?.getTime(),
      raw,
    }));
  }

  async tags(arns: string[]): Promise<[string, Tags][]> {
    const { TagDescriptions } = await this.client.send(
      new DescribeTagsCommand({ LoadBalancerNames: arns.map(nameInArn) }),
    );
    return required(TagDescriptions, 'TagDescriptions').map((entry) => [
      this.arnOf(entry.LoadBalancerName),
      toTags(entry.Tags),
    ]);
  }

  async targets(arn: string): Promise<Target[]> {
    const reply = await unlessGone(
      this.client.send(new DescribeInstanceHealthCommand({ LoadBalancerName: nameInArn(arn) })),
    );
    return (reply ? required(reply.InstanceStates, 'InstanceStates') : []).map(({ InstanceId, State, ReasonCode }) => ({
      id: required(InstanceId, 'InstanceId'),
      healthy: State !== 'OutOfService',
      // ELB blames itself while it registers an instance.
      isHealthUnknown: State === 'Unknown' || (State === 'OutOfService' && ReasonCode === 'ELB') || undefined,
    }));
  }

  deleteLoadBalancer(arn: string): Promise<DeleteResult> {
    const exists = async (): Promise<boolean> => (await unlessGone(this.tags([arn]))) !== undefined;
    return deleteResultOf(
      this.client.send(new DeleteLoadBalancerCommand({ LoadBalancerName: nameInArn(arn) })),
      exists,
    );
  }
}
