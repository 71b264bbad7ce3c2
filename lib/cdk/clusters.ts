import { Annotations, Stack, Token } from 'aws-cdk-lib';
import { ParameterTier, StringParameter } from 'aws-cdk-lib/aws-ssm';
import type { Construct } from 'constructs';
import type { ClusterConfig } from '../config/model.js';
import { clustersPath, describeProblem } from '../config/model.js';
import { risksOf } from '../config/risks.js';
import type { IngressWardenProps } from './props.js';
import type { ClusterSettings } from './settings.js';
import { validateCluster } from './validate.js';

/** What the role needs for some clusters. */
export interface Reach {
  clusterTags: string[];
  roleArns: string[];
}

/** The cloud provider tags with the EKS name, whatever LBC's tag is. A token cannot be part of a condition's key. */
const clusterTagsOf = (settings: ClusterSettings, { name, clusterTag }: ClusterConfig): string[] => [
  ...(Token.isUnresolved(settings.name) ? [] : [name]),
  ...(Token.isUnresolved(settings.clusterTag ?? settings.name) || clusterTag === name ? [] : [clusterTag]),
];

/** Checks the clusters in the props, and gives each its parameter. */
export function declareClusters(scope: Construct, prefix: string, { clusters = {} }: IngressWardenProps): Reach {
  const stack = Stack.of(scope);
  const reach: Reach = { clusterTags: [], roleArns: [] };
  const seen = new Map<string, string>();
  for (const [id, settings] of Object.entries(clusters)) {
    const config = validateCluster(id, settings);
    const identity = JSON.stringify([config.name, settings.region ?? (config.region || stack.region), config.account]);
    if (seen.has(identity))
      throw new Error(`clusters ${seen.get(identity)} and ${id} name the same cluster; remove one`);
    seen.set(identity, id);
    for (const risk of risksOf(config))
      Annotations.of(scope).addWarningV2(`ingress-warden:${id}:${risk.key}`, `cluster ${id}: ${describeProblem(risk)}`);
    if (settings.roleArn) reach.roleArns.push(settings.roleArn);
    else reach.clusterTags.push(...clusterTagsOf(settings, config));
    new StringParameter(scope, `Cluster ${id}`, {
      parameterName: `${clustersPath(prefix)}/${id}`,
      stringValue: stack.toJsonString(settings),
      tier: ParameterTier.INTELLIGENT_TIERING,
    });
  }
  return reach;
}
