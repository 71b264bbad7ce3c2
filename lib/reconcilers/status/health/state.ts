import * as z from 'zod';
import { incarnationSchema } from '../../../config/incarnation.js';
import { knownInstallsSchema } from '../../../controllers/discovery/known-installs.js';
import { readState, stateKey } from '../../../store/leased-state.js';
import type { Table } from '../../../store/table.js';
import { clusterPartition } from '../../../store/table.js';
import { outageSchema } from '../outage.js';
import { controllerHistorySchema } from './history.js';

/** Its holder also answers for the cluster as a whole: the installs, the list of classes, and a failure to reach it. */
export const HEALTH_LEASE = 'health';

const openRemedySchema = z.object({
  at: z.number(),
  verdict: z.enum(['no-leader', 'stalled-leader']),
  remedy: z.object({
    type: z.enum(['evict', 'restart']),
    target: z.object({ kind: z.string(), namespace: z.string(), name: z.string() }),
  }),
  /** The API server said that it is done. Otherwise its reply was lost, or the run ended first. */
  confirmed: z.boolean(),
  /** The stamp of the last sign of life before the remedy. */
  signStampedAt: z.number(),
});

/** A controller's last remedy, for as long as it has not cured the controller. */
export type OpenRemedy = z.infer<typeof openRemedySchema>;

const healingRecordSchema = z.object({
  /** When the last remedy was journalled. The cooldown runs from here, whatever came of it. */
  lastAt: z.number(),
  /** The remedies since the last cure. One counts from its journal entry on, unless it is known not to have happened. */
  attempts: z.number(),
  open: openRemedySchema.optional(),
  /** Why the API server refused the last remedy. */
  refusal: z.string().optional(),
  gaveUp: z.literal(true).optional(),
});

/** The remedies that one controller has had. */
export type HealingRecord = z.infer<typeof healingRecordSchema>;

export const healthStateSchema = z.object({
  incarnation: incarnationSchema.optional(),
  installs: knownInstallsSchema.optional(),
  /** The classes that have state, so that the findings of one that is no longer served can be closed. */
  classes: z.array(z.string()).default([]),
  /** Set once a cluster that comes and goes has been seen to have nodes. */
  nodes: z.object({ goneSince: z.number().optional() }).optional(),
  outage: outageSchema.optional(),
  /** By each controller's key. */
  controllers: z.record(z.string(), controllerHistorySchema).default({}),
  /** By each controller's workload, so that a change to the parameter does not reset the limits. */
  healing: z.record(z.string(), healingRecordSchema).default({}),
});

export type HealthState = z.infer<typeof healthStateSchema>;

export const remembersProbes = ({ controllers }: HealthState): boolean =>
  Object.values(controllers).some(({ probes }) => probes);

/** For a run or a command that does not hold the health lease. */
export const readHealthState = (table: Table | undefined, arn: string): Promise<HealthState> =>
  readState(table, stateKey(clusterPartition(arn), HEALTH_LEASE), healthStateSchema);
