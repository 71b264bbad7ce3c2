import { namingInvisibles, parseDocumentText } from './document.js';
import { type ClusterConfig, ConfigError, type Home, type ParsedSettings, withDerivedDefaults } from './model.js';
import { CLUSTER_ARN, CLUSTER_NAME, clusterParameter, ROLE_ARN } from './schema.js';
import type { Setting } from './setting.js';

function refuse(key: string, message: string): never {
  throw new ConfigError([{ key, message }]);
}

/** Returns undefined if the text is not a role's ARN. */
export const accountOfRole = (roleArn: string): string | undefined => ROLE_ARN.exec(roleArn)?.[2];

/** Parses a parameter's document, or throws a ConfigError that names each invalid key. */
export function parseSettings<Settings>({ parameter }: Setting<Settings>, document: unknown): Settings {
  const result = parameter.safeParse(document);
  if (result.success) return result.data;
  throw new ConfigError(
    result.error.issues.map((issue) => ({
      key:
        [...issue.path, ...(issue.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : [])].join('.') || '(value)',
      message: issue.message,
    })),
  );
}

/** Parses a parameter's text. `written` has only the keys that the text sets, with no nulls and no defaults. */
export const parseParameter = <Settings>(
  kind: Setting<Settings>,
  text: string,
): { settings: Settings; written: Record<string, unknown> } =>
  namingInvisibles(text, (each) => {
    const written = kind.withoutNulls?.(parseDocumentText(each));
    return { settings: parseSettings(kind, written), written: Object(written) };
  });

/** Parses a cluster parameter by itself. `parseLayered` also applies the fleet that it names. */
export const parseCluster = (id: string, text: string, home: Home): ClusterConfig =>
  toClusterConfig(id, parseParameter(clusterParameter, text).settings, home);

/** Resolves the cluster's name, region and account, and refuses keys that contradict each other. */
export function toClusterConfig(
  id: string,
  { fleet: baseFleet, ...settings }: ParsedSettings,
  home: Home,
): ClusterConfig {
  const [, , arnRegion, arnAccount, arnName] = CLUSTER_ARN.exec(settings.name ?? '') ?? [];
  const [, partition = home.partition, account = home.account] = ROLE_ARN.exec(settings.roleArn ?? '') ?? [];
  const name = arnName ?? settings.name ?? id;
  const region = settings.region ?? arnRegion ?? home.region;

  if (!CLUSTER_NAME.test(name)) refuse('name', `the id "${id}" is not an EKS cluster name; set name`);
  if (arnRegion && arnRegion !== region)
    refuse('region', `the ARN in name says ${arnRegion}; remove region or make the two agree`);
  if (arnAccount && arnAccount !== account)
    refuse('roleArn', `the cluster is in account ${arnAccount}; set roleArn to a role in that account`);
  // A fleet that has not been applied yet may supply the role.
  if (settings.externalId && !settings.roleArn && !baseFleet && settings.cleanup.dnsRoles.length === 0)
    refuse('externalId', 'has no effect without roleArn; add roleArn or remove it');

  const arn = `arn:${partition}:eks:${region}:${account}:cluster/${name}`;
  return withDerivedDefaults({
    ...settings,
    ...(baseFleet && { baseFleet }),
    id,
    arn,
    name,
    partition,
    account,
    region,
  });
}

/** A placeholder Home for offline validation, where the account and region are unknown. */
export const NOWHERE: Home = { partition: 'aws', account: '', region: '' };

/** Parses without AWS credentials. The account and region come from the parameter, or stay blank. */
export function parseOffline(id: string, text: string): ClusterConfig {
  const { settings } = parseParameter(clusterParameter, text);
  const [, partition = 'aws', , account = ''] = CLUSTER_ARN.exec(settings.name ?? '') ?? [];
  return toClusterConfig(id, settings, { partition, account, region: '' });
}
