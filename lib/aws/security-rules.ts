import type { IpPermission } from '@aws-sdk/client-ec2';
import type { SecurityGroup, SecurityRule } from './model.js';

/** Converts a rule to the form that the EC2 API and the AWS CLI accept. */
export function toPermission({
  protocol,
  fromPort,
  toPort,
  peer,
  description: Description,
}: SecurityRule): IpPermission {
  const ports = { IpProtocol: protocol, FromPort: fromPort, ToPort: toPort };
  if (peer.startsWith('sg-')) return { ...ports, UserIdGroupPairs: [{ GroupId: peer, Description }] };
  if (peer.startsWith('pl-')) return { ...ports, PrefixListIds: [{ PrefixListId: peer, Description }] };
  return peer.includes(':')
    ? { ...ports, Ipv6Ranges: [{ CidrIpv6: peer, Description }] }
    : { ...ports, IpRanges: [{ CidrIp: peer, Description }] };
}

export function describeRule({ inGroup, rule }: { inGroup: SecurityGroup; rule: SecurityRule }): string {
  const { direction, protocol, fromPort, toPort, peer, description } = rule;
  const range = fromPort === toPort ? fromPort : `${fromPort}-${toPort}`;
  const ports = protocol === '-1' ? 'all traffic' : `${protocol} ${range}`;
  return `the ${direction} rule for ${ports} naming ${peer}${description ? ` ("${description}")` : ''} in ${inGroup.id} (${inGroup.name})`;
}
