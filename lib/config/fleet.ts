import { uniqBy } from 'es-toolkit';
import * as z from 'zod';
import { indexBy } from '../util/collections.js';
import { DAY } from '../util/time.js';
import { parseDocumentText } from './document.js';
import type { FleetRule, Listings } from './fleet-rule.js';
import { membersOf, parseFleetRule } from './fleet-rule.js';
import type { ModeLimit, ModeSection } from './layering.js';
import { limitOf, limitOfInvalid, parseLayered, withinLimits } from './layering.js';
import type { ClusterConfig, Home, Problem } from './model.js';
import { ConfigError } from './model.js';

export interface Parameter {
  id: string;
  /** The full SSM name. */
  name: string;
  /** Absent when the parameter cannot be decrypted. */
  value?: string;
}

interface InvalidParameter {
  /** The id of the cluster that is skipped, or of the fleet. */
  id: string;
  name: string;
  problems: Problem[];
  /** The EKS cluster that the parameter appears to be for. Not set for a fleet parameter. */
  clusterName?: string;
}

/** Every cluster that the warden looks after, by its own parameter or by a fleet's. */
export interface Fleet {
  clusters: ClusterConfig[];
  invalid: InvalidParameter[];
  rules: FleetRule[];
  /** What `enrol` has yet to apply: the fleets' limits, and the modes that each cluster id's parameter leaves to them. */
  limits?: ModeLimit[];
  openModes?: ReadonlyMap<string, ModeSection[]>;
}

export const fleetOf = (clusters: ClusterConfig[]): Fleet => ({ clusters, invalid: [], rules: [] });

const UNREADABLE: Problem = { key: '(value)', message: "cannot be decrypted; let the warden's role use its KMS key" };

/** Guesses which cluster an invalid parameter is for, so that no fleet enrols that cluster in the meantime. */
function clusterNameIn({ id, value = '' }: Parameter): string {
  try {
    const { name } = z.object({ name: z.string() }).parse(parseDocumentText(value));
    return name.trim().replace(/^arn:.*\//, '');
  } catch {
    return id;
  }
}

function parseEach<T>(
  parameters: Parameter[],
  parse: (parameter: Parameter, value: string) => T,
  onInvalid: (parameter: Parameter, problems: Problem[]) => void,
): [Parameter, T][] {
  return parameters.flatMap((parameter): [Parameter, T][] => {
    try {
      if (parameter.value === undefined) throw new ConfigError([UNREADABLE]);
      return [[parameter, parse(parameter, parameter.value)]];
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
      onInvalid(parameter, error.problems);
      return [];
    }
  });
}

/**
 * Parses every parameter. An invalid parameter goes into `invalid` and never blocks the others. `enrol` must follow,
 * to add the fleets' clusters and apply their limits.
 */
export function parseFleet(parameters: Parameter[], home: Home, fleetParameters: Parameter[] = []): Fleet {
  const invalid: InvalidParameter[] = [];
  const markInvalid = (parameter: Parameter, problems: Problem[]): void =>
    void invalid.push({ id: parameter.id, name: parameter.name, problems, clusterName: clusterNameIn(parameter) });
  const invalidFleets: InvalidParameter[] = [];
  const limits: ModeLimit[] = [];
  const rules = parseEach(
    fleetParameters,
    (parameter, value) => parseFleetRule(parameter, value, home),
    ({ id, name, value = '' }, problems) => {
      invalidFleets.push({ id, name, problems });
      limits.push(limitOfInvalid(value, problems, home));
    },
  ).map(([, rule]) => rule);
  const parsed = parseEach(parameters, ({ id }, value) => parseLayered(id, value, home, rules), markInvalid);
  const byArn = indexBy(parsed, ([, { config }]) => [config.arn]);
  const clusters = parsed.flatMap(([parameter, { config }]) => {
    const [duplicate] = byArn.get(config.arn)?.find(([other]) => other !== parameter) ?? [];
    if (!duplicate) return [config];
    markInvalid(parameter, [
      { key: 'name', message: `${duplicate.name} names the same cluster; delete one of the two` },
    ]);
    return [];
  });
  return {
    clusters,
    invalid: [...invalid, ...invalidFleets],
    rules,
    limits: [...limits, ...rules.map(limitOf)],
    openModes: new Map(parsed.map(([{ id }, { openModes }]) => [id, openModes])),
  };
}

/**
 * The ids that fleets have assigned, each with its cluster's ARN and the last day on which the cluster was enrolled.
 */
export const givenIdsSchema = z.array(z.object({ id: z.string(), arn: z.string(), seenAt: z.number() }));

/** The clusters that fleets have listed, and the ids assigned to them. */
export interface FleetMemory {
  listings: Listings;
  givenIds: z.infer<typeof givenIdsSchema>;
}

/** Returns the updated id assignments. An id stays reserved for as long as its cluster's record could still exist. */
export function withGivenIds({ givenIds }: FleetMemory, { clusters }: Fleet, now: number): FleetMemory['givenIds'] {
  const current = clusters.filter(({ fleet }) => fleet).map(({ id, arn }) => ({ id, arn, seenAt: now - (now % DAY) }));
  const former = givenIds.filter(({ seenAt }) => now - seenAt < 8 * DAY);
  return uniqBy([...current, ...former], ({ arn }) => arn);
}

/**
 * Limits the modes of the clusters that have a parameter, and adds the others that the fleet parameters match.
 * A cluster keeps the id that it was assigned. When two new clusters have the same name, the older gets the name as its
 * id and the newer gets NAME.REGION.ACCOUNT.
 */
export function enrol(
  { clusters: own, invalid: bad, rules, limits = [], openModes }: Fleet,
  { listings, givenIds }: FleetMemory,
): Fleet {
  const clusters = own.map((config) => withinLimits(config, openModes?.get(config.id) ?? [], { limits, listings }));
  const invalid = [...bad];
  const hasOwnParameter = ({ arn, name }: ClusterConfig): boolean =>
    own.some((config) => config.arn === arn) || bad.some(({ clusterName }) => clusterName === name);
  const takenIds = new Set([...own, ...bad.filter(({ clusterName }) => clusterName)].map(({ id }) => id));
  const idByArn = new Map(givenIds.map(({ arn, id }) => [arn, id]));
  const reservedIds = new Set(idByArn.values());
  const members = rules
    .flatMap((rule) => membersOf(rule, listings).map((member) => ({ ...member, rule })))
    .filter(({ config }) => !hasOwnParameter(config))
    .sort((a, b) => a.createdAt - b.createdAt || a.config.arn.localeCompare(b.config.arn));
  for (const [first, second] of indexBy(members, ({ config }) => [config.arn]).values()) {
    if (!first) continue;
    const { arn, name, region, account } = first.config;
    const wanted = idByArn.get(arn) ?? (reservedIds.has(name) ? undefined : name);
    const id = wanted === undefined || takenIds.has(wanted) ? `${name}.${region}.${account}` : wanted;
    takenIds.add(id);
    if (!second) {
      clusters.push({ ...first.config, id });
      continue;
    }
    const message = `${second.rule.parameter} matches cluster ${id} too; narrow one of the two, or give the cluster a parameter of its own`;
    invalid.push({
      id,
      name: `${first.rule.parameter} for ${id}`,
      problems: [{ key: 'match', message }],
      clusterName: name,
    });
  }
  return { clusters, invalid, rules };
}
