import { compact, uniq } from 'es-toolkit';
import type { ClassicBackup, LoadBalancerBackup, ResourceBackup } from '../../aws/backup.js';
import { nameInArn } from '../../aws/model.js';
import { estimateMonthlyCost } from '../../aws/prices.js';
import { KEEP_TAG } from '../../aws/tags.js';
import type { StackBackup } from './builder.js';
import { isClassic, isLoadBalancer, isSecurityGroup, isTargetGroup, TemplateBuilder } from './builder.js';
import { addClassic } from './classic.js';
import { addLoadBalancer, addTargetGroup } from './load-balancer.js';
import { addRules, addSecurityGroup } from './security-group.js';

/** CloudFormation's limits. */
const MAX_RESOURCES = 500;
const MAX_BODY_BYTES = 51_200;

const loadBalancersIn = (resources: ResourceBackup[]): (LoadBalancerBackup | ClassicBackup)[] =>
  resources.filter((resource) => isLoadBalancer(resource) || isClassic(resource));

export const dnsNamesInBackup = (resources: ResourceBackup[]): string[] =>
  compact(loadBalancersIn(resources).map(({ description }) => description.DNSName));

/** Returns the estimated monthly cost of a deleted stack. */
export const monthlyCostOfBackup = (resources: ResourceBackup[]): number =>
  estimateMonthlyCost(
    loadBalancersIn(resources).map(({ description }) => ({
      type: ('Type' in description && description.Type) || 'classic',
      internetFacing: description.Scheme === 'internet-facing',
      zones: (description.AvailabilityZones ?? []).map(String),
    })),
  );

/** Returns the ids, names and DNS names by which a user can refer to a deleted stack. */
export const namesInBackup = (resources: ResourceBackup[]): string[] => [
  ...resources.map(({ id }) => id),
  ...loadBalancersIn(resources).map(({ id }) => nameInArn(id)),
  ...dnsNamesInBackup(resources),
];

/** Finds the VPC of the security groups, since a version 1 backup does not record it on the group. */
function vpcOf(builder: TemplateBuilder): unknown {
  const known = builder.backup.resources.map((resource) => {
    if (isClassic(resource)) return resource.description.VPCId;
    if (isLoadBalancer(resource) || isTargetGroup(resource)) return resource.description.VpcId;
    return resource.vpcId;
  });
  const [vpcId] = compact(known);
  if (vpcId) return vpcId;
  builder.parameters.VpcId = { Type: 'AWS::EC2::VPC::Id', Description: 'The VPC of the security groups' };
  builder.notes.add('The backup does not name its VPC. Pass it as the parameter VpcId.');
  return { Ref: 'VpcId' };
}

function missingFromVersion1(resources: ResourceBackup[]): string[] {
  const lacked = resources.flatMap((resource) => {
    if (isClassic(resource)) return ["the Classic load balancer's attributes and policies"];
    if (isTargetGroup(resource)) return ['target group attributes', 'target ports'];
    if (!isLoadBalancer(resource)) return ['the revoked rules that let it reach the nodes'];
    const webAcl = resource.description.Type === 'application' ? ['the web ACL'] : [];
    return ['SNI certificates', 'listener attributes', 'the tags of listeners and rules', ...webAcl];
  });
  return [`This backup is of version 1, so it lacks: ${uniq(lacked).join('; ')}.`];
}

/** Returns notes on what cannot be restored, starting with the DNS name. */
function lossesOf({ version, resources }: StackBackup): string[] {
  return [
    ...dnsNamesInBackup(resources).map(
      (name) =>
        `The DNS name ${name} cannot be restored. Point DNS records and CloudFront origins at the new name in the stack's outputs.`,
    ),
    'The ARNs, the security group ids, the addresses that AWS assigned and the metrics will be new as well.',
    ...(version === 1 ? missingFromVersion1(resources) : []),
    ...resources.flatMap(({ id, missing }) =>
      missing.map(({ what, why }) => `The backup lacks the ${what} of ${nameInArn(id)}: ${why}`),
    ),
    ...(loadBalancersIn(resources).length > 0
      ? ['A Shield Advanced protection is not in the backup. If the load balancer had one, add it again.']
      : []),
    'Kubernetes objects are not restored, so no controller will keep the targets up to date.',
    `Each resource gets the tag ${KEEP_TAG}, so the warden leaves the stack alone. Before its owner comes back, read "The way back" in docs/cleanup.md.`,
  ];
}

/**
 * Breaks up `{{resolve:…}}` in a tag or a fixed response. CloudFormation would treat it as a dynamic reference and
 * substitute a secret, and has no way to escape it.
 */
function withoutDynamicReferences(json: string, notes: Set<string>): string {
  return json.replaceAll('{{resolve:', () => {
    notes.add('A text with "{{resolve:" got a space after its braces, so that CloudFormation leaves it as text.');
    return '{{ resolve:';
  });
}

/** A CloudFormation template that re-creates a deleted stack, and notes for the person who deploys it. */
export function restoreTemplate(backup: StackBackup): { template: unknown; notes: string[] } {
  const builder = new TemplateBuilder(backup);
  const { resources, parameters, notes } = builder;
  const vpcId = backup.resources.some(isSecurityGroup) ? vpcOf(builder) : undefined;
  for (const resource of backup.resources) {
    if (isSecurityGroup(resource)) addSecurityGroup(builder, resource, vpcId);
    if (isTargetGroup(resource)) addTargetGroup(builder, resource);
    if (isLoadBalancer(resource)) addLoadBalancer(builder, resource);
    if (isClassic(resource)) addClassic(builder, resource);
  }
  addRules(builder, { id: 'Revoked', revokedRules: backup.laterRules });
  const outputs = loadBalancersIn(backup.resources).map(({ id, description }) => [
    `${builder.logicalIdOf(id)}DnsName`,
    { Description: `Replaces ${description.DNSName}`, Value: { 'Fn::GetAtt': [builder.logicalIdOf(id), 'DNSName'] } },
  ]);
  const json = JSON.stringify(
    {
      AWSTemplateFormatVersion: '2010-09-09',
      Description: `${backup.stack}, from ingress-warden's backup of ${backup.at}`,
      Parameters: Object.keys(parameters).length > 0 ? parameters : undefined,
      Resources: resources,
      Outputs: outputs.length > 0 ? Object.fromEntries(outputs) : undefined,
    },
    null,
    2,
  );
  if (Buffer.byteLength(json) > MAX_BODY_BYTES)
    notes.add('The template is over 51,200 bytes, so deploy it through S3.');
  if (Object.keys(resources).length > MAX_RESOURCES)
    notes.add(`The template has over ${MAX_RESOURCES} resources. Move some rules to a second template.`);
  return { template: JSON.parse(withoutDynamicReferences(json, notes)), notes: [...lossesOf(backup), ...notes] };
}
