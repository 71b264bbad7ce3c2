import type { LoadBalancerBackup, TargetGroupBackup } from '../../aws/backup.js';
import { loadBalancerAttributes, targetGroupAttributes } from './attributes.js';
import type { Properties } from './builder.js';
import { pick, type TemplateBuilder, tagListWithKeepTag, unlessEmpty } from './builder.js';
import { addListener, listenerIdOf } from './listeners.js';
import { addRules } from './security-group.js';

// Application, network and gateway load balancers, and their target groups.

/** Only an NLB can be assigned addresses: Elastic IPs if it is internet-facing, otherwise private IPs. */
function subnetsOf({ description: { AvailabilityZones = [], Type, Scheme } }: LoadBalancerBackup): Properties {
  const mappings = AvailabilityZones.map(({ SubnetId, LoadBalancerAddresses = [] }) => {
    const find = (key: 'AllocationId' | 'PrivateIPv4Address' | 'IPv6Address'): string | undefined =>
      Type === 'network' ? LoadBalancerAddresses.map((address) => address[key]).find(Boolean) : undefined;
    const PrivateIPv4Address = Scheme === 'internal' ? find('PrivateIPv4Address') : undefined;
    return { SubnetId, AllocationId: find('AllocationId'), PrivateIPv4Address, IPv6Address: find('IPv6Address') };
  });
  return mappings.some((mapping) => mapping.AllocationId ?? mapping.PrivateIPv4Address ?? mapping.IPv6Address)
    ? { SubnetMappings: mappings }
    : { Subnets: mappings.map(({ SubnetId }) => SubnetId) };
}

export function addLoadBalancer(builder: TemplateBuilder, backup: LoadBalancerBackup): void {
  const { id, description, listeners = [], webAcl } = backup;
  const logicalId = builder.logicalIdOf(id);
  builder.add(logicalId, 'AWS::ElasticLoadBalancingV2::LoadBalancer', {
    Name: description.LoadBalancerName,
    ...pick(description, 'Type', 'Scheme', 'IpAddressType', 'EnforceSecurityGroupInboundRulesOnPrivateLinkTraffic'),
    EnablePrefixForIpv6SourceNat: description.EnablePrefixForIpv6SourceNat === 'on' ? 'on' : undefined,
    Ipv4IpamPoolId: description.IpamPools?.Ipv4IpamPoolId,
    ...subnetsOf(backup),
    SecurityGroups: unlessEmpty(description.SecurityGroups?.map((group) => builder.refTo(group))),
    LoadBalancerAttributes: loadBalancerAttributes(builder, backup),
    Tags: tagListWithKeepTag(backup.tags),
  });
  for (const listener of listeners) addListener(builder, logicalId, listener);
  addRules(builder, backup);
  if (webAcl)
    builder.add(`${logicalId}WebAcl`, 'AWS::WAFv2::WebACLAssociation', {
      ResourceArn: { Ref: logicalId },
      WebACLArn: webAcl,
    });
}

/** Returns the listeners that a target group depends on: an ALB can be a target only once it has a listener. */
function listenersOfTargets(builder: TemplateBuilder, { targets = [] }: TargetGroupBackup): string[] {
  return builder.backup.resources
    .filter((resource) => targets.some(({ id }) => id === resource.id))
    .flatMap(({ id, listeners = [] }) => listeners.map((listener) => listenerIdOf(builder.logicalIdOf(id), listener)));
}

export function addTargetGroup(builder: TemplateBuilder, backup: TargetGroupBackup): void {
  const { id, description, targets = [] } = backup;
  const { TargetType } = description;
  if (TargetType === 'ip' && targets.length > 0)
    builder.notes.add(
      'The targets are IP addresses as they were at the deletion, and may now belong to other pods. Check them before you deploy.',
    );
  const properties = {
    Name: description.TargetGroupName,
    ...pick(
      description,
      'Protocol',
      'ProtocolVersion',
      'Port',
      'TargetControlPort',
      'VpcId',
      'TargetType',
      'IpAddressType',
    ),
    ...pick(description, 'HealthCheckEnabled', 'HealthCheckProtocol', 'HealthCheckPort', 'HealthCheckPath', 'Matcher'),
    ...pick(description, 'HealthCheckIntervalSeconds', 'HealthCheckTimeoutSeconds'),
    ...pick(description, 'HealthyThresholdCount', 'UnhealthyThresholdCount'),
    TargetGroupAttributes: targetGroupAttributes(backup),
    Targets: unlessEmpty(
      targets.map((target) => ({
        Id: builder.refTo(target.id),
        Port: target.port,
        QuicServerId: target.quicServerId,
        AvailabilityZone: TargetType === 'ip' ? target.zone : undefined,
      })),
    ),
    Tags: tagListWithKeepTag(backup.tags),
  };
  const type = 'AWS::ElasticLoadBalancingV2::TargetGroup';
  builder.add(builder.logicalIdOf(id), type, properties, listenersOfTargets(builder, backup));
}
