import { flattenObject, isEqual, union } from 'es-toolkit';
import type { GrantFacts } from '../access/grant.js';
import { ClusterNotFoundError } from '../aws/errors.js';
import type { Parameter } from '../config/fleet.js';
import { parseFleet } from '../config/fleet.js';
import type { ClusterConfig } from '../config/model.js';
import { ConfigError, clustersPath } from '../config/model.js';
import { messageOf } from '../util/text.js';
import type { Caller } from './caller.js';
import { CommandError } from './errors.js';
import { applyAccessEntry, applyRbac, readGrantFactsAsCaller } from './grant.js';
import { printConfig } from './validate.js';

/** One key of the effective config. `from` or `to` is missing where the key is not set. */
interface ChangedKey {
  key: string;
  from?: unknown;
  to?: unknown;
}

/** A new value for a cluster's parameter, and what follows from it. */
export interface SettingsChange {
  /** The full SSM name. */
  parameter: string;
  value: string;
  /** The parameter as it was read. Not set if there is none yet. */
  existing?: Parameter;
  /** The effective config afterwards, with the fleets' settings and limits. */
  config: ClusterConfig;
  changedKeys: ChangedKey[];
  /** The fleet that has enrolled the cluster so far, and whose settings the new parameter does not keep. */
  leavesFleet?: string;
}

function keysOf(config: ClusterConfig | undefined): Record<string, unknown> {
  return config ? flattenObject(Object(printConfig(config))) : {};
}

function changedKeysOf(before: ClusterConfig | undefined, after: ClusterConfig): ChangedKey[] {
  const [from, to] = [keysOf(before), keysOf(after)];
  // An empty list or section shows no more than a key that is not set.
  const shown = (value: unknown): unknown => (typeof value === 'object' ? undefined : value);
  return union(Object.keys(to), Object.keys(from))
    .map((key) => ({ key, from: shown(from[key]), to: shown(to[key]) }))
    .filter((change) => !isEqual(change.from, change.to));
}

/** Works out what the warden would do with this parameter. Changes nothing, and throws a ConfigError if it is invalid. */
export async function planSettings(
  caller: Caller,
  { id, value, prefix }: { id: string; value: string; prefix: string },
): Promise<SettingsChange> {
  const { parameters, home } = caller;
  const parameter = `${clustersPath(prefix)}/${id}`;
  const [all, fleets] = [await parameters.clusters(prefix), await parameters.fleets(prefix)];
  const existing = all.find((other) => other.id === id);
  const proposed = [...all.filter((other) => other !== existing), { id, name: parameter, value }];
  const after = await caller.enrolFrom(parseFleet(proposed, home, fleets));
  const config = after.clusters.find((other) => other.id === id);
  if (!config) throw new ConfigError(after.invalid.find(({ name }) => name === parameter)?.problems ?? []);

  const { clusters } = await caller.enrolFrom(parseFleet(all, home, fleets));
  const before = clusters.find((other) => (existing ? other.id === id : other.arn === config.arn));
  const leavesFleet = before?.fleet === config.baseFleet ? undefined : before?.fleet;
  return { parameter, value, existing, config, changedKeys: changedKeysOf(before, config), leavesFleet };
}

/** The grant to apply before the parameter is written. */
export interface PlannedGrant {
  facts: GrantFacts;
  /** Gets an access entry. Not set for a cluster with a `roleArn`, whose entry is made together with that role. */
  principal?: string;
}

/** Fails if the workloads cannot be read, because a grant without the controllers' Roles would not fit the settings. */
export async function planGrant(
  caller: Caller,
  config: ClusterConfig,
  { wardenRole, allowApprovals }: { wardenRole: string; allowApprovals?: boolean },
): Promise<PlannedGrant> {
  const facts = await readGrantFactsAsCaller(caller, config).catch((error: unknown) => {
    throw new CommandError(
      error instanceof ClusterNotFoundError
        ? `EKS knows no cluster ${config.name} in ${config.region}; check name and region in the file.`
        : `The cluster cannot be read (${messageOf(error)}), so nothing was changed. Pass --context to reach it through your kubeconfig, or --skip-grant to store only the parameter.`,
    );
  });
  return { facts: { ...facts, allowApprovals }, principal: config.roleArn ? undefined : wardenRole };
}

/** Applies the grant first, so that no run has the new settings without the permissions that they need. */
export async function applySettings(
  caller: Caller,
  { parameter, value, existing, config }: SettingsChange,
  grant: PlannedGrant | undefined,
): Promise<void> {
  const { parameters, changes } = caller;
  // The prompt may have been open for long, and SSM has no conditional overwrite.
  if (existing?.value !== undefined && (await parameters.get(parameter)) !== existing.value)
    throw new CommandError(`Someone changed ${parameter} in the meantime; run the command again to see what differs.`);
  if (grant?.principal) await applyAccessEntry(caller, config, grant.principal);
  if (grant) await applyRbac(caller, config, grant.facts);
  if (!existing) await changes.make(`created ${parameter}`, () => parameters.create(parameter, value));
  else if (existing.value !== value)
    await changes.make(`updated ${parameter}`, () => parameters.replace(parameter, value));
}
