import { Annotations, Stack, Token } from 'aws-cdk-lib';
import { ParameterTier, StringParameter } from 'aws-cdk-lib/aws-ssm';
import type { Construct } from 'constructs';
import type { ClusterConfig } from '../config/model.js';
import { clustersPath, describeProblem, fleetsPath } from '../config/model.js';
import { risksOf } from '../config/risks.js';
import { CLUSTER_NAME } from '../config/schema.js';
import type { IngressWardenProps } from './props.js';
import type { ClusterSettings, FleetSettings } from './settings.js';
import { validateCluster, validateFleet } from './validate.js';

/** The cluster tags and assumable roles that the warden's IAM role needs for a set of clusters. */
export interface Reach {
  clusterTags: string[];
  roleArns: string[];
}

/**
 * Returns the cluster tags that IAM must allow. The cloud provider always tags with the EKS name, whatever LBC's tag
 * is. CDK tokens are left out, since a token cannot be part of a condition key.
 */
const clusterTagsOf = (settings: ClusterSettings, { name, clusterTag }: ClusterConfig): string[] => [
  ...(Token.isUnresolved(settings.name) ? [] : [name]),
  ...(Token.isUnresolved(settings.clusterTag ?? settings.name) || clusterTag === name ? [] : [clusterTag]),
];

/** Creates the SSM parameters of the clusters and fleets that are declared in code, after validating each. */
export class Declarations {
  /** The id of each cluster, keyed by its name, region and account. Used to detect duplicates. */
  private readonly ids = new Map<string, string>();

  constructor(
    private readonly scope: Construct,
    private readonly prefix: string,
  ) {}

  addAll({ clusters = {}, fleets = {} }: IngressWardenProps): Reach {
    const all = [
      ...Object.entries(clusters).map(([id, settings]) => this.addCluster(id, settings)),
      ...Object.entries(fleets).map(([id, settings]) => this.addFleet(id, settings)),
    ];
    return {
      clusterTags: all.flatMap(({ clusterTags }) => clusterTags),
      roleArns: all.flatMap(({ roleArns }) => roleArns),
    };
  }

  addCluster(id: string, settings: ClusterSettings): Reach {
    const config = validateCluster(id, settings);
    const identity = JSON.stringify([
      config.name,
      settings.region ?? (config.region || Stack.of(this.scope).region),
      config.account,
    ]);
    if (this.ids.has(identity))
      throw new Error(`clusters ${this.ids.get(identity)} and ${id} name the same cluster; remove one`);
    this.ids.set(identity, id);
    this.addParameter(`Cluster ${id}`, `${clustersPath(this.prefix)}/${id}`, settings, config);
    return reachOf(settings, clusterTagsOf(settings, config));
  }

  private addFleet(id: string, settings: FleetSettings): Reach {
    const { template, match } = validateFleet(id, settings);
    this.addParameter(`Fleet ${id}`, `${fleetsPath(this.prefix)}/${id}`, settings, { ...template, id });
    const written = [settings.match.names].flat();
    // Only exact names: IAM cannot match a pattern in a tag key.
    return reachOf(
      settings,
      (match.names ?? []).filter((name, index) => CLUSTER_NAME.test(name) && !Token.isUnresolved(written[index])),
    );
  }

  private addParameter(constructId: string, parameterName: string, settings: object, config: ClusterConfig): void {
    const { scope } = this;
    for (const risk of risksOf(config))
      Annotations.of(scope).addWarningV2(
        `ingress-warden:${config.id}:${risk.key}`,
        `${config.fleet ? 'fleet' : 'cluster'} ${config.id}: ${describeProblem(risk)}`,
      );
    new StringParameter(scope, constructId, {
      parameterName,
      stringValue: Stack.of(scope).toJsonString(settings),
      tier: ParameterTier.INTELLIGENT_TIERING,
    });
  }
}

function reachOf({ roleArn, cleanup }: Pick<ClusterSettings, 'roleArn' | 'cleanup'>, clusterTags: string[]): Reach {
  // Settings from `cdk.json` may give a list as one string with commas, as a parameter may.
  const dnsRoles = [cleanup?.dnsRoles ?? []].flat().flatMap((text) => text.split(',').map((arn) => arn.trim()));
  return roleArn ? { roleArns: [roleArn.trim(), ...dnsRoles], clusterTags: [] } : { roleArns: dnsRoles, clusterTags };
}
