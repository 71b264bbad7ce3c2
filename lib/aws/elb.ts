import {
  type Action,
  DeleteLoadBalancerCommand,
  DeleteTargetGroupCommand,
  DescribeLoadBalancerAttributesCommand,
  DescribeTagsCommand,
  DescribeTargetHealthCommand,
  type ElasticLoadBalancingV2Client,
  paginateDescribeListeners,
  paginateDescribeLoadBalancers,
  paginateDescribeRules,
  paginateDescribeTargetGroups,
  type Rule,
  type TargetHealth,
} from '@aws-sdk/client-elastic-load-balancing-v2';
import { compact, uniq } from 'es-toolkit';
import type { FailedRead } from '../util/read.js';
import { conditionValues } from './backup.js';
import { collectPages, required, toTags } from './client.js';
import { deleteResultOf, isRefusal, toFailedRead, unlessGone } from './errors.js';
import type { DeleteResult, Listener, ListenerRule, LoadBalancer, Tags, Target, TargetGroup } from './model.js';

/** Passed in the request, because this client's paginators ignore their own `pageSize` option. */
const PageSize = 400;

function toRule({ Conditions = [], Actions = [], IsDefault = false }: Rule): ListenerRule {
  const groupsOf = ({ TargetGroupArn, ForwardConfig }: Action): (string | undefined)[] => [
    TargetGroupArn,
    ...(ForwardConfig?.TargetGroups ?? []).map((group) => group.TargetGroupArn),
  ];
  return {
    hosts: conditionValues(Conditions, 'host-header'),
    paths: conditionValues(Conditions, 'path-pattern'),
    otherConditions: uniq(compact(Conditions.map(({ Field }) => Field))).filter(
      (field) => field !== 'host-header' && field !== 'path-pattern',
    ),
    isDefault: IsDefault,
    redirects: Actions.some(({ Type }) => Type === 'redirect'),
    answers: !Actions.some((action) => action.FixedResponseConfig?.StatusCode === '404'),
    targetGroups: uniq(compact(Actions.flatMap(groupsOf))),
  };
}

/** `unavailable` means that health checks are off. */
const hasNoVerdict = ({ State = 'unavailable', Reason }: TargetHealth): boolean =>
  ['initial', 'unavailable'].includes(State) || Reason === 'Elb.InternalError';

/**
 * True when a target may be serving traffic. A target that answers its health check with the wrong status code is
 * alive, and ELB fails open: when no target is healthy, it sends traffic to all of them.
 */
const mayServe = (health: TargetHealth): boolean =>
  health.State === 'healthy' || health.Reason === 'Target.ResponseCodeMismatch' || hasNoVerdict(health);

/** Application, network and gateway load balancers. */
export class Elb {
  constructor(private readonly client: ElasticLoadBalancingV2Client) {}

  async loadBalancers(): Promise<LoadBalancer[]> {
    const all = await collectPages(
      paginateDescribeLoadBalancers({ client: this.client }, { PageSize }),
      'LoadBalancers',
    );
    return all.map((raw) => ({
      id: required(raw.LoadBalancerArn, 'LoadBalancerArn'),
      name: required(raw.LoadBalancerName, 'LoadBalancerName'),
      type: required(raw.Type, 'Type'),
      dnsName: raw.DNSName?.toLowerCase() ?? '',
      vpcId: required(raw.VpcId, 'VpcId'),
      failed: raw.State?.Code === 'failed',
      internetFacing: raw.Scheme === 'internet-facing',
      zones: compact((raw.AvailabilityZones ?? []).map(({ ZoneName }) => ZoneName)),
      securityGroups: raw.SecurityGroups ?? [],
      addresses: compact(
        (raw.AvailabilityZones ?? []).flatMap(({ LoadBalancerAddresses = [] }) =>
          LoadBalancerAddresses.flatMap(({ IpAddress, PrivateIPv4Address, IPv6Address }) => [
            IpAddress,
            PrivateIPv4Address,
            IPv6Address,
          ]),
        ),
      ),
      isDualStack: raw.IpAddressType?.startsWith('dualstack') === true,
      createdAt: raw.CreatedTime?.getTime(),
      raw,
    }));
  }

  async targetGroups(LoadBalancerArn?: string): Promise<TargetGroup[]> {
    const all = await collectPages(
      paginateDescribeTargetGroups({ client: this.client }, { LoadBalancerArn, PageSize }),
      'TargetGroups',
    );
    return all.map((raw) => ({
      id: required(raw.TargetGroupArn, 'TargetGroupArn'),
      name: required(raw.TargetGroupName, 'TargetGroupName'),
      vpcId: raw.VpcId,
      targetType: raw.TargetType ?? 'instance',
      // The health check's port may be the word "traffic-port".
      ports: [raw.Port, raw.HealthCheckPort].map(Number).filter(Number.isInteger),
      loadBalancers: raw.LoadBalancerArns ?? [],
      raw,
    }));
  }

  async tags(arns: string[]): Promise<[string, Tags][]> {
    const { TagDescriptions } = await this.client.send(new DescribeTagsCommand({ ResourceArns: arns }));
    return required(TagDescriptions, 'TagDescriptions').map((entry) => [
      required(entry.ResourceArn, 'ResourceArn'),
      toTags(entry.Tags),
    ]);
  }

  async attributes(arn: string): Promise<Record<string, string>> {
    const reply = await unlessGone(
      this.client.send(new DescribeLoadBalancerAttributesCommand({ LoadBalancerArn: arn })),
    );
    return toTags(reply && required(reply.Attributes, 'Attributes'));
  }

  async listeners(loadBalancer: LoadBalancer): Promise<Listener[]> {
    const all = await unlessGone(
      collectPages(
        paginateDescribeListeners({ client: this.client }, { LoadBalancerArn: loadBalancer.id, PageSize }),
        'Listeners',
      ),
    );
    const listeners: Listener[] = [];
    for (const listener of all ?? []) {
      const { ListenerArn, DefaultActions } = listener;
      const { found, unreadRules } = await this.rules(loadBalancer, ListenerArn);
      const Rules = (found ?? []).filter((rule) => !rule.IsDefault);
      listeners.push({
        port: listener.Port ?? 0,
        protocol: listener.Protocol ?? '',
        rules: [...Rules, { IsDefault: true, Actions: DefaultActions }].map(toRule),
        unreadRules,
        raw: { ...listener, Rules },
      });
    }
    return listeners;
  }

  /**
   * Reads a listener's rules. An NLB can have rules only if it is dual-stack, and few do. So if AWS refuses the call
   * for an NLB, the backup just lacks the rules; for an ALB the error is thrown.
   */
  private async rules(
    { type, isDualStack }: LoadBalancer,
    ListenerArn?: string,
  ): Promise<{ found?: Rule[]; unreadRules?: FailedRead }> {
    if (type !== 'application' && !(type === 'network' && isDualStack)) return {};
    try {
      return {
        found: await unlessGone(
          collectPages(paginateDescribeRules({ client: this.client }, { ListenerArn, PageSize }), 'Rules'),
        ),
      };
    } catch (error) {
      if (type === 'application' || !isRefusal(error)) throw error;
      return { unreadRules: toFailedRead('listener rules', error, ['elasticloadbalancing:DescribeRules']) };
    }
  }

  async targets(arn: string): Promise<Target[]> {
    const reply = await unlessGone(this.client.send(new DescribeTargetHealthCommand({ TargetGroupArn: arn })));
    const found = reply ? required(reply.TargetHealthDescriptions, 'TargetHealthDescriptions') : [];
    return found.map(({ Target, TargetHealth = {} }) => ({
      id: required(Target?.Id, 'Target.Id'),
      port: Target?.Port,
      zone: Target?.AvailabilityZone,
      quicServerId: Target?.QuicServerId,
      healthy: mayServe(TargetHealth),
      isHealthUnknown: hasNoVerdict(TargetHealth) || undefined,
    }));
  }

  deleteLoadBalancer(arn: string): Promise<DeleteResult> {
    return deleteResultOf(this.client.send(new DeleteLoadBalancerCommand({ LoadBalancerArn: arn })), () =>
      this.exists(arn),
    );
  }

  deleteTargetGroup(arn: string): Promise<DeleteResult> {
    return deleteResultOf(this.client.send(new DeleteTargetGroupCommand({ TargetGroupArn: arn })), () =>
      this.exists(arn),
    );
  }

  private async exists(arn: string): Promise<boolean> {
    return (await unlessGone(this.tags([arn]))) !== undefined;
  }
}
