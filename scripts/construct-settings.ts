import { omit } from 'es-toolkit';
import { classKeys, clusterKeys, fleetKeys } from '../lib/config/schema.js';
import type { Keys, Setting } from '../lib/config/setting.js';
import { MODES } from '../lib/config/value-types.js';

const indent = (line: string): string => `  ${line}`;
const union = (names: readonly string[]): string => names.map((name) => `'${name}'`).join(' | ');

function docComment({ description, defaultTag }: Setting): string[] {
  if (!description) return [];
  return defaultTag ? ['/**', ` * ${description}`, ` * @default ${defaultTag}`, ' */'] : [`/** ${description} */`];
}

function property([key, setting]: [string, Setting]): string[] {
  const { parameter, propType } = setting;
  const isOptional = parameter.safeParse(undefined).success;
  const name = `readonly ${key}${isOptional ? '?' : ''}`;
  const lines =
    typeof propType === 'string' ? [`${name}: ${propType};`] : [`${name}: {`, ...properties(propType), '};'];
  return [...docComment(setting), ...lines];
}

const properties = (keys: Keys): string[] => Object.entries(keys).flatMap(property).map(indent);

/** lib/cdk/settings.ts. The types are written out, not inferred, so that the published declarations do not need zod. */
export function constructSettings(): string {
  const clusterOnly = Object.keys(clusterKeys).filter((key) => !(key in fleetKeys));
  const fleetOnly = omit<Keys, string>(fleetKeys, Object.keys(clusterKeys));
  return `// Generated from lib/config/schema.ts by \`npm run generate\`. Do not edit.

/** \`observe\` is a dry run that reports what the warden would do; \`enforce\` does it. */
export type ModeSetting = ${union(MODES)};

/** One entry in \`status.classes\`. Give \`publishService\` or \`addresses\`. */
export interface IngressClassSettings {
${properties(classKeys).join('\n')}
}

/** The keys of a fleet parameter, which enrols every active EKS cluster that matches. */
export interface FleetSettings extends Omit<ClusterSettings, ${union(clusterOnly)}> {
${properties(fleetOnly).join('\n')}
}

/** The keys of a cluster parameter; see docs/configuration.md. Durations are written like \`90s\` or \`1h30m\`. */
export interface ClusterSettings {
${properties(clusterKeys).join('\n')}
}
`;
}
