import * as z from 'zod';
import { installSchema } from '../../controllers/profile.js';
import type { StateFormat } from '../../store/leased-state.js';
import { readState, stateKey } from '../../store/leased-state.js';
import type { Table } from '../../store/table.js';
import { clusterPartition } from '../../store/table.js';
import { controllerHistorySchema } from './history.js';

export const HEALTH_LEASE = 'health';

const knownInstallsSchema = z.object({
  readAt: z.number(),
  found: z.array(installSchema),
  /** Set when there are none because RBAC refuses this, such as "list deployments". */
  forbidden: z.string().optional(),
  /** No read has succeeded yet, for a reason that passes. */
  unknown: z.literal(true).optional(),
});

/** The installs, as the cluster's workloads last showed them. */
export type KnownInstalls = z.infer<typeof knownInstallsSchema>;

const healthStateSchema = z.object({
  installs: knownInstallsSchema.optional(),
  /** By each controller's key. */
  controllers: z.record(z.string(), controllerHistorySchema).default({}),
});

/** What the health check carries from run to run for one cluster. */
export type HealthState = z.infer<typeof healthStateSchema>;

export const HEALTH_FORMAT: StateFormat<HealthState> = { schema: healthStateSchema, toStored: (state) => state };

/** For a run or a command that does not hold the lease. */
export const readHealthState = (table: Table | undefined, arn: string): Promise<HealthState> =>
  readState(table, stateKey(clusterPartition(arn), HEALTH_LEASE), HEALTH_FORMAT);
