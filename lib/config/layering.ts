// How a cluster's own parameter combines with fleets. With the key `fleet`, the parameter is laid over that fleet's
// settings. Without it, the fleets that match the cluster limit the modes that the parameter leaves out.

import { isPlainObject, mapValues, minBy, pick } from 'es-toolkit';
import { listSome } from '../util/text.js';
import { parseDocumentText } from './document.js';
import type { FleetRule, Listings } from './fleet-rule.js';
import { mayMatch, parseFleetRule } from './fleet-rule.js';
import type { ClusterConfig, Home, Mode, Problem } from './model.js';
import { ConfigError } from './model.js';
import { parseParameter, parseSettings, toClusterConfig } from './parse.js';
import { clusterParameter, fleetKeys } from './schema.js';
import type { Keys } from './setting.js';
import { MODES, mode } from './value-types.js';

const MODE_SECTIONS = ['status', 'heal', 'cleanup'] as const;

/** A section that has a `mode`. */
export type ModeSection = (typeof MODE_SECTIONS)[number];

type Written = Record<string, unknown>;

const keysIn = (value: unknown): Written => (isPlainObject(value) ? value : {});

/** Merges sections key by key, and classes by name. A list or one class's entry is replaced whole. */
function layOver(base: Written, own: Written, keys: Keys): Written {
  const merged = mapValues(own, (value, key) => {
    const { propType = '' } = keys[key] ?? {};
    if (typeof propType !== 'string') return layOver(keysIn(base[key]), keysIn(value), propType);
    return key === 'classes' ? { ...keysIn(base[key]), ...keysIn(value) } : value;
  });
  return { ...base, ...merged };
}

function missingFleet(id: string, rules: FleetRule[]): ConfigError {
  const others = rules.length > 0 ? `, or name one of ${listSome(rules.map((rule) => rule.id))}` : '';
  const message = `there is no valid fleet parameter "${id}"; create or correct it${others}`;
  return new ConfigError([{ key: 'fleet', message }]);
}

/** Parses a cluster parameter, over the fleet that it names. `openModes` are the modes that fleets may still limit. */
export function parseLayered(
  id: string,
  text: string,
  home: Home,
  rules: FleetRule[],
): { config: ClusterConfig; openModes: ModeSection[] } {
  const { settings, written } = parseParameter(clusterParameter, text);
  const { fleet: _, ...own } = written;
  if (settings.fleet === undefined)
    return {
      config: toClusterConfig(id, settings, home),
      openModes: MODE_SECTIONS.filter((name) => keysIn(own[name]).mode === undefined),
    };
  const base = rules.find((rule) => rule.id === settings.fleet);
  if (!base) throw missingFleet(settings.fleet, rules);
  const layered = parseSettings(clusterParameter, layOver(base.written, own, fleetKeys));
  return { config: { ...toClusterConfig(id, layered, home), baseFleet: base.id }, openModes: [] };
}

/** The boldest modes that a fleet allows where a parameter leaves them out. */
export interface ModeLimit {
  /** Says which clusters are limited. Not set if that cannot be read, and then all of them are. */
  rule?: FleetRule;
  modes: Partial<Record<ModeSection, Mode>>;
}

export const limitOf = (rule: FleetRule): ModeLimit => ({
  rule,
  modes: mapValues(pick(rule.template, MODE_SECTIONS), (section) => section.mode),
});

function unlessInvalid<T>(parse: () => T): T | undefined {
  try {
    return parse();
  } catch (error) {
    if (error instanceof ConfigError) return undefined;
    throw error;
  }
}

/**
 * Returns the limit of an invalid fleet parameter, from as much of it as can be read. Otherwise a typo in an observing
 * fleet would switch writes on. A mode that an error may hide counts as `observe`.
 */
export function limitOfInvalid(text: string, problems: Problem[], home: Home): ModeLimit {
  const written = keysIn(unlessInvalid(() => parseDocumentText(text)));
  const faulty = problems.map(({ key }) => key.split('.')[0] ?? '');
  const mayBeHidden = (name: string): boolean => faulty.some((key) => key === name || !Object.hasOwn(fleetKeys, key));
  const modeOf = (name: ModeSection): Mode | undefined =>
    mode.parameter.safeParse(keysIn(written[name]).mode).data ?? (mayBeHidden(name) ? 'observe' : undefined);
  const scope = JSON.stringify(pick(written, ['match', 'regions', 'roleArn', 'externalId']));
  return {
    rule: unlessInvalid(() => parseFleetRule({ id: '', name: '' }, scope, home)),
    modes: Object.fromEntries(MODE_SECTIONS.map((name) => [name, modeOf(name)])),
  };
}

/** Lowers each of the `openModes` to the most careful mode of the fleets that may match the cluster. */
export function withinLimits(
  config: ClusterConfig,
  openModes: ModeSection[],
  { limits, listings }: { limits: ModeLimit[]; listings: Listings },
): ClusterConfig {
  const applying = limits.filter(({ rule }) => !rule || mayMatch(rule, config, listings));
  const limited = <Section extends { mode: Mode }>(name: ModeSection, section: Section): Section => {
    const allowed = openModes.includes(name) ? applying.flatMap(({ modes }) => modes[name] ?? []) : [];
    return { ...section, mode: minBy([section.mode, ...allowed], (each) => MODES.indexOf(each)) };
  };
  const { status, heal, cleanup } = config;
  return {
    ...config,
    status: limited('status', status),
    heal: limited('heal', heal),
    cleanup: limited('cleanup', cleanup),
  };
}
