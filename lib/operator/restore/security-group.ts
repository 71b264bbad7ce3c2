import type { ResourceBackup, SecurityGroupBackup } from '../../aws/backup.js';
import type { SecurityRule } from '../../aws/model.js';
import type { Properties } from './builder.js';
import { type TemplateBuilder, tagListWithKeepTag, unlessEmpty } from './builder.js';

/** The placeholder rule that CloudFormation's documentation gives for suppressing the default allow-all egress rule. */
const NO_EGRESS = { IpProtocol: '-1', CidrIp: '127.0.0.1/32' };

function peerProperty({ direction, peer }: SecurityRule): string {
  const side = direction === 'ingress' ? 'Source' : 'Destination';
  if (peer.startsWith('sg-')) return `${side}SecurityGroupId`;
  if (peer.startsWith('pl-')) return `${side}PrefixListId`;
  return peer.includes(':') ? 'CidrIpv6' : 'CidrIp';
}

const ruleProperties = (builder: TemplateBuilder, rule: SecurityRule): Properties => ({
  IpProtocol: rule.protocol,
  FromPort: rule.fromPort,
  ToPort: rule.toPort,
  [peerProperty(rule)]: builder.refTo(rule.peer),
  Description: rule.description,
});

export function addSecurityGroup(builder: TemplateBuilder, backup: SecurityGroupBackup, vpcId: unknown): void {
  const { id, tags, description: group } = backup;
  const logicalId = builder.logicalIdOf(id);
  // A rule that references a group in this template is a separate resource, to avoid a circular dependency.
  const inline = (direction: SecurityRule['direction']): Properties[] | undefined =>
    unlessEmpty(
      group.rules
        .filter((rule) => rule.direction === direction && !builder.has(rule.peer))
        .map((rule) => ruleProperties(builder, rule)),
    );
  const hasEgress = group.rules.some(({ direction }) => direction === 'egress');
  builder.add(logicalId, 'AWS::EC2::SecurityGroup', {
    GroupName: group.name,
    GroupDescription: group.description,
    VpcId: backup.vpcId ?? vpcId,
    SecurityGroupIngress: inline('ingress'),
    SecurityGroupEgress: hasEgress ? inline('egress') : [NO_EGRESS],
    Tags: tagListWithKeepTag(tags),
  });

  addRules(
    builder,
    backup,
    group.rules.filter(({ peer }) => builder.has(peer)),
  );
}

/** Adds separate rule resources: first the `own` rules, then the rules that were revoked along with the resource. */
export function addRules(
  builder: TemplateBuilder,
  { id, revokedRules = [] }: Pick<ResourceBackup, 'id' | 'revokedRules'>,
  own: SecurityRule[] = [],
): void {
  const separate = [
    ...own.map((rule) => ({ groupId: id, rule })),
    ...revokedRules.filter(({ groupId }) => !builder.has(groupId)),
  ];
  for (const [index, { groupId, rule }] of separate.entries()) {
    const type = rule.direction === 'ingress' ? 'AWS::EC2::SecurityGroupIngress' : 'AWS::EC2::SecurityGroupEgress';
    builder.add(`${builder.has(id) ? builder.logicalIdOf(id) : id}Rule${index + 1}`, type, {
      GroupId: builder.refTo(groupId),
      ...ruleProperties(builder, rule),
    });
  }
}
