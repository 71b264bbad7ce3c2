import * as z from 'zod';
import { MINUTE } from '../util/time.js';
import { incarnationSchema } from './incarnation.js';
import type { clusterKeys } from './schema.js';
import type { Values } from './setting.js';
import type { MODES } from './value-types.js';

export const DEFAULT_PREFIX = '/ingress-warden';

/** Where a warden keeps its SSM parameters. */
export const clustersPath = (prefix: string): string => `${prefix}/clusters`;
export const fleetsPath = (prefix: string): string => `${prefix}/fleets`;
export const tablePath = (prefix: string): string => `${prefix}/table`;
export const deploymentPath = (prefix: string): string => `${prefix}/deployment`;

export const PREFIX_PATTERN = /^(\/[\w.-]+)+$/;
export const ID_PATTERN = /^[\w.-]+$/;

/** The fields of a ClusterConfig that the warden works out, and that no parameter can set. */
export const resolvedFields = z.object({
  id: z.string(),
  arn: z.string(),
  partition: z.string(),
  account: z.string(),
  /** The id of the fleet that enrols the cluster. Unset if the cluster has a parameter of its own. */
  fleet: z.string().optional(),
  /** The id of the fleet that the cluster's own parameter is laid over: that parameter's key `fleet`. */
  baseFleet: z.string().optional(),
  /** The fleet's `match` and `regions` at the time of enrolment, as JSON. */
  fleetMatch: z.string().optional(),
  /** The one cluster that this config is for. A parameter has none: it is for whichever cluster has the name. */
  incarnation: incarnationSchema.optional(),
  /** Set for a deleted cluster whose name a cluster in another VPC has taken. */
  hasSuccessor: z.literal(true).optional(),
});

/** A parsed cluster parameter, with only the fixed defaults filled in. Durations are in milliseconds. */
export type ParsedSettings = Values<typeof clusterKeys>;

export type Mode = (typeof MODES)[number];
export type StatusConfig = ParsedSettings['status'] & { stallAfter: number };
type ProbeConfig = ParsedSettings['probe'] & { every: number | 'off' };
export type CleanupConfig = ParsedSettings['cleanup'];

/** The account and region that the warden itself runs in. */
export interface Home {
  partition: string;
  account: string;
  region: string;
}

/** The settings of a cluster whose name, region and account have been resolved. */
interface ResolvedSettings extends ParsedSettings, z.output<typeof resolvedFields> {
  name: string;
  region: string;
}

/** A cluster's config with every default filled in. The keys are declared in schema.ts. */
export interface ClusterConfig extends ResolvedSettings {
  clusterTag: string;
  status: StatusConfig;
  probe: ProbeConfig;
}

/** Fills in the defaults that depend on another key. */
export function withDerivedDefaults(settings: ResolvedSettings): ClusterConfig {
  const { name, clusterTag = name, status, heal, probe } = settings;
  const { stallAfter = 5 * status.repairAfter } = status;
  const { every = heal.mode === 'enforce' ? 5 * MINUTE : 'off' } = probe;
  return { ...settings, clusterTag, status: { ...status, stallAfter }, probe: { ...probe, every } };
}

export interface Problem {
  /** A dotted path, or `(value)` for a problem with the whole parameter. */
  key: string;
  message: string;
}

export const describeProblem = ({ key, message }: Problem): string => `${key}: ${message}`;

export class ConfigError extends Error {
  override readonly name = 'ConfigError';
  constructor(readonly problems: Problem[]) {
    super(problems.map(describeProblem).join('; '));
  }
}
