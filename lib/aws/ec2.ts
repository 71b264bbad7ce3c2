import { isDeepStrictEqual } from 'node:util';
import {
  DeleteNetworkInterfaceCommand,
  DeleteSecurityGroupCommand,
  DescribeRegionsCommand,
  EC2Client,
  type IpPermission,
  paginateDescribeNetworkInterfaces,
  paginateDescribeSecurityGroups,
  paginateDescribeVpcEndpointServiceConfigurations,
  RevokeSecurityGroupEgressCommand,
  RevokeSecurityGroupIngressCommand,
} from '@aws-sdk/client-ec2';
import { compact } from 'es-toolkit';
import type { WithTimeout } from '../util/deadline.js';
import { collectPages, connect, required, type Session, toTags } from './client.js';
import { deleteResultOf } from './errors.js';
import type { DeleteResult, EndpointService, NetworkInterface, SecurityGroup, SecurityRule } from './model.js';
import { toPermission } from './security-rules.js';

const toRules = (direction: SecurityRule['direction'], permissions: IpPermission[] = []): SecurityRule[] =>
  permissions.flatMap(
    ({
      IpProtocol = '-1',
      FromPort,
      ToPort,
      UserIdGroupPairs = [],
      IpRanges = [],
      Ipv6Ranges = [],
      PrefixListIds = [],
    }) =>
      [
        ...UserIdGroupPairs.map((pair) => [pair.GroupId, pair.Description]),
        ...IpRanges.map((range) => [range.CidrIp, range.Description]),
        ...Ipv6Ranges.map((range) => [range.CidrIpv6, range.Description]),
        ...PrefixListIds.map((list) => [list.PrefixListId, list.Description]),
      ].map(([peer = '', description]) => ({
        direction,
        protocol: IpProtocol,
        fromPort: FromPort,
        toPort: ToPort,
        peer,
        description,
      })),
  );

export class Ec2 {
  private readonly client: EC2Client;

  constructor(session: Session, withTimeout: WithTimeout) {
    this.client = connect(EC2Client, session, withTimeout);
  }

  /** Returns the regions that are enabled for the account. */
  async regions(): Promise<string[]> {
    const { Regions } = await this.client.send(new DescribeRegionsCommand({}));
    return required(Regions, 'Regions').map(({ RegionName }) => required(RegionName, 'RegionName'));
  }

  async securityGroups(filter: 'group-id' | 'vpc-id', value?: string): Promise<SecurityGroup[]> {
    const pages = paginateDescribeSecurityGroups(
      { client: this.client, pageSize: 1000 },
      { Filters: value === undefined ? undefined : [{ Name: filter, Values: [value] }] },
    );
    return (await collectPages(pages, 'SecurityGroups')).map((group) => ({
      id: required(group.GroupId, 'GroupId'),
      vpcId: group.VpcId ?? '',
      name: group.GroupName ?? '',
      description: group.Description ?? '',
      tags: toTags(group.Tags),
      rules: [...toRules('ingress', group.IpPermissions), ...toRules('egress', group.IpPermissionsEgress)],
    }));
  }

  async interfaces(filter: 'group-id' | 'vpc-id' | 'network-interface-id', value: string): Promise<NetworkInterface[]> {
    const pages = paginateDescribeNetworkInterfaces(
      { client: this.client, pageSize: 1000 },
      // An account can hide the interfaces that EKS, ECS and Lambda manage.
      { Filters: [{ Name: filter, Values: [value] }], IncludeManagedResources: true },
    );
    return (await collectPages(pages, 'NetworkInterfaces')).map((found) => ({
      id: required(found.NetworkInterfaceId, 'NetworkInterfaceId'),
      description: found.Description ?? '',
      tags: toTags(found.TagSet),
      securityGroups: compact((found.Groups ?? []).map(({ GroupId }) => GroupId)),
      addresses: compact([
        ...(found.PrivateIpAddresses ?? []).flatMap(({ PrivateIpAddress, Association }) => [
          PrivateIpAddress,
          Association?.PublicIp,
        ]),
        ...(found.Ipv6Addresses ?? []).map(({ Ipv6Address }) => Ipv6Address),
      ]),
      detached:
        found.Status === 'available' &&
        !found.Attachment?.AttachmentId &&
        !found.RequesterManaged &&
        !found.Operator?.Managed,
    }));
  }

  async endpointServices(): Promise<EndpointService[]> {
    const pages = paginateDescribeVpcEndpointServiceConfigurations({ client: this.client, pageSize: 1000 }, {});
    return (await collectPages(pages, 'ServiceConfigurations')).map((service) => ({
      id: required(service.ServiceId, 'ServiceId'),
      loadBalancers: [...(service.NetworkLoadBalancerArns ?? []), ...(service.GatewayLoadBalancerArns ?? [])],
    }));
  }

  deleteSecurityGroup(id: string): Promise<DeleteResult> {
    const exists = async (): Promise<boolean> => (await this.securityGroups('group-id', id)).length > 0;
    return deleteResultOf(this.client.send(new DeleteSecurityGroupCommand({ GroupId: id })), exists);
  }

  deleteInterface(id: string): Promise<DeleteResult> {
    const exists = async (): Promise<boolean> => (await this.interfaces('network-interface-id', id)).length > 0;
    return deleteResultOf(this.client.send(new DeleteNetworkInterfaceCommand({ NetworkInterfaceId: id })), exists);
  }

  /** Revokes one rule per call: in a batch, a single rule that is already gone would fail the whole call. */
  async revokeRule(groupId: string, rule: SecurityRule): Promise<DeleteResult> {
    const input = { GroupId: groupId, IpPermissions: [toPermission(rule)] };
    const exists = async (): Promise<boolean> =>
      (await this.securityGroups('group-id', groupId)).some(({ rules }) =>
        rules.some((other) => isDeepStrictEqual(other, rule)),
      );
    const call =
      rule.direction === 'ingress'
        ? this.client.send(new RevokeSecurityGroupIngressCommand(input))
        : this.client.send(new RevokeSecurityGroupEgressCommand(input));
    const outcome = await deleteResultOf(call, exists);
    // In a default VPC, a revoke that matches no rule succeeds, and reports that only in UnknownIpPermissions.
    const { UnknownIpPermissions = [] } = (await call.catch(() => undefined)) ?? {};
    return UnknownIpPermissions.length > 0 && (await exists())
      ? { result: 'refused', reason: 'EC2 matched no rule (UnknownIpPermissions), and the rule is still there' }
      : outcome;
  }
}
