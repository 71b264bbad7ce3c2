import { omit, uniq, uniqBy } from 'es-toolkit';
import * as z from 'zod';
import type { CleanupConfig, ClusterConfig, Home } from './model.js';
import { parseParameter, toClusterConfig } from './parse.js';
import { fleetParameter } from './schema.js';

/** A fleet parameter: which EKS clusters it enrols, and with what settings. */
export interface FleetRule {
  id: string;
  /** The full SSM name. */
  parameter: string;
  match: { tags?: Record<string, string>; names?: string[] };
  regions: string[];
  /** The config of every cluster that the fleet enrols. `membersOf` fills in each cluster's id, name and region. */
  template: ClusterConfig;
  /** The cluster keys as the parameter has them, with no defaults. A cluster's parameter can be laid over these. */
  written: Record<string, unknown>;
}

const listedClusterSchema = z.object({
  name: z.string(),
  createdAt: z.number(),
  tags: z.record(z.string(), z.string()),
  active: z.boolean(),
  describedAt: z.number(),
});

export type ListedCluster = z.infer<typeof listedClusterSchema>;

export const listingsSchema = z.record(
  z.string(),
  z.object({
    /** When the listing last succeeded. Not set if it never has. */
    at: z.number().optional(),
    clusters: z.array(listedClusterSchema),
    /** Why the last attempt failed. */
    error: z.string().optional(),
  }),
);

/** The latest EKS cluster listing of each account and region, by `listingKeyOf`. */
export type Listings = z.infer<typeof listingsSchema>;

/** An account and region in which fleets list clusters. */
export interface ListingTarget extends Pick<ClusterConfig, 'region' | 'roleArn' | 'externalId'> {
  key: string;
  /** True when a cluster of this name could be enrolled, and so is worth a DescribeCluster call. */
  mayMatch(name: string): boolean;
}

export type ClusterLister = (target: ListingTarget, before: ListedCluster[]) => Promise<ListedCluster[]>;

export function parseFleetRule(
  { id, name: parameter }: { id: string; name: string },
  text: string,
  home: Home,
): FleetRule {
  const parsed = parseParameter(fleetParameter, text);
  const { match, regions = [home.region], ...settings } = parsed.settings;
  return {
    id,
    parameter,
    match,
    regions: uniq(regions),
    written: omit(parsed.written, ['match', 'regions']),
    template: { ...toClusterConfig('any', settings, home), fleet: id, fleetMatch: JSON.stringify([match, regions]) },
  };
}

export const listingKeyOf = ({ template: { roleArn = '', externalId = '' } }: FleetRule, region: string): string =>
  [region, roleArn, externalId].join(' ').trim();

/** The schema allows three * and EKS allows 100 characters, which bounds the backtracking of these patterns. */
function matchesName({ match: { names = ['*'] } }: FleetRule, name: string): boolean {
  return names.some((pattern) => new RegExp(`^${pattern.replaceAll('*', '.*').replaceAll('?', '.')}$`).test(name));
}

export function listingTargetsOf(rules: FleetRule[]): ListingTarget[] {
  const all = rules.flatMap((rule) =>
    rule.regions.map((region) => ({ key: listingKeyOf(rule, region), rule, region })),
  );
  return uniqBy(all, ({ key }) => key).map(({ key, rule: { template }, region }) => ({
    key,
    region,
    roleArn: template.roleArn,
    externalId: template.externalId,
    mayMatch: (name) => all.some((other) => other.key === key && matchesName(other.rule, name)),
  }));
}

const hasTags = ({ match: { tags: wanted = {} } }: FleetRule, { tags }: ListedCluster): boolean =>
  Object.entries(wanted).every(([key, value]) => tags[key] === value);

/** True unless the rule is known not to match the cluster. A cluster that is not listed yet may have any tags. */
export function mayMatch(rule: FleetRule, { account, region, name }: ClusterConfig, listings: Listings): boolean {
  if (rule.template.account !== account || !rule.regions.includes(region) || !matchesName(rule, name)) return false;
  const listed = listings[listingKeyOf(rule, region)]?.clusters.find((cluster) => cluster.name === name);
  return !listed || hasTags(rule, listed);
}

/** The clusters that a rule matches, each with its name as its id. */
export function membersOf(rule: FleetRule, listings: Listings): { config: ClusterConfig; createdAt: number }[] {
  const { template } = rule;
  const matches = (cluster: ListedCluster): boolean =>
    cluster.active && matchesName(rule, cluster.name) && hasTags(rule, cluster);
  return rule.regions.flatMap((region) =>
    (listings[listingKeyOf(rule, region)]?.clusters ?? []).filter(matches).map(({ name, createdAt }) => {
      const arn = `arn:${template.partition}:eks:${region}:${template.account}:cluster/${name}`;
      return {
        createdAt,
        config: { ...template, id: name, name, clusterTag: name, region, arn, incarnation: { createdAt } },
      };
    }),
  );
}

/**
 * Returns the cleanup settings for a cluster that its fleet no longer lists. The fleet's current settings still apply.
 * If the fleet's match has changed, its settings may be meant for other clusters, so they can restrict `mode` and
 * `afterClusterDeletion` but never loosen them.
 */
export function cleanupAfterEnrolment(rules: FleetRule[], last: ClusterConfig): CleanupConfig {
  const current = rules.find(({ id }) => id === last.fleet)?.template;
  if (!current) return last.cleanup;
  if (current.fleetMatch === last.fleetMatch) return current.cleanup;
  const { mode, afterClusterDeletion } = current.cleanup;
  return {
    ...current.cleanup,
    mode: mode === 'enforce' || last.cleanup.mode === 'off' ? last.cleanup.mode : mode,
    afterClusterDeletion: afterClusterDeletion && last.cleanup.afterClusterDeletion,
  };
}
