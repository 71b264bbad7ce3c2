import { isPlainObject, mapValues } from 'es-toolkit';
import { parseDocumentText } from '../config/document.js';
import { parseFleetRule } from '../config/fleet-rule.js';
import type { ClusterConfig, Problem } from '../config/model.js';
import { NOWHERE, parseOffline, parseParameter } from '../config/parse.js';
import { risksOf } from '../config/risks.js';
import { clusterKeys, clusterParameter, fleetKeys, fleetParameter } from '../config/schema.js';

interface Validated {
  /** The parameter with every default filled in. Offline there is no default region, so an unset region is left out. */
  effective: unknown;
  warnings: Problem[];
}

export function isFleetParameter(text: string): boolean {
  const keys = Object.keys(Object(parseDocumentText(text)));
  return keys.some((key) => Object.hasOwn(fleetKeys, key) && !Object.hasOwn(clusterKeys, key));
}

/** Returns the parsed values of only the keys that were written. */
function onlyWritten(printed: unknown, written: unknown): unknown {
  if (!isPlainObject(printed)) return printed;
  return isPlainObject(written) ? mapValues(written, (value, key) => onlyWritten(printed[key], value)) : {};
}

/** Returns a config as a user would write it, with every default filled in. */
export const printConfig = (config: ClusterConfig): unknown =>
  clusterParameter.print({ ...config, fleet: config.baseFleet, region: config.region || undefined });

function validateCluster(id: string, text: string): Validated {
  const config = parseOffline(id, text);
  const { baseFleet: fleet } = config;
  const effective = printConfig(config);
  if (fleet === undefined) return { effective, warnings: risksOf(config) };
  // The defaults would mislead, since the fleet's settings take their place.
  const message = `the keys that are not shown come from the fleet ${fleet}, which cannot be read offline`;
  return {
    effective: onlyWritten(effective, parseParameter(clusterParameter, text).written),
    warnings: [{ key: 'fleet', message }, ...risksOf(config)],
  };
}

function validateFleet(id: string, text: string): Validated {
  const { match, regions, template } = parseFleetRule({ id, name: id }, text, NOWHERE);
  return {
    effective: fleetParameter.print({ ...template, match, regions: regions.some(Boolean) ? regions : undefined }),
    warnings: risksOf(template),
  };
}

/** Checks a cluster parameter or a fleet parameter without calling AWS. Throws a ConfigError if it is invalid. */
export const validateParameter = (id: string, text: string): Validated =>
  isFleetParameter(text) ? validateFleet(id, text) : validateCluster(id, text);
