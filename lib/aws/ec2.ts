import {
  DeleteSecurityGroupCommand,
  EC2Client,
  type IpPermission,
  paginateDescribeNetworkInterfaces,
  paginateDescribeSecurityGroups,
  paginateDescribeVpcEndpointServiceConfigurations,
  RevokeSecurityGroupIngressCommand,
} from '@aws-sdk/client-ec2';
import type { WithTimeout } from '../util/deadline.js';
import { connect, listed, required, type Session, toTags } from './client.js';
import { deleteResultOf } from './errors.js';
import type { DeleteResult, EndpointService, NetworkInterface, SecurityGroup, SecurityRule } from './model.js';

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

  async securityGroups(vpcId: string): Promise<SecurityGroup[]> {
    const pages = paginateDescribeSecurityGroups(
      { client: this.client, pageSize: 1000 },
      { Filters: [{ Name: 'vpc-id', Values: [vpcId] }] },
    );
    return (await listed(pages, 'SecurityGroups')).map((group) => ({
      id: required(group.GroupId, 'GroupId'),
      name: group.GroupName ?? '',
      description: group.Description ?? '',
      tags: toTags(group.Tags),
      rules: [...toRules('ingress', group.IpPermissions), ...toRules('egress', group.IpPermissionsEgress)],
    }));
  }

  async interfacesUsing(groupId: string): Promise<NetworkInterface[]> {
    const pages = paginateDescribeNetworkInterfaces(
      { client: this.client, pageSize: 1000 },
      // An account can hide the interfaces that EKS, ECS and Lambda manage.
      { Filters: [{ Name: 'group-id', Values: [groupId] }], IncludeManagedResources: true },
    );
    return (await listed(pages, 'NetworkInterfaces')).map((found) => ({
      id: required(found.NetworkInterfaceId, 'NetworkInterfaceId'),
      description: found.Description ?? '',
    }));
  }

  async endpointServices(): Promise<EndpointService[]> {
    const pages = paginateDescribeVpcEndpointServiceConfigurations({ client: this.client, pageSize: 1000 }, {});
    return (await listed(pages, 'ServiceConfigurations')).map((service) => ({
      id: required(service.ServiceId, 'ServiceId'),
      loadBalancers: [...(service.NetworkLoadBalancerArns ?? []), ...(service.GatewayLoadBalancerArns ?? [])],
    }));
  }

  deleteSecurityGroup(id: string): Promise<DeleteResult> {
    return deleteResultOf(this.client.send(new DeleteSecurityGroupCommand({ GroupId: id })));
  }

  /** One rule a call: a single rule that is already gone would fail the others with it. */
  revokeRule(groupId: string, { protocol, fromPort, toPort, peer, description }: SecurityRule): Promise<DeleteResult> {
    const permission = {
      IpProtocol: protocol,
      FromPort: fromPort,
      ToPort: toPort,
      UserIdGroupPairs: [{ GroupId: peer, Description: description }],
    };
    return deleteResultOf(
      this.client.send(new RevokeSecurityGroupIngressCommand({ GroupId: groupId, IpPermissions: [permission] })),
    );
  }
}
