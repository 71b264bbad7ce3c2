import { parseDocumentText } from '../config/document.js';
import { parseFleetRule } from '../config/fleet-rule.js';
import type { Problem } from '../config/model.js';
import { NOWHERE, parseOffline } from '../config/parse.js';
import { risksOf } from '../config/risks.js';
import { clusterKeys, fleetKeys } from '../config/schema.js';
import { section } from '../config/setting.js';

interface Validated {
  /** The parameter with every default filled in. Offline there is no default region, so an unset region is left out. */
  effective: unknown;
  warnings: Problem[];
}

function isFleetParameter(text: string): boolean {
  const keys = Object.keys(Object(parseDocumentText(text)));
  return keys.some((key) => Object.hasOwn(fleetKeys, key) && !Object.hasOwn(clusterKeys, key));
}

function validateCluster(id: string, text: string): Validated {
  const config = parseOffline(id, text);
  return {
    effective: section(clusterKeys).print({ ...config, region: config.region || undefined }),
    warnings: risksOf(config),
  };
}

function validateFleet(id: string, text: string): Validated {
  const { match, regions, template } = parseFleetRule({ id, name: id }, text, NOWHERE);
  return {
    effective: section(fleetKeys).print({ ...template, match, regions: regions.some(Boolean) ? regions : undefined }),
    warnings: risksOf(template),
  };
}

/** Checks a cluster parameter or a fleet parameter without calling AWS. Throws a ConfigError if it is invalid. */
export const validateParameter = (id: string, text: string): Validated =>
  isFleetParameter(text) ? validateFleet(id, text) : validateCluster(id, text);
