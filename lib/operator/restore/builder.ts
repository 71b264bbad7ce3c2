import type {
  ClassicBackup,
  LoadBalancerBackup,
  ResourceBackup,
  SecurityGroupBackup,
  TargetGroupBackup,
} from '../../aws/backup.js';
import type { Tags } from '../../aws/model.js';
import { isClassicArn, isTargetGroupArn } from '../../aws/model.js';
import { KEEP_TAG } from '../../aws/tags.js';
import { indexBy } from '../../util/collections.js';

export type Properties = Record<string, unknown>;

interface TemplateResource {
  Type: string;
  Properties: Properties;
  DependsOn?: string[];
}

/** A stack's backup, from its journal entry. */
export interface StackBackup {
  stack: string;
  at: string;
  version: number;
  resources: ResourceBackup[];
  /** The security group rules that were revoked with the stack, but journalled after its backup. */
  laterRules: NonNullable<ResourceBackup['revokedRules']>;
}

export const isSecurityGroup = (resource: ResourceBackup): resource is SecurityGroupBackup =>
  resource.id.startsWith('sg-');
export const isTargetGroup = (resource: ResourceBackup): resource is TargetGroupBackup => isTargetGroupArn(resource.id);
export const isClassic = (resource: ResourceBackup): resource is ClassicBackup => isClassicArn(resource.id);
export const isLoadBalancer = (resource: ResourceBackup): resource is LoadBalancerBackup =>
  resource.id.includes(':loadbalancer/') && !isClassicArn(resource.id);

function typeNameOf(resource: ResourceBackup): string {
  if (isTargetGroup(resource)) return 'TargetGroup';
  return resource.id.startsWith('sg-') ? 'SecurityGroup' : 'LoadBalancer';
}

export const unlessEmpty = <T>(items: T[] | undefined): T[] | undefined => (items?.length ? items : undefined);

/** AWS reserves the keys that start with `aws:`. */
export const tagList = (tags: Tags = {}): Properties[] | undefined =>
  unlessEmpty(
    Object.entries(tags)
      .filter(([key]) => !key.startsWith('aws:'))
      .map(([Key, Value]) => ({ Key, Value })),
  );

/** Adds the keep tag. A restored stack has no owner, so without the tag it would count as leaked again. */
export const tagListWithKeepTag = (tags: Tags = {}): Properties[] | undefined =>
  tagList({ ...tags, [KEEP_TAG]: 'restored' });

/** Copies only the named fields of a description, since CloudFormation rejects an unknown property. */
export const pick = <T extends object>(from: T, ...keys: (keyof T & string)[]): Properties =>
  Object.fromEntries(keys.map((key) => [key, from[key]]));

/** Collects a template's resources and parameters, and notes on what the template cannot restore. */
export class TemplateBuilder {
  readonly resources: Record<string, TemplateResource> = {};
  readonly parameters: Record<string, Properties> = {};
  readonly notes = new Set<string>();
  private readonly logicalIds = new Map<string, string>();

  constructor(readonly backup: StackBackup) {
    for (const [typeName, ofType] of indexBy(backup.resources, (resource) => [typeNameOf(resource)]))
      for (const [index, { id }] of ofType.entries()) this.logicalIds.set(id, `${typeName}${index + 1}`);
  }

  has(id: string): boolean {
    return this.logicalIds.has(id);
  }

  logicalIdOf(id: string): string {
    const logicalId = this.logicalIds.get(id);
    if (!logicalId) throw new Error(`${id} is not in the backup`);
    return logicalId;
  }

  /** Returns a reference to the re-created resource if `id` is in the backup, and otherwise `id` unchanged. */
  refTo(id: string): Properties | string {
    if (!this.has(id)) return id;
    const logicalId = this.logicalIdOf(id);
    return id.startsWith('sg-') ? { 'Fn::GetAtt': [logicalId, 'GroupId'] } : { Ref: logicalId };
  }

  add(logicalId: string, Type: string, Properties: Properties, DependsOn?: string[]): void {
    this.resources[logicalId] = { Type, Properties, DependsOn: unlessEmpty(DependsOn) };
  }

  addSecretParameter(name: string, Description: string): Properties {
    this.parameters[name] = { Type: 'String', NoEcho: true, Description };
    return { Ref: name };
  }
}
